package tool

// Certainty says how far a diagnostic can be believed, given all that the tool cannot see.
type Certainty int

// The certainties, from the least.
const (
	// Unfounded is for what sound code often draws. It is not shown.
	Unfounded Certainty = iota
	// Doubtful is shown as advice.
	Doubtful
	Certain
)

// CertainIf gives [Certain] if a condition holds, and otherwise [Unfounded].
func CertainIf(holds bool) Certainty {
	if holds {
		return Certain
	}
	return Unfounded
}

// Add puts a diagnostic where its certainty calls for.
func (o *Output) Add(diagnostic Diagnostic, certainty Certainty) {
	if certainty == Unfounded {
		o.Unfounded = append(o.Unfounded, diagnostic)
		return
	}
	diagnostic.Doubtful = certainty == Doubtful
	o.Diagnostics = append(o.Diagnostics, diagnostic)
}
