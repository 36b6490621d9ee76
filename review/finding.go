package review

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// Severity is how much harm a finding would do.
type Severity string

// The severities, gravest first.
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

// Compare orders severities with the gravest first.
func (s Severity) Compare(other Severity) int {
	return cmp.Compare(slices.Index(severities, s), slices.Index(severities, other))
}

// Threshold says which findings block: those at least this grave and this sure.
type Threshold struct {
	Severity   Severity `json:"severity"`
	Confidence int      `json:"confidence"`
}

// DefaultThreshold applies where policy says nothing.
func DefaultThreshold() Threshold { return Threshold{Severity: Major, Confidence: 80} }

// Reached reports whether the claim blocks.
func (t Threshold) Reached(claim Claim) bool {
	return claim.Severity.Compare(t.Severity) <= 0 && claim.Confidence >= t.Confidence
}

// Claim is what a reviewer says about some lines.
type Claim struct {
	// Line and EndLine are 0 in a finding on the whole file.
	Line       int      `json:"line"`
	EndLine    int      `json:"end_line"`
	Severity   Severity `json:"severity"`
	Confidence int      `json:"confidence"`
	Message    string   `json:"message"`
	// Replacement is new text for the lines from Line to EndLine.
	Replacement string `json:"replacement,omitempty"`
}

// Finding is a claim that has been checked against the file and judged by policy.
type Finding struct {
	Claim
	Blocking bool `json:"blocking"`
	// Fingerprint identifies the finding by its place, severity and code, not
	// by its wording or line number.
	Fingerprint string   `json:"fingerprint"`
	Source      *Excerpt `json:"source,omitempty"`
	// Anchor is set if a forge's diff shows the lines in one hunk.
	Anchor    *Anchor `json:"anchor,omitempty"`
	Dismissed *Waiver `json:"dismissed,omitempty"`
	// By is set if a person made the finding, under a Category that need not be its check's.
	By       string          `json:"by,omitempty"`
	Category change.Category `json:"category,omitempty"`
	// Withdrawn is why the model, on a second look, did not confirm it.
	Withdrawn string `json:"withdrawn,omitempty"`
	// Echoes is the fingerprint of the same finding under another category.
	Echoes string `json:"echoes,omitempty"`
}

// Anchor places a finding in a diff.
type Anchor struct {
	// OldLine is the former number of the finding's last line, or 0 if that was added.
	OldLine int `json:"old_line"`
}

// Stands reports whether nobody has set the finding aside.
func (f Finding) Stands() bool { return f.Dismissed == nil && f.Withdrawn == "" }

// Blocks reports whether the finding fails its check.
func (f Finding) Blocks() bool { return f.Blocking }

// Excerpt is the code around a finding, as it was reviewed.
type Excerpt struct {
	StartLine int      `json:"start_line"`
	Lines     []string `json:"lines"`
}

const (
	excerptMargin    = 3
	excerptMaxLines  = 40
	excerptLineBytes = 400
)

// Place checks a claim against the file. A claim whose line is not in the
// file becomes a finding on the whole file, and blocks all the same.
func Place(claim Claim, file *change.Diff, category change.Category, threshold Threshold) Finding {
	finding := Finding{Claim: claim, Blocking: threshold.Reached(claim)}
	lines := file.Lines
	if claim.Line < 1 || claim.Line > len(lines) {
		finding.Line, finding.EndLine, finding.Replacement = 0, 0, ""
		finding.Fingerprint = digest(file.Entry.Path(), string(category), string(claim.Severity), "file", wholeText(file))
		return finding
	}
	finding.EndLine = min(max(claim.EndLine, claim.Line), len(lines))
	code := lines[finding.Line-1 : finding.EndLine]
	rangeMended := claim.EndLine != 0 && claim.EndLine != finding.EndLine
	if rangeMended || squeeze(claim.Replacement) == squeeze(code...) {
		finding.Replacement = ""
	}
	finding.Fingerprint = digest(file.Entry.Path(), string(category), string(claim.Severity), strings.Join(code, "\n"), whichCopy(lines, finding.Line-1))
	finding.Source = excerpt(lines, finding.Line, finding.EndLine)
	return finding
}

func wholeText(file *change.Diff) string {
	texts := make([]string, len(file.Rows))
	for i, row := range file.Rows {
		texts[i] = row.Text
	}
	return strings.Join(texts, "\n")
}

// whichCopy tells equal lines of a file apart, by their neighbours and then by order.
func whichCopy(lines []string, index int) string {
	around := func(i int) string { return squeeze(lines[max(i-1, 0):min(i+2, len(lines))]...) }
	text, neighbours := strings.TrimSpace(lines[index]), around(index)
	copies, earlier := 0, 0
	for i, line := range lines {
		if strings.TrimSpace(line) != text {
			continue
		}
		copies++
		if i < index && around(i) == neighbours {
			earlier++
		}
	}
	if copies == 1 {
		return ""
	}
	return neighbours + strconv.Itoa(earlier)
}

func squeeze(lines ...string) string {
	return strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}

func excerpt(lines []string, from, to int) *Excerpt {
	start := max(from-excerptMargin, 1)
	end := min(to+excerptMargin, len(lines), start+excerptMaxLines-1)
	shown := make([]string, 0, end-start+1)
	for _, line := range lines[start-1 : end] {
		if len(line) > excerptLineBytes {
			line = strings.ToValidUTF8(line[:excerptLineBytes], "") + "…"
		}
		// Cloned, or the report would keep the whole file in memory.
		shown = append(shown, strings.Clone(strings.ToValidUTF8(line, "\uFFFD")))
	}
	return &Excerpt{StartLine: start, Lines: shown}
}

// distinct sorts findings by line, keeps the weightiest of those that repeat
// each other, and gives the rest of one place fingerprints of their own.
func distinct(findings []Finding) []Finding {
	sorted := slices.SortedStableFunc(slices.Values(findings), func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(a.Line, b.Line), cmp.Compare(rank(b.Blocking), rank(a.Blocking)),
			a.Severity.Compare(b.Severity), cmp.Compare(b.Confidence, a.Confidence))
	})
	type remark struct{ fingerprint, message string }
	said, atPlace := map[remark]bool{}, map[string]int{}
	var out []Finding
	for _, finding := range sorted {
		place := finding.Fingerprint
		if said[remark{place, finding.Message}] {
			continue
		}
		said[remark{place, finding.Message}] = true
		if atPlace[place]++; atPlace[place] > 1 {
			finding.Fingerprint = digest(place, strconv.Itoa(atPlace[place]))
		}
		out = append(out, finding)
	}
	return out
}

func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}
