package flow

import (
	"fmt"
	"slices"
)

// Weakness is what goes wrong when outside data reaches a sink. Its value is used in rule IDs.
type Weakness string

// The weaknesses.
const (
	SQLInjection      Weakness = "sql-injection"
	CommandInjection  Weakness = "command-injection"
	MarkupInjection   Weakness = "markup-injection"
	CodeInjection     Weakness = "code-injection"
	TemplateInjection Weakness = "template-injection"
	PathTraversal     Weakness = "path-traversal"
	OpenRedirect      Weakness = "open-redirect"
	RequestForgery    Weakness = "request-forgery"
	Deserialisation   Weakness = "unsafe-deserialisation"
	MassAssignment    Weakness = "mass-assignment"
)

var weaknesses = []Weakness{
	SQLInjection, CommandInjection, MarkupInjection, CodeInjection, TemplateInjection,
	PathTraversal, OpenRedirect, RequestForgery, Deserialisation, MassAssignment,
}

// weaknessSet has one bit for each weakness.
type weaknessSet uint16

const everyWeakness = ^weaknessSet(0)

func (w Weakness) set() weaknessSet { return 1 << slices.Index(weaknesses, w) }

func (s weaknessSet) has(w Weakness) bool { return s&w.set() != 0 }

// UnmarshalText refuses a name that is none of the weaknesses.
func (w *Weakness) UnmarshalText(name []byte) error {
	*w = Weakness(name)
	if !slices.Contains(weaknesses, *w) {
		return fmt.Errorf("%q is none of %v", name, weaknesses)
	}
	return nil
}

// addressWeaknesses are the weaknesses that depend on where a path or URL leads, not on which characters it contains.
var addressWeaknesses = PathTraversal.set() | OpenRedirect.set() | RequestForgery.set()
