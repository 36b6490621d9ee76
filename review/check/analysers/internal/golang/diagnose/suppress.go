package diagnose

// This file reads how a project turns analyzers off: in comments, and in staticcheck.conf.

import (
	"go/ast"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"honnef.co/go/tools/config"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/review/check/analysers/internal/golang/load"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// Suppression matches staticcheck's lint:ignore comments and golangci-lint's nolint comments. It captures "file-" or
// nothing, the checks that lint:ignore lists, and the linters that nolint lists.
var Suppression = regexp.MustCompile(`//(?:lint:(file-)?ignore\s+(\S+)|\s?nolint\b(?::\s*([\w-]+(?:\s*,\s*[\w-]+)*))?)`)

// linters maps golangci-lint's linter names to patterns for our codes.
var linters = map[string]string{"govet": Vet + "*", "vet": Vet + "*", "staticcheck": Staticcheck + "*", "all": "*/*", "": "*/*"}

// suppressions are those of one package.
type suppressions struct {
	// checks is the list in staticcheck.conf.
	checks []string
	spans  []span
}

// span is a range of lines on which the codes that match its patterns are suppressed.
type span struct {
	file        string
	first, last int
	patterns    []string
}

func (s suppressions) covers(diagnostic tool.Diagnostic) bool {
	if name, isStaticcheck := strings.CutPrefix(diagnostic.Code, Staticcheck); isStaticcheck && !isEnabled(s.checks, name) {
		return true
	}
	return slices.ContainsFunc(s.spans, func(next span) bool {
		return next.file == diagnostic.Path && next.first <= diagnostic.Line && diagnostic.Line <= next.last &&
			slices.ContainsFunc(next.patterns, func(pattern string) bool { return fits(pattern, diagnostic.Code) })
	})
}

func fits(pattern, name string) bool {
	matches, _ := path.Match(strings.ToUpper(pattern), strings.ToUpper(name)) // a malformed pattern matches nothing
	return matches
}

// isEnabled reads a list of checks, in which a later entry beats an earlier one.
func isEnabled(checks []string, name string) (isOn bool) {
	for _, entry := range checks {
		pattern, isOff := strings.CutPrefix(entry, "-")
		// "S*" means the category S, not every check that starts with that letter, such as SA4006.
		if pattern == "all" || pattern != "S*" && fits(pattern, name) {
			isOn = !isOff
		}
	}
	return isOn
}

func (j *job) suppressions() suppressions {
	settings := config.DefaultConfig
	for _, folder := range slices.Backward(load.Upward(j.Folder)) {
		var own config.Config
		// A missing or malformed file turns nothing off. config.Load is not used because it would also read folders
		// above the copy.
		if text, err := j.workspace().Read(path.Join(folder, config.ConfigName)); err == nil && toml.Unmarshal([]byte(bom.Decode(text)), &own) == nil {
			settings = settings.Merge(own)
		}
	}
	all := suppressions{checks: settings.Checks}
	for _, file := range j.Syntax {
		all.spans = append(all.spans, j.spansIn(file)...)
	}
	return all
}

func (j *job) spansIn(file *ast.File) (spans []span) {
	var ends map[int]int
	for _, group := range file.Comments {
		for _, comment := range group.List {
			parts := Suppression.FindStringSubmatch(comment.Text)
			if parts == nil {
				continue
			}
			if ends == nil {
				ends = j.endsByLine(file)
			}
			next := span{patterns: patternsOf(parts[2], parts[3])}
			next.file, next.first = j.place(comment.Pos())
			_, groupEnd := j.place(group.End())
			switch {
			case parts[1] != "":
				next.first = 0
				_, next.last = j.place(file.FileEnd)
			case ends[next.first] > 0:
				next.last = ends[next.first]
			default:
				// A comment on a line of its own is about what follows it.
				next.last = max(groupEnd, ends[groupEnd+1])
			}
			spans = append(spans, next)
		}
	}
	return spans
}

func patternsOf(checks, linterNames string) (patterns []string) {
	if checks != "" {
		for name := range strings.SplitSeq(checks, ",") {
			patterns = append(patterns, Staticcheck+name)
		}
		return patterns
	}
	for name := range strings.SplitSeq(linterNames, ",") {
		patterns = append(patterns, linters[strings.ToLower(strings.TrimSpace(name))])
	}
	return patterns
}

// endsByLine returns, for each line with code, the last line of the longest piece of code that starts on it.
func (j *job) endsByLine(file *ast.File) map[int]int {
	ends := map[int]int{}
	ast.Inspect(file, func(node ast.Node) bool {
		if _, isComment := node.(*ast.CommentGroup); isComment || node == nil {
			return false
		}
		_, first := j.place(node.Pos())
		_, last := j.place(node.End())
		ends[first], ends[last] = max(ends[first], last), max(ends[last], last)
		return true
	})
	return ends
}
