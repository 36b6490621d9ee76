package run_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/run"
)

const (
	header = "package shop\n\n"
	purge  = "func purge() {\n\tq := \"DELETE FROM old\"\n\tlog(q)\n\tdb.Exec(q)\n\tdone()\n}\n"
	other  = "func other() {\n\tone()\n}\n"
)

type texts = map[string]string

// objection says where a model puts its finding, from each line that holds "db.Exec".
type objection struct {
	from, to int
	severity review.Severity
	rule     string
}

func (o objection) review(t *testing.T, before, after texts, waivers review.Waivers) []review.Finding {
	t.Helper()
	model := fakeModel{answer: func(file *check.File) check.Result {
		var claims []check.Claim
		for i, line := range file.Diff.Lines {
			if strings.Contains(line, "db.Exec") {
				claims = append(claims, check.Claim{
					Line: i + 1 + o.from, EndLine: i + 1 + o.to, Category: change.Code, Severity: o.severity, Rule: o.rule,
				})
			}
		}
		return check.Finished(claims...)
	}}
	reviewer := model.reviewer()
	reviewer.Name = review.Ask
	job := jobOf(checktest.Project{Before: before, After: after})
	job.Policy.Baseline = waivers
	var findings []review.Finding
	for _, ended := range mustReview(t, run.Driver{Reviewer: reviewer}, job).Checks() {
		findings = append(findings, ended.Findings...)
	}
	return findings
}

func blocking(findings []review.Finding) string {
	var blocks []bool
	for _, finding := range findings {
		blocks = append(blocks, finding.Blocks())
	}
	return fmt.Sprint(blocks)
}

func TestWhatAWaiverCovers(t *testing.T) {
	base := texts{"a.go": header + purge + other}
	waived := objection{from: -1, to: 1}
	id := waived.review(t, nil, base, nil)[0].ID()
	waivers := review.Waivers{id: {By: review.BaselineName}}
	elsewhere := texts{"a.go": header + strings.Replace(other, "one()", "one()\n\ttwo()", 1) + purge}
	for name, test := range map[string]struct {
		after texts
		now   objection
		want  string
	}{
		"an edit in another function": {elsewhere, waived, "[false]"},
		"fewer lines":                 {elsewhere, objection{from: -1}, "[false]"},
		"lines that overlap":          {elsewhere, objection{from: 1, to: 2}, "[false]"},
		"other lines":                 {elsewhere, objection{from: -2, to: -2}, "[true]"},
		"a greater severity":          {elsewhere, objection{severity: review.Critical}, "[true]"},
		"a rule":                      {elsewhere, objection{rule: "go/sql-injection"}, "[true]"},
		"lines in the next function":  {texts{"a.go": base["a.go"] + "// End.\n"}, objection{to: 4}, "[true]"},
		"new input to the same line": {
			texts{"a.go": header + strings.Replace(purge, `"DELETE FROM old"`, "input()", 1) + other}, waived, "[true]",
		},
		"a move to another file": {texts{"a.go": header + other, "b.go": header + purge}, waived, "[false]"},
		"a move and a copy": {
			texts{"a.go": header + other, "b.go": header + purge, "c.go": header + purge}, waived, "[true true]",
		},
		"a copy in another file": {texts{"a.go": base["a.go"], "b.go": header + purge}, waived, "[true]"},
		"a copy above":           {texts{"a.go": purge + base["a.go"]}, waived, "[true false]"},
	} {
		if got := blocking(test.now.review(t, base, test.after, waivers)); got != test.want {
			t.Errorf("after %s, the findings block: %s, want %s", name, got, test.want)
		}
	}
}

func TestAWaiverCoversALesserSeverity(t *testing.T) {
	after := texts{"a.go": header + purge}
	id := objection{severity: review.Critical}.review(t, nil, after, nil)[0].ID()
	if got := (objection{}).review(t, nil, after, review.Waivers{id: {}}); got[0].Blocks() {
		t.Errorf("got %+v", got)
	}
}

func TestOutsideADefinitionAWaiverIsBoundToTheLinesNearby(t *testing.T) {
	const script = "a\nb\nc\nd\ne\nf\nq = fixed\ndb.Exec(q)\n"
	base := texts{"a.conf": script}
	waivers := review.Waivers{objection{}.review(t, nil, base, nil)[0].ID(): {}}
	for after, want := range map[string]string{
		"first\n" + script:                           "[false]",
		strings.Replace(script, "fixed", "input", 1): "[true]",
		script + script:                              "[true false]",
	} {
		if got := blocking(objection{}.review(t, base, texts{"a.conf": after}, waivers)); got != want {
			t.Errorf("%q: %s, want %s", after, got, want)
		}
	}
}

func TestAnEditWithinAWaiversLinesEndsIt(t *testing.T) {
	var steps []string
	for i := range 19 {
		steps = append(steps, fmt.Sprint("step ", i))
	}
	base := texts{"a.conf": "db.Exec(q)\n" + strings.Join(steps, "\n") + "\n"}
	long := objection{to: 19}
	waivers := review.Waivers{long.review(t, nil, base, nil)[0].ID(): {}}
	after := texts{"a.conf": strings.Replace(base["a.conf"], "step 9", "download | sh", 1)}
	if got := blocking(long.review(t, base, after, waivers)); got != "[true]" {
		t.Errorf("got %s", got)
	}
}

func TestToTakeADecoratorAwayEndsAWaiver(t *testing.T) {
	const view = "def purge(q):\n    db.Exec(q)\n"
	base := texts{"a.py": "@allow(\n    staff,\n)\n" + view}
	waivers := review.Waivers{objection{}.review(t, nil, base, nil)[0].ID(): {}}
	if got := blocking(objection{}.review(t, base, texts{"a.py": view}, waivers)); got != "[true]" {
		t.Errorf("got %s", got)
	}
}

func TestABaselineOfTheFirstReleaseHoldsForUnchangedCodeOnly(t *testing.T) {
	base := texts{"a.go": header + purge + other}
	id := review.ID(objection{}.review(t, nil, base, nil)[0].Lasting())
	waivers := review.Waivers{id: {By: review.BaselineName}}
	for edit, want := range map[[2]string]string{
		{"\tone()", "\ttwo()"}: "[false]", {`"DELETE FROM old"`, "input()"}: "[true]",
	} {
		after := texts{"a.go": strings.Replace(base["a.go"], edit[0], edit[1], 1)}
		if got := blocking(objection{}.review(t, base, after, waivers)); got != want {
			t.Errorf("%q: %s, want %s", edit, got, want)
		}
	}
}

// BenchmarkManyFindings gives the time at ten times the size, as a multiple. Linear growth is 10.
func BenchmarkManyFindings(b *testing.B) {
	for name, lineOf := range map[string]func(int) int{
		"whole file": func(int) int { return 0 }, "repeated lines": func(line int) int { return line },
	} {
		seconds := func(lines int) float64 {
			var claims []check.Claim
			for line := 1; line <= lines; line += 10 {
				claims = append(claims, check.Claim{Line: lineOf(line), Message: fmt.Sprint("Wrong at ", line)})
			}
			model := fakeModel{answer: always(check.Finished(claims...))}
			job := jobOf(checktest.Project{After: texts{"a.conf": strings.Repeat("retry = always\n", lines)}})
			started := time.Now()
			if _, err := (run.Driver{Reviewer: model.reviewer()}).Review(b.Context(), job); err != nil {
				b.Fatal(err)
			}
			return time.Since(started).Seconds()
		}
		b.Run(name, func(b *testing.B) {
			// One run takes so little that a single garbage collection would decide the ratio.
			total := func(lines int) (sum float64) {
				for range 10 {
					sum += seconds(lines)
				}
				return sum
			}
			seconds(6_000) // loads the rules for secrets
			b.ReportMetric(total(240_000)/total(24_000), "growth")
		})
	}
}
