package eval

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/policy"
)

var metricTitles = map[Metric]string{
	Recall:         "Recall",
	FalseAlarmRate: "False alarms",
	IncompleteRate: "Incomplete",
	Precision:      "Precision",
	F1:             "F1",
	TwinAccuracy:   "Twins told apart",
	Findings:       "Findings a case",
	Tokens:         "Tokens a case",
	Seconds:        "Seconds a case",
}

// WriteText writes the models side by side with the baselines, and then each in detail.
func (e Evaluation) WriteText(w io.Writer) error {
	// A tab would end the cell, so every name goes through safe.Flat, which removes tabs.
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "%s from %s, %s. Brackets show 95%% confidence intervals.\n\n",
		english.Plural(e.Cases, "case", ""), safe.Flat(e.Source), english.Plural(e.Runs, "run", ""))
	e.writeComparison(table)
	if len(e.Results) > 0 && len(e.Results[0].Tools) > 0 {
		fmt.Fprintf(table, "\nThese figures count the findings of %s. Those that are stored for reports do not.\n",
			safe.Flat(english.WordSeries(e.Results[0].Tools, "and")))
	}
	for _, result := range e.Results {
		result.writeDetails(table)
	}
	if e.Calibrated != nil {
		fmt.Fprintf(table, "\nThese figures are of the model alone, cross-validated. "+
			"Its reviews now block from confidence %d, unless policy raises that.\nThe calibration is in %s. "+
			"To share it, commit a copy as %s.\n",
			e.Calibrated.Threshold, safe.Flat(e.Calibrated.Path), policy.CalibrationName)
	}
	return table.Flush()
}

func (e Evaluation) writeComparison(table io.Writer) {
	heads := []string{""}
	for _, result := range e.Results {
		heads = append(heads, safe.Flat(result.Reviewer.Model))
	}
	for _, baseline := range e.Baselines {
		heads = append(heads, baseline.Name)
	}
	writeRow(table, heads...)
	for _, metric := range Metrics() {
		cells := []string{metricTitles[metric]}
		for _, result := range e.Results {
			cells = append(cells, result.Score.cell(metric))
		}
		// A baseline asks no model, so it has no cost to show.
		if metric.IsShare() {
			for _, baseline := range e.Baselines {
				cells = append(cells, fmt.Sprintf("%.2f", baseline.Score[metric].Value))
			}
		}
		writeRow(table, cells...)
	}
}

func (r Result) writeDetails(table io.Writer) {
	fmt.Fprintf(table, "\n%s, where %s findings block from confidence %d\n\n",
		safe.Flat(r.Reviewer.Model), r.Reviewer.Blocks.Severity, r.Reviewer.Blocks.Confidence)
	writeRow(table, "Language", "Recall", "False alarms", "Incomplete")
	for _, language := range slices.Sorted(maps.Keys(r.ByLanguage)) {
		own := r.ByLanguage[language]
		writeRow(table, safe.Flat(language), own.cell(Recall), own.cell(FalseAlarmRate), own.cell(IncompleteRate))
	}
	fmt.Fprint(table, "\nConfidence\tRecall\tFalse alarms\n")
	for _, at := range r.ByThreshold {
		fmt.Fprintf(table, "%d\t%.2f\t%.2f\n", at.Confidence, at.Recall, at.FalseAlarmRate)
	}
	if len(r.ByRun) > 1 {
		fmt.Fprint(table, "\nRun\tRecall\tFalse alarms\n")
		for i, run := range r.ByRun {
			fmt.Fprintf(table, "%d\t%.2f\t%.2f\n", i+1, run.Recall, run.FalseAlarmRate)
		}
	}
}

func writeRow(table io.Writer, cells ...string) { fmt.Fprintln(table, strings.Join(cells, "\t")) }

// cell is a figure with its interval. Large figures go without decimals.
func (s Score) cell(metric Metric) string {
	figure := s[metric]
	if metric == Tokens || metric == Seconds && figure.Value >= 10 {
		return fmt.Sprintf("%.0f (%.0f–%.0f)", figure.Value, figure.Low, figure.High)
	}
	return fmt.Sprintf("%.2f (%.2f–%.2f)", figure.Value, figure.Low, figure.High)
}
