package search_test

import (
	"testing"

	"github.com/orangu/orangu/graph/search"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

func TestTestsRankBelowTheirCodeUnlessTheyAreAskedFor(t *testing.T) {
	r := newRig(t)
	const test = "def test_archive_old_bookmarks():\n    assert archive(old_bookmarks)\n"
	r.Write(gittest.Files{
		"shelf.py":           "class Shelf:\n    def archive(self, bookmarks):\n        for old in bookmarks:\n            self.box.put(old, when=now())\n",
		"tests_e2e/shelf.py": test, "test_shelf.py": test,
		"static/vendor/old.py": "def archive_all_old_bookmarks():\n    archive(old_bookmarks)\n",
	})
	corpus, err := r.open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]string{
		"archive old bookmarks":         "archive",
		"test to archive old bookmarks": "test_archive_old_bookmarks",
		"test_archive_old_bookmarks":    "test_archive_old_bookmarks",
	} {
		byWords, byMeaning := corpus.Rank(search.Query{Text: query, Limit: 1}), r.results(query, -1)
		if byWords[0].Name != want || byMeaning[0].Name != want {
			t.Errorf("%q finds %s by words and %s by meaning, want %s", query, byWords[0].Name, byMeaning[0].Name, want)
		}
	}
	excerpt := corpus.Rank(search.Query{Text: "archive old bookmarks", Limit: 1})[0].Excerpt
	if line := excerpt[1]; line.Text != "        for old in bookmarks:" || line.Matches[0] != [2]int{12, 15} {
		t.Errorf("the excerpt is %+v", excerpt)
	}
}
