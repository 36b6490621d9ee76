package lockfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/check/checktest"
)

func TestChecker(t *testing.T) { checktest.Run(t, Checker, "testdata/*.txtar") }

func TestNoSpellingHidesAHost(t *testing.T) {
	for _, spelling := range []string{
		`https:\/\/\u006fther.example\/a.tgz`,
		`HTTPS://OTHER.Example./a.tgz`,
		`https://registry.npmjs.org@other.example/a.tgz`,
		`https://registry.npmjs.org:443 @other.example:8443/a.tgz`,
		`https://other.example\\@registry.npmjs.org/a.tgz`,
		`https://registry.npmjs.org\\@other.example/a.tgz`,
		`https://other.example#@registry.npmjs.org/a.tgz`,
		`https://%6fther.example/a.tgz`,
		`ht\ttps://other.exa\nmple/a.tgz`,
		`https:other.example/a.tgz`,
		`https:\\\\other.example/a.tgz`,
		`//other.example/a.tgz`,
		`git+ssh://git@other.example:a/a.git`,
		`git@other.example:a/a.git`,
	} {
		hosts := downloadHosts("package-lock.json", []string{`{"resolved": "` + spelling + `"}`})
		if hosts["other.example"] == nil {
			t.Errorf("%s gives %v", spelling, hosts)
		}
	}
}

func TestAliasesAreNotExpanded(t *testing.T) {
	lines := []string{"a0: &a0 https://other.example"}
	for i := 1; i < 60; i++ {
		lines = append(lines, fmt.Sprintf("a%d: &a%d [*a%d, *a%d, *a%d]", i, i, i, i-1, i-1))
	}
	values := downloadValues("pnpm-lock.yaml", strings.Join(lines, "\n"))
	if len(values) != len(lines)+1 {
		t.Errorf("got %d values", len(values))
	}
}
