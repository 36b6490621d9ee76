package structure

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// extension is the file extension of a rule.
const extension = ".txtar"

// rule is the parsed content of one rule file.
type rule struct {
	check.Rule
	file      string
	languages []*parse.Language
	tests     testScope
	// If set, paths matches the only files that the rule applies to, and skipPaths the files that it skips.
	paths, skipPaths *regexp.Regexp
	// query is in tree-sitter's syntax. Its lines correspond to those of the rule's file, starting at queryLine.
	query     string
	queryLine int
	examples  []example
}

// testScope says whether a rule applies to test code.
type testScope string

const (
	alsoInTests testScope = "also"
	notInTests  testScope = "skip"
	onlyInTests testScope = "only"
)

// isFor reports whether the rule applies to a file, as far as its path tells.
func (r *rule) isFor(path string) bool {
	return (r.paths == nil || r.paths.MatchString(path)) && (r.skipPaths == nil || !r.skipPaths.MatchString(path))
}

// errorAt returns an error that points at a line of the rule's file.
func (r *rule) errorAt(line int, format string, values ...any) error {
	return fmt.Errorf("%s:%d: %s", r.file, line, fmt.Sprintf(format, values...))
}

// lineOf returns the line of the rule's file for a byte offset in the query.
func (r *rule) lineOf(offset int) int {
	return r.queryLine + strings.Count(r.query[:min(offset, len(r.query))], "\n")
}

var wellFormedID = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*(/[a-z0-9][a-z0-9_-]*)+$`)

// lineEnd matches a line ending with trailing white space, which would stop txtar from recognising a section marker.
var lineEnd = regexp.MustCompile(`[ \t\r]+\n`)

// readRule reads a rule's file. It does not compile the query.
func readRule(id, file, text string) (*rule, error) {
	r := &rule{Rule: check.Rule{ID: id}, file: file, tests: alsoInTests}
	if !wellFormedID.MatchString(id) {
		return nil, r.errorAt(1, "name the file with small letters, digits and hyphens, since that is the rule's ID")
	}
	text = strings.TrimPrefix(text, "\uFEFF")
	text = lineEnd.ReplaceAllString(text, "\n")
	archive := txtar.Parse([]byte(text))
	if err := r.readHeader(string(archive.Comment)); err != nil {
		return nil, err
	}
	line := strings.Count(string(archive.Comment), "\n") + 1
	for _, section := range archive.Files {
		if err := r.readSection(section.Name, string(section.Data), line); err != nil {
			return nil, err
		}
		line += strings.Count(string(section.Data), "\n") + 1
	}
	switch {
	case strings.TrimSpace(r.query) == "":
		return nil, r.errorAt(1, "the rule needs a query, under -- query --")
	case !r.hasExample(fails):
		return nil, r.errorAt(1, "the rule needs an example that it objects to, under -- fails --")
	case !r.hasExample(passes):
		return nil, r.errorAt(1, "the rule needs an example that it lets through, under -- passes --")
	}
	return r, nil
}

// readHeader reads lines of "key: value". An indented line continues the message, and # starts a comment.
func (r *rule) readHeader(header string) error {
	seen := map[string]bool{}
	lastKey := ""
	for i, line := range strings.Split(header, "\n") {
		trimmed := strings.TrimSpace(line)
		if trimmed == "" || strings.HasPrefix(line, "#") {
			continue
		}
		if lastKey == "message" && !strings.HasPrefix(line, trimmed) {
			r.Message = strings.TrimSpace(r.Message + " " + trimmed)
			continue
		}
		key, value, _ := strings.Cut(trimmed, ":")
		if seen[key] {
			return r.errorAt(i+1, "%s is given twice", key)
		}
		value = strings.TrimSpace(value)
		if err := r.set(key, value); err != nil {
			return r.errorAt(i+1, "%v", err)
		}
		seen[key], lastKey = true, key
	}
	if r.languages == nil || r.Category == "" || r.Severity == "" || r.Message == "" {
		return r.errorAt(1, "the header needs a language, a category, a severity and a message")
	}
	return nil
}

func (r *rule) set(key, value string) (err error) {
	switch key {
	case "language":
		r.languages, err = grammarsFor(value)
	case "category":
		r.Category, err = change.ParseCategory(value)
	case "severity":
		r.Severity, err = review.ParseSeverity(value)
	case "message":
		r.Message = value
	case "cwe":
		r.CWE, err = strconv.Atoi(value)
		if err != nil || r.CWE < 1 {
			return errors.New("cwe is a number, such as 89")
		}
	case "tests":
		r.tests = testScope(value)
		if r.tests != alsoInTests && r.tests != notInTests && r.tests != onlyInTests {
			return errors.New("tests is also, skip or only")
		}
	case "paths":
		r.paths, err = pathExpression(value)
	case "skip_paths":
		r.skipPaths, err = pathExpression(value)
	default:
		return fmt.Errorf("%q is not one of language, category, severity, cwe, tests, paths, skip_paths and message", key)
	}
	return err
}

func pathExpression(text string) (*regexp.Regexp, error) {
	compiled, err := newExpression(text, nil)
	if err != nil {
		return nil, err
	}
	return compiled.fixed, nil
}

// readSection reads the text under the marker on the given line.
func (r *rule) readSection(name, text string, line int) error {
	switch {
	case name == "query" && r.queryLine == 0:
		return r.readQuery(text, line+1)
	case name == string(fails) || name == string(passes):
		r.examples = append(r.examples, splitExamples(outcome(name), text, line+1)...)
		return nil
	default:
		return r.errorAt(line, "-- %s -- is out of place: a rule has one query, and sections named fails and passes", name)
	}
}

// queryToken matches a comment, a string, a raw string, a bracket, or a quote that nothing closes.
var queryToken = regexp.MustCompile(";.*|\"(?:[^\"\\\\\n]|\\\\.)*\"|`[^`\n]*`|[][()\"`]")

var quoting = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// readQuery converts `raw strings` into tree-sitter's quoted strings. It also checks that the brackets balance: queries
// are compiled together, so an unclosed bracket would swallow the next rule, and the error would name the wrong rule.
func (r *rule) readQuery(text string, line int) error {
	r.query, r.queryLine = text, line
	var open []int
	for _, span := range queryToken.FindAllStringIndex(text, -1) {
		switch token := text[span[0]:span[1]]; token {
		case "(", "[":
			open = append(open, span[0])
		case ")", "]":
			if len(open) == 0 {
				return r.errorAt(r.lineOf(span[0]), "this %s closes nothing", token)
			}
			open = open[:len(open)-1]
		case `"`, "`":
			return r.errorAt(r.lineOf(span[0]), "this string is not closed on its line")
		}
	}
	if len(open) > 0 {
		return r.errorAt(r.lineOf(open[len(open)-1]), "this bracket is not closed")
	}
	r.query = queryToken.ReplaceAllStringFunc(text, func(token string) string {
		if !strings.HasPrefix(token, "`") {
			return token
		}
		return `"` + quoting.Replace(token[1:len(token)-1]) + `"`
	})
	return nil
}
