package project_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check/repair"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/project"
)

func TestWhichReviewerAModelGets(t *testing.T) {
	bundled := inference.Scoring{Model: models.DefaultChat, Form: "Q4_0"}
	other := inference.Scoring{Model: "other/model", Form: "Q8_0"}
	calibration := func(model inference.Scoring, alter func(*repair.Calibration)) string {
		c, _ := repair.Shipped(bundled)
		c.Model, c.Form = model.Model, model.Form
		alter(&c)
		data, _ := json.Marshal(c)
		return string(data)
	}
	asItIs := func(*repair.Calibration) {}
	blocksNothing := func(c *repair.Calibration) { c.Threshold = 100 }
	stale := func(c *repair.Calibration) { c.Threshold, c.Prompts = 100, "earlier" }

	for name, test := range map[string]struct {
		scoring inference.Scoring
		// onBase and onBranch are the repository's calibration, before the change and after it.
		setting, onBase, onBranch string
		// want is the reviewer, whether it is measured, and the state; or else a part of the error.
		want, warning string
	}{
		"the default model":           {scoring: bundled, want: "repair measured failed"},
		"told to ask":                 {scoring: bundled, setting: "ask", want: "ask passed"},
		"another model":               {scoring: other, want: "ask passed"},
		"another, told to repair":     {scoring: other, setting: "repair", want: "repair failed"},
		"a server that cannot score":  {want: "ask passed"},
		"that server, told to repair": {setting: "repair", want: "cannot score"},
		"calibrated on the base": {
			scoring: other, onBase: calibration(other, asItIs), want: "repair measured failed",
		},
		"the base beats the shipped one": {
			scoring: bundled, onBase: calibration(bundled, blocksNothing), want: "repair measured passed",
		},
		"a change cannot bring its own": {
			scoring: bundled, onBranch: calibration(bundled, blocksNothing), want: "repair measured failed",
		},
		"one for another model": {
			scoring: bundled, onBase: calibration(other, blocksNothing),
			want: "repair measured failed", warning: "another model",
		},
		"a stale one": {
			scoring: bundled, onBase: calibration(bundled, stale),
			want: "repair measured failed", warning: "another version",
		},
		"a broken one": {scoring: bundled, onBase: "{", want: policy.CalibrationName},
		"a broken one that the change replaces": {
			scoring: bundled, onBase: "{", onBranch: calibration(bundled, blocksNothing),
			want: "repair measured failed", warning: "without a broken part",
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := modeltest.Start(modeltest.Say(modeltest.Pass))
			defer server.Close()
			server.OfferScoring(test.scoring, modeltest.Mender{Slips: map[string]string{"-=": "+="}})
			home := hometest.New(t)
			if test.setting != "" {
				home = hometest.With(t, "[orangu]\nreviewer = "+test.setting+"\n")
			}
			withCalibration := func(text string, files gittest.Files) gittest.Files {
				if text != "" {
					files[policy.CalibrationName] = text
				}
				return files
			}
			repo := gittest.New(t)
			repo.Commit(withCalibration(test.onBase, gittest.Files{"a.go": "package a\n"}))
			repo.Git("switch", "-qc", "feature")
			repo.Commit(withCalibration(test.onBranch, gittest.Files{
				"a.go": "package a\n\nfunc add(a, b int) int {\n\ta -= b\n\treturn a\n}\n",
			}))

			var warnings string
			opened, err := project.Open(t.Context(), repo.Dir, project.Options{
				Endpoint: &server.URL, Home: home, Warn: func(message string) { warnings += message },
			})
			if err != nil {
				t.Fatal(err)
			}
			report, err := opened.Review(t.Context(), git.Selection{}, project.ReviewOptions{})
			if got := summaryOf(report, err); !strings.Contains(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if !strings.Contains(warnings, test.warning) {
				t.Errorf("the warnings are %q", warnings)
			}
		})
	}
}

func summaryOf(report *review.Report, err error) string {
	if err != nil {
		return err.Error()
	}
	words := []string{report.Checkers[0].Name}
	if report.Reviewer.Measured != nil {
		words = append(words, "measured")
	}
	return strings.Join(append(words, string(report.State())), " ")
}
