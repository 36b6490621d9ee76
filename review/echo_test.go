package review_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

const (
	injection = "The customer name reaches the query without escaping."
	reworded  = "Without escaping, the customer name can alter the query."
	// faint shares two of the longer words of injection.
	faint     = "Callers pass any customer string, so this query runs whatever they typed."
	unrelated = "The loop reads every row twice."
)

// withFindings is a file that has a check under every category.
func withFindings(findings ...review.Finding) review.File {
	said := review.File{Findings: findings}
	for _, category := range change.Categories() {
		said.Checks = append(said.Checks, answered(category, review.Ask))
	}
	return review.File{Path: "a"}.Join(said)
}

// echoesIn lists the messages of the findings that repeat another.
func echoesIn(file review.File) (messages []string) {
	for _, finding := range file.AllFindings() {
		if finding.Echoes != "" {
			messages = append(messages, finding.Message)
		}
	}
	return messages
}

func TestWhichFindingIsAnEcho(t *testing.T) {
	model := fault{checker: review.Ask, category: change.Code, line: 2, message: injection}
	rule := fault{checker: "structure", rule: "go/sql", category: change.Security, line: 2, message: injection}
	for name, test := range map[string]struct {
		first, second fault
		want          []string
	}{
		"the same under another category": {model, fault{checker: review.Ask, category: change.Security, line: 2, message: reworded}, []string{reworded}},
		"the same on another line":        {model, fault{checker: review.Ask, category: change.Security, line: 3, message: reworded}, nil},
		"two under one category":          {model, fault{checker: review.Ask, category: change.Code, line: 2, message: reworded}, nil},
		"other words":                     {model, fault{checker: review.Ask, category: change.Security, line: 2, message: unrelated}, nil},
		"a faint likeness":                {model, fault{checker: review.Ask, category: change.Security, line: 2, message: faint}, nil},
		"that, by the look at the change": {model, fault{checker: review.WholeChecker, category: change.Code, line: 2, message: faint}, []string{faint}},
		"the model repeats a rule":        {rule, fault{checker: review.Ask, category: change.Code, line: 2, message: reworded}, []string{reworded}},
		"a repair on a rule's line":       {rule, fault{checker: review.Repair, category: change.Code, line: 2, message: unrelated}, []string{unrelated}},
		"a repair on another line":        {rule, fault{checker: review.Repair, category: change.Code, line: 3, message: unrelated}, nil},
	} {
		if got := echoesIn(withFindings(test.first.placed(t), test.second.placed(t))); !slices.Equal(got, test.want) {
			t.Errorf("%s: the echoes are %q, want %q", name, got, test.want)
		}
	}
}

func TestARepairThatStartsAboveARulesLineIsShownAsThatFinding(t *testing.T) {
	rule := fault{checker: "structure", rule: "python/eval", category: change.Security, line: 3}.placed(t)
	repair := fault{checker: review.Repair, category: change.Code, line: 2}.placed(t)
	repair.EndLine = 3
	if got := withFindings(repair, rule).Checks[0].Findings[0].Echoes; got != rule.Fingerprint {
		t.Errorf("it echoes %q", got)
	}
}

func TestAnEchoGoesWithARemovalButNotWithAWaiverOfItsOriginal(t *testing.T) {
	original := blocker(t, 2, injection)
	echo := fault{checker: review.Ask, category: change.Security, line: 2, message: reworded}.placed(t)
	report := &review.Report{Files: []review.File{withFindings(original, echo)}}

	waived := report.Waived(waiversOf(original))
	wantState(t, "with a waiver of the original, the review", waived.State(), review.Failed)
	if got := echoesIn(waived.Files[0]); got != nil {
		t.Errorf("%q hides behind a dismissed finding", got)
	}
	report.Remove("a", original.ID(), ada)
	wantState(t, "with the original removed, the review", report.State(), review.Passed)
}

func TestAnEchoNeverHidesAMoreSevereFinding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var findings []review.Finding
		for range rapid.IntRange(2, 6).Draw(t, "findings") {
			next := fault{
				checker:  rapid.SampledFrom([]string{review.Ask, review.WholeChecker, review.Repair, "structure", "go"}).Draw(t, "checker"),
				category: rapid.SampledFrom(change.Categories()[:3]).Draw(t, "category"),
				line:     rapid.IntRange(0, 1).Draw(t, "line"),
				message:  rapid.SampledFrom([]string{injection, reworded, faint, unrelated}).Draw(t, "message"),
				ruling:   rapid.SampledFrom([]review.Ruling{review.Block, review.Advise}).Draw(t, "ruling"),
			}
			if next.checker == "structure" {
				next.rule = "go/sql"
			}
			if next.checker == "go" {
				next.rule = "go/type-error"
			}
			findings = append(findings, next.placed(t))
		}
		file := withFindings(findings...)
		file.Waive(waiversOf(findings[:rapid.IntRange(0, 2).Draw(t, "dismissed")]...))

		byFingerprint := map[string]*review.Finding{}
		for _, finding := range file.AllFindings() {
			byFingerprint[finding.Fingerprint] = finding
		}
		for _, finding := range file.AllFindings() {
			if finding.Echoes == "" {
				continue
			}
			original := byFingerprint[finding.Echoes]
			if original == nil || original.Echoes != "" || !original.Stands() || finding.Blocks() && !original.Blocks() {
				t.Errorf("%+v echoes %+v", finding, original)
			}
		}
	})
}
