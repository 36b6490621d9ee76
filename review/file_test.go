package review_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// standings lists a file's findings by their category and id, with whether each blocks.
func standings(file review.File) (all []string) {
	for category, finding := range file.AllFindings() {
		all = append(all, fmt.Sprint(category, " ", finding.ID(), " ", finding.Message, " ", finding.Blocks()))
	}
	slices.Sort(all)
	return all
}

func TestJoiningLosesNoFindingAndNoGapInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bare := review.File{Path: "a", Skip: rapid.SampledFrom([]change.Skip{"", change.SkipLockFile}).Draw(t, "skip")}
		var parts []review.File
		var states []review.State
		var said []string
		for i := range rapid.IntRange(1, 4).Draw(t, "checkers") {
			next, state := drawPart(t, bare.Path, fmt.Sprint("checker", i))
			parts, states, said = append(parts, next), append(states, state), append(said, standings(next)...)
		}
		slices.Sort(said)
		want := worst(states...)
		if want == review.Passed && bare.Skip != "" {
			want = review.Skipped
		}

		oneByOne := bare
		for _, next := range rapid.Permutation(parts).Draw(t, "order") {
			oneByOne = oneByOne.Join(next)
		}
		atOnce := bare.Join(parts...)
		for way, file := range map[string]review.File{"at once": atOnce, "one by one": oneByOne, "twice": atOnce.Join(parts...)} {
			wantState(t, "the file, joined "+way, file.State(), want)
			if got := standings(file); !slices.Equal(got, said) {
				t.Errorf("joined %s, it has %q, want %q", way, got, said)
			}
		}
	})
}

func TestJoiningLeavesTheFileAndItsPartsAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first, _ := drawPart(t, "a", "first")
		second, _ := drawPart(t, "a", "second")
		inputs := &review.Report{Files: []review.File{review.File{Path: "a"}.Join(first), review.File{Path: "a"}.Join(second)}}
		before := encoded(t, inputs)
		result := inputs.Files[0].Join(inputs.Files[1])
		result.Approve(ada)
		if after := encoded(t, inputs); after != before {
			t.Errorf("they were\n%s\nand are\n%s", before, after)
		}
	})
}

func TestAFindingMovesIntoTheCheckOfItsCategoryOnceThereIsOne(t *testing.T) {
	advice := fault{checker: "lint", category: change.Security, line: 1, ruling: review.Advise}.placed(t)
	file := review.File{Unexamined: []change.Category{change.Code, change.Security, change.Memory}}
	file = file.Join(review.File{Findings: []review.Finding{advice}})
	if len(file.Checks) != 0 || len(file.Findings) != 1 || len(file.Unexamined) != 3 {
		t.Errorf("advice alone has made a check, or is lost: %+v", file)
	}
	wantState(t, "a file with no check", file.State(), review.Incomplete)

	file = file.Join(part(answered(change.Security, "secrets")), part(answered(change.Code, review.Ask)))
	if file.Checks[0].Category != change.Code || len(file.Checks[1].Findings) != 1 || len(file.Findings) != 0 {
		t.Errorf("got %+v", file)
	}
	if !slices.Equal(file.Unexamined, []change.Category{change.Memory}) {
		t.Errorf("unexamined are %v", file.Unexamined)
	}
	wantState(t, "the file", file.State(), review.Passed)
}

func TestABlockingFindingFailsAFileWithoutACheck(t *testing.T) {
	file := review.File{Skip: change.SkipLockFile}.Join(review.File{Findings: []review.Finding{blocker(t, 1, "Wrong.")}})
	wantState(t, "the file", file.State(), review.Failed)
}

func TestASkippedFileKeepsItsChecksOnlyWhileTheyDoNotPass(t *testing.T) {
	newHost := fault{checker: "lockfile", category: change.Security, line: 1}.placed(t)
	lock := review.File{Path: "yarn.lock", Skip: change.SkipLockFile}
	wantState(t, "a clean one", lock.Join(part(answered(change.Security, "lockfile"))).State(), review.Skipped)
	wantState(t, "an unread one", lock.Join(part(review.Unfinished(change.Security, timeout))).State(), review.Incomplete)

	lock = lock.Join(part(answered(change.Security, "lockfile"), newHost))
	wantState(t, "one with a finding", lock.State(), review.Failed)
	lock.Waive(waiversOf(newHost))
	wantState(t, "one whose finding is dismissed", lock.State(), review.Skipped)
	if len(lock.Findings) != 1 || lock.Findings[0].Category != change.Security || lock.Findings[0].Dismissed == nil {
		t.Errorf("the dismissed finding is not on record: %+v", lock)
	}
}

func TestANewFileIsPendingUnderEachPlannedCategory(t *testing.T) {
	entry := change.Entry{Old: change.Side{Path: "old.go", Kind: change.Regular}, New: change.Side{Path: "new.go", Kind: change.Regular}}
	categories := []change.Category{change.Code, change.Memory}
	file := review.NewFile(change.Item{Entry: entry, Categories: categories})
	if file.Path != "new.go" || file.OldPath != "old.go" || !slices.Equal(file.Open(), categories) {
		t.Errorf("got %+v", file)
	}
	wantState(t, "its check", file.Check(change.Memory).State(), review.Pending)
	wantState(t, "the file", file.State(), review.Incomplete)
}
