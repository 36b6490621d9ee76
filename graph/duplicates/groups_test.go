package duplicates_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/graph/parse"
)

func searchOf(files map[string]string) duplicates.Search {
	index := &graph.Index{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		index.Files = append(index.Files, &graph.File{Entry: graph.Entry{Path: path}, File: parse.ReadFile(path, files[path])})
	}
	return duplicates.Search{Index: index, Threshold: duplicates.DefaultThreshold}
}

// groupsOf returns a line for each group.
func groupsOf(t *testing.T, search duplicates.Search) string {
	t.Helper()
	report, err := search.Report(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, group := range report.Groups {
		line := fmt.Sprintf("%s %s %s", group.Kind, group.Representative.Name, group.Representative.Location())
		for _, other := range group.Copies {
			line += " " + other.Location()
			if other.New {
				line += " new"
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

const checks = `  const user = await store.load(request.params.id);
  if (!user || !user.active) {
    return response.status(404).json({ error: "unknown user" });
  }
  for (const item of request.body.items) {
    await store.save(user, item);
  }
  audit.record("saved", user.id, request.ip);
`

func handler(first string) string {
	return "app.post(" + first + ", async (request, response) => {\n" + checks + "});\n"
}

func TestWhatIsAGroup(t *testing.T) {
	script := func(word string) string {
		var lines strings.Builder
		for i := range 30 {
			fmt.Fprintf(&lines, "%s %d\n", word, i)
		}
		return "package a\nfunc write(w io.Writer, name string, full bool) {\n\tverb := short\n\tif full {\n\t\tverb = long\n\t}\n" +
			"\tfor _, part := range parts(name, verb) {\n\t\tw.Write(part.head(name), part.tail(verb))\n\t}\n" +
			"\tcheck(fmt.Fprintf(w, `" + word + "\n" + lines.String() + "`, name, verb, flagA, flagB, flagC))\n}\n"
	}
	for name, test := range map[string]struct {
		files map[string]string
		want  string
	}{
		"handlers, and not their lines as well": {
			map[string]string{"a.js": handler("'/users'") + handler("'/admins'")},
			"function callback of app.post('/users') a.js:1-10 a.js:11-20",
		},
		"a name holds no secret": {
			map[string]string{"a.js": handler("'postgres://me:hunter2@db'") + handler("'/admins'")},
			"function callback of app.post a.js:1-10 a.js:11-20",
		},
		"nor a token within a route": {
			map[string]string{"a.js": handler("'/hooks/Zx81kQp0sLm3Vt7Yw2Nc'") + handler("'/admins'")},
			"function callback of app.post a.js:1-10 a.js:11-20",
		},
		"a block in unlike functions, however it is laid out and commented": {
			map[string]string{
				"a.js": "async function save() {\n" + checks + "}\n",
				"b.ts": "class B {\r\n async other() {\r\n" + strings.NewReplacer("\n", " // why\r\n", "  ", "\t").Replace(checks) + "done(); }}",
			},
			"block save a.js:2-9 b.ts:3-10",
		},
		"components": {
			map[string]string{"A.vue": "<p>a</p>\n<script>\n" + handler("'/a'") + "</script>", "B.svelte": "<script>" + handler("'/b'") + "</script>"},
			"function callback of app.post('/a') A.vue:3-12 B.svelte:1-10",
		},
		"imports and rows that repeat": {
			map[string]string{
				"a.py": strings.Repeat("from a.b.c import d, e, f\nfrom g.h import i, j, k\n", 20),
				"b.py": "t = [\n" + strings.Repeat("(0, 0, 0, 0, 0),\n", 100) + "]\n",
			},
			"",
		},
		"two scripts in strings are no copied function": {
			map[string]string{"a.go": script("bash"), "b.go": script("fish")},
			"block  a.go:1-9 b.go:1-9",
		},
	} {
		if got := groupsOf(t, searchOf(test.files)); got != test.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, test.want)
		}
	}
}

func TestPairsKeepToNamedFunctions(t *testing.T) {
	pairs, err := searchOf(map[string]string{"a.js": handler("'/a'") + handler("'/b'")}).Pairs(t.Context())
	if got := slices.Collect(pairs); err != nil || len(got) > 0 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestWhatABranchAddsIsNewUnlessItIsABlockOrATestCase(t *testing.T) {
	for path, want := range map[string]string{
		"b.js":      "function callback of app.post('/b') b.js:1-10 a.js:1-10 new",
		"b.test.js": "function callback of app.post('/b') b.test.js:1-10 a.js:1-10",
		"0.ts":      "block  0.ts:2-10 a.js:2-10",
	} {
		search := searchOf(map[string]string{"a.js": handler("'/a'"), path: handler("'/b'")})
		search.Branch = &duplicates.Branch{Touched: map[string][]int{path: {3}}}
		if got := groupsOf(t, search); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		search.WithoutTests = true
		if got := groupsOf(t, search); (got == "") != (path == "b.test.js") {
			t.Errorf("without tests, %s gives %q", path, got)
		}
	}
}

func TestBreakingTheLinesOfOldCopiesMakesNoNewOne(t *testing.T) {
	text := handler("'/a'") + handler("'/b'")
	search := searchOf(map[string]string{"a.js": text})
	before := searchOf(map[string]string{"a.js": strings.ReplaceAll(text, "\n  ", " ")}).Index.Files
	search.Branch = &duplicates.Branch{Touched: map[string][]int{"a.js": {2, 12}}, Before: before}
	if got := groupsOf(t, search); got == "" || strings.Contains(got, "new") {
		t.Errorf("got %q", got)
	}
}

func TestEveryBlockIsACopyAndAPlantedOneIsFound(t *testing.T) {
	statements := rapid.SliceOfN(rapid.SampledFrom([]string{"a = f(b, c) + 1", "g(a, b, c, d)", "x[0] = y[1] + z"}), 0, 40)
	rapid.Check(t, func(t *rapid.T) {
		var planted []string
		for i := range 8 {
			planted = append(planted, fmt.Sprintf("step(%d, left, right)", i))
		}
		lines := slices.Compact(slices.Concat(statements.Draw(t, "before"), planted, statements.Draw(t, "between"), planted))
		report, err := searchOf(map[string]string{"a.py": strings.Join(lines, "\n")}).Report(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		found := false
		for _, group := range report.Groups {
			first := group.Representative
			for _, other := range group.Copies {
				ours, theirs := lines[first.StartLine-1:first.EndLine], lines[other.StartLine-1:other.EndLine]
				if !slices.Equal(ours, theirs) || first.EndLine >= other.StartLine {
					t.Fatalf("%s is no copy of %s", other.Location(), first.Location())
				}
				found = found || slices.Contains(theirs, planted[4])
			}
		}
		if !found {
			t.Fatalf("got %+v", report.Groups)
		}
	})
}
