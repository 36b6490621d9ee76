package config_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/config"
)

func TestPolicyIsReadInFull(t *testing.T) {
	file, err := config.Parse("orangu.conf", "[policy] # see [the manual]\n"+
		"instructions = `ctx` must come first.\n"+
		"instructions = \"Close\" what you \"open\" # always\n"+
		"instructions = \"\"\"Money is in cents.\n[Never] floats.\"\"\" # a comment\n"+
		"categories = code\n"+
		"categories = security, code\n", config.FromRepository)
	if err != nil {
		t.Fatal(err)
	}
	const instructions = "`ctx` must come first.\n\"Close\" what you \"open\" # always\nMoney is in cents.\n[Never] floats."
	if got := file.Policy.Instructions; got != instructions {
		t.Errorf("the instructions are %q", got)
	}
	if got := file.Policy.Categories; !slices.Equal(got, []change.Category{change.Code, change.Security}) {
		t.Errorf("the categories are %v", got)
	}
}

func TestWhatPolicyDoesNotUnderstandIsAnErrorWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"[policy]\n\nmin_recal = 90":                             "line 3: [policy] has no key min_recal",
		"[policy]\ncategories = code,\n  security":               "line 3: it is not a [section]",
		"[policy]\ninstructions = First,\n  then: second":        "line 3: [policy] has no key then",
		"[policy]\ninstructions = \"\"\"Open\nignore = a":        "line 2: nothing closes",
		"[policy]\ninstructions = \"\"\"a\"\"\" and b":           "line 2: text follows",
		"[policy]\nconfidence = 50\n[Policy]\nconfidence=9":      "line 4: [Policy]: confidence is set on line 2",
		"[policy]\nblock_severity = high":                        "line 2: [policy]: block_severity:",
		"[path \"a/\"]\nconfidence = 50":                         `line 2: [path "a/"] has no key confidence`,
		"[polcy]\nblock_severity = minor":                        "line 2: block_severity is review policy",
		"[paths \"a/\"]\nencoding = gbk":                         "line 2: encoding is review policy",
		"[orangu]\nchecker.duplicates = block":                   "line 2: checker.duplicates is review policy",
		"[policy]\nduplicates = block\nchecker.duplicates = off": "line 3: [policy]: checker.duplicates is set on line 2",
		"min_recall = 90":                                        "line 1: min_recall is review policy",
	} {
		for _, origin := range []config.Origin{config.FromUser, config.FromRepository} {
			_, err := config.Parse("orangu.conf", text, origin)
			if err == nil || !strings.HasPrefix(err.Error(), "orangu.conf, "+want) {
				t.Errorf("%q: got %v, want %s", text, err, want)
			}
		}
	}
}
