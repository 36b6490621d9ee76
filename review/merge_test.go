package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// split gives the reports of shards whose files have all passed. Each string names the files of one shard, by letters.
// Each checker of the change has run in the shard that owners gives it, and found nothing.
func split(owners map[string]int, shards ...string) []*review.Report {
	var plan []review.Assignment
	for i, letters := range shards {
		for _, letter := range letters {
			plan = append(plan, review.Assignment{
				Path: string(letter), Status: change.Modified, Categories: []change.Category{change.Code}, Shard: i + 1,
			})
		}
	}
	slices.SortFunc(plan, func(a, b review.Assignment) int { return strings.Compare(a.Path, b.Path) })
	var reports []*review.Report
	for i := range shards {
		report := &review.Report{
			Scope:    review.Scope{Head: "head", Shard: &review.Shard{Index: i + 1, Count: len(shards), Plan: plan, Checkers: owners}},
			Reviewer: review.Reviewer{Model: "model", Weights: "weights", Blocks: review.DefaultThreshold()},
			Checkers: []review.Checker{{Name: review.Ask}, {Name: "tests"}, {Name: "lint"}},
		}
		for _, assignment := range plan {
			if assignment.Shard == i+1 {
				report.Files = append(report.Files, reviewed(assignment.Path))
			}
		}
		for _, checker := range report.Checkers {
			if owners[checker.Name] == i+1 {
				report.ChangeChecks = append(report.ChangeChecks, ran(checker.Name))
			}
		}
		reports = append(reports, report)
	}
	return reports
}

// merge takes the reports through their JSON, as a pipeline does.
func merge(t tester, reports ...*review.Report) *review.Report {
	t.Helper()
	var stored []*review.Report
	for _, report := range reports {
		stored = append(stored, reread(t, report))
	}
	merged, err := review.Merge(stored)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return reread(t, merged)
}

func byChecker(t tester, checker, path string) review.Finding {
	t.Helper()
	return fault{path: path, checker: checker, category: change.Security, line: 1}.placed(t)
}

func TestAFindingInAnotherShardsFileGoesToThatFile(t *testing.T) {
	shards := split(map[string]int{"tests": 1}, "a", "b")
	theirs := review.File{Path: "b", Status: change.Modified}.Join(part(answered(change.Security, "tests"), byChecker(t, "tests", "b")))
	shards[0].ChangeChecks[0].Elsewhere = []review.File{theirs}
	shards[1].Files[0].Unexamined = []change.Category{change.Security}
	wantState(t, "the shard that found it", shards[0].State(), review.Failed)
	wantState(t, "the shard that has the file", shards[1].State(), review.Passed)

	merged := merge(t, shards...)
	if failed := merged.FilesIn(review.Failed); !slices.Equal(pathsOf(failed), []string{"b"}) || len(failed[0].Unexamined) > 0 {
		t.Errorf("failed are %+v", failed)
	}
	if found := slices.Collect(merged.Findings()); len(found) != 1 || merged.Scope.Shard != nil {
		t.Errorf("%d findings, in the shard %v", len(found), merged.Scope.Shard)
	}
	wantState(t, "the check", merged.StateOf(merged.ChangeCheck("tests")), review.Failed)
	wantState(t, "the review without the file's own shard", merge(t, shards[0]).State(), review.Failed)
}

func TestAFindingElsewhereGoesToTheFileThatTookAPathAndNotToTheOneThatLeftIt(t *testing.T) {
	shards := split(map[string]int{"tests": 1}, "", "aa")
	for i, status := range []change.Status{change.Deleted, change.Added} {
		shards[0].Scope.Shard.Plan[i].Status, shards[1].Files[i].Status = status, status
	}
	added := reviewed("a", blocker(t, 1, "Wrong."))
	added.Status = change.Added
	shards[0].ChangeChecks[0].Elsewhere = []review.File{added}
	merged := merge(t, shards...)
	wantState(t, "the removed file", merged.Files[0].State(), review.Passed)
	wantState(t, "the added file", merged.Files[1].State(), review.Failed)
}

func TestAnUnchangedFileOfTwoShardsIsListedOnce(t *testing.T) {
	shards := split(map[string]int{"tests": 1, "lint": 2}, "m", "n")
	dismissed := outside("caller", byChecker(t, "tests", "caller"))
	dismissed.Waive(waiversOf(byChecker(t, "tests", "caller")))
	shards[0].JoinUnchanged(dismissed)
	shards[1].JoinUnchanged(outside("caller", byChecker(t, "lint", "caller")))
	shards[1].JoinUnchanged(outside("another", byChecker(t, "lint", "another")))

	merged := merge(t, shards...)
	if got := pathsOf(merged.Files); !slices.Equal(got, []string{"m", "n", "another", "caller"}) {
		t.Fatalf("the files are %q", got)
	}
	if got := standings(merged.Files[3]); len(got) != 2 {
		t.Errorf("the caller has %q", got)
	}
	wantState(t, "the caller", merged.Files[3].State(), review.Failed)
	wantState(t, "the check whose finding is dismissed", merged.StateOf(merged.ChangeCheck("tests")), review.Passed)
}

func TestACheckerWhoseShardIsMissingIsIncomplete(t *testing.T) {
	shards := split(map[string]int{"tests": 2, "lint": 1}, "ab", "")
	shards[0].Files[1] = review.File{Path: "b", Status: change.Modified, Skip: change.SkipIgnored}
	merged := merge(t, shards[0])
	wantState(t, "the review", merged.State(), review.Incomplete)
	if missing := merged.ChangeCheck("tests"); missing.Reason != review.MissingShard || !slices.Equal(missing.Unanswered, []string{"a"}) {
		t.Errorf("got %+v", missing)
	}

	// Its shard is there, but has not run it.
	shards[1].ChangeChecks = nil
	wantState(t, "the review with both shards", merge(t, shards...).State(), review.Incomplete)
}

func TestTheShardsOfAnEarlierReleaseShareOneChangeCheck(t *testing.T) {
	shards := split(nil, "a", "b")
	shards[0].ChangeChecks = []review.ChangeCheck{ran(review.WholeChecker)}
	shards[1].ChangeChecks = []review.ChangeCheck{{Checker: review.WholeChecker, Gap: timeout, Unanswered: []string{"b"}}}
	merged := merge(t, shards...)
	if checks := merged.ChangeChecks; len(checks) != 1 || checks[0].Gap != timeout || !slices.Equal(checks[0].Unanswered, []string{"b"}) {
		t.Errorf("got %+v", checks)
	}
}

func TestWhatMergeRefuses(t *testing.T) {
	type shards = []*review.Report
	if _, err := review.Merge(nil); err == nil {
		t.Error("no report at all was merged")
	}
	for want, spoil := range map[string]func(shards){
		"is not a shard":        func(all shards) { all[1].Scope.Shard = nil },
		"given twice":           func(all shards) { all[1] = all[0] },
		"different commits":     func(all shards) { all[1].Scope.Head = "later" },
		"splits the review":     func(all shards) { all[1].Scope.Shard.Plan = all[1].Scope.Shard.Plan[1:] },
		"different model":       func(all shards) { all[1].Reviewer.Model = "other" },
		"model, prompt or":      func(all shards) { all[1].Checkers = all[1].Checkers[:1] },
		"or policy":             func(all shards) { all[1].Reviewer.Blocks.Confidence = 99 },
		"policy than":           func(all shards) { all[1].Scope.Shard.Instructions = "other" },
		"prompt or policy":      func(all shards) { all[1].Reviewer.Blocks.Severity = review.Minor },
		`lacks checks of "b"`:   func(all shards) { all[1].Files = nil },
		`lacks checks of "a"`:   func(all shards) { all[0].Files[0].Checks = nil },
		"not in the plan":       func(all shards) { all[1].Files = append(all[1].Files, reviewed("c")) },
		"no shard has reviewed": func(all shards) { all[0].ChangeChecks[0].Elsewhere = []review.File{reviewed("c")} },
	} {
		all := split(map[string]int{"tests": 1}, "a", "b")
		spoil(all)
		if _, err := review.Merge(all); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := review.Merge(split(nil, "a", "")[:1]); err == nil || !strings.Contains(err.Error(), "shard 2 is missing") {
		t.Errorf("without a shard that has no files: %v", err)
	}
}

// drawShards gives every shard of a review, and the verdict that each comes to by itself.
func drawShards(t *rapid.T) ([]*review.Report, []review.State) {
	letters := make([]string, rapid.IntRange(1, 3).Draw(t, "shards"))
	anyShard := rapid.IntRange(1, len(letters))
	for _, letter := range "abcd" {
		letters[anyShard.Draw(t, "shard of a file")-1] += string(letter)
	}
	shards := split(map[string]int{"tests": anyShard.Draw(t, "shard of tests"), "lint": anyShard.Draw(t, "shard of lint")}, letters...)
	verdicts := make([]review.State, len(shards))
	for i, shard := range shards {
		var states []review.State
		say := func(file review.File, checker string) review.File {
			if rapid.IntRange(0, 3).Draw(t, "says something") > 0 {
				return file
			}
			said, state := drawPart(t, file.Path, checker)
			states = append(states, state)
			return file.Join(said)
		}
		for j, file := range shard.Files {
			shard.Files[j] = say(file, review.Ask)
		}
		for j := range shard.ChangeChecks {
			check := &shard.ChangeChecks[j]
			for _, planned := range shard.Scope.Shard.Plan {
				if planned.Shard != i+1 {
					check.Elsewhere = append(check.Elsewhere, say(review.File{Path: planned.Path, Status: planned.Status}, check.Checker))
				}
			}
			shard.JoinUnchanged(say(review.File{Path: "caller", Status: change.Unchanged, Skip: change.SkipUnchanged}, check.Checker))
		}
		// Jobs start at different times, and one may not reach the model or have no need of it.
		shard.StartedAt = time.Date(2030, 1, 1, 0, rapid.IntRange(0, 9).Draw(t, "minute"), 0, 0, time.UTC)
		shard.Seconds, shard.Usage.Requests = float64(i), 1
		shard.Overall.Notes = []string{"The same note.", fmt.Sprint("Note ", i)}
		switch rapid.IntRange(0, 3).Draw(t, "model") {
		case 0:
			shard.Reviewer.Weights = ""
		case 1:
			shard.Reviewer.Model, shard.Reviewer.Weights = "", ""
		}
		verdicts[i] = worst(states...)
	}
	return shards, verdicts
}

func TestShardsMergeToOneReportInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shards, verdicts := drawShards(t)
		merged := merge(t, shards...)
		wantState(t, "the review", merged.State(), worst(verdicts...))
		findings, isKnown := 0, false
		for _, shard := range shards {
			findings, isKnown = findings+len(slices.Collect(shard.Findings())), isKnown || shard.Reviewer.Known()
		}
		if got := len(slices.Collect(merged.Findings())); got != findings || merged.Usage.Requests != len(shards) {
			t.Errorf("%d findings, want %d; %d requests", got, findings, merged.Usage.Requests)
		}
		if merged.Reviewer.Known() != isKnown || merged.ChangeChecks[0].Checker != "tests" {
			t.Errorf("the reviewer is %+v, and the first change check %s", merged.Reviewer, merged.ChangeChecks[0].Checker)
		}
		shuffled := merge(t, rapid.Permutation(shards).Draw(t, "order")...)
		if encoded(t, shuffled) != encoded(t, merged) {
			t.Errorf("in order:\n%s\nshuffled:\n%s", encoded(t, merged), encoded(t, shuffled))
		}
	})
}

func TestMergeLeavesItsInputsAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shards, _ := drawShards(t)
		var before []string
		for _, shard := range shards {
			before = append(before, encoded(t, shard))
		}
		merged, err := review.Merge(shards)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range pathsOf(merged.Files) {
			merged.Approve(path, ada)
		}
		for i, shard := range shards {
			if after := encoded(t, shard); after != before[i] {
				t.Errorf("shard %d was\n%s\nand is\n%s", i+1, before[i], after)
			}
		}
	})
}

func TestNoShardCanBeLeftOutOfAPass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shards, verdicts := drawShards(t)
		lost := rapid.IntRange(0, len(shards)-1).Draw(t, "lost")
		merged, err := review.Merge(slices.Delete(shards, lost, lost+1))
		// A shard that had nothing to do leaves no gap, so it is an error.
		if err != nil {
			return
		}
		verdicts[lost] = review.Incomplete
		wantState(t, "the review", merged.State(), worst(verdicts...))
	})
}

func TestAShardThatNeverReachedItsModelLeavesAnOutage(t *testing.T) {
	shards := split(map[string]int{"tests": 1, "lint": 1}, "a", "b")
	shards[1].Checkers[0].Name, shards[1].Reviewer.Blocks.Confidence = review.Repair, 60
	shards[0].Checkers = append(shards[0].Checkers, review.Checker{Name: review.WholeChecker})
	shards[0].Reviewer.Weights, shards[0].Files[0].Checks[0] = "", review.Unfinished(change.Code, outage)
	if merged := merge(t, shards...); !merged.IsOutage() || merged.Checkers[0].Name != review.Repair {
		t.Errorf("it is %s, by %v", merged.State(), merged.Checkers)
	}

	shards[0].Checkers[1].Version++
	if _, err := review.Merge(shards); err == nil {
		t.Error("another version of a checker was accepted")
	}
}

func TestTwoModelsAreRefusedWhicheverShardComesFirst(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shards := split(nil, "a", "b", "c")
		// The first never reached its model, so it fits either of the others.
		shards[0].Reviewer.Weights, shards[1].Reviewer.Blocks.Confidence, shards[2].Reviewer.Blocks.Confidence = "", 60, 90
		if _, err := review.Merge(rapid.Permutation(shards).Draw(t, "order")); err == nil {
			t.Error("they were merged")
		}
	})
}
