package repair

import (
	"errors"
	"math"
	"slices"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

const (
	// folds is the number of parts in a cross-validation.
	folds = 10
	// nearLines is how far a suspect may be from a fault and still have caught it, as in an evaluation.
	nearLines = 2
	// leastExamples is the fewest real suspects, and the fewest false ones, for a fit. With fewer the weights would be
	// noise.
	leastExamples = 5
)

// LeastThreshold is the lowest threshold that Fit chooses: a suspect that blocks is twice as likely to be real as not.
// Half of all cases are faulty, so meaningless evidence still yields confidences around 50.
const LeastThreshold = 67

// ErrTooFewCases reports cases from which nothing can be learned.
var ErrTooFewCases = errors.New("the model fixed too few of the defects, or doubted too few clean lines, " +
	"to fit a calibration; give it more cases of both kinds")

// A Case is the suspects of one file that is known to be clean or faulty.
type Case struct {
	// Source is shared by twins: the clean and the faulty version of the same code. Cross-validation keeps them together.
	Source   string
	Suspects []Suspect
	// Fault lists the lines of the file's defect. It is empty for a clean file.
	Fault []change.LineRange
}

// Fit calibrates a model on cases, so that about falseAlarmRate of clean files fail, or fewer. The calibration's
// Figures are cross-validated: each case is judged by a fit that excluded it.
func Fit(model inference.Scoring, cases []Case, falseAlarmRate float64) (Calibration, error) {
	calibration, err := fit(cases, falseAlarmRate)
	if err != nil {
		return Calibration{}, err
	}
	calibration.Model, calibration.Form = model.Model, model.Form
	calibration.Figures = figuresOf(cases, CrossValidate(cases, falseAlarmRate))
	return calibration, nil
}

// CrossValidate returns, for each case, a calibration fitted without that case and its twin. If too few cases remain,
// that calibration blocks nothing.
func CrossValidate(cases []Case, falseAlarmRate float64) []Calibration {
	foldOf := map[string]int{}
	for _, c := range cases {
		if _, dealt := foldOf[c.Source]; !dealt {
			foldOf[c.Source] = len(foldOf) % folds
		}
	}
	var without [folds]Calibration
	for fold := range folds {
		leftOut := func(c Case) bool { return foldOf[c.Source] == fold }
		without[fold], _ = fit(slices.DeleteFunc(slices.Clone(cases), leftOut), falseAlarmRate)
	}
	judges := make([]Calibration, len(cases))
	for i, c := range cases {
		judges[i] = without[foldOf[c.Source]]
	}
	return judges
}

func (s Suspect) within(distance int, places []change.LineRange) bool {
	return slices.ContainsFunc(places, func(place change.LineRange) bool {
		return s.Line <= place.End+distance && s.EndLine >= place.Start-distance
	})
}

func figuresOf(cases []Case, judges []Calibration) *review.Measurement {
	var clean, falseAlarms, faulty, caught float64
	for i, c := range cases {
		if len(c.Fault) == 0 {
			clean++
			if slices.ContainsFunc(c.Suspects, judges[i].Blocks) {
				falseAlarms++
			}
			continue
		}
		faulty++
		catches := func(s Suspect) bool { return judges[i].Blocks(s) && s.within(nearLines, c.Fault) }
		if slices.ContainsFunc(c.Suspects, catches) {
			caught++
		}
	}
	return &review.Measurement{
		Recall: caught / faulty, FalseAlarmRate: falseAlarms / clean, Cases: len(cases), Defective: int(faulty),
	}
}

func fit(cases []Case, falseAlarmRate float64) (Calibration, error) {
	examples := examplesOf(cases)
	defects := 0
	for _, e := range examples {
		if e.real {
			defects++
		}
	}
	hasClean := slices.ContainsFunc(cases, func(c Case) bool { return len(c.Fault) == 0 })
	if !hasClean || min(defects, len(examples)-defects) < leastExamples {
		return Calibration{}, ErrTooFewCases
	}
	calibration := Calibration{
		Version: CalibrationVersion, Prompts: PromptDigest(), FalseAlarmRate: falseAlarmRate,
		Weights: map[string]float64{},
	}
	var weights []float64
	calibration.Bias, weights = regress(examples)
	for i, f := range features {
		calibration.Weights[f.name] = weights[i]
	}
	calibration.Threshold = calibration.thresholdFor(cases)
	return calibration, nil
}

// examplesOf labels each suspect that could block. One is real if it lies on
// the fault, unless the model would make the same repair to the clean twin.
func examplesOf(cases []Case) []example {
	type twinRepair struct{ source, old, replacement string }
	inClean := map[twinRepair]bool{}
	for _, c := range cases {
		for _, s := range c.Suspects {
			if len(c.Fault) == 0 {
				inClean[twinRepair{c.Source, s.Old, s.Replacement}] = true
			}
		}
	}
	var examples []example
	for _, c := range cases {
		for _, s := range c.Suspects {
			e := example{real: s.within(0, c.Fault) && !inClean[twinRepair{c.Source, s.Old, s.Replacement}]}
			for _, f := range features {
				e.values = append(e.values, f.of(s))
			}
			examples = append(examples, e)
		}
	}
	return examples
}

// thresholdFor returns the lowest integer percentage that keeps to the false alarm rate.
//
// Ranked by its highest confidence, a new clean file is equally likely to take any rank among the n clean cases. So if
// k of those reach the threshold, its own chance of doing so is at most (k+1)/(n+1). If n is too small for any k, the
// threshold is set above all of them.
func (c Calibration) thresholdFor(cases []Case) int {
	var highest []int
	for _, clean := range cases {
		if len(clean.Fault) > 0 {
			continue
		}
		confidence := 0
		for _, suspect := range clean.Suspects {
			confidence = max(confidence, c.Confidence(suspect))
		}
		highest = append(highest, confidence)
	}
	slices.Sort(highest)
	slices.Reverse(highest)
	allowed := int(math.Floor(c.FalseAlarmRate*float64(len(highest)+1))) - 1
	allowed = min(max(allowed, 0), len(highest)-1)
	return max(highest[allowed]+1, LeastThreshold)
}
