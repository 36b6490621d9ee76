// Package golang runs a project's Go tests. A unit is a package's folder.
//
// The packages are compiled first, by a command that executes nothing of the project and so may fill the build cache.
// The tests then run with that cache read-only, so that no test can poison it for a later review.
package golang

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/execute"
)

// Runner runs `go test`.
var Runner = execute.Runner{Name: "go test", Serves: execute.ByExtension(".go"), IsTest: isTest, Affected: affected, Prepare: prepare}

func isTest(file string) bool { return strings.HasSuffix(file, "_test.go") || isTestData(file) }

func isTestData(file string) bool { return strings.Contains("/"+file, "/testdata/") }

// toolchain is a Go installation, as `go env -json` describes it.
type toolchain struct {
	Root        string `json:"GOROOT"`
	ModuleCache string `json:"GOMODCACHE"`
	Version     string `json:"GOVERSION"`
}

func prepare(ctx context.Context, head *execute.Workspace) (execute.Session, error) {
	program := head.LookUp("go")
	if program == "" {
		return execute.Session{}, execute.Missing("Go is not installed. Install it from https://go.dev/dl.")
	}
	printed, err := execute.Ask(ctx, nil, program, "env", "-json", "GOROOT", "GOMODCACHE", "GOVERSION")
	if err != nil {
		return execute.Session{}, fmt.Errorf("go env: %w", err)
	}
	var installed toolchain
	if err := json.Unmarshal(printed, &installed); err != nil {
		return execute.Session{}, fmt.Errorf("go env: %w", err)
	}
	// No Stamp is needed, since go.mod names the exact version of every dependency.
	return execute.Session{Tools: []string{"go " + strings.TrimPrefix(installed.Version, "go")}, Run: installed.run}, nil
}

func (t toolchain) run(ctx context.Context, in *execute.Workspace, units []execute.Unit) (execute.Outcome, error) {
	modules, byModule := modulesIn(in), map[string][]execute.Unit{}
	for _, unit := range units {
		if module, isInOne := modules.enclosing(string(unit)); isInOne && len(testFilesIn(in, string(unit))) > 0 {
			byModule[module] = append(byModule[module], unit)
		}
	}
	outcome := execute.Outcome{}
	for _, module := range slices.Sorted(maps.Keys(byModule)) {
		part, err := t.runModule(ctx, in, modules, module, byModule[module])
		if err != nil {
			return nil, err
		}
		maps.Copy(outcome, part)
	}
	return outcome, nil
}

func (t toolchain) runModule(
	ctx context.Context, in *execute.Workspace, modules modules, module string, units []execute.Unit,
) (execute.Outcome, error) {
	cache, err := in.Cache("go")
	if err != nil {
		return nil, err
	}
	// Read the tests' locations now, since tests may rewrite their own files.
	events := newEvents(in, modules, module, units)
	var patterns []string
	for _, unit := range units {
		patterns = append(patterns, patternOf(module, unit))
	}
	compile := t.command(module, cache, "list", "-e", "-export", "-test", "-deps", "-f", "")
	compile.Args, compile.Write = append(compile.Args, patterns...), []string{cache}
	// Compile errors are ignored here: go test reports them below, for the right package.
	if _, err := in.Run(ctx, compile); err != nil {
		return nil, err
	}
	// Vet is off because it runs as an analyser, and the timeout is off because the sandbox has its own.
	test := t.command(module, cache, "test", "-json", "-vet=off", "-count=1", "-timeout=0")
	if in.Focus != "" {
		test.Args = append(test.Args, "-run=^("+strings.Join(events.declaredIn(in.Focus), "|")+")$")
	}
	test.Args, test.Read = append(test.Args, patterns...), append(test.Read, cache)
	printed, err := in.Run(ctx, test)
	if err != nil {
		return nil, err
	}
	return events.outcome(printed)
}

func (t toolchain) command(module, cache string, args ...string) execute.Command {
	programs := filepath.Join(t.Root, "bin")
	return execute.Command{
		Args: append([]string{filepath.Join(programs, "go")}, args...),
		Dir:  module,
		Path: []string{programs},
		Read: []string{t.Root, t.ModuleCache},
		Environment: []string{
			"GOROOT=" + t.Root, "GOMODCACHE=" + t.ModuleCache, "GOCACHE=" + cache,
			"GOTOOLCHAIN=local", "GOPROXY=off", "GOSUMDB=off", "GOFLAGS=-buildvcs=false",
			// The go command indexes a package once its files are two seconds old, and fails if the cache is read-only then.
			"GODEBUG=goindex=0",
		},
	}
}

// patternOf returns a package's command-line pattern, such as "./pay", relative to its module's folder.
func patternOf(module string, unit execute.Unit) string {
	if string(unit) == module {
		return "."
	}
	return "./" + strings.TrimPrefix(string(unit), module+"/")
}

func testFilesIn(in *execute.Workspace, folder string) []string {
	return slices.DeleteFunc(slices.Clone(in.Below(folder)), func(file string) bool {
		return !strings.HasSuffix(file, "_test.go") || path.Dir(file) != folder
	})
}
