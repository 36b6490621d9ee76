package change_test

import (
	"slices"
	"testing"

	"github.com/orangu/orangu/review/change"
)

func TestAnEntrysSidesGiveItsStatusAndPath(t *testing.T) {
	removal, addition := renamed("a", "b").Split()
	for _, test := range []struct {
		entry  change.Entry
		status change.Status
		path   string
	}{
		{modified(regular("a")), change.Modified, "a"},
		{change.Entry{Old: regular("a"), New: symlink("a")}, change.Modified, "a"},
		{renamed("a", "b"), change.Renamed, "b"},
		{removal, change.Deleted, "a"},
		{addition, change.Added, "b"},
		{change.Entry{New: regular("a"), Whole: true}, change.Whole, "a"},
	} {
		if test.entry.Status() != test.status || test.entry.Path() != test.path {
			t.Errorf("%+v is %s %s", test.entry, test.entry.Status(), test.entry.Path())
		}
	}
}

func TestEveryReasonToSkipHasWordsOfItsOwn(t *testing.T) {
	// The unknown reason has no words, so that no known one may lack them.
	seen := map[string]bool{change.Skip("unknown").Title(): true}
	for _, skip := range change.Skips() {
		if seen[skip.Title()] {
			t.Errorf("%s is called %q", skip, skip.Title())
		}
		seen[skip.Title()] = true
	}
}

func TestOnlyPolicyAndPeopleSkipByChoice(t *testing.T) {
	chosen := slices.DeleteFunc(change.Skips(), func(skip change.Skip) bool { return !skip.ByChoice() })
	wantList(t, "the reasons", chosen,
		[]change.Skip{change.SkipIgnored, change.SkipGenerated, change.SkipByPerson, change.SkipCategory})
}
