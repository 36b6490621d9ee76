package parse_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/orangu/orangu/graph/parse"
)

func compilePython(tb testing.TB, text string) *parse.Query {
	tb.Helper()
	query, err := parse.LanguageOf("a.py").Compile(text)
	if err != nil {
		tb.Fatal(err)
	}
	return query
}

func openPython(tb testing.TB, source string) *parse.Document {
	tb.Helper()
	document, omitted := parse.LanguageOf("a.py").Open(source)
	if omitted != "" {
		tb.Fatal(omitted)
	}
	tb.Cleanup(document.Close)
	return document
}

// capturesIn returns each capture as "pattern name=text kind", where the kind is that of its node.
func capturesIn(tb testing.TB, document *parse.Document, query *parse.Query, start, end int) []string {
	tb.Helper()
	var found []string
	err := document.Search(tb.Context(), query, start, end, parse.Visitor{Match: func(match parse.Match) {
		for _, capture := range match.Captures {
			text := document.Source[capture.Start:capture.End]
			found = append(found, fmt.Sprintf("%d %s=%s %s", match.Pattern, capture.Name, text, document.Kind(capture.Node)))
		}
	}})
	if err != nil {
		tb.Error(err)
	}
	return found
}

func TestAQueryDescribesItsPatterns(t *testing.T) {
	const text = `((call function: (_) @name) @call (#eq? @name "print") (#commented? @call))
; a comment
(integer) @number`
	want := []parse.Pattern{
		{Captures: []string{"name", "call"}, Predicates: []parse.Predicate{
			{Name: "eq?", Arguments: []parse.Argument{{Text: "name", IsCapture: true}, {Text: "print"}}},
			{Name: "commented?", Arguments: []parse.Argument{{Text: "call", IsCapture: true}}},
		}},
		{Offset: strings.Index(text, "(integer)"), Captures: []string{"number"}},
	}
	if got := compilePython(t, text).Patterns; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestABrokenQuerySaysWhere(t *testing.T) {
	for _, test := range []struct{ text, rest, problem string }{
		{"(call) (cal)", "cal)", "node type"},
		{"(call callee: (_))", "callee: (_))", "field"},
		{`((call) @a (#eq? @b "x"))`, `b "x"))`, "capture"},
		{"(integer (call))", "(call))", "is not allowed here"},
		// The error lies in the pattern that Compile appends, which the author never wrote.
		{"(call", "", "syntax"},
	} {
		_, err := parse.LanguageOf("a.py").Compile(test.text)
		placed, ok := errors.AsType[*parse.QueryError](err)
		if !ok {
			t.Errorf("%s: got %v", test.text, err)
			continue
		}
		if rest := test.text[placed.Offset:]; rest != test.rest || !strings.Contains(err.Error(), test.problem) {
			t.Errorf("%s: %q before %q, want %q before %q", test.text, err, rest, test.problem, test.rest)
		}
	}
}

func TestSearchGivesEachCaptureItsNode(t *testing.T) {
	for name, test := range map[string]struct {
		source, query string
		want          []string
	}{
		"several patterns": {
			"f(1)\n", "(call function: (_) @name) (integer) @number",
			[]string{"0 name=f identifier", "1 number=1 integer"},
		},
		"nodes of one span": {
			"f()\n", "(expression_statement (call) @inner) @outer",
			[]string{"0 outer=f() expression_statement", "0 inner=f() call"},
		},
		"a token": {
			"a == b\n", `(comparison_operator "==" @sign)`,
			[]string{"0 sign=== comparison_operator"},
		},
		"predicates are left to the caller": {
			"a\nb\n", `((identifier) @name (#eq? @name "b"))`,
			[]string{"0 name=a identifier", "0 name=b identifier"},
		},
		"a pattern that captures nothing": {"f()\n", "(call)", nil},
		"a match after many other nodes": {
			strings.Repeat("a\n", 500) + "7\n", "(integer) @number",
			[]string{"0 number=7 integer"},
		},
	} {
		got := capturesIn(t, openPython(t, test.source), compilePython(t, test.query), 0, len(test.source))
		wantList(t, name, got, test.want)
	}
}

func TestSearchKeepsToMatchesThatOverlapItsRange(t *testing.T) {
	const source = "before()\nduring(1, 2)\nafter()\n"
	at := strings.Index(source, "2")
	got := capturesIn(t, openPython(t, source), compilePython(t, "(call) @call"), at, at+1)
	wantList(t, "calls", got, []string{"0 call=during(1, 2) call"})
}

func TestAMatchKeepsItsFirst32Captures(t *testing.T) {
	source := "[" + strings.Repeat("1, ", 50) + "]\n"
	query := compilePython(t, `(list ((integer) @item ",")+)`)
	if got := capturesIn(t, openPython(t, source), query, 0, len(source)); len(got) != 32 {
		t.Errorf("%d captures", len(got))
	}
}

func TestACancelledSearchStopsAndSaysSo(t *testing.T) {
	source := strings.Repeat("f()\n", 100)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	visits := 0
	err := openPython(t, source).Search(ctx, compilePython(t, "(call) @call"), 0, len(source), parse.Visitor{Match: func(parse.Match) {
		visits++
		cancel()
	}})
	if !errors.Is(err, context.Canceled) || visits != 1 {
		t.Errorf("%v after %d matches", err, visits)
	}
}

func TestASearchThatWouldDropMatchesFails(t *testing.T) {
	// Each pair of names begins a match, and none can be decided before the list ends.
	source := "[" + strings.Repeat("a, ", 70) + "]\n"
	query := compilePython(t, "(list (identifier) @one (identifier) @other (integer) @last)")
	err := openPython(t, source).Search(t.Context(), query, 0, len(source), parse.Visitor{Match: func(parse.Match) {}})
	if !errors.Is(err, parse.ErrTooManyMatches) {
		t.Errorf("got %v", err)
	}
}

func TestASearchCountsItsOpenMatches(t *testing.T) {
	source := "[" + strings.Repeat("a, ", 30) + "]\n"
	visitsOf := func(pattern string) (total int) {
		err := openPython(t, source).Search(t.Context(), compilePython(t, pattern), 0, len(source), parse.Visitor{
			Match: func(parse.Match) {},
			Spend: func(visits int) error {
				total += visits
				return nil
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		return total
	}
	// The module and its statement, the list, and the names.
	const nodes = 3 + 30
	plain, pairs := visitsOf("(integer) @number"), visitsOf("(list (identifier) @one (identifier) @other (integer))")
	if plain != nodes || pairs < 1000*nodes {
		t.Errorf("%d visits with no open match, and %d with every pair open", plain, pairs)
	}
}

func TestOneQueryServesSeveralSearchesAtOnce(t *testing.T) {
	query := compilePython(t, "(integer) @number")
	var searches sync.WaitGroup
	for i := range 8 {
		document := openPython(t, fmt.Sprintf("f(%d)\n", i))
		searches.Go(func() {
			got := capturesIn(t, document, query, 0, len(document.Source))
			wantList(t, "numbers", got, []string{fmt.Sprintf("0 number=%d integer", i)})
		})
	}
	searches.Wait()
}

func TestHasKindAsksTheLanguagesOwnGrammar(t *testing.T) {
	if !parse.LanguageOf("a.py").HasKind("lambda") || parse.LanguageOf("a.go").HasKind("lambda") {
		t.Error("lambda is a kind of node in Python, and not in Go")
	}
}
