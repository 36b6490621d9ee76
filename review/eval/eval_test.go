package eval_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/eval"
)

func TestFigures(t *testing.T) {
	const pass, unfinished = -1, -2
	var (
		cases   []eval.Case
		reports eval.Run
	)
	// Each pair is the line of the finding in the defective twin, whose defect is on line 10, and in the clean one.
	for source, lines := range [][2]int{{12, pass}, {13, 5}, {unfinished, pass}, {8, unfinished}, {0, pass}} {
		for twin, line := range lines {
			c := eval.Case{Source: fmt.Sprint(source), After: strings.Repeat("x\n", 20)}
			if twin == 0 {
				c.Defects = []eval.Defect{{StartLine: 10, EndLine: 10}}
			}
			cases = append(cases, c)
			tally := review.NewTally(change.Code, 1)
			if line != unfinished {
				tally.Answered(change.Span{To: 1})
			}
			if line >= 0 {
				claim := review.Claim{Line: line, EndLine: line, Severity: review.Major, Confidence: 85}
				tally.Found(review.Finding{Claim: claim})
			}
			reports = append(reports, &review.Report{
				Reviewer: review.Reviewer{Blocks: review.DefaultThreshold()},
				Files:    []review.File{{Checks: []review.Check{tally.End()}}},
			})
		}
	}
	result := eval.Judge(cases, reports)
	for metric, want := range map[eval.Metric]float64{
		eval.Recall: 0.4, eval.FalseAlarmRate: 0.2, eval.IncompleteRate: 0.2,
		eval.Precision: 0.4, eval.TwinAccuracy: 0.4,
	} {
		if got := result.Score[metric]; got.Value != want || got.Low >= want || got.High <= want {
			t.Errorf("%s: %+v, want %v", metric, got, want)
		}
	}
	at90 := slices.IndexFunc(result.ByThreshold, func(at eval.AtThreshold) bool { return at.Confidence == 90 })
	if strict := result.ByThreshold[at90]; strict.Recall != 0 {
		t.Errorf("at 90: %+v", strict)
	}
	passing, guessing := eval.Baselines(cases)[0].Score, eval.Baselines(cases)[1].Score
	recall := guessing[eval.Recall].Value
	if passing[eval.Recall].High < 0.3 || guessing[eval.FalseAlarmRate].Value != 1 || recall < 0.18 || recall > 0.32 {
		t.Errorf("baselines: %v, %v", passing, guessing)
	}
}

func TestABadCaseIsRefusedByItsLine(t *testing.T) {
	const good = `{"id":"a","path":"a.go","before":null,"after":"x\n","defects":[]}`
	for _, bad := range []string{
		`{`, good, `{"path":"a.go","after":"x"}`, `{"path":"go.sum","after":"x","defects":[]}`,
		`{"path":"a.go","before":"x","after":"x","defects":[]}`,
		`{"path":"a.go","after":"x","defects":[{"start_line":2,"end_line":2}]}`,
		`{"path":"a.go","after":"x","defects":[{"line":1}]}`,
	} {
		_, err := eval.ParseCases(good+"\r\n\r\n"+bad, change.Rules{})
		if err == nil || !strings.HasPrefix(err.Error(), "line 3: ") {
			t.Errorf("%s: %v", bad, err)
		}
	}
}

func TestASampleKeepsTwinsTogetherAndLanguagesEven(t *testing.T) {
	var cases []eval.Case
	for i := range 60 {
		cases = append(cases, eval.Case{Source: fmt.Sprint(i % 30), Language: fmt.Sprint(i % 3)})
	}
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(2, 70).Draw(t, "limit")
		sample := eval.Sample(cases, limit, rapid.Uint64().Draw(t, "seed"))
		sources, languages := map[string]bool{}, make([]int, 3)
		for _, c := range sample {
			sources[c.Source] = true
			languages[c.Language[0]-'0']++
		}
		uneven := slices.Max(languages)-slices.Min(languages) > 2
		if len(sample) != min(limit/2*2, 60) || len(sample) != 2*len(sources) || uneven {
			t.Fatalf("%d cases of %d sources: %v", len(sample), len(sources), languages)
		}
	})
}
