//go:build llama

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/server"
	"github.com/orangu/orangu/internal/gittest"
	"github.com/orangu/orangu/internal/modeltest"
)

// sixChecks gives the messages that a review sends about a file of about 1,500 tokens.
func sixChecks(b *testing.B) []json.RawMessage {
	b.Helper()
	var file strings.Builder
	for i := range 31 {
		fmt.Fprintf(&file, "func step%d(total int) int {\n\treturn total*%d + offset(total)\n}\n\n", i, i+2)
	}
	repo, model := gittest.New(b), modeltest.Start(modeltest.Marks)
	defer model.Close()
	repo.Commit(gittest.Files{"steps.go": file.String() + strings.Repeat("// The steps are applied in order.\n", 12)})
	measure(b, b.TempDir(), "orangu", "-C", repo.Dir, "auto-review", "--all", "--endpoint", model.URL)
	var messages []json.RawMessage
	for _, call := range model.Calls()[:6] {
		messages = append(messages, call.Fields["messages"])
	}
	return messages
}

func llamaServers(b *testing.B) map[string]string {
	b.Helper()
	programs := map[string]string{"conda": peer(b, "llama-server"), "native": os.Getenv("NATIVE_LLAMA_SERVER")}
	maps.DeleteFunc(programs, func(_, program string) bool { return program == "" })
	return programs
}

// BenchmarkSixChecks times one file's checks with replies of 64 tokens. Each
// server is fresh, and has the same GGUF and threads. BENCH_MODEL names another
// model, and NATIVE_LLAMA_SERVER a llama-server that was compiled on this machine.
func BenchmarkSixChecks(b *testing.B) {
	model, checks, threads := modelFile(b, cmp.Or(os.Getenv("BENCH_MODEL"), tinyChat)), sixChecks(b), fmt.Sprint(runtime.GOMAXPROCS(0))
	run := func(s service, together bool, fields string) (seconds, megabytes float64) {
		var requests sync.WaitGroup
		started := time.Now()
		for _, messages := range checks {
			requests.Go(func() {
				status, text := s.call(b.Context(), chatRoute, fmt.Sprintf(`{"messages":%s,"temperature":0,"max_tokens":64,"ignore_eos":true%s}`, messages, fields))
				var reply struct {
					Usage struct {
						Prompt     float64 `json:"prompt_tokens"`
						Completion int     `json:"completion_tokens"`
					}
				}
				if json.Unmarshal([]byte(text), &reply) != nil || status != http.StatusOK || reply.Usage.Completion != 64 {
					b.Errorf("%d %s", status, text)
				}
				if !together {
					b.ReportMetric(reply.Usage.Prompt, "prompt-tokens")
				}
			})
			if !together {
				requests.Wait()
			}
		}
		requests.Wait()
		seconds = time.Since(started).Seconds()
		_, _ = s.cmd.Process.Kill(), s.cmd.Wait()
		usage, _ := s.cmd.ProcessState.SysUsage().(*syscall.Rusage)
		return seconds, float64(usage.Maxrss) * 1024 / 1e6
	}
	description, err := llama.Describe(model)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		ours, megabytes := run(serve(b, "--model", model, "--threads", threads), true, "")
		b.ReportMetric(ours, "s")
		b.ReportMetric(megabytes-float64(description.FileBytes+description.CacheBytes*server.DefaultContext)/1e6, "MB-beyond-model-and-cache")
		noReuse, _ := run(serve(b, "--model", model, "--threads", threads), false, `,"cache_prompt":false`)
		b.ReportMetric(noReuse/ours, "times-no-reuse")
		for name, program := range llamaServers(b) {
			// As a review drives it: one after another in one slot, which keeps the prefix.
			theirs, _ := run(startService(b, program, "-m", model, "--port", "PORT", "-t", threads, "-c", "8192", "-np", "1"), false, "")
			b.ReportMetric(theirs/ours, "times-"+name)
		}
	}
}
