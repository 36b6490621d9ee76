// Package issue writes the formats that other tools read: SARIF, and GitLab's Code Quality report.
//
// Whoever has something to report turns it into a list of [Issue], as export does with a review and
// graph/duplicates with its groups. This package knows neither.
package issue

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Severity is how much harm an issue would do, in Code Quality's words.
type Severity string

// The severities, gravest first.
const (
	Critical Severity = "critical"
	Major    Severity = "major"
	Minor    Severity = "minor"
	Info     Severity = "info"
)

// IncompleteRule is the rule of an issue that stands for an unfinished check.
const IncompleteRule = "incomplete"

// Issue is what the formats have in common. Its text may be untrusted.
type Issue struct {
	Rule string
	Path string
	// Line and EndLine are 1 for an issue of the whole file.
	Line, EndLine int
	Severity      Severity
	Blocks        bool
	Message       string
	// Fingerprint lets a tool follow the issue from one run to the next.
	Fingerprint string
	// Excuse, when set, says why the issue no longer stands.
	Excuse string

	// Attached is "", or words to put after the message on the related places, the fix and the evidence.
	Attached string
	// Related are further places, each with a note. Fix is lines to replace, each with its new text.
	Related, Fix []Place
}

// Place is some lines of a file. In a fix, an EndLine just before Line means that none is removed.
type Place struct {
	Path          string
	Line, EndLine int
	Text          string
}

// Unfinished reports whether the issue stands for a check that did not finish, and not for a finding.
func (i Issue) Unfinished() bool { return i.Rule == IncompleteRule }

// Fingerprint makes one from the parts that identify an issue. A line number should not be among them,
// or any edit above the issue would make it a new one.
func Fingerprint(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}
