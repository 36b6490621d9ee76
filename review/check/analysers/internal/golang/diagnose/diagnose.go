// Package diagnose finds the faults in Go files that the compiler, go vet and staticcheck would.
//
// It type-checks the files with package load, and keeps the errors that a hole cannot explain (compile.go and
// holes.go). A hole is an imported package that is not on this machine. It then runs the analyzers (analyze.go and
// sound.go), and drops the diagnostics that the project has turned off (suppress.go).
package diagnose

import (
	"errors"
	"go/token"
	"maps"
	"path"
	"runtime"
	"slices"

	"github.com/orangu/orangu/internal/parallel"
	"github.com/orangu/orangu/review/check/analysers/internal/golang/load"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// Request describes the analysis of one side of a change: the base or the head.
type Request struct {
	Project load.Project
	// Targets are the Go files to type-check. Those in a folder with a changed Go file get the analyzers too.
	Targets []string
	// Codes name the analyzers to run, as in vet/printf and staticcheck/SA4006.
	Codes []string
	// IsBase is as in [tool.Workspace].
	IsBase bool
}

// job is the work on one unit. It reports diagnostics only for the files in targets.
type job struct {
	*load.Unit
	loader  *load.Loader
	targets []string
	// isChanged is set if the change touches a Go file in its folder.
	isChanged bool

	// hasErrors is set if it does not compile.
	hasErrors   bool
	diagnostics []tool.Diagnostic
	// unread maps each file that a step skipped entirely to the reason. partlyRead does so for files in which some
	// names could not be checked.
	unread, partlyRead map[string]string
}

// Run analyses the targets.
func Run(request Request) (tool.Output, error) {
	loader := load.New(request.Project)
	output := tool.Output{Unread: map[string]string{}}
	jobs := plan(loader, request.Targets, &output)

	errs := make([]error, len(jobs))
	parallel.Each(len(jobs), runtime.GOMAXPROCS(0), func(i int) { errs[i] = jobs[i].compile() })
	if err := errors.Join(errs...); err != nil {
		return tool.Output{}, err
	}
	if err := analyze(jobs, request.Codes); err != nil {
		return tool.Output{}, err
	}
	for _, next := range jobs {
		output.Diagnostics = append(output.Diagnostics, next.diagnostics...)
		// Do not report the base's partly read files as unread. That would excuse new errors on their unchanged lines,
		// such as a call to a function that the change removed.
		if !request.IsBase {
			maps.Copy(output.Unread, next.partlyRead)
		}
		maps.Copy(output.Unread, next.unread)
	}
	return output, nil
}

// plan makes a job for each unit that contains a target, and loads its imports. Targets in no unit are recorded in output.
func plan(loader *load.Loader, targets []string, output *tool.Output) (jobs []*job) {
	type build struct {
		folder string
		on     load.Platform
	}
	var builds []build
	files := map[build][]string{}
	for _, target := range targets {
		folder := path.Dir(target)
		on, hasPlatform := loader.PlatformOf(target)
		switch reason := loader.ModuleOf(folder).Unreadable; {
		case !loader.IsBuilt(target):
			output.Foreign = append(output.Foreign, target)
		case reason != "":
			output.Unread[target] = reason
		case path.Ext(target) != ".go":
			// A go.mod is judged through the files of its module.
		case loader.IsStandalone(target):
			output.Foreign = append(output.Foreign, target)
		case !hasPlatform:
			output.Unread[target] = "Its build constraint fits none of the usual platforms with this version of Go."
		default:
			key := build{folder, on}
			if files[key] == nil {
				builds = append(builds, key)
			}
			files[key] = append(files[key], target)
			output.Unread[target] = "It is part of no package."
		}
	}
	isChanged := map[string]bool{}
	for _, file := range loader.Changed {
		isChanged[path.Dir(file)] = isChanged[path.Dir(file)] || path.Ext(file) == ".go"
	}
	for _, key := range builds {
		for _, unit := range loader.Units(key.folder, key.on, files[key]) {
			next := &job{Unit: unit, loader: loader, isChanged: isChanged[key.folder], unread: map[string]string{}, partlyRead: map[string]string{}}
			for _, name := range unit.Files {
				if file, _ := loader.Relative(name); slices.Contains(files[key], file) {
					next.targets = append(next.targets, file)
					delete(output.Unread, file)
				}
			}
			next.checkEmbeds()
			jobs = append(jobs, next)
		}
	}
	return jobs
}

// place returns the file and the line of a position. It ignores line directives, since they can name any file.
func (j *job) place(at token.Pos) (file string, line int) {
	position := j.Fset.PositionFor(at, false)
	file, _ = j.loader.Relative(position.Filename)
	return file, position.Line
}

// report keeps a diagnostic if it is in one of the job's targets. The unit's other files belong to a job for another
// platform.
func (j *job) report(diagnostic tool.Diagnostic) {
	if slices.Contains(j.targets, diagnostic.Path) {
		j.diagnostics = append(j.diagnostics, diagnostic)
	}
}

// leavePartlyRead notes why some names in a file cannot be checked.
func (j *job) leavePartlyRead(file, reason string) {
	if slices.Contains(j.targets, file) && j.partlyRead[file] == "" {
		j.partlyRead[file] = reason
	}
}

// leaveUnread records why a step skipped a file, keeping the first reason.
func (j *job) leaveUnread(file, reason string) {
	if slices.Contains(j.targets, file) && j.unread[file] == "" {
		j.unread[file] = reason
	}
}

// leaveChangedUnread calls leaveUnread for each of the job's targets that the change touches.
func (j *job) leaveChangedUnread(reason string) {
	for _, file := range j.targets {
		if _, isChanged := slices.BinarySearch(j.loader.Changed, file); isChanged {
			j.leaveUnread(file, reason)
		}
	}
}
