package policy_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/policy"
)

func TestJudge(t *testing.T) {
	modes := map[string]policy.Mode{"reported": policy.Report, "blocked": policy.Block}
	strict := policy.Policy{Severity: review.Info, Confidence: new(0), Checkers: modes}
	lax := policy.Policy{Severity: review.Critical, Checkers: modes}
	claim := func(severity review.Severity, confidence int) review.Claim {
		return review.Claim{Severity: severity, Confidence: confidence}
	}
	for name, test := range map[string]struct {
		policy   policy.Policy
		checker  string
		claim    review.Claim
		ruling   review.Ruling
		severity review.Severity
	}{
		"by default, at the threshold": {policy.Policy{}, "ask", claim(review.Major, 80), review.Block, review.Major},
		"by default, less sure":        {policy.Policy{}, "ask", claim(review.Critical, 79), review.Advise, review.Critical},
		"by default, less grave":       {policy.Policy{}, "ask", claim(review.Minor, 100), review.Advise, review.Minor},
		"a confidence of 0 is meant":   {strict, "ask", claim(review.Info, 0), review.Block, review.Info},
		"report beats the threshold":   {strict, "reported", claim(review.Critical, 100), review.Advise, review.Critical},
		"block beats the threshold":    {lax, "blocked", claim(review.Minor, 10), review.Block, review.Major},
		"block lowers no severity":     {lax, "blocked", claim(review.Critical, 10), review.Block, review.Critical},
	} {
		judged, ruling := test.policy.Judge(test.checker, test.claim)
		if ruling != test.ruling || judged.Severity != test.severity {
			t.Errorf("%s: ruling %d at %s", name, ruling, judged.Severity)
		}
	}
}

func TestTheStrongerPolicyOverridesOnlyWhatItSets(t *testing.T) {
	user := policy.Policy{
		Severity: review.Minor, Confidence: new(50), Instructions: "First.",
		Checkers: map[string]policy.Mode{"a": policy.Block, "b": policy.Block},
	}
	joined := user.Under(policy.Policy{
		Confidence: new(0), Instructions: "Second.", Checkers: map[string]policy.Mode{"a": policy.Off},
	})
	if joined.Threshold() != (review.Threshold{Severity: review.Minor}) || joined.Instructions != "First.\nSecond." {
		t.Errorf("got %+v", joined)
	}
	if joined.Runs("a", false) || !joined.Runs("b", true) || joined.Runs("c", true) || !joined.Runs("c", false) {
		t.Errorf("modes: %v", joined.Checkers)
	}
	if user.Checkers["a"] != policy.Block {
		t.Error("the weaker policy was changed")
	}
}

func TestUnknownNamesAreListedAndLeftOut(t *testing.T) {
	stated := policy.Policy{
		Checkers:      map[string]policy.Mode{"text": policy.Off, "txet": policy.Block, "sarif": policy.Report},
		DisabledRules: []string{"go", "go/defer-in-lop", "sarif/any"},
		Paths:         []change.PathRule{{DisabledRules: []string{"GO/defer-in-loop", "team/gone"}}},
	}
	known := policy.Known{Checkers: []string{"text"}, Rules: []string{"go/defer-in-loop"}}
	sound, unknown := stated.WithoutUnknown(known)
	var names []string
	for _, each := range unknown {
		names = append(names, each.Name)
	}
	if want := []string{"txet", "go/defer-in-lop", "team/gone"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
	kept := len(sound.Checkers) + len(sound.DisabledRules) + len(sound.Paths[0].DisabledRules)
	if err := sound.Validate(known); err != nil || kept != 5 {
		t.Errorf("got %+v, %v", sound, err)
	}
	if _, again := stated.WithoutUnknown(known); len(again) != len(unknown) || stated.Validate(known) == nil {
		t.Errorf("the stated policy was changed to %+v", stated)
	}
}

func TestAMistypedCheckerGetsAShortHint(t *testing.T) {
	known := policy.Known{Checkers: []string{"text", "analysers", "ruff", "ty"}, Grouped: []string{"ruff", "ty"}}
	for name, want := range map[string]string{
		"ruf":       "did you mean checker.ruff?",
		"analyzers": "did you mean checker.analysers?",
		"eslint":    "the checkers are text, analysers and sarif, and each tool that `orangu analysers` lists",
	} {
		err := policy.Policy{Checkers: map[string]policy.Mode{name: policy.Off}}.Validate(known)
		if err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("checker.%s: got %v, want %q", name, err, want)
		}
	}
}

func TestACheckersNameAmongTheRulesSaysHowToTurnItOff(t *testing.T) {
	written := policy.Policy{DisabledRules: []string{"infrastructure"}}
	_, unknown := written.WithoutUnknown(policy.Known{Checkers: []string{"infrastructure"}})
	if len(unknown) != 1 || !strings.Contains(unknown[0].Err.Error(), "checker.infrastructure = off") {
		t.Errorf("got %v", unknown)
	}
}
