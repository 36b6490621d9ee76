package config_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/config"
)

func TestSalvageLeavesOutOnlyWhatIsWrong(t *testing.T) {
	const sound = "[policy]\nblock_severity = minor\n[path \"vendor/\"]\nignore = true\n"
	for name, test := range map[string]struct{ broken, line string }{
		"an unknown key":        {"[policy]\nblock_severty = info\n", "line 6"},
		"a wrong number":        {"[policy]\nconfidence = high\n", "line 6"},
		"a wrong mode":          {"[policy]\nchecker.text = never\n", "line 6"},
		"a wrong category":      {"[policy]\ncategories = code, style\n", "line 6"},
		"a repeat":              {"[policy]\nblock_severity = critical\n", "line 6"},
		"a wrong pattern":       {"[path \"!a\"]\nignore = true\n", "line 5"},
		"a section with no ]":   {"[path \"docs/\"\ncategories = code\n", "line 5"},
		"conflict markers":      {"<<<<<<< HEAD\ncategories = code\n=======\n>>>>>>> main\n", "line 5"},
		"quotes that stay open": {"instructions = \"\"\"Never write\n[policy]\nconfidence = 1\n", "line 5"},
	} {
		got, err := config.Salvage("f", sound+test.broken, config.FromRepository)
		if err == nil || !strings.Contains(err.Error(), test.line) {
			t.Errorf("%s: %v", name, err)
		}
		if want := parse(t, sound, config.FromRepository); !reflect.DeepEqual(got.Policy, want.Policy) {
			t.Errorf("%s: got %+v", name, got.Policy)
		}
	}
}

func TestSalvageGoesOnAfterAMistake(t *testing.T) {
	got, err := config.Salvage("f", "junk\n[policy]\ntypo = 1\nconfidence = 50\n", config.FromRepository)
	if err == nil || !strings.Contains(err.Error(), "line 1") || got.Policy.Threshold().Confidence != 50 {
		t.Errorf("got %+v, %v", got.Policy, err)
	}
}
