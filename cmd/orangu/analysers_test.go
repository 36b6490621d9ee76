package main

// These tests, and the journeys that call use-analysers, run the real ruff and ty. All others turn the analysers off.

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/export"
	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check/analysers/toolbox"
	"github.com/orangu/orangu/review/check/analysers/toolbox/toolboxtest"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// registryVariables lead to the registries by the way that this machine has to them.
var registryVariables = []string{"PIP_INDEX_URL", "npm_config_registry", "HTTPS_PROXY", "SSL_CERT_FILE"}

// useAnalysers gives a home of hometest's the default settings, and the tools that all tests share.
func useAnalysers(home string, box toolbox.Box) error {
	data := filepath.Join(home, "data")
	return errors.Join(
		os.Remove(filepath.Join(home, "orangu.conf")), os.MkdirAll(box.Dir, 0o755), os.MkdirAll(data, 0o700),
		os.Symlink(box.Dir, filepath.Join(data, "analysers")),
	)
}

// usePythonTools fetches them itself, since a pipeline's job has none of this machine's variables.
func (p *pipeline) usePythonTools() {
	p.tb.Helper()
	box, ctx := toolboxtest.Box(p.tb), p.tb.Context()
	if err := errors.Join(box.Pull(ctx, toolbox.Ruff), box.Pull(ctx, toolbox.Ty), useAnalysers(p.home, box)); err != nil {
		p.tb.Fatal(err)
	}
}

var pythonShop = Files{"pay.py": "def refund(cents):\n    return cents\n", "shop.py": "from pay import refund\n\nprint(refund(1))\n"}

func TestOneDismissalLetsAFaultThroughThatARuleAndAToolReport(t *testing.T) {
	t.Parallel()
	atEveryGate(t, pythonShop, func(t *testing.T, g gate) {
		g.usePythonTools()
		blocking := g.review(Files{"pay.py": "def repay(cents):\n    return cents\n"}, 2)
		if blocking[0].Rule != "broken-caller" || blocking[1].Checker != "ty" || blocking[1].Echoes != blocking[0].Fingerprint {
			t.Fatalf("got %+v and %+v", *blocking[0].Finding, *blocking[1].Finding)
		}
		g.dismiss(blocking[0])
		g.review(Files{"notes.txt": "More.\n"}, 0)
	})
}

func TestAToolsFixIsSuggestedInTheOneCommentOnItsFault(t *testing.T) {
	t.Parallel()
	onBothForges(t, pythonShop, func(t *testing.T, p *pipeline) {
		p.usePythonTools()
		p.push(Files{"kind.py": "def is_card(kind):\n    return kind is \"card\"\n"})
		p.run(1, "ci")
		p.wantInline("kind.py:2")
		var comments strings.Builder
		for _, comment := range p.Comments {
			comments.WriteString(comment.Body)
		}
		wantText(t, comments.String(), "```suggestion", "\n    return kind == \"card\"\n```", "also found by ruff/F632",
			"1 finding blocks", "Tools: ruff "+toolbox.Ruff.Version+", ty "+toolbox.Ty.Version)
	})
}

func TestARerunKeepsTheToolsNames(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, true, pythonShop)
	p.usePythonTools()
	p.origin.Commit(Files{"fee.py": "def fee():\n    return totl\n"})
	want := []string{"ruff " + toolbox.Ruff.Version, "ty " + toolbox.Ty.Version}

	for name, home := range map[string]string{"with the tools": p.home, "where they cannot be had": t.TempDir()} {
		p.model.Reset(modeltest.Finish(modeltest.Pass, "length"))
		earlier := reviewOffline(t, p, p.home, nil)
		p.model.Reset(modeltest.Marks)
		report := reviewOffline(t, p, home, earlier)
		if got := export.Tools(report); earlier.Finished() || !report.Finished() || !slices.Equal(got, want) {
			t.Errorf("%s: the rerun names %q, and is %s", name, got, report.State())
		}
		if found := export.Findings(report); len(found) != 1 || found[0].Rule != "ruff/F821" {
			t.Errorf("%s: the rerun has %+v", name, found)
		}
	}
}

// reviewOffline reviews the branch through the library, or reruns an earlier report.
func reviewOffline(t *testing.T, p *pipeline, home string, earlier *review.Report) *review.Report {
	t.Helper()
	opened, err := project.Open(t.Context(), p.origin.Dir, project.Options{Endpoint: &p.model.URL, Home: home, Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	plan, err := opened.Plan(t.Context(), git.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	defer plan.Close()
	options := project.ReviewOptions{RunOptions: project.RunOptions{NoCache: true}}
	var report *review.Report
	if earlier == nil {
		report, err = plan.Review(t.Context(), options)
	} else {
		report, err = plan.Rerun(t.Context(), earlier, options)
	}
	if err != nil {
		t.Fatal(err)
	}
	return report
}
