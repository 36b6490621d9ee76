package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// place gives the model's major finding in a new file.
func place(t tester, text string, claim review.Claim) review.Finding {
	t.Helper()
	claim.Severity = review.Major
	return source{path: "a.go", after: text}.placer(t).Place(claim, byModel, review.Block)
}

var byModel = review.Origin{Checker: review.Ask, Category: change.Code}

func TestTheLastingPartOfAFingerprintFollowsItsLines(t *testing.T) {
	original := place(t, "a\nbad()\n", review.Claim{Line: 2, Message: "one wording"}).Lasting()
	if moved := place(t, "new\na\nbad()\n", review.Claim{Line: 3, Message: "another"}).Lasting(); moved != original {
		t.Error("moving or rewording changed the fingerprint")
	}
	if edited := place(t, "a\n\tbad()\n", review.Claim{Line: 2}).Lasting(); edited == original {
		t.Error("other code has the same fingerprint")
	}
	const twice = "x\nx\nx\nx\n"
	if place(t, twice, review.Claim{Line: 2}).Lasting() == place(t, twice, review.Claim{Line: 3}).Lasting() {
		t.Error("two equal lines share a fingerprint")
	}
}

func TestWhatGoesIntoAnID(t *testing.T) {
	for _, line := range []int{0, 2} {
		original := fault{path: "a", checker: "lint", category: change.Code, line: line, key: "first", message: "Wrong."}
		for name, test := range map[string]struct {
			alter  func(*fault)
			isSame bool
		}{
			"its words":    {func(f *fault) { f.message = "Not right." }, true},
			"its ruling":   {func(f *fault) { f.ruling = review.Advise }, true},
			"its key":      {func(f *fault) { f.key = "second" }, false},
			"no key":       {func(f *fault) { f.key = "" }, false},
			"its file":     {func(f *fault) { f.path = "b" }, false},
			"its line":     {func(f *fault) { f.line++ }, false},
			"its category": {func(f *fault) { f.category = change.Memory }, false},
			"its checker":  {func(f *fault) { f.checker = "tests" }, false},
			"its rule":     {func(f *fault) { f.rule = "lint/unused" }, false},
		} {
			altered := original
			test.alter(&altered)
			if isSame := altered.placed(t).ID() == original.placed(t).ID(); isSame != test.isSame {
				t.Errorf("on line %d, with a change to %s, the id is the same: %t", line, name, isSame)
			}
		}
	}
}

func TestWithoutAKeyOnlyAFindingOnNoLineIsKnownByItsWords(t *testing.T) {
	if blocker(t, 1, "Wrong.").ID() != blocker(t, 1, "Not right.").ID() {
		t.Error("rewording a finding on a line has changed its id")
	}
	if blocker(t, 0, "One fault.").ID() == blocker(t, 0, "Another.").ID() {
		t.Error("two faults of a file share an id")
	}
	if place(t, "a\n", review.Claim{}).ID() == place(t, "b\n", review.Claim{}).ID() {
		t.Error("the id of a finding on a whole file has outlasted an edit to it")
	}
}

func TestAnIDDoesNotDependOnWhichOtherFindingsThereAre(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line, hasKeys := rapid.IntRange(0, 1).Draw(t, "line"), rapid.Bool().Draw(t, "keys")
		var findings []review.Finding
		ids := map[string]string{}
		for i := range 5 {
			next := fault{checker: review.WholeChecker, category: change.Code, line: line, message: fmt.Sprint("Fault ", i)}
			if hasKeys || line > 0 {
				next.key = fmt.Sprint(i)
			}
			findings = append(findings, next.placed(t))
			ids[next.message] = findings[i].ID()
		}
		some := rapid.Permutation(findings).Draw(t, "order")[:rapid.IntRange(1, 5).Draw(t, "count")]
		file := reviewed("a", some[:len(some)/2]...).Join(review.File{Findings: some[len(some)/2:]})
		file.Waive(waiversOf(findings[0]))

		lasting := map[string]bool{}
		for _, finding := range file.AllFindings() {
			lasting[finding.Lasting()] = true
			if finding.ID() != ids[finding.Message] || finding.Blocks() == (finding.Message == findings[0].Message) {
				t.Errorf("%s has the id %s, want %s; it blocks: %t", finding.Message, finding.ID(), ids[finding.Message], finding.Blocks())
			}
		}
		if len(lasting) != len(some) {
			t.Errorf("%d findings have %d lasting parts", len(some), len(lasting))
		}
	})
}

func TestADismissalChangesNoFingerprint(t *testing.T) {
	onOneLine := func(key string) review.Finding {
		return fault{checker: "lockfile", category: change.Code, line: 1, key: key}.placed(t)
	}
	first, second := onOneLine("first"), onOneLine("second")
	before := reviewed("a", first, second).Checks[0].Findings
	first.Dismissed = &ada
	// The one that still blocks now comes first.
	after := reviewed("a", first, second).Checks[0].Findings
	if after[0].Fingerprint != before[1].Fingerprint || after[1].Fingerprint != before[0].Fingerprint {
		t.Errorf("they were %+v, and are %+v", before, after)
	}
}

func TestARepeatedFindingIsKeptOnceAndAtItsMostSevere(t *testing.T) {
	advice := fault{checker: review.Ask, category: change.Code, line: 1, message: "Wrong.", ruling: review.Advise}.placed(t)
	dismissed := blocker(t, 1, "Wrong.")
	dismissed.Dismissed = &ada
	file := reviewed("a", advice, dismissed, blocker(t, 1, "Wrong."), advice)
	if findings := file.Checks[0].Findings; len(findings) != 1 || !findings[0].Blocks() {
		t.Errorf("got %+v", findings)
	}
}

func TestAClaimOutsideItsFileIsFileLevelAndStillBlocks(t *testing.T) {
	for _, line := range []int{-1, 0, 3} {
		got := place(t, "a\nb\n", review.Claim{Line: line, EndLine: 4, Replacement: "c"})
		if got.Line != 0 || got.EndLine != 0 || got.Replacement != "" || got.Source != nil || !got.Blocks() || !got.Waivable() {
			t.Errorf("line %d: got %+v", line, got)
		}
	}
}

func TestAReplacementNeedsItsExactRange(t *testing.T) {
	if got := place(t, "a\nb\n", review.Claim{Line: 2, EndLine: 9, Replacement: "c"}); got.EndLine != 2 || got.Replacement != "" {
		t.Errorf("got %+v", got.Claim)
	}
	if got := place(t, "a\nb\n", review.Claim{Line: 2, Replacement: "c"}); got.EndLine != 2 || got.Replacement != "c" {
		t.Errorf("got %+v", got.Claim)
	}
}

func TestAModelsReplacementMayNotDropAnUnrelatedLine(t *testing.T) {
	claim := review.Claim{Line: 1, EndLine: 3, Message: "It runs as root.", Replacement: "USER app"}
	if got := place(t, "USER root\nEXPOSE 8080\nCMD serve\n", claim); got.Replacement != "" || !got.Blocks() {
		t.Errorf("got %+v", got.Claim)
	}
}

func TestAnExcerptIsBounded(t *testing.T) {
	long := strings.Repeat("é", 1000)
	got := place(t, strings.Repeat("short\n", 9)+strings.Repeat(long+"\n", 100), review.Claim{Line: 10, EndLine: 100}).Source
	if got.StartLine != 7 || len(got.Lines) != 40 || !slices.Contains(got.Lines, long[:400]+"…") {
		t.Errorf("%d lines from line %d, the last of %d bytes", len(got.Lines), got.StartLine, len(got.Lines[len(got.Lines)-1]))
	}
}
