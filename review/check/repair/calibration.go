package repair

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
)

// CalibrationVersion is the version of a Calibration's JSON format.
const CalibrationVersion = 1

// ErrStale reports a calibration that was fitted under other prompts or features.
var ErrStale = errors.New("it was fitted by another version of orangu")

// A Calibration turns one model's raw evidence into confidences, and says which of them block.
type Calibration struct {
	Version int `json:"version"`
	// Model and Form (the quantization) name the weights that it was fitted on. Prompts is the PromptDigest at that time.
	Model   string `json:"model"`
	Form    string `json:"form"`
	Prompts string `json:"prompts"`

	// Bias and Weights are a logistic model over the features, by name.
	Bias    float64            `json:"bias"`
	Weights map[string]float64 `json:"weights"`
	// Threshold is the least confidence that blocks, in percent. It was fitted so that no
	// more than FalseAlarmRate of clean files reach it. At 100, nothing blocks.
	Threshold      int     `json:"threshold"`
	FalseAlarmRate float64 `json:"target_false_alarm_rate"`

	// Figures are cross-validated. They are nil if the calibration is used for weights that it was not fitted on.
	Figures *review.Measurement `json:"figures,omitempty"`
}

// A feature is one input of the logistic model.
type feature struct {
	name string
	of   func(Suspect) float64
}

var features = []feature{
	{"gap", func(s Suspect) float64 { return squash(s.Gap) }},
	{"naturalness", func(s Suspect) float64 { return squash(s.Naturalness) }},
	{"gain", func(s Suspect) float64 { return squash(s.Gain) }},
	{"tweak", func(s Suspect) float64 { return indicator(s.Tweak) }},
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// squash is a logarithm that keeps the sign. One very surprising token must not decide alone.
func squash(x float64) float64 { return math.Copysign(math.Log1p(math.Abs(x)), x) }

// Confidence is the chance in percent that a suspect is a real defect, among files
// like those of the calibration. It is never 100.
func (c Calibration) Confidence(s Suspect) int {
	if len(c.Weights) == 0 {
		return 0
	}
	logOdds := c.Bias - sizePenalty(s.Edits)
	for _, f := range features {
		logOdds += c.Weights[f.name] * f.of(s)
	}
	return min(int(100*logistic(logOdds)), mostConfidence)
}

// mostConfidence caps confidences, so that this reviewer never claims to be certain.
const mostConfidence = 99

// sizePenalty returns the amount to subtract from a suspect's log-odds, given the number of changed lines in its
// file. Ten times as many lines give ten times as many false suspects, so without it a heavily edited file would
// exceed the calibration's false alarm rate, which is per file.
func sizePenalty(edits int) float64 {
	const usualEdits = 60
	return math.Log(max(float64(edits)/usualEdits, 1))
}

// Blocks reports whether a suspect is past the threshold. Under the zero Calibration, none is.
func (c Calibration) Blocks(s Suspect) bool {
	return c.Threshold > 0 && c.Confidence(s) >= c.Threshold
}

// ParseCalibration decodes a calibration from JSON, and rejects one that this version cannot apply.
func ParseCalibration(data []byte) (Calibration, error) {
	var c Calibration
	if err := json.Unmarshal(data, &c); err != nil {
		return Calibration{}, err
	}
	if c.Version != CalibrationVersion || c.Prompts != PromptDigest() {
		return Calibration{}, ErrStale
	}
	for _, f := range features {
		if _, weighted := c.Weights[f.name]; !weighted {
			return Calibration{}, fmt.Errorf("it has no weight for %s", f.name)
		}
	}
	if len(c.Weights) != len(features) || c.Threshold < 1 || c.Threshold > 100 || c.Model == "" {
		return Calibration{}, errors.New("it needs a model, a threshold from 1 to 100, and no weights but those of the features")
	}
	return c, nil
}

// Fits reports whether the calibration was fitted on this model in this quantization.
func (c Calibration) Fits(model inference.Scoring) bool {
	return c.sameModel(model) && c.Form == model.Form
}

// sameModel compares model names, ignoring a quantization suffix such as the ":Q4_0" of OWNER/NAME:Q4_0.
func (c Calibration) sameModel(model inference.Scoring) bool {
	bare := func(name string) string {
		name, _, _ = strings.Cut(name, ":")
		return name
	}
	return strings.EqualFold(bare(c.Model), bare(model.Model))
}

//go:embed calibrations/*.json
var shippedFiles embed.FS

// Shipped returns the built-in calibration for a model, and whether the model is a known one. For another quantization
// or model it returns a fallback, which has no Figures and blocks less readily.
func Shipped(model inference.Scoring) (calibration Calibration, known bool) {
	names, _ := fs.Glob(shippedFiles, "calibrations/*.json") // the pattern is valid
	var lent Calibration
	for i, name := range names {
		data, _ := shippedFiles.ReadFile(name) // it was just listed
		shipped, err := ParseCalibration(data)
		if err != nil {
			panic(fmt.Sprintf("%s: %v", name, err)) // a test checks that the files match the prompts
		}
		if shipped.Fits(model) {
			return shipped, true
		}
		if i == 0 {
			lent = shipped
		}
	}
	lent.Figures = nil
	// A threshold fitted to just exclude one quantization's false alarms would let some of another's through.
	lent.Threshold = max(lent.Threshold, review.DefaultThreshold().Confidence)
	return lent, lent.sameModel(model)
}
