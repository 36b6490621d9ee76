package eval

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/orangu/orangu/review"
)

const (
	// nearLines is how far a finding may be from a defect and still have caught it.
	nearLines = 2
	// A longer finding counts by its first line, or one that spans the file would catch everything.
	longestFinding = 10
	resamples      = 1000
)

// counts add up over cases.
type counts [countKinds]float64

const (
	cases = iota
	incomplete
	defects
	caught
	clean
	falseAlarms
	blocking
	onDefect
	twins
	twinsRight
	shown
	tokens
	seconds
	countKinds
)

func (c *counts) add(other counts) {
	for i := range c {
		c[i] += other[i]
	}
}

func (c *counts) ratio(part, whole int) float64 {
	if c[whole] == 0 {
		return 0
	}
	return c[part] / c[whole]
}

// Metric names a figure.
type Metric string

// The figures. The last three are for each case, and the rest are shares from 0 to 1.
const (
	Recall         Metric = "recall"
	FalseAlarmRate Metric = "false_alarm_rate"
	IncompleteRate Metric = "incomplete_rate"
	Precision      Metric = "precision"
	F1             Metric = "f1"
	TwinAccuracy   Metric = "twin_accuracy"
	Findings       Metric = "findings"
	Tokens         Metric = "tokens"
	Seconds        Metric = "seconds"
)

var ratios = map[Metric][2]int{
	Recall: {caught, defects}, FalseAlarmRate: {falseAlarms, clean}, IncompleteRate: {incomplete, cases}, Precision: {onDefect, blocking},
	TwinAccuracy: {twinsRight, twins}, Findings: {shown, cases}, Tokens: {tokens, cases}, Seconds: {seconds, cases},
}

// Metrics lists the figures in the order of a table.
func Metrics() []Metric {
	return []Metric{Recall, FalseAlarmRate, IncompleteRate, Precision, F1, TwinAccuracy, Findings, Tokens, Seconds}
}

// IsShare reports whether the figure runs from 0 to 1.
func (m Metric) IsShare() bool { return m != Findings && m != Tokens && m != Seconds }

func (c *counts) value(metric Metric) float64 {
	if metric != F1 {
		return c.ratio(ratios[metric][0], ratios[metric][1])
	}
	precision, recall := c.value(Precision), c.value(Recall)
	return 2 * precision * recall / max(precision+recall, math.SmallestNonzeroFloat64)
}

// Estimate is a figure with its 95% confidence interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Score holds every figure.
type Score map[Metric]Estimate

// outcome is one review of one case.
type outcome struct {
	Case
	run   int
	state review.State
	// blockers are the findings that fail it.
	blockers []review.Claim
	shown    int
	usage    review.Usage
}

// outcomeOf judges a reviewed file under a threshold, which need not be the review's own.
func outcomeOf(c Case, run int, file review.File, threshold review.Threshold) outcome {
	o := outcome{Case: c, run: run, state: review.Passed}
	for _, check := range file.Checks {
		o.usage = o.usage.Plus(check.Usage).Plus(check.Saved)
		if !check.Whole() {
			o.state = review.Incomplete
		}
		for _, finding := range check.Findings {
			if finding.Stands() && finding.Echoes == "" {
				o.shown++
			}
			if finding.Stands() && threshold.Reached(finding.Claim) {
				o.blockers = append(o.blockers, finding.Claim)
			}
		}
	}
	if len(o.blockers) > 0 {
		o.state = review.Failed
	}
	return o
}

func near(claim review.Claim, defect Defect) bool {
	if claim.EndLine-claim.Line >= longestFinding {
		claim.EndLine = claim.Line
	}
	return claim.Line > 0 && claim.Line <= defect.EndLine+nearLines && claim.EndLine >= defect.StartLine-nearLines
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (o outcome) counts() counts {
	isClean := len(o.Defects) == 0
	c := counts{
		cases: 1, incomplete: one(o.state == review.Incomplete), clean: one(isClean), falseAlarms: one(isClean && o.state == review.Failed),
		defects: float64(len(o.Defects)), blocking: float64(len(o.blockers)), shown: float64(o.shown),
		tokens: float64(o.usage.PromptTokens + o.usage.CompletionTokens), seconds: o.usage.Seconds,
	}
	for _, defect := range o.Defects {
		c[caught] += one(slices.ContainsFunc(o.blockers, func(claim review.Claim) bool { return near(claim, defect) }))
	}
	for _, claim := range o.blockers {
		c[onDefect] += one(slices.ContainsFunc(o.Defects, func(defect Defect) bool { return near(claim, defect) }))
	}
	return c
}

// bySource sums each source's cases over all runs, in a fixed order.
func bySource(outcomes []outcome) (sums []counts) {
	groups := map[string][]outcome{}
	for _, o := range outcomes {
		groups[o.Source] = append(groups[o.Source], o)
	}
	for _, source := range slices.Sorted(maps.Keys(groups)) {
		var sum counts
		for _, o := range groups[source] {
			sum.add(o.counts())
			for _, twin := range groups[source] {
				if o.run == twin.run && len(o.Defects) > 0 && len(twin.Defects) == 0 {
					sum.add(counts{twins: 1, twinsRight: one(o.state == review.Failed && twin.state == review.Passed)})
				}
			}
		}
		sums = append(sums, sum)
	}
	return sums
}

func total(sums []counts) (all counts) {
	for _, sum := range sums {
		all.add(sum)
	}
	return all
}

// score resamples whole sources, since twins and repeated runs are not independent.
func score(outcomes []outcome, runs int) Score {
	sums, random := bySource(outcomes), rand.New(rand.NewPCG(1, 1))
	all, draws := total(sums), make([]counts, resamples)
	for i := range draws {
		for range sums {
			draws[i].add(sums[random.IntN(len(sums))])
		}
	}
	result := Score{}
	for _, metric := range Metrics() {
		values := make([]float64, resamples)
		for i := range draws {
			values[i] = draws[i].value(metric)
		}
		slices.Sort(values)
		estimate := Estimate{all.value(metric), values[resamples/40], values[resamples-1-resamples/40]}
		// Resampling would call a share of 0 or 1 certain, however few the cases.
		if ratio, ok := ratios[metric]; ok && metric.IsShare() {
			low, high := wilson(estimate.Value, all[ratio[1]]/float64(runs))
			estimate.Low, estimate.High = min(estimate.Low, low), max(estimate.High, high)
		}
		result[metric] = estimate
	}
	return result
}

func wilson(share, trials float64) (low, high float64) {
	const z = 1.96
	if trials == 0 {
		return 0, 1
	}
	centre, margin := share+z*z/(2*trials), z*math.Sqrt(share*(1-share)/trials+z*z/(4*trials*trials))
	return max((centre-margin)/(1+z*z/trials), 0), min((centre+margin)/(1+z*z/trials), 1)
}
