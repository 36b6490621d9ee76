package secrets

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/secrets/secrettest"
)

func TestSpansHoldTheValueAndNothingElse(t *testing.T) {
	token, key, lines := secrettest.Token(), secrettest.PrivateKey(), secrettest.KeyLines()
	stripe, random := "sk_live_"+secrettest.Random(24), secrettest.Random(32)
	aws := "AKIA" + "Q7RZ3MXW5KD2VJ6N"
	longToken := "ey" + secrettest.Random(20) + ".ey" + secrettest.Random(3000) + "." + random
	parser := `if line == "` + secrettest.Armour("BEGIN") + `" {` + strings.Repeat("\n\tread(line)", 10)
	for name, test := range map[string]struct {
		text, kind string
		values     []string
		certain    bool
	}{
		"found by two rules":      {`api_key = "` + token + `"`, "github-pat", []string{token}, true},
		"after letters that fold": {"İİİİ\xff " + token, "github-pat", []string{token}, true},
		"in an element":           {"<a>" + stripe + "</a>", "stripe-access-token", []string{stripe}, true},
		"on a long line":          {strings.Repeat("a b ", 999) + aws, "aws-access-token", []string{aws}, true},
		"a long value":            {"x " + longToken + " y", "jwt", []string{longToken}, false},
		"on the next line":        {"password =\n  '" + random + "'", Password, []string{random}, false},
		"beside an excuse":        {"key=" + random + " --mount=type=secret,", genericKind, []string{random}, false},
		"a key":                   {key, PrivateKey, lines, true},
		"a key in JSON":           {strings.ReplaceAll(key, "\n", `\n`), PrivateKey, lines, true},
		"a key in code":           {strings.ReplaceAll(key, "\n", "\\n\" +\n\t\""), PrivateKey, lines, true},
		"a key after its armour":  {parser + "\n" + key, PrivateKey, lines, true},
		"a piece of a key":        {strings.Replace(key, lines[2], "...", 1), PrivateKey, lines[:2], false},
	} {
		t.Run(name, func(t *testing.T) {
			found := Find("", test.text)
			if len(found) != 1 || found[0].Kind != test.kind || (found[0].Certainty == Certain) != test.certain {
				t.Fatalf("found %+v", found)
			}
			var values []string
			for _, span := range found[0].Spans {
				values = append(values, test.text[span.Start:span.End])
			}
			if !slices.Equal(values, test.values) {
				t.Errorf("got %q, want %q", values, test.values)
			}
		})
	}
}

func TestPlaceholdersAreNeverCertain(t *testing.T) {
	for _, text := range []string{
		"AKIA" + "IOSFODNN7EXAMPLE",
		"ASIA" + "Q7RZ3MXW5KD2VJ6N",
		"ok := s.ReadUint16LengthPrefixed ",
		"ghp_" + strings.Repeat("x", 36),
		"ghp_" + "123456" + secrettest.Random(30),
		"glpat-" + "your-own-goes-here-ok",
		"sk_test_" + secrettest.Random(24),
		secrettest.Armour("BEGIN") + strings.Repeat("\nput the key here", 9) + "\n" + secrettest.Armour("END"),
		secrettest.Armour("BEGIN") + "\n" + strings.Repeat("X", 64) + "\n" + secrettest.Armour("END"),
	} {
		if slices.ContainsFunc(Find("", text), func(secret Secret) bool { return secret.Certainty == Certain }) {
			t.Errorf("%q is certain", text)
		}
	}
}

// A new release of the library could rename a rule, or bring one that is read wrongly here.
func TestTheLibrarysRulesAreAsExpected(t *testing.T) {
	var kinds []string
	for _, rule := range loadRules().rules {
		kinds = append(kinds, rule.ID)
		rule.pattern()
		rule.paths()
		for _, list := range rule.Allowlists {
			list.pattern()
		}
		keywords := strings.Join(rule.Keywords, " ")
		if rule.Regex != "" && keywords == "" || keywords != strings.ToLower(keywords) {
			t.Errorf("%s would never run, with the keywords %q", rule.ID, keywords)
		}
	}
	named := slices.Concat(issuedKinds, slices.Collect(maps.Keys(issuedForms)))
	for _, kind := range append(named, PrivateKey) {
		if !slices.Contains(kinds, kind) {
			t.Errorf("the library has no rule %s", kind)
		}
	}
}

func FuzzSpansAreOrderedAndWithinLines(f *testing.F) {
	f.Add("a.yaml", "kind: Secret\ndata:\n  a: |\n    "+secrettest.Random(20)+"\n"+secrettest.PrivateKey())
	f.Add("", "curl -u me:"+secrettest.Token()+" \r\nkey="+secrettest.Random(30))
	f.Fuzz(func(t *testing.T, path, text string) {
		end := 0
		for _, secret := range Find(path, text) {
			for _, span := range secret.Spans {
				if span.Start < end || span.End <= span.Start || strings.Contains(text[span.Start:span.End], "\n") {
					t.Fatalf("%+v follows %d", secret, end)
				}
				end = span.End
			}
		}
	})
}
