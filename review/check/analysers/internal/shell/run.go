package shell

// This file starts shellcheck.

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"golang.org/x/mod/semver"

	"github.com/orangu/orangu/internal/parallel"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// Limits on the scripts that are checked. shellcheck 0.9 always analyses data flow, which took 40 seconds and gigabytes
// of memory for a script of 8,600 lines. Later versions can turn that off.
const (
	maxLinesWithFlow = 3_000
	maxLines         = 20_000
	maxBytes         = 512 << 10
	maxAtOnce        = 4
)

// comment is one diagnostic in shellcheck's JSON.
type comment struct {
	Line, Code int
	Message    string
}

// result is the outcome of checking one script.
type result struct {
	diagnostics []tool.Diagnostic
	unread      string
}

func run(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	results, failures := make([]result, len(in.Targets)), make([]error, len(in.Targets))
	parallel.Each(len(in.Targets), min(runtime.GOMAXPROCS(0), maxAtOnce), func(i int) {
		results[i], failures[i] = checkScript(ctx, in, in.Targets[i], filepath.Join(in.Scratch, strconv.Itoa(i)))
	})
	output := tool.Output{Unread: map[string]string{}}
	for i, file := range in.Targets {
		if failures[i] != nil {
			return tool.Output{}, fmt.Errorf("%s: %w", file, failures[i])
		}
		output.Diagnostics = append(output.Diagnostics, results[i].diagnostics...)
		if results[i].unread != "" {
			output.Unread[file] = results[i].unread
		}
	}
	return output, nil
}

// checkScript runs shellcheck on a copy of one script, in a folder of its own. shellcheck then follows no `source`
// commands, since it reads only the files that it is given, and it finds our settings before any of the user's.
func checkScript(ctx context.Context, in *tool.Workspace, file, folder string) (result, error) {
	content, err := in.ReadPlain(file)
	if err != nil {
		return result{}, err
	}
	settings, limit := settingsFor(in, file), maxLinesWithFlow
	if semver.Compare("v"+in.ProgramVersion(), "v0.10") >= 0 {
		settings, limit = settings+"extended-analysis=false\n", maxLines
	}
	if bytes.Count(content, []byte("\n")) > limit || len(content) > maxBytes {
		return result{unread: fmt.Sprintf("It has over %d lines or %d KiB, which is too much for this version of shellcheck.", limit, maxBytes>>10)}, nil
	}
	// Keep the extension, from which shellcheck infers the dialect of a script with no #! line.
	copied := filepath.Join(folder, "script"+filepath.Ext(file))
	err = errors.Join(
		os.Mkdir(folder, 0o700),
		os.WriteFile(copied, content, 0o600),
		os.WriteFile(filepath.Join(folder, settingsNames[0]), []byte(settings), 0o600),
	)
	if err != nil {
		return result{}, err
	}
	comments, err := start(ctx, in, copied)
	if err != nil {
		return result{}, err
	}
	return script{path: file, content: content}.judge(comments), nil
}

func start(ctx context.Context, in *tool.Workspace, file string) ([]comment, error) {
	const hasComments = 1
	printed, err := in.Run(ctx, tool.Command{Args: []string{"--format=json1", file}, Outside: true})
	if err != nil {
		return nil, err
	}
	var report struct{ Comments []comment }
	if json.Unmarshal(printed.Stdout, &report) != nil {
		return nil, printed.Failure()
	}
	if printed.Status != 0 && (printed.Status != hasComments || len(report.Comments) == 0) {
		return nil, printed.Failure()
	}
	return report.Comments, nil
}
