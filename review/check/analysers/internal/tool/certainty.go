package tool

// Certainty says how far a diagnostic can be believed, given all that the tool cannot see.
type Certainty int

// The certainties, from the least.
const (
	// Unfounded is for a diagnostic that correct code often triggers. It is not shown.
	Unfounded Certainty = iota
	// Doubtful is shown as advice.
	Doubtful
	Certain
)

// CertainIf returns [Certain] if a condition is true, and otherwise [Unfounded].
func CertainIf(holds bool) Certainty {
	if holds {
		return Certain
	}
	return Unfounded
}

// Add records a diagnostic: in Unfounded if that is its certainty, and otherwise in Diagnostics.
func (o *Output) Add(diagnostic Diagnostic, certainty Certainty) {
	if certainty == Unfounded {
		o.Unfounded = append(o.Unfounded, diagnostic)
		return
	}
	diagnostic.Doubtful = certainty == Doubtful
	o.Diagnostics = append(o.Diagnostics, diagnostic)
}
