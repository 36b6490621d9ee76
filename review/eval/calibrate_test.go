package eval_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review/check/repair"
	"github.com/orangu/orangu/review/eval"
	"github.com/orangu/orangu/schemas"
)

// slippedTwins has a slip in each defective case, and something to quibble with in every case.
func slippedTwins(count int) eval.Options {
	const text = "package a\n\nfunc f%d(a, b int) int {\n\ta %s b\n\tb = g(a)\n\treturn low\n}\n"
	options := eval.Options{Source: "twins"}
	for i := range count {
		source := fmt.Sprint(i)
		options.Cases = append(options.Cases,
			eval.Case{ID: source + " clean", Source: source, Path: "a.go", After: fmt.Sprintf(text, i, "+=")},
			eval.Case{
				ID: source + " faulty", Source: source, Path: "a.go", After: fmt.Sprintf(text, i, "-="),
				Defects: []eval.Defect{{StartLine: 4, EndLine: 4}},
			},
		)
	}
	return options
}

func scoringBench(t *testing.T) *bench {
	t.Helper()
	b := newBench(t, "")
	b.server.OfferScoring(inference.Scoring{Model: "scripted", Form: "Q8_0"}, modeltest.Mender{
		Slips: map[string]string{"-=": "+="}, Quibbles: map[string]string{"low": "high"},
	})
	return b
}

func TestACalibratedModelGetsTheRepairPass(t *testing.T) {
	b := scoringBench(t)
	evaluation, err := eval.Calibrate(t.Context(), b.project, slippedTwins(12))
	if err != nil {
		t.Fatal(err)
	}
	if evaluation.Headline != (eval.Headline{Recall: 1}) || evaluation.Results[0].Score[eval.Tokens].Value == 0 {
		t.Errorf("got %+v", evaluation.Results[0].Score)
	}
	encoded, _ := json.Marshal(evaluation)
	if err := schemas.Validate("eval", encoded); err != nil {
		t.Error(err)
	}
	data, _ := os.ReadFile(evaluation.Calibrated.Path)
	if _, err := repair.ParseCalibration(data); err != nil {
		t.Error(err)
	}
	if shown := b.stored(t); shown == nil || shown.Source != "twins" || shown.Cases != 24 || len(b.server.Calls()) > 0 {
		t.Errorf("a review shows %+v, after %d requests for findings", shown, len(b.server.Calls()))
	}
	if measured := b.measure(t, slippedTwins(3)); measured.Headline != (eval.Headline{Recall: 1}) {
		t.Errorf("measured at %+v", measured.Headline)
	}

	again, err := eval.Calibrate(t.Context(), b.project, slippedTwins(12))
	if err != nil || again.Recall != 1 || again.Results[0].Score[eval.Tokens].Value != 0 {
		t.Errorf("a second calibration should need no model: %+v, %v", again.Headline, err)
	}
}

func TestWhatCannotBeCalibrated(t *testing.T) {
	_, err := eval.Calibrate(t.Context(), newBench(t, "").project, slippedTwins(12))
	if err == nil || !strings.Contains(err.Error(), "cannot score") {
		t.Errorf("a server that cannot score: %v", err)
	}
	b := scoringBench(t)
	if _, err := eval.Calibrate(t.Context(), b.project, slippedTwins(2)); !errors.Is(err, repair.ErrTooFewCases) {
		t.Errorf("two twins: %v", err)
	}
	if shown := b.stored(t); shown != nil {
		t.Errorf("a review shows %+v", shown)
	}
}

func TestSeveralPlacesAreOneFault(t *testing.T) {
	places := []eval.Defect{{StartLine: 1, EndLine: 1}, {StartLine: 9, EndLine: 9}}
	evaluation := newBench(t, "").measure(t, eval.Options{Cases: []eval.Case{
		{ID: "a", Title: "Add a", Path: "a.go", After: "a() // BUG\n" + strings.Repeat("b()\n", 8), Defects: places},
	}})
	got := evaluation.Results[0].Cases[0]
	if evaluation.Recall != 1 || got.Defects != 1 || got.Caught != 1 || got.Title != "Add a" {
		t.Errorf("recall %.2f, with %+v", evaluation.Recall, got)
	}
}
