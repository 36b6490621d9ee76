package parse_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/secrets/secrettest"
)

func shapeOfPython(tb testing.TB, source string) parse.Shape {
	tb.Helper()
	return read(tb, "a.py", source).Shapes[0]
}

func TestAShapeCountsNodesAndTheirPairs(t *testing.T) {
	// The definition, its name, its list of parameters with x, the block, and twice a statement and its name.
	shape := shapeOfPython(t, "def f(x):\n    a\n    # A comment.\n    b\n")
	var counts []uint32
	for pair := range slices.Chunk(shape.Pairs, 2) {
		counts = append(counts, pair[1])
	}
	slices.Sort(counts)
	wantList(t, "the counts of the pairs", counts, []uint32{1, 1, 1, 1, 1, 1, 2})
	if shape.Nodes != 9 || len(shape.Words) != 2 {
		t.Errorf("%d nodes and %d words", shape.Nodes, len(shape.Words))
	}
}

func TestWhatMakesTwoShapesDiffer(t *testing.T) {
	original := shapeOfPython(t, "def f(a):\n    'Adds.'\n    b = a + 1\n    return tax(b)\n")
	for name, test := range map[string]struct {
		source               string
		samePairs, sameWords bool
	}{
		"its name and its locals": {"def g(x):\n    'Adds.'\n    y = x + 1\n    return tax(y)\n", true, true},
		"comments and layout":     {"def f(a):\n    'Sums.'\n    b = a+1  # One.\n\n    return tax( b )\n", true, true},
		"a literal":               {"def f(a):\n    'Adds.'\n    b = a + 2\n    return tax(b)\n", true, false},
		"a callee":                {"def f(a):\n    'Adds.'\n    b = a + 1\n    return fee(b)\n", true, false},
		"a further statement":     {"def f(a):\n    'Adds.'\n    b = a + 1\n    b = a\n    return tax(b)\n", false, true},
	} {
		shape := shapeOfPython(t, test.source)
		samePairs, sameWords := slices.Equal(shape.Pairs, original.Pairs), slices.Equal(shape.Words, original.Words)
		if samePairs != test.samePairs || sameWords != test.sameWords {
			t.Errorf("%s: the same pairs %t, the same words %t", name, samePairs, sameWords)
		}
	}
}

func TestAFunctionDecidesIfItHasABranchOrALoop(t *testing.T) {
	for body, want := range map[string]bool{
		"return tax(a)": false, "if a: return 1": true, "while a: a()": true, "return [b for b in a]": true,
	} {
		if got := shapeOfPython(t, "def f(a):\n    "+body+"\n").Decides; got != want {
			t.Errorf("%s: got %t", body, got)
		}
	}
}

func TestALiteralOfSeveralLinesGivesAWordForEach(t *testing.T) {
	shape := shapeOfPython(t, "def f():\n    return '''one\n  two\n  three'''\n")
	plain := shapeOfPython(t, "def f():\n    return '''one'''\n")
	if len(shape.Words) != len(plain.Words)+2 || shape.TextLines != 2 || plain.TextLines != 0 {
		t.Errorf("got %+v, and for one line %+v", shape, plain)
	}
}

func TestAnUnnamedFunctionIsDescribedByItsCall(t *testing.T) {
	const body = "{ if (a.b) { return c(d, e, f) } for (const g of h) { i(g.j, k) } }"
	const callback = "() => " + body
	for source, want := range map[string][]string{
		"app.get('/users/:id', " + callback + ")":                         {"callback of app.get('/users/:id')"},
		`it("adds the tax", ` + callback + ")":                            {`callback of it("adds the tax")`},
		"open().then(" + callback + ")":                                   {"callback of then"},
		"run(function retry() " + body + ")":                              {"retry"},
		"steps = [" + callback + "]":                                      {"unnamed function"},
		"const named = " + callback:                                       nil,
		"all.map(tiny => tiny)":                                           nil,
		fmt.Sprintf("log(%q, %s)", secrettest.Token(), callback):          {"callback of log"},
		fmt.Sprintf("log('Key %s', %s)", secrettest.Random(20), callback): {"callback of log"},
	} {
		var names []string
		for _, function := range read(t, "a.js", source).Unnamed {
			names = append(names, function.Name)
		}
		wantList(t, source, names, want)
	}
}

func TestCodeLinesLeaveOutBlanksCommentsImportsAndRepeats(t *testing.T) {
	code := read(t, "a.py", "import shop\n\n# A comment.\ntotal = tax(12)\nrow(1)\nrow(1)\ntotal=tax( 12 )  # Again.\r\n").Code
	wantList(t, "numbers", code.Numbers, []uint32{4, 5, 7})
	wantList(t, "tokens", code.Tokens, []uint8{6, 4, 6})
	if len(code.Hashes) != 3 || code.Hashes[0] != code.Hashes[2] || code.Hashes[0] == code.Hashes[1] {
		t.Errorf("only the first and the last line are alike, but the hashes are %v", code.Hashes)
	}
}
