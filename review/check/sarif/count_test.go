package sarif_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/check/sarif"
)

const (
	pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: shop\nspec:\n  containers:\n    - name: shop\n" +
		"      image: shop:1\n      securityContext:\n"
	script = "import sys\n\n\ndef home():\n    return os.environ[\"HOME\"], sys.argv\n\n\ndef run(text):\n"
)

// service has the last line of each file added, and an import removed.
var service = checktest.Project{
	Before: map[string]string{
		"Dockerfile": "FROM alpine:3.20\nRUN apk add curl\n", "infra/pod.yaml": pod, "pkg/a.py": "import os\n" + script,
	},
	After: map[string]string{
		"Dockerfile":     "FROM alpine:3.20\nRUN apk add curl\nCMD [\"sh\"]\n",
		"infra/pod.yaml": pod + "        privileged: true\n", "pkg/a.py": script + "    return eval(text)\n",
	},
}

func TestRealLintersOnUntouchedLines(t *testing.T) {
	for name, want := range map[string][]string{
		"trivy": {
			"Dockerfile:0 security major sarif/trivy/DS-0002", "Dockerfile:2 security minor sarif/trivy/DS-0025",
			"infra/pod.yaml:5-10 security major", "infra/pod.yaml:7-10 security major", "infra/pod.yaml:7-10 security major",
		},
		"semgrep": {"pkg/a.py:9 code major sarif/semgrep-oss/no-eval"},
		// From ruff, 1:1 to 1:1 is the first line.
		"ruff-untouched": {"pkg/a.py:1 code minor sarif/ruff/D100", "pkg/a.py:5 code minor sarif/ruff/F821: Undefined name `os`"},
	} {
		t.Run(name, func(t *testing.T) {
			report, _ := importedInto(t, service, sample(t, name))
			expect(t, report, want...)
		})
	}
}

func TestTrivyRunOnOneFile(t *testing.T) {
	report, _ := importedInto(t, service, `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"Trivy"}},
		"originalUriBaseIds":{"ROOTPATH":{"uri":"file:///src/shop/Dockerfile/"}},"results":[{"level":"error",`+
		at(`"uri":"Dockerfile","uriBaseId":"ROOTPATH"`, `"startLine":1,"startColumn":1,"endLine":1,"endColumn":1`)+`}]}]}`)
	expect(t, report, "Dockerfile:0 code major")
}

func TestResultsAwayFromTheChange(t *testing.T) {
	untouched, unchanged := at(`"uri":"a/x.go"`, `"startLine":3`), at(`"uri":"b/y.go"`, `"startLine":1`)
	for result, want := range map[string]string{
		`"level":"error",` + untouched:                       "a/x.go:3 code minor",
		`"level":"error",` + unchanged:                       "b/y.go:1 code minor",
		`"level":"warning",` + untouched:                     "",
		`"level":"error","baselineState":"new",` + untouched: "a/x.go:3 code major",
		`"level":"error","baselineState":"new",` + unchanged: "b/y.go:1 code major",
		`"level":"error"`:                                    "change code minor",
		`"level":"error",` + at(`"uri":"gone.go"`, ``):       `change code minor sarif/my-lint/soft: In "gone.go"`,
	} {
		t.Run(result, func(t *testing.T) {
			report, _ := imported(t, logOf(`"results":[{`+result+`}]`))
			expect(t, report, slices.Collect(strings.Lines(want))...)
			// A second review with no new log says the same.
			expect(t, reviewWith(t, shop, sarif.Carry(report)), checktest.Lines(report)...)
		})
	}
}

func TestErrorThatOnlyARemovalCauses(t *testing.T) {
	project := checktest.Project{
		Before: map[string]string{"util.py": "def total(): pass\n", "main.py": "import util\n"},
		After:  map[string]string{"main.py": "import util\n"},
	}
	report, _ := importedInto(t, project, logOf(`"results":[{"level":"error",`+at(`"uri":"main.py"`, `"startLine":1`)+`}]`))
	expect(t, report, "main.py:1 code minor")
}

func TestOldErrorsDoNotBuryALikelyOne(t *testing.T) {
	var results []string
	for i := range 30 {
		results = append(results, fmt.Sprintf(`{"ruleId":"old%d","level":"error",%s}`, i, at(`"uri":"pkg/a.py"`, `"startLine":4`)))
	}
	results = append(results, `{"level":"error","message":{"text":"'os' is not defined"},`+at(`"uri":"pkg/a.py"`, `"startLine":5`)+`}`)
	report, _ := importedInto(t, service, logOf(`"results":[`+strings.Join(results, ",")+`]`))
	shown := strings.Join(checktest.Lines(report), "\n")
	if !strings.Contains(shown, "'os' is not defined") || !strings.Contains(shown, "11 more errors") {
		t.Errorf("got %s", shown)
	}
}

func TestPathThatIsOnlyGuessedAt(t *testing.T) {
	for _, uri := range []string{"github/workspace/a/x.go", "file://github/workspace2/A/X.go", "A/x.go", "/src/shop/A/x.go"} {
		t.Run(uri, func(t *testing.T) {
			report, _ := imported(t, logOf(`"results":[`+errorIn(`"uri":"`+uri+`"`)+`]`))
			why := report.ChangeCheck(sarif.Name).Detail
			if report.State() != review.Incomplete || !strings.Contains(why, "may mean a/x.go") {
				t.Errorf("the review is %s: %s", report.State(), why)
			}
			if again := reviewWith(t, shop, sarif.Carry(report)); again.State() != review.Incomplete {
				t.Errorf("with no new log, it is %s", again.State())
			}
		})
	}
}
