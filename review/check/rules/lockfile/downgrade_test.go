package lockfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
)

func claimsOn(t *testing.T, before, after map[string]string) []check.Claim {
	t.Helper()
	reviewed := checktest.Project{Before: before, After: after}.Change(change.Rules{})
	result, err := Checker.Change(t.Context(), &reviewed)
	if err != nil {
		t.Fatal(err)
	}
	return result.Claims
}

func TestDowngradeInEachFormat(t *testing.T) {
	for name, format := range map[string]string{
		"package-lock.json":   "{\"packages\": {\n\"node_modules/x/node_modules/left\": {\n\"version\": \"%s\"}}}\n",
		"npm-shrinkwrap.json": `{"dependencies": {"left": {"version": "%s"}}}`,
		"yarn.lock":           "left@^1.0.0, left@^1.1.0:\n  version \"%s\"\n  dependencies:\n    other \"^1\"\n",
		"berry/yarn.lock":     "__metadata:\n  version: 8\n\n\"left@npm:^1.0.0\":\n  version: %s\n",
		"pnpm-lock.yaml":      "packages:\n  left@%s:\n    resolution: {}\n",
		"bun.lock":            `{"packages": {"left": ["left@%s", "", {}],}}`,
		"deno.lock":           `{"npm": {"left@%s": {}}}`,
		"Cargo.lock":          "version = 4\n[[package]]\nname = \"left\"\nversion = \"%s\"\n",
		"uv.lock":             "[[package]]\r\nname = \"left\"\r\nversion = \"%s\"\r\n",
		"Pipfile.lock":        `{"default": {"left": {"version": "==%s"}}}`,
		"composer.lock":       `{"packages": [{"name": "left", "version": "v%s"}]}`,
		"Gemfile.lock":        "GEM\n  specs:\n    left (%s)\n      other (>= 1)\n",
		"go.sum":              "left v%s h1:a=\n",
		"pubspec.lock":        "packages:\n  left:\n    description:\n      name: left\n    version: \"%s\"\n",
		"mix.lock":            "%%{\n  \"left\": {:hex, :left, \"%s\", \"a\"},\n}\n",
	} {
		t.Run(name, func(t *testing.T) {
			older, newer := map[string]string{name: fmt.Sprintf(format, "1.9.0")}, map[string]string{name: fmt.Sprintf(format, "1.10.0")}
			claims := claimsOn(t, newer, older)
			if len(claims) != 1 || claims[0].Severity != review.Minor || claims[0].Line == 0 ||
				!strings.HasPrefix(claims[0].Message, `"left" goes from "1.10.0" to "1.9.0"`) {
				t.Errorf("a downgrade gives %+v", claims)
			}
			if claims := claimsOn(t, older, newer); len(claims) > 0 {
				t.Errorf("an upgrade gives %+v", claims)
			}
		})
	}
}

func TestWhatIsADowngrade(t *testing.T) {
	gems := func(versions string) map[string]string {
		var text strings.Builder
		for version := range strings.FieldsSeq(versions) {
			fmt.Fprintf(&text, "    left (%s)\n", version)
		}
		return map[string]string{"Gemfile.lock": text.String()}
	}
	for _, test := range []struct {
		before, after string
		want          int
	}{
		{"2.0.0", "2.0.0-rc.1", 1},
		{"2.0.0", "2.0.0rc1", 1},
		{"7.1.3.4", "7.1.3.2", 1},
		{"1.0.0 2.1.0", "1.0.0 2.0.0", 1},
		{"2.0.0.beta1", "2.0.0", 0},
		{"2.0.0", "2.0.0.post1", 0},
		{"2.0", "2.0.0", 0},
		{"1.16.0", "1.16.0-arm64-darwin", 0},
		{"1.0.0 2.0.0", "1.0.0", 0},
		{"1.0.0 2.0.0", "1.1.0", 0},
		{"2.0.0", "1.0.0 2.0.0", 0},
	} {
		if got := len(claimsOn(t, gems(test.before), gems(test.after))); got != test.want {
			t.Errorf("%s to %s gives %d claims", test.before, test.after, got)
		}
	}
}

func TestDowngradeInAReplacement(t *testing.T) {
	claims := claimsOn(t,
		map[string]string{"package-lock.json": `{"packages": {"node_modules/@a/left": {"version": "2.0.0"}}}`},
		map[string]string{"yarn.lock": "\"@a/left@*\":\n  version \"1.0.0\"\n"})
	if len(claims) != 1 || claims[0].Rule != downgrade.ID {
		t.Errorf("got %+v", claims)
	}
}
