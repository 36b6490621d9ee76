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
	return Headline{all.value(Recall), all.value(FalseAlarmRate), all.value(IncompleteRate)}
}

// Result is how one reviewer did.
type Result struct {
	Reviewer review.Reviewer `json:"reviewer"`
	Headline
	Score      Score            `json:"score"`
	ByLanguage map[string]Score `json:"by_language"`
	// ByRun has each run's own figures, and ByThreshold those at other confidences.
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
	Run     int          `json:"run"`
	State   review.State `json:"state"`
	Defects int          `json:"defects"`
	Caught  int          `json:"caught"`
}

// Judge scores the reports of one or more runs of Job(all).
func Judge(all []Case, reports []*review.Report) Result {
	reviewer := reports[0].Reviewer
	under := func(threshold review.Threshold) (outcomes []outcome) {
		for run, report := range reports {
			for i, c := range all {
				outcomes = append(outcomes, outcomeOf(c, run+1, report.Files[i], threshold))
			}
		}
		return outcomes
	}
	outcomes, languages := under(reviewer.Blocks), map[string][]outcome{}
	result := Result{Reviewer: reviewer, Headline: headline(outcomes), Score: score(outcomes, len(reports)), ByLanguage: map[string]Score{}}
	for _, o := range outcomes {
		languages[o.Language] = append(languages[o.Language], o)
		result.Cases = append(result.Cases, CaseResult{o.ID, o.run, o.state, len(o.Defects), int(o.counts()[caught])})
	}
	for language, own := range languages {
		result.ByLanguage[language] = score(own, len(reports))
	}
	for run := range reports {
		result.ByRun = append(result.ByRun, headline(outcomes[run*len(all):][:len(all)]))
	}
	for _, confidence := range []int{0, 20, 40, 50, 60, 70, 80, 90, 95, 100} {
		result.ByThreshold = append(result.ByThreshold, AtThreshold{confidence, headline(under(review.Threshold{Severity: reviewer.Blocks.Severity, Confidence: confidence}))})
	}
	return result
}

// Baseline is what a reviewer gets without reading anything.
type Baseline struct {
	Name  string `json:"name"`
	Score Score  `json:"score"`
}

// Baselines scores passing everything, and failing everything at a random line.
func Baselines(all []Case) []Baseline {
	const draws = 50
	var passes, guesses []outcome
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range all {
		passes = append(passes, outcome{Case: c, state: review.Passed})
		for run := range draws {
			line := 1 + random.IntN(strings.Count(strings.TrimSuffix(c.After, "\n"), "\n")+1)
			guesses = append(guesses, outcome{Case: c, run: run, state: review.Failed, blockers: []review.Claim{{Line: line, EndLine: line}}, shown: 1})
		}
	}
	return []Baseline{{"pass everything", score(passes, 1)}, {"fail everything at a random line", score(guesses, draws)}}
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
}
