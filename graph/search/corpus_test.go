package search

import (
	"context"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

func TestACorpusThatWasMaskedByOtherRulesIsReplaced(t *testing.T) {
	const text = "def sign_in():\n    user, password = 'admin', 'marmalade'\n"
	repo, dir := gittest.At(t, t.TempDir()), t.TempDir()
	repo.Write(gittest.Files{"a.py": text})
	path := filepath.Join(dir, corpusFile)
	open := func() *Corpus {
		corpus, err := Open(t.Context(), dir, func(ctx context.Context, details graph.Detail) (*graph.Index, error) {
			return graph.Update(ctx, graph.Options{Source: graph.Folder{Root: repo.Dir}, Details: details})
		})
		if err != nil {
			t.Fatal(err)
		}
		return corpus
	}
	file := open().documents[0].file
	want := loadCorpus(path)

	// The first release stored no version, and did not mask this password.
	unmasked := storedFile{Digest: file.Digest, Entries: entriesOf(file, text, stemmer{})}
	if reflect.DeepEqual(unmasked, want.Files["a.py"]) {
		t.Fatal("masking changed no word")
	}
	if err := saveCorpus(path, storedCorpus{Digest: want.Digest, Files: map[string]storedFile{"a.py": unmasked}}); err != nil {
		t.Fatal(err)
	}
	open()
	if got := loadCorpus(path); len(got.Files) == 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("stored %+v, want %+v", got, want)
	}
}
