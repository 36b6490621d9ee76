package python

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/analysers/toolbox"
)

// syntaxError is the code for a syntax error in both ruff and ty.
const syntaxError = "invalid-syntax"

// The reasons why a file is not analysed.
const (
	notParsed = "It has a syntax error."
	notText   = "It is not UTF-8 text."
)

var (
	isSource      = tool.Any(tool.Named("*.py"), tool.IsCommand)
	isRunByPython = tool.RunBy(`python(3[\d.]*)?|pypy3|uv run( -\S+)* --script`)
)

// Ruff finds what is wrong within one file.
var Ruff = tool.Tool{
	Name: "ruff", Version: 3, For: "Python",
	Finds:       map[change.Category]string{change.Code: "undefined names"},
	Serves:      isSource,
	Recognises:  isRunByPython,
	Settings:    tool.Named("pyproject.toml", "ruff.toml", ".ruff.toml", ".flake8", "setup.cfg", "tox.ini"),
	Program:     tool.Program{Package: &toolbox.Ruff},
	Run:         runRuff,
	Kinds:       ruffKinds,
	Suppression: ruffSuppression,
}

var ruffKinds = []tool.Kind{
	{Effect: tool.Blocks, About: "Python cannot compile the file.", Codes: strings.Fields(syntaxError +
		" F404 F406 F407 F621 F622 F701 F702 F704 F706 F707 PLE0115 PLE0117 PLE0118 PLE1142 PLE1700")},
	{Effect: tool.Blocks, About: "A name is used where it has no value.", Codes: strings.Fields("F821 F823")},
	{Effect: tool.Blocks, About: "A format string does not fit its arguments.", Codes: strings.Fields(
		"F501 F502 F503 F505 F506 F507 F508 F509 F521 F524 F525 PLE1205 PLE1206 PLE1300 PLE1307")},
	{Effect: tool.Blocks, About: "The statement raises an error of its own whenever it runs.", Codes: strings.Fields(
		"F633 F901 B016 B030 PLE0100 PLE0101 PLE0241 PLE0604 PLE0605 PLE0643 PLE1132 PLE1507 PLW0245 PLW1501 RUF016")},
	{Effect: tool.Blocks, About: "The test has the same outcome for every value.", Codes: strings.Fields("F631 F634 PLW0129 PLW0177")},
	{Effect: tool.Blocks, About: "An error is not raised or not caught as it is meant to be.", Codes: strings.Fields(
		"B025 PLW0133 PLW0711")},
	{Effect: tool.Blocks, About: "A lock that is created inside `with` protects nothing.", Codes: strings.Fields("PLW2101")},
	{Effect: tool.Advises, About: "A definition or a value is replaced before it is used.", Codes: strings.Fields(
		"F402 F601 F602 F811 B020 B035")},
	{Effect: tool.Advises, About: "A value is shared where a new one is probably meant.", Codes: strings.Fields(
		"B006 B023 B031 RUF008 RUF024")},
	{Effect: tool.Advises, About: "The code probably does not do what it seems to.", Codes: strings.Fields(
		"F504 F522 F523 F632 F822 B002 B003 B005 B012 B015 B032 B034 PLE0237 PLE0302 PLE1310 PLW0127 RUF034 T100")},
	{Effect: tool.Advises, Category: change.Performance, About: "A blocking call holds up every other task.", Codes: strings.Fields(
		"ASYNC210 ASYNC212 ASYNC251")},
}

// ruffSuppression leaves out a noqa comment that only names rules which a review does not run.
var ruffSuppression = regexp.MustCompile(`(?i)#\s*(?:(?:ruff|flake8)\s*:\s*)?noqa(?:\s*$|\s+[^:\s]|\s*:[^#]*\b(?:` +
	strings.ReplaceAll(selected(), ",", "|") + `)\b)|#\s*ruff\s*:\s*(?:ignore|disable|file-ignore)`)

// selected returns the value of ruff's --select. Syntax errors are not a rule, and are always reported.
func selected() string {
	var codes []string
	for _, kind := range ruffKinds {
		codes = append(codes, kind.Codes...)
	}
	return strings.Join(slices.DeleteFunc(codes, func(code string) bool { return code == syntaxError }), ",")
}

// ruffDiagnostic is one entry of ruff's JSON output.
type ruffDiagnostic struct {
	Code, Filename, Message string
	ruffRange
	Fix *struct {
		Applicability string
		Edits         []struct {
			Content string
			ruffRange
		}
	}
}

type ruffRange struct {
	Start ruffPosition `json:"location"`
	End   ruffPosition `json:"end_location"`
}

type ruffPosition struct{ Row, Column int }

// runRuff starts ruff once for each group of targets that share their settings. ruff never sees a settings file: one
// written for another version would make it fail, and settings can name files to read and to write.
func runRuff(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	output := tool.Output{Unread: map[string]string{}}
	files, finder, groups := newProject(in), newRuffFinder(in), map[string][]string{}
	for _, target := range in.Targets {
		settings := finder.settingsFor(target)
		if settings.excludes(target) {
			output.Foreign = append(output.Foreign, target)
			continue
		}
		if !utf8.ValidString(files.source(target).text) {
			output.Unread[target] = notText
			continue
		}
		groups[settings.folder] = append(groups[settings.folder], target)
	}
	for _, folder := range slices.Sorted(maps.Keys(groups)) {
		settings := finder.settingsFor(groups[folder][0])
		reported, err := startRuff(ctx, in, settings, groups[folder])
		if err != nil {
			return tool.Output{}, err
		}
		for _, next := range reported {
			file := files.source(in.Relative(next.Filename))
			if next.Code == syntaxError && !isOfVersion(next.Message) {
				// The errors after a file's first mostly follow from it.
				if output.Unread[file.path] != "" {
					continue
				}
				output.Unread[file.path] = notParsed
			}
			if !settings.ignores(file.path, next.Code) {
				output.Add(next.diagnostic(in, file), next.certainty(files, file))
			}
		}
	}
	return output, nil
}

func startRuff(ctx context.Context, in *tool.Workspace, settings ruffSettings, targets []string) (all []ruffDiagnostic, _ error) {
	builtins, err := json.Marshal(append([]string{}, settings.builtins...))
	if err != nil {
		return nil, err
	}
	options := []string{
		"check", "--isolated", "--no-cache", "--no-fix", "--exit-zero", "--output-format", "json", "--select", selected(),
		"--target-version", cmp.Or(settings.targetVersion, newestPython.forRuff()), "--config", "builtins = " + string(builtins),
	}
	for _, batch := range tool.Arguments(targets) {
		printed, err := in.Run(ctx, tool.Command{Args: slices.Concat(options, batch)})
		if err != nil {
			return nil, err
		}
		var reported []ruffDiagnostic
		// Ruff only warns of a file that it cannot read or that makes it panic.
		hasFailed := printed.Status != 0 || strings.Contains(string(printed.Stderr), "Failed to lint")
		if hasFailed || json.Unmarshal(printed.Stdout, &reported) != nil {
			return nil, printed.Failure()
		}
		all = append(all, reported...)
	}
	return all, nil
}

// isOfVersion reports whether a diagnostic applies only to the oldest Python that the project declares. Projects often
// forget to raise that version.
func isOfVersion(message string) bool {
	return strings.Contains(message, "(syntax was ") || strings.Contains(message, "requires-python")
}

func (r ruffDiagnostic) diagnostic(in *tool.Workspace, file *source) tool.Diagnostic {
	found := tool.Diagnostic{Path: file.path, Line: r.Start.Row, EndLine: r.End.Row, Code: r.Code, Message: r.Message}
	if r.Code == syntaxError {
		found.Message = "Syntax error: " + r.Message
	}
	if !in.IsBase {
		found.Fix = r.safeFix(in, file)
	}
	return found
}

func (r ruffDiagnostic) certainty(files *project, file *source) tool.Certainty {
	if files.in.IsBase {
		return tool.Certain
	}
	switch at := file.at(r.Start.Row, r.Start.Column); {
	case r.Code == syntaxError:
		// Tests keep broken input under any name, and a template's syntax is not Python.
		_, err := files.in.Before(file.path)
		if isNew := err != nil; isOfVersion(r.Message) || isNew && (isTestInput(file.path) || file.isTemplate()) {
			return tool.Doubtful
		}
	case at.expectsError():
		return tool.Unfounded
	case r.Code == "F821" && (isOfVersion(r.Message) || at.isInQuotedAnnotation()):
		return tool.Doubtful
	case r.Code == "F821":
		return files.weighName(at.text(), file)
	}
	return tool.Certain
}

// isTestInput reports whether a file lies among tests, and is neither a test nor one of pytest's own files.
func isTestInput(file string) bool {
	name := file[strings.LastIndexByte(file, '/')+1:]
	return testpath.IsTest(file) && !strings.Contains(name, "test") && name != "__init__.py"
}

func (r ruffDiagnostic) safeFix(in *tool.Workspace, file *source) []review.Edit {
	if r.Fix == nil || r.Fix.Applicability != "safe" {
		return nil
	}
	var replacements []tool.Replacement
	for _, edit := range r.Fix.Edits {
		start, end := file.offset(edit.Start.Row, edit.Start.Column), file.offset(edit.End.Row, edit.End.Column)
		replacements = append(replacements, tool.Replacement{Start: start, End: end, Text: edit.Content})
	}
	return in.Edits(file.path, replacements...)
}
