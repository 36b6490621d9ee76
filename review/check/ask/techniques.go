package ask

import (
	"fmt"
	"slices"
	"strings"
)

// Technique is a way of getting more from a model, at some cost.
type Technique string

// The techniques. docs/accuracy.md has what each measured.
const (
	// Analysis has the model reason briefly, and decide whether anything is wrong, before it lists findings.
	Analysis Technique = "analysis"
	// Quote has it copy each faulty line, which mends a wrong line number.
	Quote Technique = "quote"
	// Odds takes confidence from token probabilities, where the server gives them.
	Odds Technique = "odds"
	// Verify has it look again at each finding that blocks.
	Verify Technique = "verify"
)

// Techniques is a set, in a fixed order.
type Techniques []Technique

// DefaultTechniques are those that measured better for their cost.
func DefaultTechniques() Techniques { return Techniques{Analysis} }

// ParseTechniques reads names, or "none".
func ParseTechniques(names []string) (Techniques, error) {
	all, chosen := Techniques{Analysis, Quote, Odds, Verify}, Techniques{}
	for _, name := range names {
		if technique := Technique(strings.ToLower(name)); all.has(technique) {
			chosen = append(chosen, technique)
		} else if technique != "none" {
			return nil, fmt.Errorf("%q is not a technique; choose from %v, or none", name, all)
		}
	}
	return slices.DeleteFunc(all, func(t Technique) bool { return !chosen.has(t) }), nil
}

func (t Techniques) has(technique Technique) bool { return slices.Contains(t, technique) }

func (t Techniques) String() string {
	names := make([]string, len(t))
	for i, technique := range t {
		names[i] = string(technique)
	}
	return strings.Join(names, ",")
}
