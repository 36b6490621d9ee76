package parse_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/graph/parse"
)

const halfSource = `package pay

// Half rounds down.
func Half(n int) int {
	// No sign is lost.
	return n / 2
}
`

func treeOf(tb rapid.TB, file, source string) *parse.Tree {
	tb.Helper()
	tree, omitted := parse.LanguageOf(file).Syntax(source)
	if omitted != "" {
		tb.Fatalf("%s is left out as %s", file, omitted)
	}
	return tree
}

func firstOfKind(tb testing.TB, tree *parse.Tree, kind string) parse.Node {
	tb.Helper()
	for n := range tree.Len() {
		if tree.Kind(n) == kind {
			return n
		}
	}
	tb.Fatalf("no node is a %s", kind)
	return parse.None
}

func wantList[T comparable](tb testing.TB, what string, got, want []T) {
	tb.Helper()
	if !slices.Equal(got, want) {
		tb.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func TestATreeListsItsNamedNodesInPreOrder(t *testing.T) {
	tree := treeOf(t, "a.py", "x = f(1) + 2\n")
	var kinds []string
	for n := range tree.Len() {
		kinds = append(kinds, tree.Kind(n))
	}
	wantList(t, "kinds", kinds, strings.Fields("module expression_statement assignment identifier "+
		"binary_operator call identifier argument_list integer integer"))
}

func TestChildrenLeaveOutComments(t *testing.T) {
	tree := treeOf(t, "a.go", halfSource)
	var kinds []string
	for child := range tree.Children(0) {
		kinds = append(kinds, tree.Kind(child))
	}
	wantList(t, "the root's children", kinds, []string{"package_clause", "function_declaration"})
	if comment := firstOfKind(t, tree, "comment"); !tree.IsComment(comment) || tree.Parent(comment) != 0 {
		t.Errorf("%q is no comment of the root", tree.Text(comment))
	}
}

func TestFieldReturnsTheFirstNameThatANodeHas(t *testing.T) {
	tree := treeOf(t, "a.go", halfSource)
	function := firstOfKind(t, tree, "function_declaration")
	for names, want := range map[string]string{
		"name": "Half", "receiver result name": "int", "parameters": "(n int)", "receiver": "",
	} {
		if got := tree.Text(tree.Field(function, strings.Fields(names)...)); got != want {
			t.Errorf("%s: got %q, want %q", names, got, want)
		}
	}
}

// Callers chain Field and Parent without checking each step.
func TestNoneCanBeAskedAbout(t *testing.T) {
	tree := treeOf(t, "a.go", halfSource)
	none := tree.Parent(0)
	if none != parse.None || tree.Parent(none) != parse.None || tree.Field(none, "name") != parse.None {
		t.Error("a step from None leads to a node")
	}
	if tree.Kind(none) != "" || tree.Text(none) != "" || tree.IsComment(none) || tree.IsFunction(none) {
		t.Error("None has a kind or a text")
	}
	wantList(t, "the children of None", slices.Collect(tree.Children(none)), nil)
}

func TestLinesAreTheSameHoweverAFileIsSaved(t *testing.T) {
	for name, source := range map[string]string{
		"LF":                halfSource,
		"CRLF":              strings.ReplaceAll(halfSource, "\n", "\r\n"),
		"a byte order mark": "\uFEFF" + halfSource,
		"no last line feed": strings.TrimSuffix(halfSource, "\n"),
	} {
		tree := treeOf(t, "a.go", source)
		first, last := tree.Lines(firstOfKind(t, tree, "function_declaration"))
		// The root ends after the last line feed, which starts no further line.
		_, lastOfFile := tree.Lines(0)
		if first != 4 || last != 7 || lastOfFile != 7 || tree.HasError() {
			t.Errorf("%s: lines %d to %d of %d, with an error: %t", name, first, last, lastOfFile, tree.HasError())
		}
	}
}

func TestSpansCountBytes(t *testing.T) {
	tree := treeOf(t, "a.py", `größe("é")`)
	arguments := firstOfKind(t, tree, "argument_list")
	if start, end := tree.Span(arguments); start != 7 || end != 13 || tree.Text(arguments) != `("é")` {
		t.Errorf("%q spans %d to %d", tree.Text(arguments), start, end)
	}
}

func TestHasErrorSeesWhatWasSkippedOrAssumed(t *testing.T) {
	for source, want := range map[string]bool{
		"":                       false,
		"int f() { return 1; }":  false,
		"int f() { return 1 }":   true,
		"int f() { return @1; }": true,
	} {
		if got := treeOf(t, "a.c", source).HasError(); got != want {
			t.Errorf("%q: got %t", source, got)
		}
	}
	// The grammar has no symbol of its own for an error.
	tree := treeOf(t, "a.c", "int f() { return @1; }")
	if got := tree.Text(firstOfKind(t, tree, "ERROR")); got != "@" {
		t.Errorf("the error is %q", got)
	}
}

func TestIsFunctionIsTrueWithAndWithoutAName(t *testing.T) {
	for file, test := range map[string]struct {
		source string
		want   []string
	}{
		"a.go": {"package a\ntype F func()\nfunc f() { g(func() {}) }", []string{"function_declaration", "func_literal"}},
		"a.js": {"class A { m() { return () => f() } }", []string{"method_definition", "arrow_function"}},
		"a.py": {"def f():\n    return lambda: g()\n", []string{"function_definition", "lambda"}},
		"a.rs": {"fn f() { g(|x| x); }", []string{"function_item", "closure_expression"}},
	} {
		tree := treeOf(t, file, test.source)
		var got []string
		for n := range tree.Len() {
			if tree.IsFunction(n) {
				got = append(got, tree.Kind(n))
			}
		}
		wantList(t, file, got, test.want)
	}
}

func TestCoveringReturnsTheInnermostNode(t *testing.T) {
	tree := treeOf(t, "a.go", halfSource)
	for text, want := range map[string]string{
		"alf(":   "function_declaration",
		"n / 2":  "binary_expression",
		" / ":    "binary_expression",
		"2":      "int_literal",
		"sign":   "comment",
		"y\n\n/": "source_file",
	} {
		start := strings.Index(halfSource, text)
		if got := tree.Kind(tree.Covering(start, start+len(text))); got != want {
			t.Errorf("%q is in a %s, want a %s", text, got, want)
		}
	}
	if got := tree.Covering(len(halfSource)+1, len(halfSource)+9); got != 0 {
		t.Errorf("bytes past the end are in node %d, want the root", got)
	}
}

func TestATreeOutlivesItsDocument(t *testing.T) {
	document, omitted := parse.LanguageOf("a.go").Open(halfSource)
	if omitted != "" {
		t.Fatal(omitted)
	}
	document.Close()
	if got := document.Text(firstOfKind(t, document.Tree, "binary_expression")); got != "n / 2" {
		t.Errorf("got %q", got)
	}
}

func TestAnyTextGivesAWellFormedTree(t *testing.T) {
	tokens := rapid.SliceOf(rapid.SampledFrom([]string{
		"f", "x", "1", "é", " ", "\n", "\r\n", "(", ")", "{", "}", ",", ".", ";", "=", `"`, "// c\n", "# c\n", "if ", "f(x)",
	}))
	files := rapid.SampledFrom([]string{"a.go", "a.py", "a.ts", "a.rs", "a.c", "a.java", "a.rb", "a.sh"})
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(tokens.Draw(t, "tokens"), "")
		tree := treeOf(t, files.Draw(t, "file"), source)
		if tree.Parent(0) != parse.None || tree.End(0) != tree.Len() {
			t.Fatal("the root does not hold every node")
		}
		for n := parse.Node(1); n < tree.Len(); n++ {
			parent := tree.Parent(n)
			if parent < 0 || parent >= n || tree.End(n) <= n || tree.End(n) > tree.End(parent) {
				t.Fatalf("node %d is not among the descendants of its parent %d", n, parent)
			}
			if slices.Contains(slices.Collect(tree.Children(parent)), n) == tree.IsComment(n) {
				t.Fatalf("the children of %d are wrong about %d", parent, n)
			}
			start, end := tree.Span(n)
			if outerStart, outerEnd := tree.Span(parent); start < outerStart || end > outerEnd {
				t.Fatalf("the text of node %d is not within its parent's", n)
			}
			if first, last := tree.Lines(n); first != 1+strings.Count(source[:start], "\n") || last < first {
				t.Fatalf("node %d at byte %d has the lines %d to %d", n, start, first, last)
			}
		}
	})
}
