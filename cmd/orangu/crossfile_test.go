package main

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
)

var (
	shownCaller = regexp.MustCompile(`(?m)^Unchanged code that .* in (\S+)\n((?:>.*\n)+)`)
	brokenMark  = regexp.MustCompile(`BROKEN(?: in (\S+))?: (.*)`)
)

// marksCallers is [modeltest.Obeys], except in its look at the whole change. There "BROKEN: text" in an unchanged caller
// is a finding in that caller, and "BROKEN in PATH: text" is one in that path. So a finding shows that the model saw the caller.
func marksCallers(w http.ResponseWriter, call modeltest.Call) {
	if call.Schema != modeltest.WholeChange {
		modeltest.Obeys(w, call)
		return
	}
	var findings []string
	for _, caller := range shownCaller.FindAllStringSubmatch(call.Prompt, -1) {
		if mark := brokenMark.FindStringSubmatch(caller[2]); mark != nil {
			fields := fmt.Sprintf(`"category":"code","path":%q`, cmp.Or(mark[1], caller[1]))
			findings = append(findings, modeltest.With(modeltest.Finding(4, "major", 95, mark[2]), fields))
		}
	}
	modeltest.Say(modeltest.Verdict("pass", findings...))(w, call)
}

// callerOfTotal is a file that the edit signature breaks on line 4.
func callerOfTotal(name, mark string) string {
	return fmt.Sprintf("package shop\n\nfunc %s() int {\n\treturn Total(1) // %s\n}\n", name, mark)
}

func TestDismissingOneCrossFileFindingLeavesTheOther(t *testing.T) {
	for name, test := range map[string]struct{ firstMark, secondMark, secondPath string }{
		"on the changed file": {"BROKEN in one.tmpl: First.", "BROKEN in two.tmpl: Second.", "api.go"},
		"in their callers":    {"BROKEN: First.", "BROKEN: Second.", "second.go"},
	} {
		base := Files{
			"api.go":    signature.before,
			"first.go":  callerOfTotal("first", test.firstMark),
			"second.go": callerOfTotal("second", test.secondMark),
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			atEveryGate(t, base, func(t *testing.T, g gate) {
				g.model.Reset(marksCallers)
				both := g.review(Files{"api.go": signature.after}, 2)
				first := slices.IndexFunc(both, func(found review.Filed) bool { return strings.Contains(found.Message, "First.") })
				g.dismiss(both[first])
				g.review(nil, 1)

				g.origin.Git("rm", "-q", "first.go")
				left := g.review(nil, 1)[0]
				if left.ID() != both[1-first].ID() || left.Path() != test.secondPath {
					t.Errorf("%q in %s has the id %s, and had %s", left.Message, left.Path(), left.ID(), both[1-first].ID())
				}
			})
		})
	}
}

func TestADismissedBrokenCallerCoversNoFurtherUse(t *testing.T) {
	const (
		kept   = "def name():\n    return \"VAT\"\n"
		module = kept + "\n\ndef rate():\n    return 2\n\n\ndef base():\n    return 1\n"
		user   = "from .taxes import rate\n\nprint(rate())\n"
	)
	base := Files{"books/__init__.py": "", "books/taxes.py": module, "books/report.py": user}
	furtherUses := []Files{
		{"books/invoice.py": user},
		{"books/report.py": user + "from .taxes import base\n"},
		{"books/report.py": user + "\n\ndef again():\n    from .taxes import rate\n"},
	}
	for name, left := range map[string]string{"a deleted module": "", "a modified module": kept} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			atEveryGate(t, base, func(t *testing.T, g gate) {
				g.origin.Git("rm", "-q", "books/taxes.py")
				if left != "" {
					g.origin.Write(Files{"books/taxes.py": left})
				}
				g.dismiss(g.review(nil, 1)[0])
				g.review(Files{"books/report.py": "import os\n\n" + user}, 0)

				for _, use := range furtherUses {
					if found := g.review(use, 1)[0]; found.Rule != "broken-caller" {
						t.Errorf("got %q", found.Message)
					}
					g.origin.Git("reset", "-q", "--hard", "HEAD~1")
				}
			})
		})
	}
}

func TestAFindingInAnUnchangedFileIsInTheSummaryAndCanBeDismissed(t *testing.T) {
	base := Files{"api.go": signature.before, "caller.go": callerOfTotal("checkout", "BROKEN: It passes one argument.")}
	onBothForges(t, base, func(t *testing.T, p *pipeline) {
		p.model.Reset(marksCallers)
		g := gate{pipeline: p}
		found := g.review(Files{"api.go": signature.after}, 1)[0]
		wantText(t, p.summary(), "rejects this patch", "caller.go:4", "It passes one argument.", found.ID())
		p.wantInline()
		if !strings.HasPrefix(p.status(), "fail") {
			t.Errorf("statuses %v", p.Statuses)
		}

		g.dismiss(found)
		wantText(t, p.run(0, "ci"), "NOT warning:")
		wantText(t, p.summary(), "approves this patch", "caller.go:4", "dismissed by maintainer: Meant.")
		p.wantInline()
		if p.status() != "success" || len(p.Replies()) > 0 {
			t.Errorf("statuses %v, and %d replies", p.Statuses, len(p.Replies()))
		}
	})
}

func TestAMergeHeedsTheDismissalOfAFindingInAnUnchangedFile(t *testing.T) {
	base := Files{"api.go": signature.before, "caller.go": callerOfTotal("checkout", "BROKEN: It passes one argument.")}
	g := gate{pipeline: newPipeline(t, true, base)}
	g.model.Reset(marksCallers)
	found := g.review(Files{"api.go": signature.after}, 1)[0]
	owner := (&review.Shard{Count: 2}).Owner(review.WholeChecker)
	g.run(1, "ci", "--shard", fmt.Sprint(owner, "/2"), "--out", "owner")
	g.run(0, "ci", "--shard", fmt.Sprint(3-owner, "/2"), "--out", "other")
	g.run(1, "merge", "other/report.json", "owner/report.json")
	g.dismiss(found)
	g.run(0, "merge", "other/report.json", "owner/report.json")
}
