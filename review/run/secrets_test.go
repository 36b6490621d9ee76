package run_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/internal/secrets/secrettest"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/run"
)

func TestNoSecretReachesTheReviewerOrTheReport(t *testing.T) {
	const ownKey = "the-run's-own-key"
	removed, guess := secrettest.Token(), secrettest.Random(24)+"7"
	job := jobOf(checktest.Project{
		Before: texts{"a.py": "old = '" + removed + "'\n"},
		After:  texts{"a.py": "api_key = '" + guess + "'; run(x)\n# " + ownKey + "\n" + secrettest.PrivateKey() + "\nlast()\n"},
	})
	job.Policy.Instructions = "Sign in with " + removed
	var shown *check.File
	model := fakeModel{answer: func(file *check.File) check.Result {
		shown = file
		return check.Finished(
			check.Claim{Line: 1, Message: "Masked.", Replacement: file.Diff.Lines[0] + " # safe"},
			check.Claim{Line: 2, Message: "Quoted.", Replacement: "key = '" + removed + "'"},
			check.Claim{Line: 8, Message: "Sound.", Replacement: "first()"},
		)
	}}
	linter := fileChecker("linter", check.Finished(check.Claim{Line: 5, Message: "Possibly a password: " + guess}), nil)
	driver := run.Driver{Reviewer: model.reviewer(), Checkers: []check.Checker{linter}, Keys: []string{ownKey}}
	report := mustReview(t, driver, job)

	stored, err := json.Marshal(report)
	if err != nil {
		t.Fatal(err)
	}
	sent := shown.Diff.Text() + strings.Join(shown.Instructions, "")
	for _, secret := range append(secrettest.KeyLines(), removed, guess, ownKey) {
		if strings.Contains(sent+string(stored), secret) {
			t.Errorf("%s shows", secret)
		}
	}
	if lines := shown.Diff.Lines; lines[0] != "api_key = '"+secrets.Mask+"'; run(x)" || lines[7] != "last()" {
		t.Errorf("the model saw %q", lines)
	}
	for _, finding := range report.Files[0].Checks[0].Findings {
		if (finding.Replacement != "") != (finding.Message == "Sound.") {
			t.Errorf("got %+v", finding.Claim)
		}
	}
}

func TestTheValuesOfARotatedSecretGetDifferentMasks(t *testing.T) {
	former, fresh := secrettest.Random(24)+"7", secrettest.Random(25)+"7"
	whole := checktest.Project{
		Before: texts{"a.py": "api_key =\n  '" + former + "'\n"}, After: texts{"a.py": "api_key =\n  '" + fresh + "'\n"},
	}.Change(change.Rules{})
	before, after, _ := whole.Source.Load(whole.Items[0].Entry)
	diff, _, err := change.Compare(whole.Items[0].Entry, before, after)
	if err != nil {
		t.Fatal(err)
	}
	if text := run.Masked(diff).Text(); text != "api_key =\n  '[masked-by-orangu-2]'\n  '[masked-by-orangu]'" {
		t.Errorf("got %s", text)
	}
}
