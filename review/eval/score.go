package eval

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/orangu/orangu/review"
)

const (
	// nearLines is how far a finding may be from a defect and still have caught it.
	nearLines = 2
	// A finding longer than this counts only by its first line.
	// Otherwise a finding that spans the file would catch every defect.
	longestFinding = 10
	resamples      = 1000
)

// counts are what the figures are made of. They add up over cases.
type counts struct {
	cases, incomplete float64
	// caught counts the defects that a blocking finding is near.
	defects, caught float64
	// falseAlarms counts the clean cases that failed.
	clean, falseAlarms float64
	// onDefect counts the blocking findings that are near a defect.
	blocking, onDefect float64
	// twinsRight counts the pairs in which the defective twin failed and the clean one passed.
	twins, twinsRight float64
	// shown counts the findings that a person would have to read, blocking or not.
	shown           float64
	tokens, seconds float64
}

func (c *counts) add(other counts) {
	c.cases += other.cases
	c.incomplete += other.incomplete
	c.defects += other.defects
	c.caught += other.caught
	c.clean += other.clean
	c.falseAlarms += other.falseAlarms
	c.blocking += other.blocking
	c.onDefect += other.onDefect
	c.twins += other.twins
	c.twinsRight += other.twinsRight
	c.shown += other.shown
	c.tokens += other.tokens
	c.seconds += other.seconds
}

// Metric names a figure.
type Metric string

// The figures. The last three are averages per case, and the rest are shares from 0 to 1.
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

// Metrics lists the figures in the order of a table.
func Metrics() []Metric {
	return []Metric{Recall, FalseAlarmRate, IncompleteRate, Precision, F1, TwinAccuracy, Findings, Tokens, Seconds}
}

// IsShare reports whether the figure runs from 0 to 1.
func (m Metric) IsShare() bool { return m != Findings && m != Tokens && m != Seconds }

// fraction returns a figure's numerator and denominator. F1 is not a simple fraction, so both are 0 for it.
func (c *counts) fraction(metric Metric) (part, whole float64) {
	switch metric {
	case Recall:
		return c.caught, c.defects
	case FalseAlarmRate:
		return c.falseAlarms, c.clean
	case IncompleteRate:
		return c.incomplete, c.cases
	case Precision:
		return c.onDefect, c.blocking
	case TwinAccuracy:
		return c.twinsRight, c.twins
	case Findings:
		return c.shown, c.cases
	case Tokens:
		return c.tokens, c.cases
	case Seconds:
		return c.seconds, c.cases
	default:
		return 0, 0
	}
}

// value returns a figure, which is 0 where there was nothing to count.
func (c *counts) value(metric Metric) float64 {
	if metric == F1 {
		precision, recall := c.value(Precision), c.value(Recall)
		return ratio(2*precision*recall, precision+recall)
	}
	return ratio(c.fraction(metric))
}

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

// Estimate is a figure with its 95% confidence interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Score contains every figure.
type Score map[Metric]Estimate

// outcome is one review of one case.
type outcome struct {
	Case
	run   int
	state review.State
	// blockers are the findings that fail the case.
	blockers []blocker
	shown    int
	usage    review.Usage
}

// A blocker is the place of a finding that blocks.
type blocker struct {
	path          string
	line, endLine int
}

// outcomeOf judges a case's report under a threshold, which need not be the review's own.
func outcomeOf(c Case, run int, report *review.Report, threshold review.Threshold) outcome {
	o := outcome{Case: c, run: run, state: review.Passed}
	if !report.Finished() {
		o.state = review.Incomplete
	}
	for _, check := range report.ChangeChecks {
		o.usage = o.usage.Plus(check.Usage).Plus(check.Saved)
	}
	for _, check := range report.Checks() {
		o.usage = o.usage.Plus(check.Usage).Plus(check.Saved)
	}
	for found := range report.Findings() {
		if found.Stands() && found.Echoes == "" {
			o.shown++
		}
		if blocksUnder(threshold, *found.Finding) {
			o.blockers = append(o.blockers, blocker{found.Path(), found.Line, found.EndLine})
		}
	}
	if len(o.blockers) > 0 {
		o.state = review.Failed
	}
	return o
}

// blocksUnder applies the threshold to a model's finding, even if the model may only advise until it is measured.
// Any other finding counts as it did in the review, where policy may have set its checker to `report` or `block`.
func blocksUnder(threshold review.Threshold, finding review.Finding) bool {
	if !review.IsModel(finding.Checker) {
		return finding.Blocks()
	}
	return finding.Stands() && !finding.Preexisting && threshold.Reached(finding.Claim)
}

// catches reports whether a finding points at one of the case's defects. A file-level finding never does.
func (b blocker) catches(c Case) bool {
	if b.endLine-b.line >= longestFinding {
		b.endLine = b.line
	}
	return b.line > 0 && slices.ContainsFunc(c.Defects, func(defect Defect) bool {
		isNear := b.line <= defect.EndLine+nearLines && b.endLine >= defect.StartLine-nearLines
		return isNear && b.path == cmp.Or(defect.Path, c.Path)
	})
}

func (o outcome) isClean() bool { return len(o.Defects) == 0 }

// counts returns the outcome's counts, except those for twins, which need two outcomes.
func (o outcome) counts() counts {
	c := counts{
		cases:    1,
		blocking: float64(len(o.blockers)),
		shown:    float64(o.shown),
		tokens:   float64(o.usage.PromptTokens + o.usage.CompletionTokens),
		seconds:  o.usage.Seconds,
	}
	if o.state == review.Incomplete {
		c.incomplete = 1
	}
	if o.isClean() {
		c.clean = 1
	} else {
		c.defects = 1
	}
	if o.isClean() && o.state == review.Failed {
		c.falseAlarms = 1
	}
	for _, found := range o.blockers {
		if found.catches(o.Case) {
			c.onDefect++
		}
	}
	// A case's defects are the places of one fault, which a finding at any of them catches.
	c.caught = min(c.onDefect, 1)
	return c
}

// countSource sums the outcomes of one source, and pairs each defective case with each clean one of its run.
func countSource(outcomes []outcome) counts {
	var sum counts
	for _, o := range outcomes {
		sum.add(o.counts())
		for _, twin := range outcomes {
			if o.isClean() || !twin.isClean() || o.run != twin.run {
				continue
			}
			sum.twins++
			if o.state == review.Failed && twin.state == review.Passed {
				sum.twinsRight++
			}
		}
	}
	return sum
}

// bySource sums each source's cases over all runs, in a fixed order.
func bySource(outcomes []outcome) (sums []counts) {
	groups := map[string][]outcome{}
	for _, o := range outcomes {
		groups[o.Source] = append(groups[o.Source], o)
	}
	for _, source := range slices.Sorted(maps.Keys(groups)) {
		sums = append(sums, countSource(groups[source]))
	}
	return sums
}

func total(sums []counts) (all counts) {
	for _, sum := range sums {
		all.add(sum)
	}
	return all
}

// score returns each figure with its bootstrap confidence interval.
// It resamples entire sources rather than single outcomes, since twins and repeated runs are not independent.
func score(outcomes []outcome, runs int) Score {
	sources := bySource(outcomes)
	all := total(sources)
	draws := resample(sources)
	result := Score{}
	for _, metric := range Metrics() {
		estimate := Estimate{Value: all.value(metric)}
		estimate.Low, estimate.High = middle95(draws, metric)
		// For a share of 0 or 1, resampling produces an interval of zero width however few the cases are, so widen it
		// to the Wilson interval.
		if metric.IsShare() && metric != F1 {
			_, trials := all.fraction(metric)
			low, high := review.Interval(estimate.Value, int(trials)/runs)
			estimate.Low = min(estimate.Low, low)
			estimate.High = max(estimate.High, high)
		}
		result[metric] = estimate
	}
	return result
}

// resample returns the totals of many draws, each of as many sources as there are, with replacement.
// The seed is fixed, so that the same reviews always get the same intervals.
func resample(sources []counts) []counts {
	random := rand.New(rand.NewPCG(1, 1))
	draws := make([]counts, resamples)
	for i := range draws {
		for range sources {
			draws[i].add(sources[random.IntN(len(sources))])
		}
	}
	return draws
}

// middle95 returns the range of a figure over the draws, without the lowest and the highest 2.5%.
func middle95(draws []counts, metric Metric) (low, high float64) {
	values := make([]float64, len(draws))
	for i := range draws {
		values[i] = draws[i].value(metric)
	}
	slices.Sort(values)
	tail := len(values) / 40
	return values[tail], values[len(values)-1-tail]
}
