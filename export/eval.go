package export

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/eval"
)

// Measured says how far a report's reviewer can be trusted. It holds untrusted names.
func Measured(reviewer review.Reviewer) string {
	m := reviewer.Measured
	if m == nil {
		return "This reviewer is not measured; orangu eval does that"
	}
	text := fmt.Sprintf("This reviewer caught %.0f%% of the defects, with %.0f%% false alarms, in %s from %s",
		100*m.Recall, 100*m.FalseAlarmRate, english.Plural(m.Cases, "case", ""), m.Source)
	if m.IncompleteRate > 0 {
		text += fmt.Sprintf(", of which %.0f%% were incomplete", 100*m.IncompleteRate)
	}
	var asked []string
	for _, category := range m.Categories {
		asked = append(asked, category.Title())
	}
	if asked != nil {
		text += ", asked only about " + english.WordSeries(asked, "and")
	}
	return text
}

var metricTitles = map[eval.Metric]string{
	eval.Recall: "Recall", eval.FalseAlarmRate: "False alarms", eval.IncompleteRate: "Incomplete", eval.Precision: "Precision", eval.F1: "F1",
	eval.TwinAccuracy: "Twins told apart", eval.Findings: "Findings a case", eval.Tokens: "Tokens a case", eval.Seconds: "Seconds a case",
}

func estimate(score eval.Score, metric eval.Metric) string {
	e, format := score[metric], "%.2f (%.2f–%.2f)"
	if metric == eval.Tokens || metric == eval.Seconds && e.Value >= 10 {
		format = "%.0f (%.0f–%.0f)"
	}
	return fmt.Sprintf(format, e.Value, e.Low, e.High)
}

// Evaluation writes the models side by side with the baselines, and then each in detail.
func Evaluation(w io.Writer, evaluation eval.Evaluation) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	row := func(cells ...string) { fmt.Fprintln(table, strings.Join(cells, "\t")) }
	fmt.Fprintf(table, "%s from %s, %s. Brackets hold 95%% confidence intervals.\n\n",
		english.Plural(evaluation.Cases, "case", ""), safe.Flat(evaluation.Source), english.Plural(evaluation.Runs, "run", ""))
	heads := []string{""}
	for _, result := range evaluation.Results {
		heads = append(heads, safe.Flat(result.Reviewer.Model))
	}
	for _, baseline := range evaluation.Baselines {
		heads = append(heads, baseline.Name)
	}
	row(heads...)
	for _, metric := range eval.Metrics() {
		cells := []string{metricTitles[metric]}
		for _, result := range evaluation.Results {
			cells = append(cells, estimate(result.Score, metric))
		}
		for _, baseline := range evaluation.Baselines {
			if metric.IsShare() {
				cells = append(cells, fmt.Sprintf("%.2f", baseline.Score[metric].Value))
			}
		}
		row(cells...)
	}
	for _, result := range evaluation.Results {
		fmt.Fprintf(table, "\n%s, where %s findings block from confidence %d\n\n", safe.Flat(result.Reviewer.Model), result.Reviewer.Blocks.Severity, result.Reviewer.Blocks.Confidence)
		row("Language", "Recall", "False alarms", "Incomplete")
		for _, language := range slices.Sorted(maps.Keys(result.ByLanguage)) {
			score := result.ByLanguage[language]
			row(safe.Flat(language), estimate(score, eval.Recall), estimate(score, eval.FalseAlarmRate), estimate(score, eval.IncompleteRate))
		}
		fmt.Fprint(table, "\nConfidence\tRecall\tFalse alarms\n")
		for _, at := range result.ByThreshold {
			fmt.Fprintf(table, "%d\t%.2f\t%.2f\n", at.Confidence, at.Recall, at.FalseAlarmRate)
		}
		if len(result.ByRun) > 1 {
			fmt.Fprint(table, "\nRun\tRecall\tFalse alarms\n")
			for i, run := range result.ByRun {
				fmt.Fprintf(table, "%d\t%.2f\t%.2f\n", i+1, run.Recall, run.FalseAlarmRate)
			}
		}
	}
	return table.Flush()
}
