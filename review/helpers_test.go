package review_test

import (
	"encoding/json"
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// tester is what *testing.T and *rapid.T have in common.
type tester interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

var (
	timeout = review.Gap{Reason: review.Timeout, Detail: "Raise the limit."}
	outage  = review.Gap{Reason: review.Unreachable, Detail: "Start the server."}
	ada     = review.Waiver{By: "ada", Reason: "Checked."}
)

// source is one file of a change. It is new if it has no text before.
type source struct {
	path, oldPath string
	before, after string
}

func (s source) placer(t tester) *review.Placer {
	t.Helper()
	entry := change.Entry{New: change.Side{Path: s.path, Kind: change.Regular}}
	if s.before != "" {
		entry.Old = entry.New
	}
	if s.oldPath != "" {
		entry.Old.Path = s.oldPath
	}
	diff, _, err := change.Compare(entry, change.Content{Data: []byte(s.before)}, change.Content{Data: []byte(s.after)})
	if diff == nil {
		t.Fatalf("%s has no diff: %v", s.path, err)
	}
	return review.NewPlacer(diff, diff, functions)
}

// functions takes each stretch from "func" to a closing brace in the first column for a definition.
func functions(lines []string) (found []change.LineRange) {
	start := 0
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "func "):
			start = i + 1
		case strings.HasPrefix(line, "}") && start > 0:
			found, start = append(found, change.LineRange{Start: start, End: i + 1}), 0
		}
	}
	return found
}

// sample is the text of each file whose content does not matter.
const sample = "one\ntwo\nthree\nfour\nfive\n"

// fault is a major claim by some checker, in a file that holds the sample.
type fault struct {
	path, checker, rule, key string
	category                 change.Category
	line                     int
	message                  string
	ruling                   review.Ruling
}

// placed gives the finding as a checker's part of a file holds it, with its category.
func (f fault) placed(t tester) review.Finding {
	t.Helper()
	claim := review.Claim{Line: f.line, Severity: review.Major, Confidence: 100, Message: f.message}
	origin := review.Origin{Checker: f.checker, Rule: f.rule, Category: f.category, Key: f.key}
	finding := source{path: f.path + ".go", after: sample}.placer(t).Place(claim, origin, f.ruling)
	finding.Category = f.category
	return finding
}

// blocker is the model's blocking finding under Code.
func blocker(t tester, line int, message string) review.Finding {
	t.Helper()
	return fault{checker: review.Ask, category: change.Code, line: line, message: message}.placed(t)
}

// answered is one checker's complete part of a check.
func answered(category change.Category, checker string, only ...string) review.Check {
	tally := review.NewTally(category, 1)
	tally.ExaminedBy(checker, only...)
	tally.Answered(change.Span{To: 1})
	return tally.End()
}

// part is what one checker says about a file.
func part(check review.Check, findings ...review.Finding) review.File {
	return review.File{Checks: []review.Check{check}, Findings: findings}
}

// reviewed is a changed file that the model has read under Code.
func reviewed(path string, findings ...review.Finding) review.File {
	return review.File{Path: path, Status: change.Modified}.Join(part(answered(change.Code, review.Ask), findings...))
}

// outside is an unchanged file in which a checker has found something.
func outside(path string, finding review.Finding) review.File {
	file := review.File{Path: path, Status: change.Unchanged, Skip: change.SkipUnchanged}
	return file.Join(part(answered(finding.Category, finding.Checker, "what it reports"), finding))
}

func ran(checker string, findings ...review.Finding) review.ChangeCheck {
	return review.ChangeCheck{Checker: checker, Outcome: review.Ran, Findings: findings}
}

func waiversOf(findings ...review.Finding) review.Waivers {
	waivers := review.Waivers{}
	for _, finding := range findings {
		waivers[finding.ID()] = ada
	}
	return waivers
}

func encoded(t tester, report *review.Report) string {
	t.Helper()
	data, err := json.Marshal(report)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(data)
}

func reread(t tester, report *review.Report) *review.Report {
	t.Helper()
	var again review.Report
	if err := json.Unmarshal([]byte(encoded(t, report)), &again); err != nil {
		t.Fatalf("%v in %s", err, encoded(t, report))
	}
	return &again
}

func wantState(t tester, subject string, got, want review.State) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %s, want %s", subject, got, want)
	}
}

// worst is the contract's rule for combining states, spelled out apart from the code under test.
func worst(states ...review.State) review.State {
	verdict := review.Passed
	for _, state := range states {
		switch state {
		case review.Failed:
			return review.Failed
		case review.Incomplete, review.Pending:
			verdict = review.Incomplete
		}
	}
	return verdict
}

// drawPart gives what a checker says about a file, and the state that this alone comes to.
func drawPart(t *rapid.T, path, checker string) (review.File, review.State) {
	category := rapid.SampledFrom([]change.Category{change.Code, change.Security}).Draw(t, "category")
	check := answered(category, checker, rapid.SampledFrom([][]string{nil, {"secrets"}, {"syntax"}}).Draw(t, "only")...)
	state := review.Passed
	if gap := rapid.SampledFrom([]review.Gap{{}, {}, {}, {}, timeout, outage}).Draw(t, "gap"); gap.Reason != "" {
		check.Gap, state = gap, review.Incomplete
	}
	said := part(check)
	for i := range rapid.IntRange(0, 2).Draw(t, "findings") {
		ruling := rapid.SampledFrom([]review.Ruling{review.Advise, review.Advise, review.Block}).Draw(t, "ruling")
		found := fault{path: path, checker: checker, category: category, ruling: ruling, message: fmt.Sprint("Fault ", i)}
		found.line = rapid.IntRange(0, 2).Draw(t, "line")
		said.Findings = append(said.Findings, found.placed(t))
		if ruling == review.Block {
			state = review.Failed
		}
	}
	return said, state
}

// drawReport gives a report with changed, skipped and unchanged files and with change checks, and its verdict.
func drawReport(t *rapid.T) (*review.Report, review.State) {
	report := &review.Report{}
	var states []review.State
	for i := range rapid.IntRange(0, 3).Draw(t, "files") {
		file := rapid.SampledFrom([]review.File{
			{Status: change.Modified},
			{Status: change.Modified, Skip: change.SkipLockFile},
			{Status: change.Unchanged, Skip: change.SkipUnchanged},
		}).Draw(t, "file")
		file.Path = fmt.Sprint("file", i)
		for _, checker := range []string{"first", "second"}[:rapid.IntRange(1, 2).Draw(t, "checkers")] {
			said, state := drawPart(t, file.Path, checker)
			file, states = file.Join(said), append(states, state)
		}
		report.Files = append(report.Files, file)
	}
	for _, checker := range []string{"second", review.WholeChecker}[:rapid.IntRange(0, 2).Draw(t, "change checks")] {
		said, state := drawPart(t, "", checker)
		check := review.ChangeCheck{Checker: checker, Gap: said.Checks[0].Gap, Findings: said.Findings}
		outcomes := []review.Outcome{review.Ran, review.Ran, review.NotAvailable, review.NotApplicable, review.NotEnded}
		if check.Outcome = rapid.SampledFrom(outcomes).Draw(t, "outcome"); check.Outcome == review.NotEnded {
			state = worst(state, review.Incomplete)
		}
		report.ChangeChecks, states = append(report.ChangeChecks, check), append(states, state)
	}
	return report, worst(states...)
}
