// Package golang analyses Go with the type checker, go vet and staticcheck.
//
// All three are linked into orangu. The installed go command is only asked where its standard library and its module
// cache are. It runs outside the project, so nothing in a go.mod, a go.work or GOFLAGS can make it fetch, build or run
// anything. Package load reads the code and package diagnose checks it, in a child process (child.go).
package golang

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/golang/diagnose"
	"github.com/orangu/orangu/review/check/analysers/internal/golang/load"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// Tool is the Go analyser.
var Tool = tool.Tool{
	Name:     "go",
	Version:  3,
	For:      "Go",
	Finds:    map[change.Category]string{change.Code: "compile errors"},
	Serves:   outsideVendor(tool.Named("*.go", "go.mod")),
	Reads:    outsideVendor(tool.Named("go.work", ".gitignore")),
	Settings: tool.Named("staticcheck.conf"),
	Program: tool.Program{
		Command: "go", VersionArgs: []string{"version"}, Install: "Install Go from https://go.dev/dl.",
		Environment: []string{"GOROOT", "GOPATH", "GOMODCACHE", "GOENV"},
		Linked:      []tool.Module{{Name: "vet", Path: "golang.org/x/tools"}, {Name: "staticcheck", Path: "honnef.co/go/tools"}},
	},
	Affected:    affected,
	Run:         run,
	Kinds:       kinds,
	Suppression: diagnose.Suppression,
}

// outsideVendor leaves out vendored packages. A package may itself be named vendor.
func outsideVendor(match tool.Match) tool.Match {
	return func(file change.Side) bool {
		return match(file) && !strings.Contains("/"+path.Dir(file.Path), "/vendor/")
	}
}

func projectOf(in *tool.Workspace) load.Project {
	return load.Project{Dir: in.Dir, Checkout: in.Checkout, Paths: in.Paths, Changed: in.Changed}
}

func run(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	request := diagnose.Request{Project: projectOf(in), Targets: in.Targets, Codes: analyzerCodes(), IsBase: in.IsBase}
	var err error
	if request.Project.Go, err = findInstallation(ctx, in); err != nil {
		return tool.Output{}, err
	}
	output, err := runInChild(ctx, in, request)
	if err != nil {
		return tool.Output{}, err
	}
	output.Diagnostics = append(slices.DeleteFunc(output.Diagnostics, isStyle), brokenModules(in)...)
	hasNewVersions := slices.ContainsFunc(in.Changed, func(file string) bool { return altersBuild(in, file) })
	for i, next := range output.Diagnostics {
		// If the change alters versions, the base's modules may be missing or its Go older. The analyzers may then have
		// missed an old fault on the base, which would look new here.
		mayBeOld := hasNewVersions && isAnalyzers(next.Code) && isOldLine(in, next)
		output.Diagnostics[i].Doubtful = next.Doubtful || mayBeOld || isOftenIntended(next)
	}
	return output, nil
}

func findInstallation(ctx context.Context, in *tool.Workspace) (found load.Installation, _ error) {
	printed, err := in.Run(ctx, tool.Command{
		Outside:     true,
		Args:        []string{"env", "-json", "GOROOT", "GOMODCACHE", "GOVERSION"},
		Environment: []string{"GOTOOLCHAIN=local", "GOPROXY=off", "GOWORK=off", "GO111MODULE=off", "GOFLAGS=-buildvcs=false", "CGO_ENABLED=0"},
	})
	if err != nil {
		return found, err
	}
	if printed.Status != 0 || json.Unmarshal(printed.Stdout, &found) != nil {
		return found, printed.Failure()
	}
	if !found.HasStandardLibrary() {
		return found, tool.Unavailable("The installed Go lacks the source of its standard library. Install Go from https://go.dev/dl.")
	}
	return found, nil
}

// isOldLine reports whether the base's version of a file has the line that a diagnostic is on.
func isOldLine(in *tool.Workspace, diagnostic tool.Diagnostic) bool {
	before, _ := in.Before(diagnostic.Path) // a new file has no old lines
	now, _ := in.Read(diagnostic.Path)
	lines := strings.Split(string(now), "\n")
	return diagnostic.Line <= len(lines) && slices.Contains(strings.Split(string(before), "\n"), lines[diagnostic.Line-1])
}
