package review_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

const python = `from pay import refund, fee
def add(x, seen=[]):
    return run("SELECT " + totl, prce)
    return totl
    send(x,
         late)
`

// said is one checker's claim in a file that holds the code above. It is major, certain and under Code unless it says otherwise.
type said struct {
	checker, rule string
	line, endLine int
	message       string
	path          string
	severity      review.Severity
	confidence    int
	category      change.Category
	uses          []review.Location
}

func (s said) placed(t tester) review.Finding {
	t.Helper()
	claim := review.Claim{
		Line: s.line, EndLine: s.endLine, Message: s.message,
		Severity: cmp.Or(s.severity, review.Major), Confidence: cmp.Or(s.confidence, 100),
	}
	ruling := review.Block
	if claim.Severity == review.Minor {
		ruling = review.Advise
	}
	origin := review.Origin{Checker: s.checker, Rule: s.rule, Category: cmp.Or(s.category, change.Code), Key: s.message}
	finding := source{path: cmp.Or(s.path, "shop.py"), after: python}.placer(t).Place(claim, origin, ruling)
	finding.Category, finding.Related = origin.Category, s.uses
	return finding
}

func reportOf(t tester, all ...said) *review.Report {
	t.Helper()
	report := &review.Report{}
	for _, path := range []string{"pay.py", "shop.py"} {
		var findings []review.Finding
		for _, next := range all {
			if cmp.Or(next.path, "shop.py") == path {
				findings = append(findings, next.placed(t))
			}
		}
		file := withFindings(findings...)
		file.Path = path
		report.Files = append(report.Files, file)
	}
	report.MarkEchoes()
	return report
}

func asked(line int, message string) said {
	return said{checker: review.Ask, line: line, message: message, confidence: 90}
}

var (
	ruffName    = said{checker: "ruff", rule: "ruff/F821", line: 3, message: "Undefined name `totl`."}
	ruffDefault = said{checker: "ruff", rule: "ruff/B006", line: 2, message: "Do not use mutable data structures for argument defaults."}
	ourDefault  = said{checker: "structure", rule: "python/mutable-default", line: 2, message: "This default is made once."}
	modelsName  = asked(3, "totl is not defined; it is a typo for total.")
	tyImport    = said{checker: "ty", rule: "ty/missing-module-member", line: 1, message: "Module `pay` has no member `refund`."}
	lostRefund  = said{
		checker: "callers", rule: "broken-caller", path: "pay.py", line: 2, message: "`refund` is gone from here.",
		uses: []review.Location{{Path: "shop.py", Line: 1, Message: "uses `refund`"}},
	}
)

func with(base said, edit func(*said)) said {
	edit(&base)
	return base
}

func TestOneFaultIsShownOnce(t *testing.T) {
	var (
		advice      = func(s *said) { s.severity = review.Minor }
		ourSyntax   = said{checker: "syntax", rule: "syntax", line: 2, message: "The file does not parse."}
		toolsSyntax = said{checker: "ruff", rule: "ruff/invalid-syntax", line: 6, message: "Expected `)`."}
		otherName   = asked(3, "Undefined name `prce`.")
		injection   = asked(3, "`totl` is pasted into the query, which allows SQL injection.")
		lineOff     = asked(4, "`totl` raises a NameError.")
		farOff      = asked(5, "`totl` raises a NameError.")
		ruffAgain   = with(ruffName, func(s *said) { s.line = 4 })
		tyCall      = said{checker: "ty", rule: "ty/too-many-positional-arguments", line: 5, endLine: 6, message: "Too many for `send`."}
		modelsCall  = asked(6, "send takes only one argument.")
		tyOther     = with(tyImport, func(s *said) { s.message = "Module `pay` has no member `fee`." })
		critical    = with(modelsName, func(s *said) { s.severity = review.Critical })
		lostTwice   = with(lostRefund, func(s *said) { s.uses = append(s.uses[:1:1], review.Location{Path: "other.py", Line: 1}) })
	)
	for name, test := range map[string]struct{ shown, folded []said }{
		"our rule stands for a tool of its weight": {[]said{ourDefault}, []said{ruffDefault}},
		"a weightier tool stands for our rule":     {[]said{ruffDefault}, []said{with(ourDefault, advice)}},
		"a rule, a tool and the model":             {[]said{ourDefault}, []said{ruffDefault, asked(2, "seen is a mutable default.")}},
		"a tool is more certain than the model":    {[]said{ruffName}, []said{modelsName}},
		"a graver finding of the model's":          {[]said{critical}, []said{ruffName}},
		"the model is a line off":                  {[]said{ruffName}, []said{lineOff}},
		"the model is within the tool's lines":     {[]said{tyCall}, []said{modelsCall}},
		"parsers stop at different lines":          {[]said{ourSyntax}, []said{toolsSyntax}},
		"a lost definition and its use":            {[]said{lostRefund}, []said{tyImport}},
		"advice on a lost definition":              {[]said{tyImport}, []said{with(lostRefund, advice)}},

		"the model is two lines off":       {shown: []said{ruffName, farOff}},
		"another name on the line":         {shown: []said{ruffName, otherName}},
		"another fault about that name":    {shown: []said{ruffName, injection}},
		"the same name on the next line":   {shown: []said{ruffName, ruffAgain}},
		"rules for different faults":       {shown: []said{ourDefault, with(ruffName, func(s *said) { s.line = 2 })}},
		"another import on the use's line": {[]said{lostRefund, tyOther}, []said{tyImport}},
		"advice that knows of more uses":   {shown: []said{tyImport, with(lostTwice, advice)}},
		"a parser's second error":          {[]said{ourSyntax, toolsSyntax}, []said{with(toolsSyntax, func(s *said) { s.line = 2 })}},
	} {
		var got, want []string
		for _, next := range test.shown {
			want = append(want, next.placed(t).ID())
		}
		for found := range reportOf(t, slices.Concat(test.folded, test.shown)...).Findings() {
			if found.Echoes == "" {
				got = append(got, found.ID())
			}
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s: %d findings are shown, and not just those in %+v", name, len(got), test.shown)
		}
	}
}

func TestAMovedModuleIsOneFault(t *testing.T) {
	missing := said{checker: "ty", rule: "ty/import-not-found", line: 1, message: "Cannot resolve imported module `pay`."}
	lost := with(lostRefund, func(s *said) {
		s.line, s.uses = 0, []review.Location{{Path: "shop.py", Line: 5, Message: "uses `refund`"}}
	})
	for oldPath, want := range map[string]int{"pay.py": 1, "pay/__init__.py": 1, "tax.py": 2} {
		report := reportOf(t, lost, missing)
		report.Files[0].Path, report.Files[0].OldPath = "billing.py", oldPath
		report.MarkEchoes()
		shown := 0
		for found := range report.Findings() {
			if found.Echoes == "" {
				shown++
			}
		}
		if shown != want {
			t.Errorf("from %s: %d findings are shown, want %d", oldPath, shown, want)
		}
	}
}

func TestAWaiverCoversWhatWasHiddenBehindItsFindingAndNoMore(t *testing.T) {
	other := asked(3, "`totl` is pasted into the query.")
	for name, test := range map[string]struct {
		waived said
		rest   []said
		want   review.State
	}{
		"a tool's, with the model's":         {ruffName, []said{modelsName}, review.Passed},
		"our rule's, with a tool's":          {ourDefault, []said{ruffDefault}, review.Passed},
		"a lost definition, with its use":    {lostRefund, []said{tyImport}, review.Passed},
		"not another fault on the line":      {ruffName, []said{modelsName, other}, review.Failed},
		"not a graver finding":               {ruffName, []said{with(modelsName, func(s *said) { s.severity = review.Critical })}, review.Failed},
		"not the finding that stands for it": {modelsName, []said{ruffName}, review.Failed},
	} {
		report, waived := reportOf(t, append(test.rest, test.waived)...), test.waived.placed(t)
		wantState(t, name+": with a waiver, the review", report.Waived(waiversOf(waived)).State(), test.want)
		report.Remove(cmp.Or(test.waived.path, "shop.py"), waived.ID(), ada)
		wantState(t, name+": after a removal, the review", report.State(), test.want)
	}
}
