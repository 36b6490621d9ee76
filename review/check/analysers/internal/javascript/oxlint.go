package javascript

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/analysers/toolbox"
)

// Oxlint runs those of oxlint's rules that find bugs. Syntax errors and undefined names are left to [Compiler].
var Oxlint = tool.Tool{
	Name: "oxlint", Version: 2, For: "JavaScript and TypeScript",
	Finds:       map[change.Category]string{change.Code: "known mistakes"},
	Serves:      tool.Any(isSource, tool.Named("*.vue", "*.svelte")),
	Recognises:  isRunByNode,
	Settings:    tool.Named(oxlintSettingsName),
	Program:     tool.Program{Package: &toolbox.Oxlint},
	Run:         lint,
	Kinds:       oxlintKinds,
	Suppression: regexp.MustCompile(`(//|/\*)\s*(oxlint-disable|eslint-disable(-next-line|-line)?\s*($|\*/|--|.*\b(no-undef|` + strings.Join(oxlintRules(), "|") + `)\b))`),
}

var oxlintKinds = []tool.Kind{
	{
		Effect: tool.Blocks, About: "This assigns to a name that cannot be given a new value.",
		Codes: []string{"no-const-assign", "no-import-assign"},
	},
	{
		Effect: tool.Blocks, About: "This throws whenever it runs.",
		Codes: []string{
			"no-obj-calls", "no-new-native-nonconstructor", "no-this-before-super", "no-invalid-regexp",
			"bad-array-method-on-arguments", "number-arg-out-of-range", "no-accessor-recursion",
		},
	},
	{
		Effect: tool.Blocks, About: "This is written twice, so one of the two has no effect.",
		Codes: []string{"no-dupe-keys", "no-dupe-class-members", "no-duplicate-case", "no-dupe-else-if"},
	},
	{
		Effect: tool.Blocks, About: "This comparison does not test what it seems to.",
		Codes: []string{
			"use-isnan", "valid-typeof", "no-unsafe-negation", "bad-char-at-comparison", "bad-comparison-sequence",
			"bad-object-literal-comparison",
		},
	},
	{
		Effect: tool.Blocks, About: "This cannot do its job, as with a loop that counts away from its end, or an error that is never thrown.",
		Codes: []string{"for-direction", "missing-throw", "bad-min-max-func", "bad-replace-all-arg"},
	},
	{Effect: tool.Blocks, About: "A debugger statement is left in the code.", Codes: []string{"no-debugger"}},
	{
		Effect: tool.Advises, About: "This expression has the same value every time, or a part of it has no effect.",
		Codes: []string{"no-constant-binary-expression", "const-comparisons", "no-self-assign", "no-empty-character-class", "no-compare-neg-zero"},
	},
	{
		Effect: tool.Advises, About: "This is valid, but it is seldom what was meant.",
		Codes: []string{
			"no-class-assign", "no-func-assign", "no-unsafe-finally", "no-unsafe-optional-chaining", "no-setter-return",
			"no-loss-of-precision", "no-unreachable", "uninvoked-array-callback", "no-invalid-remove-event-listener",
			"no-await-in-promise-methods",
		},
	},
}

func oxlintRules() (rules []string) {
	for _, kind := range oxlintKinds {
		rules = append(rules, kind.Codes...)
	}
	return rules
}

// oxlintReport is what oxlint prints.
type oxlintReport struct {
	Diagnostics []oxlintDiagnostic
	Files       int `json:"number_of_files"`
}

type oxlintDiagnostic struct {
	// Code is PLUGIN(RULE), and is empty for a syntax error.
	Code, Message, Help, Filename string
	Labels                        []struct{ Span struct{ Line int } }
}

func (d oxlintDiagnostic) rule() string {
	_, rule, _ := strings.Cut(strings.TrimSuffix(d.Code, ")"), "(")
	return rule
}

// line returns the line of the last label, since earlier labels only point at a declaration or a first copy.
func (d oxlintDiagnostic) line() (line int) {
	for _, label := range d.Labels {
		line = max(line, label.Span.Line)
	}
	return line
}

func (d oxlintDiagnostic) message() string {
	if d.Help == "" {
		return d.Message
	}
	return strings.TrimSuffix(d.Message, ".") + ". " + d.Help
}

func lint(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	output := tool.Output{Unread: map[string]string{}}
	settings := readOxlintSettings(in)
	var files []string
	for _, file := range in.Targets {
		if settings.ignores(file) {
			output.Foreign = append(output.Foreign, file)
		} else {
			files = append(files, file)
		}
	}
	byFile, err := lintAsModulesOrScripts(ctx, in, files)
	if err != nil {
		return tool.Output{}, err
	}
	for _, file := range files {
		linted := byFile[file]
		if failure, hasFailed := linted.syntaxError(); hasFailed {
			if otherLanguage.MatchString(in.Text(file)) {
				output.Foreign = append(output.Foreign, file)
			} else {
				output.Unread[file] = "oxlint cannot parse it: " + failure
			}
			continue
		}
		for _, next := range linted.diagnostics {
			if !settings.turnsOff(file, next.rule()) {
				output.Diagnostics = append(output.Diagnostics, tool.Diagnostic{
					Path: file, Line: next.line(), Code: next.rule(), Message: next.message(), Fix: linted.fixOf(file, next),
				})
			}
		}
	}
	return output, nil
}

// linted is oxlint's result for one file.
type linted struct {
	diagnostics []oxlintDiagnostic
	// lines and fixedLines are the text before and after oxlint's safe fixes. They are set only if the file has diagnostics.
	lines, fixedLines []string
}

func (l linted) syntaxError() (message string, isFound bool) {
	for _, next := range l.diagnostics {
		if next.Code == "" {
			return next.Message, true
		}
	}
	return "", false
}

// fixOf recovers a diagnostic's fix by comparing its line before and after --fix, since oxlint does not print fixes. It
// returns nothing if the number of lines changed, or another rule fired on that line.
func (l linted) fixOf(file string, d oxlintDiagnostic) []review.Edit {
	line := d.line()
	isRival := func(other oxlintDiagnostic) bool { return other.line() == line && other.Code != d.Code }
	if len(l.lines) != len(l.fixedLines) || line < 1 || line > len(l.lines) || slices.ContainsFunc(l.diagnostics, isRival) {
		return nil
	}
	if l.lines[line-1] == l.fixedLines[line-1] {
		return nil
	}
	return []review.Edit{{Path: file, Line: line, Old: l.lines[line-1], New: l.fixedLines[line-1]}}
}

// lintAsModulesOrScripts lints files as modules. A .js file that does not parse as one is retried as a script, which
// need not be strict.
func lintAsModulesOrScripts(ctx context.Context, in *tool.Workspace, files []string) (map[string]linted, error) {
	byFile, err := lintCopies(ctx, in, files, "")
	if err != nil {
		return nil, err
	}
	scripts := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		_, hasFailed := byFile[file].syntaxError()
		return !hasFailed || extensionOf(file) != ".js" || esmSyntax.MatchString(in.Text(file))
	})
	asScripts, err := lintCopies(ctx, in, scripts, ".cjs")
	for _, file := range scripts {
		byFile[file] = asScripts[file]
	}
	return byFile, err
}

// lintCopies lints copies of the files, named 0, 1, 2 and so on, in a new folder. oxlint then finds none of the project's
// settings or ignore files, and no name that makes it skip a file. extension, if set, replaces each file's own.
func lintCopies(ctx context.Context, in *tool.Workspace, files []string, extension string) (map[string]linted, error) {
	if len(files) == 0 {
		return nil, nil
	}
	folder, err := os.MkdirTemp(in.Scratch, "files")
	if err != nil {
		return nil, err
	}
	fileOf := map[string]string{}
	for number, file := range files {
		name := strconv.Itoa(number) + cmp.Or(extension, declarationFile.FindString(file), extensionOf(file))
		fileOf[name] = file
		content, err := in.Read(file)
		if err := errors.Join(err, os.WriteFile(filepath.Join(folder, name), asUTF8(content), 0o600)); err != nil {
			return nil, err
		}
	}
	report, err := runOxlint(ctx, in, folder, len(files))
	if err != nil || len(report.Diagnostics) == 0 {
		return map[string]linted{}, err
	}
	if _, err := runOxlint(ctx, in, folder, len(files), "--fix"); err != nil {
		return nil, err
	}
	byFile := map[string]linted{}
	for _, next := range report.Diagnostics {
		name := filepath.Base(next.Filename)
		file, isKnown := fileOf[name]
		if !isKnown {
			return nil, fmt.Errorf("it reports on no file that it was given: %s", next.Message)
		}
		result, isRead := byFile[file]
		if !isRead {
			original, originalErr := in.Read(file)
			fixed, fixedErr := os.ReadFile(filepath.Join(folder, name))
			if err := errors.Join(originalErr, fixedErr); err != nil {
				return nil, err
			}
			if utf8.Valid(original) {
				result.lines, result.fixedLines = slices.Collect(strings.Lines(string(original))), slices.Collect(strings.Lines(string(fixed)))
			}
		}
		result.diagnostics = append(result.diagnostics, next)
		byFile[file] = result
	}
	return byFile, nil
}

// asUTF8 converts a file to UTF-8, the only encoding that oxlint reads.
func asUTF8(content []byte) []byte {
	if utf8.Valid(content) {
		return content
	}
	return []byte(strings.ToValidUTF8(bom.Decode(content), "_"))
}

func runOxlint(ctx context.Context, in *tool.Workspace, folder string, files int, more ...string) (oxlintReport, error) {
	settings := filepath.Join(in.Scratch, "oxlint.json")
	if err := os.WriteFile(settings, []byte("{}"), 0o600); err != nil {
		return oxlintReport{}, err
	}
	args := []string{"--format=json", "--config=" + settings, "--disable-nested-config", "--no-ignore", "--allow=all"}
	for _, rule := range oxlintRules() {
		args = append(args, "--warn="+rule)
	}
	printed, err := in.Run(ctx, tool.Command{Args: slices.Concat(args, more, []string{folder})})
	if err != nil {
		return oxlintReport{}, err
	}
	var report oxlintReport
	// A syntax error causes status 1.
	if json.Unmarshal(printed.Stdout, &report) != nil || printed.Status > 1 || printed.Status == 1 && len(report.Diagnostics) == 0 {
		return oxlintReport{}, printed.Failure()
	}
	if report.Files != files {
		return oxlintReport{}, fmt.Errorf("it has read %d of %d files", report.Files, files)
	}
	return report, nil
}
