package change_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review/change"
)

func regular(path string) change.Side { return change.Side{Path: path, Kind: change.Regular} }

func TestWindowsCoverEveryEditOfATrueDiff(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"", "a", "b", "++i", "}", strings.Repeat("long ", 40)}), 1, 60)
	content := func(lines []string) change.Content {
		return change.Content{Data: []byte(strings.Join(lines, "\n") + "\n")}
	}
	rapid.Check(t, func(t *rapid.T) {
		before, after := lines.Draw(t, "before"), append(lines.Draw(t, "after"), "new")
		diff, skip, err := change.Compare(change.Entry{Old: regular("a.go"), New: regular("a.go")}, content(before), content(after))
		if err != nil || skip != "" {
			t.Fatal(skip, err)
		}
		var old, updated []string
		unseen := map[change.Row]bool{}
		for _, row := range diff.Rows {
			if row.Op != change.Add {
				old = append(old, row.Text)
			}
			if row.Op != change.Remove {
				if updated = append(updated, row.Text); row.New != len(updated) {
					t.Fatalf("%+v is line %d", row, len(updated))
				}
			}
			if row.Op != change.Keep {
				unseen[row] = true
			}
		}
		if !slices.Equal(old, before) || !slices.Equal(updated, after) {
			t.Fatalf("the rows do not give back both sides: %v", diff.Rows)
		}
		budget := rapid.IntRange(1, 2000).Draw(t, "budget")
		for span := diff.All(); span.Len() > 0; {
			window := diff.Window(span, budget)
			if window.Edits.From != span.From || window.Edits.Len() < 1 || window.Size > budget && window.Edits.Len() > 1 {
				t.Fatalf("window %+v for %+v", window, span)
			}
			for _, row := range slices.Concat(window.Runs...) {
				delete(unseen, row)
			}
			span.From = window.Edits.To
		}
		if len(unseen) > 0 {
			t.Fatalf("in no window: %v", unseen)
		}
	})
}

func TestNamesChooseCategories(t *testing.T) {
	for path, want := range map[string]int{
		"main.go": 6, "Makefile": 6, "CMakeLists.txt": 6, "requirements-dev.txt": 6, "package.json": 6,
		"README.md": 1, "NOTES.TXT": 1, "go.sum": 0, "web/Cargo.lock": 0, "evil.lock": 6, "page.mdx": 6,
	} {
		item := change.Rules{}.Plan([]change.Entry{{New: regular(path)}})[0]
		if len(item.Categories) != want || (item.Skip == "") != (want > 0) {
			t.Errorf("%s: %v, %q", path, item.Categories, item.Skip)
		}
	}
}

func TestGlobs(t *testing.T) {
	for _, test := range []struct {
		pattern, path string
		want          bool
	}{
		{"vendor/", "a/vendor/x/y.go", true}, {"vendor/", "vendor", false}, {"/vendor", "a/vendor/y.go", false},
		{"*.pb.go", "api/v1/a.pb.go", true}, {"docs/*.md", "x/docs/a.md", false}, {"src/**/gen", "src/a/b/gen/c.go", true},
		{"*.{c,h}", "a.h", true}, {"test", "testing/a.go", false},
	} {
		glob, err := change.ParseGlob(test.pattern)
		if err != nil || glob.Match(test.path) != test.want {
			t.Errorf("%s on %s: want %v (%v)", test.pattern, test.path, test.want, err)
		}
	}
}
