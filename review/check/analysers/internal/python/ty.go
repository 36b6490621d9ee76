package python

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/analysers/toolbox"
	"github.com/orangu/orangu/review/check/internal/requirements"
)

// Ty finds mismatches across functions and files. Undefined names and syntax errors are left to [Ruff].
var Ty = tool.Tool{
	Name: "ty", Version: 4, For: "Python",
	Finds:      map[change.Category]string{change.Code: "type errors"},
	Serves:     isSource,
	Recognises: isRunByPython,
	Reads:      tool.Any(tool.Named("*.pyi"), func(file change.Side) bool { return requirements.IsManifest(file.Path) }),
	Settings:   tool.Named("pyproject.toml", "ty.toml", ".gitignore"),
	Program:    tool.Program{Package: &toolbox.Ty},
	Affected:   affected,
	Run:        runTy,
	// ty takes only seconds on thousands of files, but never finishes on some recursive types.
	Limit:       2 * time.Minute,
	Kinds:       tyKinds,
	Suppression: typeSuppression,
}

var tyKinds = []tool.Kind{
	{Effect: tool.BlocksUnlessHabit, About: "An import names a module or a member that does not exist.", Codes: strings.Fields(
		"import-not-found missing-module-member")},
	{Effect: tool.BlocksUnlessHabit, About: "A value has no attribute of this name.", Codes: strings.Fields("missing-attribute")},
	{Effect: tool.BlocksUnlessHabit, About: "A call's arguments do not fit the function's parameters.", Codes: strings.Fields(
		"missing-argument unknown-argument too-many-positional-arguments parameter-already-assigned positional-only-parameter-as-kwarg")},
	{Effect: tool.BlocksUnlessHabit, About: "A built-in value is used in a way that its type does not allow.", Codes: strings.Fields(
		"unsupported-operator not-callable invalid-await not-iterable")},
	{Effect: tool.Blocks, About: "A coroutine is called and never awaited, so it does not run.", Codes: strings.Fields("unused-coroutine")},
	{Effect: tool.Advises, About: "A value does not fit its declared type.", Codes: strings.Fields(
		"invalid-argument-type invalid-typed-dict-key index-out-of-bounds")},
}

// typeSuppression also matches other type checkers' ignore comments, which ty does not honour if they name those
// checkers' codes.
var typeSuppression = regexp.MustCompile(`#\s*(?:(?:type|ty|pyright|pyrefly)\s*:\s*ignore|pylint\s*:\s*disable=.*(?:no-member|no-name-in-module))`)

// tyDiagnostic is one entry of ty's output in GitLab's format.
type tyDiagnostic struct {
	Code        string `json:"check_name"`
	Description string
	Location    struct {
		Path      string
		Positions struct {
			Begin, End struct{ Line, Column int }
		}
	}
}

func (t tyDiagnostic) diagnostic(in *tool.Workspace) tool.Diagnostic {
	return tool.Diagnostic{
		Path: in.Relative(t.Location.Path), Line: t.Location.Positions.Begin.Line, EndLine: t.Location.Positions.End.Line,
		Code: t.Code, Message: strings.TrimPrefix(t.Description, t.Code+": "),
	}
}

func runTy(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	files := newProject(in)
	output := tool.Output{Unread: map[string]string{}}
	var targets []string
	own := projectSettings(files)
	for _, target := range in.Targets {
		if own.excludes(target) {
			output.Foreign = append(output.Foreign, target)
		} else {
			targets = append(targets, target)
		}
	}
	reported, err := startTy(ctx, files, newestPython, targets)
	if err != nil {
		return tool.Output{}, err
	}
	for _, next := range reported {
		switch path := in.Relative(next.Location.Path); next.Code {
		case syntaxError:
			output.Unread[path] = notParsed
		case "io":
			output.Unread[path] = notText
		}
	}
	reported = slices.DeleteFunc(reported, func(next tyDiagnostic) bool {
		isListed := slices.ContainsFunc(tyKinds, func(kind tool.Kind) bool { return slices.Contains(kind.Codes, next.Code) })
		return !isListed || output.Unread[in.Relative(next.Location.Path)] != ""
	})
	if in.IsBase {
		for _, next := range reported {
			output.Diagnostics = append(output.Diagnostics, next.diagnostic(in))
		}
		return output, nil
	}
	if err := weighAll(ctx, files, reported, &output); err != nil {
		return tool.Output{}, err
	}
	return output, nil
}

// weighAll adds each diagnostic to the output with its certainty.
func weighAll(ctx context.Context, files *project, reported []tyDiagnostic, output *tool.Output) error {
	weigher := judge{project: files, altered: files.alteration()}
	var ofVersion []tool.Diagnostic
	for _, next := range reported {
		if err := ctx.Err(); err != nil {
			return err
		}
		found := next.diagnostic(files.in)
		file := files.source(found.Path)
		if typeSuppression.MatchString(file.lines(found.Line, found.EndLine)) {
			continue
		}
		said := newRemark(found, file, next.Location.Positions.Begin.Column)
		if certainty := weigher.weigh(said); certainty == tool.Certain && weigher.dependsOnVersion(said) {
			ofVersion = append(ofVersion, found)
		} else {
			output.Add(found, certainty)
		}
	}
	return confirmInOldestPython(ctx, files, ofVersion, output)
}

// confirmInOldestPython reruns ty for the oldest Python, and adds a diagnostic as certain only if it appears there too.
// Nothing reliably says which Python a project runs on.
func confirmInOldestPython(ctx context.Context, files *project, inNewest []tool.Diagnostic, output *tool.Output) error {
	var targets []string
	for _, next := range inNewest {
		targets = append(targets, next.Path)
	}
	reported, err := startTy(ctx, files, oldestPython, slices.Compact(targets))
	if err != nil {
		return err
	}
	type statement struct {
		path, message string
		line          int
	}
	inOldest := map[statement]bool{}
	for _, next := range reported {
		found := next.diagnostic(files.in)
		inOldest[statement{found.Path, found.Message, found.Line}] = true
	}
	for _, found := range inNewest {
		output.Add(found, tool.CertainIf(inOldest[statement{found.Path, found.Message, found.Line}]))
	}
	return nil
}

func startTy(ctx context.Context, files *project, python version, targets []string) (all []tyDiagnostic, _ error) {
	if len(targets) == 0 {
		return nil, nil
	}
	settings, err := writeTySettings(files, python)
	if err != nil {
		return nil, err
	}
	options := []string{"check", "--config-file", settings, "--exit-zero", "--no-progress", "--output-format", "gitlab"}
	for _, batch := range tool.Arguments(targets) {
		// With no PATH, ty can start neither an interpreter nor uv.
		printed, err := files.in.Run(ctx, tool.Command{Args: slices.Concat(options, batch), Environment: []string{"PATH="}})
		if err != nil {
			return nil, err
		}
		var reported []tyDiagnostic
		if json.Unmarshal(printed.Stdout, &reported) != nil || printed.Status != 0 && !onlyUnreadable(reported) {
			return nil, printed.Failure()
		}
		all = append(all, reported...)
	}
	return all, nil
}

// onlyUnreadable reports whether ty has failed for no other reason than a file that is not text.
func onlyUnreadable(reported []tyDiagnostic) bool {
	has := func(code string) bool {
		return slices.ContainsFunc(reported, func(next tyDiagnostic) bool { return next.Code == code })
	}
	return has("io") && !has("panic")
}
