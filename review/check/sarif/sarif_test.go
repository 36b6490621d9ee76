package sarif_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/check/sarif"
	"github.com/orangu/orangu/review/run"
)

// shop is the project of the samples. In it, line 2 of each of the other files is new.
var shop = checktest.Project{
	Before: map[string]string{
		"a/x.go": "1\n3\n", "b/x.go": "1\n3\n", "b/y.go": "1\n", "main.go": "1\n3\n", "cmd/shop/main.go": "1\n3\n",
		"go.sum": "1\n3\n",
	},
	After: map[string]string{
		"a/x.go": "1\n2\n3\n", "b/x.go": "1\n2\n3\n", "b/y.go": "1\n", "main.go": "1\n2\n3\n",
		"cmd/shop/main.go": "1\n2\n3\n", "go.sum": "1\n2\n3\n",
		"api/pay.go":          "package api\n\nimport \"os\"\n\nfunc Pay() {\n\tos.Remove(\"lock\")\n}\n",
		"tools/día report.py": "import os\n\n\ndef total():\n    return missing\n",
		"web/cart.js": "export function total(items) {\n  const unused = 1;\n" +
			"  debugger; // eslint-disable-line no-debugger\n  return items == missing;\n}\n",
	},
}

func reviewWith(t *testing.T, project checktest.Project, checker check.Checker) *review.Report {
	t.Helper()
	driver := run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{checker}}
	report, err := driver.Review(t.Context(), run.Job{Change: project.Change(change.Rules{})})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func imported(t *testing.T, text string) (report *review.Report, warnings []string) {
	t.Helper()
	return importedInto(t, shop, text)
}

func importedInto(t *testing.T, project checktest.Project, text string) (report *review.Report, warnings []string) {
	t.Helper()
	log, err := sarif.Parse("/tmp/lint.sarif", text)
	if err != nil {
		t.Fatal(err)
	}
	checkout := sarif.Checkout{Root: "/src/shop", Paths: slices.Collect(maps.Keys(project.After))}
	warn := func(text string) { warnings = append(warnings, text) }
	report = reviewWith(t, project, sarif.New(checkout, warn, log))
	return report, warnings
}

func expect(t *testing.T, report *review.Report, want ...string) {
	t.Helper()
	if got := checktest.Lines(report); !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func sample(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + name + ".sarif")
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// logOf returns a log whose one run has these further properties.
func logOf(properties string) string {
	return `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"My Lint","rules":[{"id":"soft"},
		{"id":"hard","defaultConfiguration":{"level":"error"},"properties":{"tags":["security"]},
		"messageStrings":{"m":{"text":"{0} in {{x}}"}}}]}},` + properties + `}]}`
}

func at(artifact, region string) string {
	return fmt.Sprintf(`"locations":[{"physicalLocation":{"artifactLocation":{%s},"region":{%s}}}]`, artifact, region)
}

func errorIn(artifact string) string {
	return `{"ruleId":"soft","level":"error",` + at(artifact, `"startLine":2`) + `}`
}

func TestRealLinters(t *testing.T) {
	for name, want := range map[string][]string{
		"golangci":       {"api/pay.go:6 code major sarif/golangci-lint/errcheck: Error return value"},
		"golangci-clean": nil,
		"ruff": {
			"tools/día report.py:1 code major sarif/ruff/F401", "tools/día report.py:5 code major sarif/ruff/F821",
		},
		"eslint": {
			"web/cart.js:2 code minor sarif/eslint/no-unused-vars", "web/cart.js:4 code major sarif/eslint/no-undef",
		},
	} {
		t.Run(name, func(t *testing.T) {
			report, _ := imported(t, sample(t, name))
			expect(t, report, want...)
		})
	}
	if report, _ := imported(t, sample(t, "golangci-failed")); report.State() != review.Incomplete {
		t.Errorf("code that golangci-lint could not compile is %s", report.State())
	}
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{"", "is not SARIF"},
		{"null", "is not SARIF"},
		{logOf(`"results":[]`) + "{}", "is not SARIF"},
		{`{"version":"1.0.0","runs":[]}`, "1.0.0"},
		{`{"version":"2.1.0","runs":[]}`, "no runs"},
		{`{"version":"2.1.0","runs":[null]}`, "no tool"},
		{logOf(`"results":null`), "no list of results"},
		{logOf(`"results":[null]`), "null"},
		{logOf(`"results":[{"level":"fatal"}]`), "fatal"},
		{logOf(`"results":[],"invocations":[{"executionSuccessful":false}]`), "did not finish"},
		{logOf(`"results":[],"externalPropertyFileReferences":{"results":[{}]}`), "other files"},
		{sample(t, "eslint-failed"), "ESLint did not finish (Parsing error"},
	} {
		if _, err := sarif.Parse("lint.sarif", test.text); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.text, err, test.want)
		}
	}
}

func TestWhatCounts(t *testing.T) {
	const blocks = "a/x.go:2 security major sarif/my-lint/hard"
	for properties, want := range map[string]string{
		`"ruleId":"hard"`:                                        blocks,
		`"ruleIndex":1`:                                          blocks,
		`"rule":{"index":1}`:                                     blocks,
		`"ruleId":"hard/sub"`:                                    blocks + "/sub",
		`"ruleId":"soft"`:                                        "a/x.go:2 code minor",
		`"ruleId":"raised"`:                                      "a/x.go:2 code major",
		`"ruleId":"hard","level":"note"`:                         "a/x.go:2 security info",
		`"ruleId":"hard","kind":"review"`:                        "a/x.go:2 security info",
		`"ruleId":"hard","kind":"pass"`:                          "",
		`"ruleId":"hard","baselineState":"absent"`:               "",
		`"ruleId":"hard","suppressions":[{"kind":"inSource"}]`:   "",
		`"ruleId":"hard","suppressions":[{"status":"rejected"}]`: blocks,
		`"ruleId":"hard","message":{"id":"m","arguments":["a"]}`: blocks + ": a in {x}",
		`"ruleId":"<b>\n::x","message":{"text":"a\n::error::b"}`: "a/x.go:2 code minor sarif/my-lint/b-::x: a ::error::b",
	} {
		t.Run(properties, func(t *testing.T) {
			report, _ := imported(t, logOf(`"results":[{`+properties+`,`+at(`"uri":"a/x.go"`, `"startLine":2`)+`}],
				"invocations":[{"ruleConfigurationOverrides":[
				{"descriptor":{"id":"raised"},"configuration":{"level":"error"}}]}]`))
			expect(t, report, slices.Collect(strings.Lines(want))...)
		})
	}
}

func TestOnlyChangedLines(t *testing.T) {
	for region, want := range map[string]string{
		`"startLine":1`:                           "",
		`"startLine":3`:                           "",
		`"startLine":1,"endLine":3`:               "a/x.go:1-3 ",
		`"startLine":1,"endLine":2,"endColumn":1`: "",
		``: "a/x.go:0 ",
	} {
		report, _ := imported(t, logOf(`"results":[{`+at(`"uri":"a/x.go"`, region)+`}]`))
		expect(t, report, slices.Collect(strings.Lines(want))...)
	}
}

func TestPaths(t *testing.T) {
	for _, test := range []struct {
		artifact, want string
		warns          bool
	}{
		{artifact: `"uri":"./a/x.go"`, want: "a/x.go:2"},
		{artifact: `"uri":"a%2Fx.go"`, want: "a/x.go:2"},
		{artifact: `"uri":"a\\x.go"`, want: "a/x.go:2"},
		{artifact: `"uri":"../a/x.go"`, want: "a/x.go:2"},
		{artifact: `"uri":"shop/a/x.go"`, want: "a/x.go:2"},
		{artifact: `"uri":"/src/shop/main.go"`, want: "main.go:2"},
		{artifact: `"uri":"file://localhost/src/shop/a/x.go"`, want: "a/x.go:2"},
		{artifact: `"uri":"file:/elsewhere/a/x.go"`, want: "a/x.go:2"},
		{artifact: `"uri":"file:///D:/a/shop/b/x.go"`, want: "b/x.go:2"},
		{artifact: `"uri":"D:\\shop\\b\\x.go"`, want: "b/x.go:2"},
		{artifact: `"uri":"/app/pay.go"`, want: "api/pay.go:2"},
		{artifact: `"uri":"x.go","uriBaseId":"B"`, want: "b/x.go:2"},
		{artifact: `"uri":"a/x.go","uriBaseId":"%SRCROOT%"`, want: "a/x.go:2"},
		{artifact: `"uri":"a/x.go","uriBaseId":"LOOP"`, want: "a/x.go:2"},
		{artifact: `"index":0`, want: "a/x.go:2"},
		{artifact: `"uri":"go.sum"`, want: "go.sum:2"},
		{artifact: `"uri":"b/y.go"`, want: "b/y.go:0 code minor"},
		{artifact: `"uri":"main.go"`, want: "main.go:2"},
		{artifact: `"uri":"/builds/shop/main.go"`, want: "main.go:2", warns: true},
		{artifact: `"uri":"/src/shop/build/a/x.go"`, warns: true},
		{artifact: `"uri":"node_modules/p/main.go"`, warns: true},
		{artifact: `"index":7`, want: "change code minor", warns: true},
	} {
		t.Run(test.artifact, func(t *testing.T) {
			report, warnings := imported(t, logOf(`"results":[`+errorIn(test.artifact)+`],
				"artifacts":[{"location":{"uri":"a/x.go"}}],"originalUriBaseIds":{"TOP":{"uri":"file:///ci/"},
				"B":{"uri":"b/","uriBaseId":"TOP"},"LOOP":{"uriBaseId":"LOOP"}}`))
			expect(t, report, slices.Collect(strings.Lines(test.want))...)
			if (len(warnings) > 0) != test.warns {
				t.Errorf("warnings: %q", warnings)
			}
		})
	}
}

func TestPathFromAnUnknownFolder(t *testing.T) {
	report, _ := imported(t, logOf(`"results":[`+errorIn(`"uri":"x.go"`)+`]`))
	if open := report.ChangeCheck(sarif.Name).Unanswered; len(open) != 2 || report.State() != review.Incomplete {
		t.Errorf("an error in one of two files gives %q", checktest.Lines(report))
	}
	report, _ = imported(t, logOf(`"results":[`+errorIn(`"uri":"x.go"`)+`,`+errorIn(`"uri":"y.go"`)+`]`))
	expect(t, report, "b/x.go:2 code major", "b/y.go:0 code minor")
}

func TestRepeatedResultCountsOnce(t *testing.T) {
	report, _ := imported(t, logOf(`"results":[`+errorIn(`"uri":"a/x.go"`)+`,`+errorIn(`"uri":"/ci/a/x.go"`)+`]`))
	expect(t, report, "a/x.go:2")
}

func TestCarry(t *testing.T) {
	failed, _ := imported(t, sample(t, "golangci"))
	expect(t, reviewWith(t, shop, sarif.Carry(failed)), checktest.Lines(failed)...)

	edited := checktest.Project{Before: shop.Before, After: maps.Clone(shop.After)}
	edited.After["api/pay.go"] += "// more\n"
	last := failed
	for range 2 {
		last = reviewWith(t, edited, sarif.Carry(last))
		if last.State() != review.Incomplete {
			t.Errorf("an edit that no linter saw is %s", last.State())
		}
	}
	clean, _ := imported(t, sample(t, "golangci-clean"))
	expect(t, reviewWith(t, edited, sarif.Carry(clean)))
}

func FuzzParse(f *testing.F) {
	f.Add(sample(f, "eslint"))
	f.Add(logOf(`"results":[{"message":{"text":"\u001b[2J\u202e"},` + at(`"uri":"a/x.go"`, `"startLine":2`) + `}]`))
	f.Add(logOf(`"results":[{"ruleIndex":-9,"locations":[null],"suppressions":[null]}],"artifacts":[null]`))
	f.Add(logOf(`"results":[],"invocations":[null],"properties":{"tags":[1,null]}`))
	f.Add(logOf(`"results":[],"properties":{"tags":"x"}`))
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := sarif.Parse("lint.sarif", text); err != nil {
			return
		}
		report, warnings := imported(t, text)
		for _, line := range append(checktest.Lines(report), warnings...) {
			if strings.ContainsFunc(line, safe.Hidden) {
				t.Errorf("%q can act on a terminal", line)
			}
		}
	})
}
