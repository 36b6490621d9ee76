package ruby

// This file reads the messages of both of Ruby's parsers. Prism took the place of the older one in Ruby 3.4.

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

var (
	// prismError is a quoted line with a mark, and below it the message after a caret.
	prismError = regexp.MustCompile(`(?m)^> *(\d+) \|.*\n *\| *\^~* (.*)`)
	plainError = regexp.MustCompile(`(?m)^source:(\d+): (?:syntax error, )?(.*)`)
	warning    = regexp.MustCompile(`(?m)^source:(\d+): warning: (.*)`)
)

// firstError returns only the first syntax error, since later ones mostly follow from it.
func firstError(path, printed string) tool.Diagnostic {
	line, words := 1, printed
	for _, form := range []*regexp.Regexp{prismError, plainError} {
		if match := form.FindStringSubmatch(printed); match != nil {
			line, _ = strconv.Atoi(match[1]) // the pattern admits only digits
			words = match[2]
			break
		}
	}
	return tool.Diagnostic{Path: path, Line: line, Code: "syntax", Message: "Syntax error: " + words}
}

// likelyBugs are the warnings that are reported. Each has our own message, since Ruby's messages include line numbers
// and vary by version.
var likelyBugs = []struct {
	code    string
	pattern *regexp.Regexp
	// message may name the pattern's groups.
	message string
}{
	{"repeated-key", regexp.MustCompile(`^key (.*) is duplicated and overwritten`), "The hash has the key $1 twice, so the first value is lost"},
	{"assignment-in-condition", regexp.MustCompile(`^found .?= (literal. )?in conditional`), "The condition assigns a literal with =. To compare, write =="},
	{"duplicate-when", regexp.MustCompile(`^(duplicated .when. clause|.when. clause on line \d+ duplicates)`), "An earlier when has the same value, so this one never matches it"},
	{"unreachable", regexp.MustCompile(`^statement not reached`), "This statement is never reached"},
	{"literal-in-condition", regexp.MustCompile(`^(string |symbol |regex )?literal in condition`), "The condition has a bare literal, which is compared with nothing"},
	{unusedComparison, regexp.MustCompile(`^possibly useless use of (==|!=) in void context`), "The result of $1 is thrown away"},
}

const unusedComparison = "unused-comparison"

func warningsIn(path, printed string) (diagnostics []tool.Diagnostic) {
	for _, match := range warning.FindAllStringSubmatch(printed, -1) {
		line, _ := strconv.Atoi(match[1]) // the pattern admits only digits
		words := strings.TrimSpace(match[2])
		for _, bug := range likelyBugs {
			groups := bug.pattern.FindStringSubmatchIndex(words)
			// In a test, "x.should == 1" is an assertion.
			if groups == nil || bug.code == unusedComparison && testpath.IsTest(path) {
				continue
			}
			message := bug.pattern.ExpandString(nil, bug.message, words, groups)
			diagnostics = append(diagnostics, tool.Diagnostic{
				Path: path, Line: line, Code: bug.code, Message: string(message),
				Doubtful: testpath.IsTest(path), // a test may write such code on purpose
			})
		}
	}
	return diagnostics
}
