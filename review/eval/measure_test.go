package eval_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/eval"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// bench is a project whose model blocks the lines that are marked BUG, with a confidence of 95.
type bench struct {
	project  *project.Project
	server   *modeltest.Server
	warnings []string
}

func newBench(t *testing.T, policy string) *bench {
	t.Helper()
	b := &bench{server: modeltest.Start(modeltest.Marks)}
	t.Cleanup(b.server.Close)
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"orangu.conf": policy, "own.go": "package own\n"})
	var err error
	b.project, err = project.Open(t.Context(), repo.Dir, project.Options{
		Endpoint: &b.server.URL, Home: hometest.New(t),
		Warn: func(message string) { b.warnings = append(b.warnings, message) },
	})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// threeCases has a defect that the model finds, one that it misses, and a clean case.
func threeCases() eval.Options {
	defect := []eval.Defect{{StartLine: 1, EndLine: 1, Note: "the secret label"}}
	return eval.Options{Source: "three", Categories: []change.Category{change.Code}, Cases: []eval.Case{
		{ID: "found", Source: "a", Path: "a.go", After: "a() // BUG\n", Defects: defect},
		{ID: "missed", Source: "b", Path: "b.go", After: "b()\n", Defects: defect},
		{ID: "clean", Source: "c", Path: "c.go", After: "c()\n"},
	}}
}

func (b *bench) measure(t *testing.T, options eval.Options) eval.Evaluation {
	t.Helper()
	evaluation, err := eval.Measure(t.Context(), b.project, options)
	if err != nil {
		t.Fatal(err)
	}
	return evaluation
}

// stored gives the measurement that a review of the project shows.
func (b *bench) stored(t *testing.T) *review.Measurement {
	t.Helper()
	b.server.Reset(modeltest.Marks)
	report, err := b.project.Review(t.Context(), git.Selection{All: true}, project.ReviewOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return report.Reviewer.Measured
}

func TestAMeasurementShowsInLaterReviews(t *testing.T) {
	b := newBench(t, "")
	if got := b.measure(t, threeCases()).Headline; got != (eval.Headline{Recall: 0.5}) {
		t.Errorf("the headline is %+v", got)
	}
	if got := b.stored(t); got == nil || got.Recall != 0.5 || got.Cases != 3 || got.Source != "three" {
		t.Errorf("a later review shows %+v", got)
	}
}

func TestACaseMaySpanSeveralFiles(t *testing.T) {
	const line = `{"title":"Use cents","path":"a.py","after":"from b import price\nprice()\n","files":[` +
		`{"path":"b.py","before":"def price():\n  return 1\n","after":"def price():\n  return 1\n"},` +
		`{"path":"c.py","after":"x = 1 # BUG\n"}],"defects":[{"path":%q,"start_line":1,"end_line":1}]}`
	for path, recall := range map[string]float64{"c.py": 1, "a.py": 0, "b.py": 0} {
		cases, err := eval.ParseCases(fmt.Sprintf(line, path), change.Rules{})
		if err != nil {
			t.Fatal(err)
		}
		b := newBench(t, "")
		if got := b.measure(t, eval.Options{Cases: cases}).Recall; got != recall {
			t.Errorf("with the defect in %s, the recall is %v", path, got)
		}
		at := slices.IndexFunc(b.server.Calls(), func(call modeltest.Call) bool { return call.Schema == "review" })
		if prompt := b.server.Calls()[at].Prompt; !strings.Contains(prompt, "> Use cents") || !strings.Contains(prompt, "> def price") {
			t.Errorf("the first file's prompt is\n%s", prompt)
		}
	}
	if _, err := eval.ParseCases(fmt.Sprintf(line, "d.py"), change.Rules{}); err == nil {
		t.Error("a defect in a file that the case lacks was taken")
	}
}

func TestAFindingInAnUnchangedFileCatchesTheDefectThere(t *testing.T) {
	const caller = `"from price import total\n\ndef invoice():\n    return total([])\n"`
	const line = `{"path":"price.py","before":"def total(items):\n    return 1\n","after":"def total(items, off):\n    return 1\n",` +
		`"files":[{"path":"invoice.py","before":` + caller + `,"after":` + caller + `}],` +
		`"defects":[{"path":"invoice.py","start_line":4,"end_line":4}]}`
	cases, err := eval.ParseCases(line, change.Rules{})
	if err != nil {
		t.Fatal(err)
	}
	b := newBench(t, "")
	b.server.Reset(func(w http.ResponseWriter, call modeltest.Call) {
		reply := modeltest.Pass
		if call.Schema == modeltest.WholeChange {
			reply = modeltest.Verdict("fail", modeltest.With(modeltest.Finding(4, "major", 90, "It lacks off."), `"path":"invoice.py"`))
		}
		modeltest.Say(reply)(w, call)
	})
	if got := b.measure(t, eval.Options{Cases: cases}).Recall; got != 1 {
		t.Errorf("the recall is %v", got)
	}
}

func TestEachRunAsksAnewAndSeesNoLabel(t *testing.T) {
	b := newBench(t, "")
	options := threeCases()
	options.Runs = 2
	if runs := b.measure(t, options).Results[0].ByRun; len(runs) != 2 {
		t.Errorf("the runs are %+v", runs)
	}
	// The second evaluation finds all of its answers in the cache.
	b.measure(t, options)
	calls := b.server.Calls()
	// Each case gets a per-file request and a cross-file request.
	if len(calls) != 2*3*2 {
		t.Errorf("%d requests for two runs of three cases", len(calls))
	}
	for _, call := range calls {
		if strings.Contains(call.Prompt, "the secret label") {
			t.Errorf("a label reached the model:\n%s", call.Prompt)
		}
	}
}

func TestTheProjectsThresholdIsTheOneMeasured(t *testing.T) {
	b := newBench(t, "[policy]\nconfidence = 99\n")
	if got := b.measure(t, threeCases()); got.Recall != 0 || got.IncompleteRate != 0 {
		t.Errorf("findings at 95 gave %+v", got.Headline)
	}
}

func TestEachComparedModelHasAResult(t *testing.T) {
	options := threeCases()
	options.Compare = []string{"other"}
	results := newBench(t, "").measure(t, options).Results
	if len(results) != 2 || results[0].Reviewer.Model != "scripted" || results[1].Reviewer.RequestedModel != "other" {
		t.Errorf("the results are %+v", results)
	}
}

func TestCasesOfOneKindAreNotStored(t *testing.T) {
	b := newBench(t, "")
	options := threeCases()
	options.Cases = options.Cases[:2]
	b.measure(t, options)
	if got := b.stored(t); got != nil {
		t.Errorf("with no clean case, %+v was stored", got)
	}
}

func TestTheServersFaultIsNotStoredAsTheModels(t *testing.T) {
	b := newBench(t, "")
	b.server.Reset(modeltest.Raw(http.StatusUnauthorized, "no"))
	if got := b.measure(t, threeCases()).IncompleteRate; got != 1 {
		t.Errorf("the incomplete rate is %v", got)
	}
	if got := b.stored(t); got != nil || !strings.Contains(strings.Join(b.warnings, "\n"), "is not stored") {
		t.Errorf("stored %+v, with the warnings %q", got, b.warnings)
	}
}

func TestAnInterruptedEvaluationHasNoResult(t *testing.T) {
	b := newBench(t, "")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	b.server.Reset(func(w http.ResponseWriter, call modeltest.Call) {
		interrupt()
		modeltest.Hang(w, call)
	})
	if _, err := eval.Measure(ctx, b.project, threeCases()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if got := b.stored(t); got != nil {
		t.Errorf("%+v was stored", got)
	}
}
