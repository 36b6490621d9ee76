package structure

import "errors"

// Work is counted in steps, so that whether a file is incomplete does not depend on how busy the machine is.
// A step is about what a regular expression spends on one byte.
const (
	// A text's budget is baseSteps, which take a few seconds, plus stepsPerByte for each of its bytes.
	baseSteps    = 50_000_000
	stepsPerByte = 100
	// compileSteps is the cost of compiling a regular expression.
	compileSteps = 500
	// visitsPerStep is how many nodes, or open matches of a query, can be looked at in the time of one step.
	visitsPerStep = 8
)

var errTooMuchWork = errors.New("it exceeds the work limit for a file of its size")

// meter counts the work done on one text. Once the limit is passed, searches stop early, so the results of predicates
// must be discarded.
type meter struct{ steps, visits, limit int }

func meterFor(text string) meter { return meter{limit: baseSteps + stepsPerByte*len(text)} }

func (m *meter) spent() int { return m.steps + m.visits/visitsPerStep }

func (m *meter) isExhausted() bool { return m.spent() > m.limit }
