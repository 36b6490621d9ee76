package repair_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/repair"
)

// If this fails after a change to a prompt, fit the calibrations again as docs/accuracy.md describes.
func TestTheShippedCalibrationsMatchThePrompts(t *testing.T) {
	paths, _ := filepath.Glob("calibrations/*.json")
	if len(paths) == 0 {
		t.Fatal("none is shipped")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		shipped, err := repair.ParseCalibration(data)
		if err != nil {
			t.Fatalf("%s: %v; the prompts' digest is %s", path, err, repair.PromptDigest())
		}
		if shipped.Model != models.DefaultChat || shipped.Figures == nil || shipped.Figures.FalseAlarmRate > 0.03 {
			t.Errorf("%s: %+v", path, shipped)
		}
	}
}

func TestWhichModelsHaveAShippedCalibration(t *testing.T) {
	for _, test := range []struct {
		model, form     string
		known, measured bool
		threshold       int
	}{
		{models.DefaultChat, "Q4_0", true, true, 67},
		{"IBM-Granite/granite-3.3-2b-instruct:Q4_0", "Q4_0", true, true, 67},
		{models.DefaultChat + ":F16", "F16", true, false, 80},
		{"other/model", "Q4_0", false, false, 80},
	} {
		shipped, known := repair.Shipped(inference.Scoring{Model: test.model, Form: test.form})
		if known != test.known || (shipped.Figures != nil) != test.measured || shipped.Threshold != test.threshold {
			t.Errorf("%+v: known is %t for %+v", test, known, shipped)
		}
	}
}

func TestALargeChangeNeedsStrongerEvidence(t *testing.T) {
	var confidences []int
	for _, edits := range []int{1, 60, 600} {
		confidences = append(confidences, byGap.Confidence(repair.Suspect{Gap: 9, Edits: edits}))
	}
	// The odds are 10 to 1, and ten times the lines make them even.
	if confidences[0] != 90 || confidences[1] != 90 || confidences[2] < 49 || confidences[2] > 50 {
		t.Errorf("got %v", confidences)
	}
}

var onLineOne = []change.LineRange{{Start: 1, End: 1}}

// twins draws cases in which a real defect's naturalness is higher than a false one's by separation.
func twins(random *rand.Rand, count int, separation float64) []repair.Case {
	var cases []repair.Case
	for i := range count {
		suspect := func(replacement string, mean float64) []repair.Suspect {
			naturalness := math.Exp(mean + random.NormFloat64())
			return []repair.Suspect{{Line: 1, EndLine: 1, Replacement: replacement, Naturalness: naturalness}}
		}
		cases = append(cases,
			repair.Case{Source: fmt.Sprint(i), Suspects: suspect("false", 2)},
			repair.Case{Source: fmt.Sprint(i), Suspects: suspect("real", 2+separation), Fault: onLineOne},
		)
	}
	return cases
}

var someModel = inference.Scoring{Model: "some/model", Form: "Q8_0"}

func TestAFitKeepsItsFalseAlarmRateOnNewCases(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	fitted, err := repair.Fit(someModel, twins(random, 600, 3), 0.02)
	if err != nil {
		t.Fatal(err)
	}
	var falseAlarms, caught, expected, sure, sureAndReal float64
	const count = 4000
	for _, c := range twins(random, count, 3) {
		confidence, isReal := float64(fitted.Confidence(c.Suspects[0]))/100, len(c.Fault) > 0
		switch {
		case fitted.Blocks(c.Suspects[0]) && isReal:
			caught++
		case fitted.Blocks(c.Suspects[0]):
			falseAlarms++
		}
		if confidence >= 0.6 && confidence < 0.9 {
			sure, expected = sure+1, expected+confidence
			if isReal {
				sureAndReal++
			}
		}
	}
	if falseAlarms/count > 0.03 || caught/count < 0.6 || math.Abs(fitted.Figures.Recall-caught/count) > 0.1 {
		t.Errorf("%.0f false alarms and %.0f caught, with the figures %+v", falseAlarms, caught, fitted.Figures)
	}
	if math.Abs(expected-sureAndReal)/sure > 0.1 {
		t.Errorf("of %.0f suspects, %.0f should have been real and %.0f were", sure, expected, sureAndReal)
	}
}

func TestEvidenceThatMeansNothingBlocksNothing(t *testing.T) {
	fitted, err := repair.Fit(someModel, twins(rand.New(rand.NewPCG(2, 2)), 50, 0), 0.2)
	if err != nil || fitted.Figures.Recall > 0 || fitted.Figures.FalseAlarmRate > 0 {
		t.Errorf("got %+v, %v", fitted.Figures, err)
	}
}

func TestACaseHasNoSayInItsOwnJudge(t *testing.T) {
	cases := twins(rand.New(rand.NewPCG(3, 3)), 50, 4)
	cases[0].Suspects[0].Naturalness = 1e6
	fitted, err := repair.Fit(someModel, cases, 0.01)
	if err != nil {
		t.Fatal(err)
	}
	outlier := cases[0].Suspects[0]
	if fitted.Blocks(outlier) || !repair.CrossValidate(cases, 0.01)[0].Blocks(outlier) {
		t.Errorf("a clean outlier must raise the threshold, %d, and count as a false alarm", fitted.Threshold)
	}
}

func TestWhatCannotBeFitted(t *testing.T) {
	cases := twins(rand.New(rand.NewPCG(4, 4)), 20, 3)
	sameRepairs := slices.Clone(cases)
	for i := range sameRepairs {
		sameRepairs[i].Suspects = cases[0].Suspects
	}
	for name, cases := range map[string][]repair.Case{
		"none": nil, "too few": cases[:6], "the same repair to both twins": sameRepairs,
	} {
		if _, err := repair.Fit(someModel, cases, 0.01); !errors.Is(err, repair.ErrTooFewCases) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOnlyACompleteCurrentCalibrationIsRead(t *testing.T) {
	for name, test := range map[string]struct {
		alter          func(*repair.Calibration)
		refused, stale bool
	}{
		"as shipped":        {alter: func(*repair.Calibration) {}},
		"other prompts":     {func(c *repair.Calibration) { c.Prompts = "0" }, true, true},
		"a later version":   {func(c *repair.Calibration) { c.Version++ }, true, true},
		"a missing weight":  {func(c *repair.Calibration) { delete(c.Weights, "gap") }, true, false},
		"an unknown weight": {func(c *repair.Calibration) { c.Weights["luck"] = 1 }, true, false},
		"past a hundred":    {func(c *repair.Calibration) { c.Threshold = 101 }, true, false},
		"no threshold":      {func(c *repair.Calibration) { c.Threshold = 0 }, true, false},
	} {
		calibration, _ := repair.Shipped(someModel)
		test.alter(&calibration)
		data, _ := json.Marshal(calibration)
		_, err := repair.ParseCalibration(data)
		if (err != nil) != test.refused || errors.Is(err, repair.ErrStale) != test.stale {
			t.Errorf("%s: %v", name, err)
		}
	}
}
