// Package mutate plants realistic defects in real changes, to make cases that need no labels.
//
// [Twins] walks a project's recent commits, and makes two cases from one file of each: the file as committed, and the
// file after [Plant] has added one defect to its changed lines. Each kind of defect is a function of a syntax node, so
// one table serves every language. Commits are assumed to be free of defects, which may be wrong.
package mutate

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/eval"
)

// edit replaces a range of bytes.
type edit struct {
	start, end int
	text       string
}

// Each mutator looks at one syntax node, and returns the edit that it would make there, if any.
var mutators = map[string]func(*parse.Tree, parse.Node) (edit, bool){
	"flipped condition": operator(map[string]string{
		"==": "!=", "!=": "==", "===": "!==", "!==": "===", "~=": "==",
		"&&": "||", "||": "&&", "and": "or", "or": "and", "is": "is not", "is not": "is",
	}),
	"boundary off by one":     operator(map[string]string{"<": "<=", "<=": "<", ">": ">=", ">=": ">"}),
	"dropped error check":     droppedCheck,
	"swapped arguments":       swappedArguments,
	"missing unlock or close": missingRelease,
}

var (
	operationKind = regexp.MustCompile(
		`^(binary_|comparison_|boolean_operator|equality_|conjunction_|disjunction_|infix_)|^binary$`)
	failureTest = regexp.MustCompile(`(?i)^\(?\s*(\w*err\w* != nil|!\s*\w*ok\w*|` +
		`[\w.$>-]+ (===? (null|nil|nullptr|undefined)|is None|< 0)|[\w.]+\.is_err\(\))\s*\)?$`)
	leaves  = regexp.MustCompile(`\b(return|raise|throw|continue|goto|panic|exit|Fatalf?)\b`)
	release = regexp.MustCompile(`(?i)^(defer )?([\w.$>-]+(\.|->)(r?unlock|close|release|dispose)\(\)|` +
		`(free|f?close|\w*_unlock)\([^()]+\));?$`)
)

func operator(swaps map[string]string) func(*parse.Tree, parse.Node) (edit, bool) {
	return func(t *parse.Tree, n parse.Node) (edit, bool) {
		operands := slices.Collect(t.Children(n))
		if !operationKind.MatchString(t.Kind(n)) || len(operands) < 2 {
			return edit{}, false
		}
		_, start := t.Span(operands[0])
		end, _ := t.Span(operands[len(operands)-1])
		between := t.Source[start:end]
		swapped, ok := swaps[strings.TrimSpace(between)]
		return edit{start, end, strings.Replace(between, strings.TrimSpace(between), swapped, 1)}, ok
	}
}

// removal deletes a statement, provided that it shares no line with other code and is not the only
// statement in its block.
func removal(t *parse.Tree, n parse.Node) (edit, bool) {
	start, end := t.Span(n)
	from := strings.LastIndexByte(t.Source[:start], '\n') + 1
	rest, _, ended := strings.Cut(t.Source[end:], "\n")
	alone := strings.TrimSpace(t.Source[from:start]+rest) == "" && ended
	return edit{from, end + len(rest) + 1, ""}, alone && len(slices.Collect(t.Children(t.Parent(n)))) > 1
}

func droppedCheck(t *parse.Tree, n parse.Node) (edit, bool) {
	if !strings.HasPrefix(t.Kind(n), "if_") || t.Field(n, "alternative", "initializer") != parse.None ||
		!failureTest.MatchString(t.Text(t.Field(n, "condition"))) || !leaves.MatchString(t.Text(n)) {
		return edit{}, false
	}
	return removal(t, n)
}

func missingRelease(t *parse.Tree, n parse.Node) (edit, bool) {
	if text := t.Text(n); len(text) > 100 || !release.MatchString(text) {
		return edit{}, false
	}
	return removal(t, n)
}

func swappedArguments(t *parse.Tree, n parse.Node) (edit, bool) {
	if !strings.Contains(t.Kind(n), "argument") {
		return edit{}, false
	}
	arguments := slices.Collect(t.Children(n))
	for i := 1; i < len(arguments); i++ {
		a, b := arguments[i-1], arguments[i]
		if t.Kind(a) == "identifier" && t.Kind(b) == "identifier" && t.Text(a) != t.Text(b) {
			start, afterA := t.Span(a)
			beforeB, end := t.Span(b)
			return edit{start, end, t.Text(b) + t.Source[afterA:beforeB] + t.Text(a)}, true
		}
	}
	return edit{}, false
}

// Plant adds one defect within the changed lines, which must be sorted.
// It picks the kind of defect first and the place second, so that the most common kind does not crowd out the others.
func Plant(
	language *parse.Language, source string, changed []int, random *rand.Rand,
) (mutant string, defect eval.Defect, ok bool) {
	tree, omitted := language.Syntax(source)
	if omitted != "" {
		return "", defect, false
	}
	lineAt := func(offset int) int { return 1 + strings.Count(source[:offset], "\n") }
	sites := map[string][]edit{}
	for n := range tree.Len() {
		first, last := tree.Lines(n)
		if !allChanged(first, last, changed) {
			continue
		}
		for kind, mutator := range mutators {
			if site, ok := mutator(tree, n); ok && !slices.Contains(sites[kind], site) {
				sites[kind] = append(sites[kind], site)
			}
		}
	}
	if len(sites) == 0 {
		return "", defect, false
	}
	kind := slices.Sorted(maps.Keys(sites))[random.IntN(len(sites))]
	site := sites[kind][random.IntN(len(sites[kind]))]
	mutant = source[:site.start] + site.text + source[site.end:]
	line := min(lineAt(site.start), strings.Count(strings.TrimSuffix(mutant, "\n"), "\n")+1)
	return mutant, eval.Defect{StartLine: line, EndLine: line + strings.Count(site.text, "\n"), Note: kind}, true
}

// allChanged reports whether changed, which is sorted, contains every line from first to last.
func allChanged(first, last int, changed []int) bool {
	start, found := slices.BinarySearch(changed, first)
	end := start + last - first
	return found && end < len(changed) && changed[end] == last
}
