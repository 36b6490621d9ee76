package golang

// This file runs the analysis in a child process, by re-executing the running program. The type checker and the analyzers
// cannot be cancelled, and can overflow the stack or exhaust the memory. In a child, that fails only this check.

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/orangu/orangu/review/check/analysers/internal/golang/diagnose"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

const (
	// requestVariable is set in the child's environment, and nowhere else. It names the file with the request.
	requestVariable = "ORANGU_GO_ANALYSIS"
	// requestFile is the name of the request's file, in the scratch folder.
	requestFile = "request.json"
	// childArgument is the child's one argument, which tells it from its parent in a list of processes.
	childArgument = "analyse-go"
)

// memoryLimit bounds the child's memory, in bytes.
var memoryLimit int64 = 4 << 30

// childRequest is all that the child is told.
type childRequest struct {
	diagnose.Request
	MemoryLimit int64
}

// In the child, init never returns, so the program's main does not run there.
func init() {
	request := os.Getenv(requestVariable)
	if request == "" || len(os.Args) != 2 || os.Args[1] != childArgument {
		return
	}
	if err := answer(request); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func runInChild(ctx context.Context, in *tool.Workspace, request diagnose.Request) (output tool.Output, _ error) {
	self, err := os.Executable()
	if err != nil {
		return output, err
	}
	encoded, err := json.Marshal(childRequest{request, memoryLimit})
	if err != nil {
		return output, err
	}
	file := filepath.Join(in.Scratch, requestFile)
	if err := os.WriteFile(file, encoded, 0o600); err != nil {
		return output, err
	}
	printed, err := in.Run(ctx, tool.Command{Program: self, Args: []string{childArgument}, Environment: []string{requestVariable + "=" + file}})
	if err != nil {
		return output, err
	}
	if printed.Status != 0 || json.Unmarshal(printed.Stdout, &output) != nil {
		return tool.Output{}, printed.Failure()
	}
	return output, nil
}

func answer(file string) error {
	encoded, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var request childRequest
	if err := json.Unmarshal(encoded, &request); err != nil {
		return err
	}
	// Nearly everything that the analysis allocates stays live, so collect garbage rarely until memory gets short.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(request.MemoryLimit / 4)
	go exitAbove(request.MemoryLimit)
	output, err := diagnose.Run(request.Request)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(output)
}

// exitAbove ends the process once its heap exceeds limit bytes.
func exitAbove(limit int64) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(10 * time.Millisecond) {
		metrics.Read(heap)
		if heap[0].Value.Uint64() > uint64(limit) {
			fmt.Fprintf(os.Stderr, "the analysis needs more than %d MiB of memory\n", limit>>20)
			os.Exit(1)
		}
	}
}
