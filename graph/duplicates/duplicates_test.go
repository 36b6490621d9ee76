package duplicates_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/python"
	"pgregory.net/rapid"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/graph/parse"
)

type reference struct {
	node  *sitter.Node
	pairs map[[2]string]int
	size  int
}

// references follows the definition word for word, through the library's own node API.
func references(source string) (functions []reference) {
	var kinds func(*sitter.Node) []string
	kinds = func(node *sitter.Node) []string {
		if node.Type() == "comment" {
			return nil
		}
		list := []string{node.Type()}
		for i := range int(node.NamedChildCount()) {
			list = append(list, kinds(node.NamedChild(i))...)
		}
		if node.Type() == "function_definition" && len(list) >= 20 {
			pairs := map[[2]string]int{}
			for i := range list[1:] {
				pairs[[2]string{list[i], list[i+1]}]++
			}
			functions = append(functions, reference{node, pairs, len(list) - 1})
		}
		return list
	}
	root, _ := sitter.ParseCtx(context.Background(), []byte(source), python.GetLanguage())
	kinds(root)
	return functions
}

func TestPairsAreThoseOfBruteForce(t *testing.T) {
	statements := rapid.SliceOfN(rapid.SampledFrom([]string{
		"a = b(c, 1)", "if a: return [b]", "# note", "for x in y: z.add(x)", "return a + b * c", "def g():\n        a = b(c, 1); a = b(c, 1); return a + b * c",
	}), 2, 6)
	rapid.Check(t, func(t *rapid.T) {
		var source strings.Builder
		for range rapid.IntRange(2, 14).Draw(t, "functions") {
			source.WriteString("def f(a):\n    pass\n    " + strings.Join(statements.Draw(t, "body"), "\n    ") + "\n")
		}
		text := source.String()
		search := duplicates.Search{
			Index:     &graph.Index{Files: []*graph.File{{Entry: graph.Entry{Path: "a.py"}, File: parse.LanguageOf("a.py").Read(text)}}},
			Threshold: float64(rapid.IntRange(1, 20).Draw(t, "threshold")) / 20,
		}
		touched := rapid.IntRange(0, 30).Draw(t, "touched line")
		if touched > 0 {
			search.Branch = &duplicates.Branch{Touched: map[string][]int{"a.py": {touched}}}
		}
		changed := map[int]bool{}
		for _, symbol := range search.Index.Files[0].Symbols {
			changed[symbol.Line] = touched == 0 || symbol.Line <= touched && touched <= symbol.EndLine
		}
		want, all := map[[2]int]float64{}, references(text)
		for _, a := range all {
			for _, b := range all {
				shared, lines := 0, [2]int{int(a.node.StartPoint().Row) + 1, int(b.node.StartPoint().Row) + 1}
				for pair, count := range a.pairs {
					shared += min(count, b.pairs[pair])
				}
				similarity := 2 * float64(shared) / float64(a.size+b.size)
				if a.node.EndByte() <= b.node.StartByte() && similarity >= search.Threshold && (changed[lines[0]] || changed[lines[1]]) {
					want[lines] = similarity
				}
			}
		}
		pairs, err := search.Pairs(t.Context())
		got, order := map[[2]int]float64{}, []float64{}
		for pair := range pairs {
			got[[2]int{min(pair.A.StartLine, pair.B.StartLine), max(pair.A.StartLine, pair.B.StartLine)}] = pair.Similarity
			order = append(order, -pair.Similarity)
		}
		if err != nil || !maps.Equal(got, want) || len(order) != len(want) || !slices.IsSorted(order) {
			t.Fatalf("got %v\nwant %v\n%s", got, want, text)
		}
	})
}

func TestThresholds(t *testing.T) {
	for text, want := range map[string]string{
		"90": "0.9", "90%": "0.9", "0.9": "0.9", "1": "1", "1%": "0.01", "100": "1",
		"0": "", "101": "", "-5": "", "high": "", "NaN": "", "1e1": "", "0,9": "", "": "",
	} {
		if got, err := duplicates.ParseThreshold(text); (err != nil) != (want == "") || err == nil && fmt.Sprint(got) != want {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}

// nearCopies are functions that differ in one name each.
func nearCopies(count int) duplicates.Search {
	const function = `def handle%[1]d(request, store):
    user = store.load(request.user)
    if user is None or not user.active:
        return reject(request, "unknown user")
    for item in request.items:
        store.save(user, item, kind%[1]d)
    return accept(request, user)
`
	index := &graph.Index{}
	for i := range count {
		path := fmt.Sprintf("h%04d.py", i)
		file := parse.LanguageOf(path).Read(fmt.Sprintf(function, i))
		index.Files = append(index.Files, &graph.File{Entry: graph.Entry{Path: path}, File: file})
	}
	return duplicates.Search{Index: index, Threshold: duplicates.DefaultThreshold}
}

func TestACrowdOfNearCopiesIsOneGroup(t *testing.T) {
	report, err := nearCopies(500).Report(t.Context())
	if err != nil || len(report.Groups) != 1 || len(report.Groups[0].Copies) != 499 {
		t.Errorf("got %d groups, %v", len(report.Groups), err)
	}
}

// BenchmarkNearCopies returns the time at ten times the size, as a multiple. Linear growth is 10.
func BenchmarkNearCopies(b *testing.B) {
	seconds := func(count int) float64 {
		search := nearCopies(count)
		started := time.Now()
		if _, err := search.Report(b.Context()); err != nil {
			b.Fatal(err)
		}
		return time.Since(started).Seconds()
	}
	small := seconds(500)
	b.ReportMetric(seconds(5000)/small, "growth")
}
