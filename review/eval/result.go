package eval

import (
	"math/rand/v2"
	"strings"

	"github.com/orangu/orangu/review"
)

// Headline is the three figures that matter most.
type Headline struct {
	Recall         float64 `json:"recall"`
	FalseAlarmRate float64 `json:"false_alarm_rate"`
	IncompleteRate float64 `json:"incomplete_rate"`
}

func headline(outcomes []outcome) Headline {
	all := total(bySource(outcomes))
	return Headline{
		Recall:         all.value(Recall),
		FalseAlarmRate: all.value(FalseAlarmRate),
		IncompleteRate: all.value(IncompleteRate),
	}
}

// Result is how one reviewer did.
type Result struct {
	Reviewer review.Reviewer `json:"reviewer"`
	// Tools names the analysers whose findings count in the figures, each with its version.
	Tools []string `json:"tools,omitempty"`
	Headline
	Score      Score            `json:"score"`
	ByLanguage map[string]Score `json:"by_language"`
	// ByRun has each run's own figures. ByThreshold has the figures at other confidence thresholds.
	ByRun       []Headline    `json:"by_run"`
	ByThreshold []AtThreshold `json:"by_threshold"`
	Cases       []CaseResult  `json:"cases"`
}

// AtThreshold is how the same findings do if policy asks for another confidence.
type AtThreshold struct {
	Confidence int `json:"confidence"`
	Headline
}

// CaseResult is one review of one case.
type CaseResult struct {
	ID      string       `json:"id"`
	Title   string       `json:"title,omitempty"`
	Run     int          `json:"run"`
	State   review.State `json:"state"`
	Defects int          `json:"defects"`
	Caught  int          `json:"caught"`
}

// triedConfidences are the thresholds listed in Result.ByThreshold.
var triedConfidences = []int{0, 20, 40, 50, 60, 70, 80, 90, 95, 100}

// Run is the report of each case, in the order of the cases.
type Run []*review.Report

// Judge scores one or more runs.
func Judge(all []Case, reports ...Run) Result {
	reviewer, runs := reports[0][len(all)-1].Reviewer, len(reports)
	outcomes := outcomesUnder(reviewer.Blocks, all, reports)
	result := Result{
		Reviewer:   reviewer,
		Headline:   headline(outcomes),
		Score:      score(outcomes, runs),
		ByLanguage: scoreByLanguage(outcomes, runs),
	}
	for _, o := range outcomes {
		result.Cases = append(result.Cases, CaseResult{
			ID: o.ID, Title: o.Title, Run: o.run, State: o.state,
			Defects: int(o.counts().defects), Caught: int(o.counts().caught),
		})
	}
	for run := range runs {
		ofRun := outcomes[run*len(all) : (run+1)*len(all)]
		result.ByRun = append(result.ByRun, headline(ofRun))
	}
	for _, confidence := range triedConfidences {
		threshold := review.Threshold{Severity: reviewer.Blocks.Severity, Confidence: confidence}
		figures := headline(outcomesUnder(threshold, all, reports))
		result.ByThreshold = append(result.ByThreshold, AtThreshold{Confidence: confidence, Headline: figures})
	}
	return result
}

// outcomesUnder returns the outcomes run by run, each run in the order of the cases.
func outcomesUnder(threshold review.Threshold, all []Case, reports []Run) []outcome {
	var outcomes []outcome
	for run, each := range reports {
		for i, c := range all {
			outcomes = append(outcomes, outcomeOf(c, run+1, each[i], threshold))
		}
	}
	return outcomes
}

func scoreByLanguage(outcomes []outcome, runs int) map[string]Score {
	groups := map[string][]outcome{}
	for _, o := range outcomes {
		groups[o.Language] = append(groups[o.Language], o)
	}
	scores := map[string]Score{}
	for language, group := range groups {
		scores[language] = score(group, runs)
	}
	return scores
}

// Baseline is the score of a trivial strategy that reads no code, for comparison with real reviewers.
type Baseline struct {
	Name  string `json:"name"`
	Score Score  `json:"score"`
}

// Baselines scores passing everything, and failing everything at a random line.
func Baselines(all []Case) []Baseline {
	// One guess at each case would make the baseline a matter of luck.
	const draws = 50
	var passes, guesses []outcome
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range all {
		passes = append(passes, outcome{Case: c, state: review.Passed})
		lines := strings.Count(strings.TrimSuffix(c.After, "\n"), "\n") + 1
		for run := range draws {
			line := 1 + random.IntN(lines)
			guess := []blocker{{c.Path, line, line}}
			guesses = append(guesses, outcome{Case: c, run: run, state: review.Failed, blockers: guess, shown: 1})
		}
	}
	return []Baseline{
		{Name: "pass everything", Score: score(passes, 1)},
		{Name: "fail everything at a random line", Score: score(guesses, draws)},
	}
}

// Evaluation is the JSON form of schemas/eval.schema.json. Its headline is that of the first result.
type Evaluation struct {
	SchemaVersion int `json:"schema_version"`
	Headline
	Source    string     `json:"source"`
	Cases     int        `json:"cases"`
	Runs      int        `json:"runs"`
	Results   []Result   `json:"results"`
	Baselines []Baseline `json:"baselines"`
	// Calibrated is set by [Calibrate].
	Calibrated *Calibrated `json:"calibrated,omitempty"`
}
