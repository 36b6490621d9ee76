// Package issue writes the formats that other tools read: SARIF, and GitLab's Code Quality report.
//
// A caller converts its results into a list of [Issue], as export does with a review and graph/duplicates with its
// groups. This package depends on neither.
package issue

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Severity is how much harm an issue would do, in Code Quality's words.
type Severity string

// The severities, most severe first.
const (
	Critical Severity = "critical"
	Major    Severity = "major"
	Minor    Severity = "minor"
	Info     Severity = "info"
)

// IncompleteRule is the rule of an issue that represents an unfinished check.
const IncompleteRule = "incomplete"

// Issue is what the formats have in common. Its text may be untrusted.
type Issue struct {
	Rule string
	Path string
	// Line and EndLine are 1 for an issue that is not about particular lines.
	Line, EndLine int
	Severity      Severity
	Blocks        bool
	Message       string
	// Fingerprint lets a tool follow the issue from one run to the next.
	Fingerprint string
	// Excuse, when set, says why the issue was dismissed or withdrawn.
	Excuse string

	// Attached is text to append to the message. It describes the related places, the fix and the evidence, and may be
	// empty.
	Attached string
	// Related are further places, each with a note. Fix is lines to replace, each with its new text.
	Related, Fix []Place
}

// Place is a range of lines in a file. In a fix, an EndLine of Line-1 means an insertion that removes no lines.
type Place struct {
	Path          string
	Line, EndLine int
	Text          string
}

// Unfinished reports whether the issue represents an unfinished check rather than a finding.
func (i Issue) Unfinished() bool { return i.Rule == IncompleteRule }

// Fingerprint hashes the parts that identify an issue. Do not include a line number, or any edit above the issue would
// make it look like a new issue.
func Fingerprint(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}
