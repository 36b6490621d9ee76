package review

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review/change"
)

const (
	excerptMargin    = 3
	excerptMaxLines  = 40
	excerptLineBytes = 400
)

// Origin says where a claim comes from.
type Origin struct {
	Checker string
	// Rule is empty for a checker that has no rules.
	Rule     string
	Category change.Category
}

// Place checks a claim against the file and makes it a finding. A claim whose line
// is not in the file becomes a finding on the whole file, and blocks all the same.
func Place(claim Claim, origin Origin, file *change.Diff, ruling Ruling) Finding {
	finding := Finding{Claim: claim, Checker: origin.Checker, Rule: origin.Rule, ruling: ruling}
	lines := file.Lines
	if claim.Line < 1 || claim.Line > len(lines) {
		finding.Line, finding.EndLine, finding.Replacement = 0, 0, ""
		finding.Fingerprint = fingerprint(file, origin, claim.Severity, "file", wholeText(file))
		return finding
	}
	finding.EndLine = min(max(claim.EndLine, claim.Line), len(lines))
	code := lines[finding.Line-1 : finding.EndLine]
	// A replacement is of use only for the very lines that it was written for, and only if it changes them.
	rangeMended := claim.EndLine != 0 && claim.EndLine != finding.EndLine
	if rangeMended || squeeze(claim.Replacement) == squeeze(code...) {
		finding.Replacement = ""
	}
	which := whichCopy(lines, finding.Line-1)
	finding.Fingerprint = fingerprint(file, origin, claim.Severity, strings.Join(code, "\n"), which)
	finding.Source = excerpt(lines, finding.Line, finding.EndLine)
	return finding
}

// fingerprint is what baselines and dismissals store, so what goes into it must not change.
func fingerprint(file *change.Diff, origin Origin, severity Severity, code ...string) string {
	parts := append([]string{file.Entry.Path(), string(origin.Category), string(severity)}, code...)
	// A waiver of one checker's finding must not cover another's. But the first release stored
	// the findings of its models, of people and of duplicates without saying whose they were.
	switch {
	case origin.Rule != "":
		parts = append(parts, origin.Rule)
	case !slices.Contains([]string{"", Ask, Repair, Person, "duplicates"}, origin.Checker):
		parts = append(parts, origin.Checker)
	}
	return digest(parts...)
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
