package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Severity is how much harm a finding would do.
type Severity string

// The severities, most severe first.
const (
	Critical Severity = "critical"
	Major    Severity = "major"
	Minor    Severity = "minor"
	Info     Severity = "info"
)

var severities = []Severity{Critical, Major, Minor, Info}

// ParseSeverity reads a severity in any letter case.
func ParseSeverity(name string) (Severity, error) {
	severity := Severity(strings.ToLower(strings.TrimSpace(name)))
	if !slices.Contains(severities, severity) {
		return "", fmt.Errorf("%q is not a severity; choose from %v", name, severities)
	}
	return severity, nil
}

// Compare orders severities with the most severe first.
// An unknown severity sorts before all others, so that a typo cannot let a finding through.
func (s Severity) Compare(other Severity) int {
	return cmp.Compare(slices.Index(severities, s), slices.Index(severities, other))
}

// Graver returns the next higher severity. Critical stays Critical.
func (s Severity) Graver() Severity { return severities[max(slices.Index(severities, s)-1, 0)] }

// Threshold says which findings block: those with at least this severity and confidence.
// If Severity is not set, [DefaultThreshold] is used.
type Threshold struct {
	Severity   Severity `json:"severity"`
	Confidence int      `json:"confidence"`
}

// DefaultThreshold applies where policy says nothing.
func DefaultThreshold() Threshold { return Threshold{Severity: Major, Confidence: 80} }

// Reached reports whether the claim blocks.
func (t Threshold) Reached(claim Claim) bool {
	if !slices.Contains(severities, t.Severity) {
		t = DefaultThreshold()
	}
	return claim.Severity.Compare(t.Severity) <= 0 && claim.Confidence >= t.Confidence
}

// Judge returns the ruling on a claim.
func (t Threshold) Judge(claim Claim) Ruling {
	if t.Reached(claim) {
		return Block
	}
	return Advise
}

// Ruling is policy's decision on a claim: whether it blocks or only advises. The zero value blocks.
type Ruling int

// The rulings.
const (
	// Block makes the finding fail its check, unless it is dismissed or withdrawn.
	Block Ruling = iota
	// Advise shows the finding and lets it through.
	Advise
)
