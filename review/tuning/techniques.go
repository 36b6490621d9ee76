package tuning

import (
	"slices"
	"strings"
)

// Technique is a way to improve a model's review, at the cost of more tokens or requests.
type Technique string

// The techniques.
const (
	// Analysis has the model reason briefly, and decide whether anything is wrong, before it lists findings.
	Analysis Technique = "analysis"
	// Verify has the model check each blocking finding again.
	Verify Technique = "verify"
)

// Techniques is a set, in a fixed order.
type Techniques []Technique

// DefaultTechniques are those that cost no further request.
func DefaultTechniques() Techniques { return Techniques{Analysis} }

// ParseTechniques reads a list of names, or "none". It also returns the names that it does not recognise.
func ParseTechniques(names []string) (_ Techniques, unknown []string) {
	all, chosen := Techniques{Analysis, Verify}, Techniques{}
	for _, name := range names {
		if technique := Technique(strings.ToLower(name)); all.Has(technique) {
			chosen = append(chosen, technique)
		} else if technique != "none" {
			unknown = append(unknown, name)
		}
	}
	return slices.DeleteFunc(all, func(t Technique) bool { return !chosen.Has(t) }), unknown
}

// Has reports whether the set contains a technique.
func (t Techniques) Has(technique Technique) bool { return slices.Contains(t, technique) }

func (t Techniques) String() string {
	names := make([]string, len(t))
	for i, technique := range t {
		names[i] = string(technique)
	}
	return strings.Join(names, ",")
}
