package change_test

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review/change"
)

// oneFile is a source that counts how often its file is loaded.
type oneFile struct {
	before, after string
	loads         int
}

func (f *oneFile) Load(change.Entry) (before, after change.Content, err error) {
	f.loads++
	return change.Content{Data: []byte(f.before)}, change.Content{Data: []byte(f.after)}, nil
}

func editOf(path string) change.Entry {
	side := change.Side{Path: path, Kind: change.Regular}
	return change.Entry{Old: side, New: side}
}

func TestAKeptDiffIsTheOneThatCompareGives(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"a", "b\n", "b\r\n", "\n", "c\rd\n", "é\n"})).Draw(t, "parts"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		file := &oneFile{before: text.Draw(t, "before"), after: text.Draw(t, "after")}
		want, wantSkip, _ := change.Compare(editOf("a.go"), change.Content{Data: []byte(file.before)}, change.Content{Data: []byte(file.after)})
		diffs := change.NewDiffs(file)
		for range 2 {
			got, skip, err := diffs.Of(editOf("a.go"))
			if err != nil || skip != wantSkip || !reflect.DeepEqual(got, want) || file.loads != 1 {
				t.Fatalf("after %d loads: %+v, %q, %v; want %+v", file.loads, got, skip, err, want)
			}
		}
	})
}

func TestPastItsBoundOnMemoryAFileIsReadAgain(t *testing.T) {
	file := &oneFile{after: strings.Repeat(strings.Repeat("x", 1<<10)+"\n", 9<<10)}
	diffs := change.NewDiffs(file)
	for _, path := range []string{"kept.go", "dropped.go", "kept.go", "dropped.go"} {
		if diff, _, err := diffs.Of(editOf(path)); err != nil || diff.Edits() != 9<<10 {
			t.Fatalf("%s: %v", path, err)
		}
	}
	if file.loads != 3 {
		t.Errorf("%d loads", file.loads)
	}
}

func TestTextsGivesAFileThatHasNoDiff(t *testing.T) {
	before, after, isRead := change.NewDiffs(&oneFile{before: "same\n", after: "same\n"}).Texts(editOf("a.go"))
	if before != "same\n" || after != "same\n" || !isRead {
		t.Errorf("got %q and %q", before, after)
	}
}

func TestAsIsHasLinesAndNoEdits(t *testing.T) {
	diff := change.AsIs(editOf("a.go").New, change.Content{Data: []byte("\uFEFFone\r\ntwo\r\n")})
	if diff.Edits() != 0 || !reflect.DeepEqual(diff.Lines, []string{"one", "two"}) {
		t.Errorf("got %+v", diff)
	}
}
