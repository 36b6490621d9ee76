package javascript

// This file says which of the compiler's errors are reported, and which function judges each. A judge returns how
// certain it is that the project's own compiler, with everything installed and generated, would report the error too.

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/orangu/orangu/review/check/analysers/internal/javascript/tsapi"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// source is a file that is checked.
type source struct {
	path, text string
	// units is the text in UTF-16 code units, in which the compiler counts offsets.
	units []uint16

	// These cache their searches of the text, since a file may have an error on each line.
	isModule       func() bool
	bareImports    func() [][]string
	globalComments func() string
	// uncheckedFrom returns the offset at which a comment turns off ESLint's check of names, or else the text's length.
	uncheckedFrom func() int
}

func newSource(path, text string) *source {
	return &source{
		path: path, text: text, units: utf16.Encode([]rune(text)),
		isModule:       sync.OnceValue(func() bool { return moduleSyntax.MatchString(text) }),
		bareImports:    sync.OnceValue(func() [][]string { return bareImport.FindAllStringSubmatch(text, -1) }),
		globalComments: sync.OnceValue(func() string { return strings.Join(globalComment.FindAllString(text, -1), " ") }),
		uncheckedFrom:  sync.OnceValue(func() int { return len(disablesForFile.Split(text, 2)[0]) }),
	}
}

func (s *source) slice(start, end int) string {
	end = min(end, len(s.units))
	return string(utf16.Decode(s.units[min(max(start, 0), end):end]))
}

// fault is an error that is yet to be judged.
type fault struct {
	tsapi.Diagnostic
	*source
	program *tsapi.Program
}

// code returns the text that the error marks.
func (f fault) code() string { return f.slice(f.Pos, f.End) }

// node returns the syntax that the error marks.
func (f fault) node() tsapi.Node { return f.program.Tree(f.FileName).At(f.Diagnostic) }

// ruleFor maps one of the compiler's error numbers to our rule and its judge. Most numbers have neither: they are about
// settings, style or an implicit `any`, or oxlint reports them.
func (c *programCheck) ruleFor(code int) (rule string, judge func(fault) tool.Certainty) {
	switch code {
	case 2304, 2552, 2662, 2663, 18004:
		return undefinedName, c.judgeName
	case 2307, 2882:
		return missingModule, c.judgeModule
	case 1192, 2305, 2459, 2460, 2613, 2614, 2724:
		return missingExport, c.judgeExport
	case 1308, 2448, 2451:
		return invalidCode, c.judgeInvalid
	case 2339, 2551:
		return missingProperty, c.judgeProperty
	}
	if c.depth == namesOnly {
		return "", nil
	}
	switch code {
	case 2554, 2555:
		return argumentCount, c.judgeArgumentCount
	case 2322, 2345, 2739, 2740, 2741, 2820:
		return typeMismatch, c.judgeMismatch
	case 2353, 2561:
		return typeMismatch, c.judgeExtraProperty
	case 2531, 2532, 2533, 18047, 18048, 18049:
		return possiblyNull, c.judgeNull
	}
	return "", nil
}

// judgeInvalid drops conflicts between different files. The compiler assumes that all non-module scripts share one
// scope, even if they never run together.
func (c *programCheck) judgeInvalid(f fault) tool.Certainty {
	isElsewhere := func(d tsapi.Diagnostic) bool { return d.FileName != f.FileName }
	return tool.CertainIf(!slices.ContainsFunc(f.RelatedInformation, isElsewhere))
}

var (
	// otherLanguage matches the marks of Flow, of a template, and of Qt's translations, whose files also end in .ts.
	otherLanguage = regexp.MustCompile(`(?m)@(no)?flow\b|<%|\{%|<\?(php|xml)|<!DOCTYPE TS|^---\r?$|\x00`)
	// sloppySyntax lists the errors about syntax that is valid outside strict mode, such as an octal number, or was
	// valid before TypeScript 7. The compiler still understands the file.
	sloppySyntax = []int{1121, 1487, 1488, 1489, 1540, 2880}
)

// handleSyntaxErrors records a file's first syntax error, and reports whether the file can still be checked.
func (c *programCheck) handleSyntaxErrors(file string, syntaxErrors []tsapi.Diagnostic) bool {
	syntaxErrors = slices.DeleteFunc(syntaxErrors, func(d tsapi.Diagnostic) bool {
		return slices.Contains(sloppySyntax, d.Code) || d.Code == misplacedDecorator
	})
	if len(syntaxErrors) == 0 {
		return true
	}
	first, text := syntaxErrors[0], c.text(file)
	line := lineOf(text, first.StartPosition.Line)
	hasPlaceholder := strings.Contains(line, "{{") && !strings.Contains(line, "={{")
	if otherLanguage.MatchString(text) || hasPlaceholder || c.isJavaScript && c.packages.wantedBy(file)["flow-bin"] != "" {
		c.output.Foreign = append(c.output.Foreign, file)
		return false
	}
	c.output.Unread[file] = "The compiler cannot parse it: " + first.Text
	// The later errors mostly follow from the first.
	c.report(syntaxError, first, tool.Certain)
	return false
}

// misplacedDecorator is an error in JavaScript that Babel's plug-ins accept.
const misplacedDecorator = 1206

// lineOf counts from 0, and returns "" for a line that the text lacks.
func lineOf(text string, number int) string {
	for line := range strings.Lines(text) {
		if number == 0 {
			return line
		}
		number--
	}
	return ""
}
