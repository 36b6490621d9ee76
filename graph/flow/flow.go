// Package flow follows data through one source file, from where it enters to the calls that it must not reach (sinks).
//
// The analysis is written once, over the representation of package ir. The behaviour of each language's libraries is
// described by data: see [Facts]. The code is interpreted abstractly, on values that remember where they came from and
// what literal text precedes them. Each function is run once, and its summary is applied at each call, so the work
// grows linearly with the size of the file.
//
// The analysis would rather miss a fault than invent one. Unknown code, such as a function in another file, is assumed
// to clean the data that it is given.
package flow

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/orangu/orangu/graph/flow/ir"
	"github.com/orangu/orangu/graph/parse"
)

// Origin is where data comes from. The higher it is, the surer it is that someone else chooses the data.
type Origin uint8

// The origins of data. A literal, a number or a constant has none.
const (
	// Variable is anything else that is not a constant, such as a field or the result of a call.
	Variable Origin = iota + 1
	// Parameter is what a function's caller passes.
	Parameter
	// Request is what a client sends.
	Request
)

// Step is a place on the path of some data.
type Step struct {
	Line, EndLine int
	// Code is the source text of the step. It may be long.
	Code string
	// Name is the variable that the step assigns, or the function that it calls. It may be "".
	Name string
}

// plainName matches a name that can be quoted in any format.
var plainName = regexp.MustCompile(`^[\pL\pN_$@.!?]+$`)

const maxName = 60

func stepAt(n *ir.Node) Step {
	step := Step{Line: n.Line, EndLine: n.EndLine, Code: n.Source}
	if n.Op != ir.Assign && n.Op != ir.Call {
		return step
	}
	if name := spelledRoute(n.Of).String(); len(name) <= maxName && plainName.MatchString(name) && name != bladeEcho {
		step.Name = name
	}
	return step
}

// Finding is data that reaches a sink.
type Finding struct {
	// Rule is the ID of one of [Facts.Rules].
	Rule     string
	Weakness Weakness
	Origin   Origin
	// IsCertain is set if this is a fault whatever the rest of the program does, or so nearly that it may block.
	IsCertain bool

	Source, Sink Step
	// Through are the assignments and calls between the two, in order.
	Through []Step
	// Fault is the place to fix: where the data is concatenated into text, or else the sink.
	Fault Step
}

// ErrTooMuchWork is the error for a file that takes more steps than its size allows for.
var ErrTooMuchWork = errors.New("following its data takes too many steps")

// The bound on the steps of one analysis. Ordinary code takes a step or a few for each node.
const (
	stepsPerNode = 200
	freeSteps    = 100_000
)

// Analyse returns the findings in a file, sorted by line. On an error, it also returns the findings so far. A language
// without facts has no findings.
func Analyse(language *parse.Language, tree *parse.Tree) ([]Finding, error) {
	facts := FactsOf(language)
	if facts == nil {
		return nil, nil
	}
	file, err := ir.Lower(language, tree)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrTooMuchWork, err)
	}
	a := &analysis{facts: facts, stepsLeft: freeSteps + stepsPerNode*int(tree.Len()), types: map[string]*class{}}
	a.runFile(file)
	if a.stepsLeft < 0 {
		err = ErrTooMuchWork
	}
	return a.findings(), err
}

// analysis is the state of the analysis of one file.
type analysis struct {
	facts     *Facts
	stepsLeft int
	// scope is the scope of the code being evaluated.
	scope *scope
	// types are the classes and enums of the file, by name.
	types map[string]*class
	// functions wait to be run, in the order in which they were met.
	functions []*function
	// callDepth counts the nested summaries in progress: summarising a function may require summarising its callees.
	callDepth int
	// inCondition is set while the condition of a branch is evaluated.
	inCondition bool
	reached     []reach
}

// spend counts work, and reports whether more may be done.
func (a *analysis) spend(steps int) bool {
	a.stepsLeft -= steps
	return a.stepsLeft >= 0
}

func (a *analysis) runFile(file *ir.Node) {
	a.scope = newScope(nil, &function{})
	a.declare(file.Items)
	a.eval(file)
	// The queue grows as functions within functions are met.
	for len(a.functions) > 0 {
		next := a.functions[0]
		a.functions = a.functions[1:]
		a.summarise(next)
	}
}

// findings keeps the most severe finding of each weakness on each line.
func (a *analysis) findings() []Finding {
	var found []Finding
	for _, r := range a.reached {
		found = append(found, r.finding(a.facts))
	}
	slices.SortStableFunc(found, func(x, y Finding) int {
		return cmp.Or(cmp.Compare(x.Fault.Line, y.Fault.Line), cmp.Compare(x.Weakness, y.Weakness), cmp.Compare(y.severity(), x.severity()))
	})
	return slices.CompactFunc(found, func(x, y Finding) bool { return x.Fault.Line == y.Fault.Line && x.Weakness == y.Weakness })
}

func (f Finding) severity() int {
	if f.IsCertain {
		return int(Request + f.Origin)
	}
	return int(f.Origin)
}
