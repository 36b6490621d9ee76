package review

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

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
	// Key tells a fault from others in the same place. Most claims have none.
	Key string
}

// Placer makes findings of the claims about one file. It reads the file once, when the first claim comes.
// It is not safe for concurrent use.
type Placer struct {
	file *change.Diff
	// shown is the file's lines as reports may show them.
	shown []string

	sites, formerSites func() sites
	formerLines        func() map[string]bool
	copies             func() []string
	wholeFile          map[wholeFileClaim]string
}

// wholeFileClaim is all that tells the lasting parts of findings on a whole file apart.
type wholeFileClaim struct {
	kind     string
	category change.Category
	severity Severity
}

// NewPlacer takes a file, and the same file with its secrets masked. Definitions may be nil.
func NewPlacer(file, masked *change.Diff, definitions Definitions) *Placer {
	if definitions == nil {
		definitions = func([]string) []change.LineRange { return nil }
	}
	p := &Placer{file: file, shown: masked.Lines, wholeFile: map[wholeFileClaim]string{}}
	p.sites = sync.OnceValue(func() sites { return sitesOf(file.Lines, definitions(file.Lines), file.Added()) })
	p.formerSites = sync.OnceValue(func() sites {
		before := file.Before()
		return sitesOf(before, definitions(before), nil)
	})
	p.formerLines = sync.OnceValue(func() map[string]bool {
		texts := map[string]bool{}
		for _, line := range file.Before() {
			texts[squeeze(line)] = true
		}
		return texts
	})
	p.copies = sync.OnceValue(func() []string { return tellApart(file.Lines) })
	return p
}

// Place checks a claim against the file and makes it a finding. A claim whose line
// is not in the file becomes a finding on the whole file, and blocks all the same.
func (p *Placer) Place(claim Claim, origin Origin, ruling Ruling) Finding {
	finding := Finding{Claim: claim, Checker: origin.Checker, Rule: origin.Rule, ruling: ruling}
	lines := p.file.Lines
	if claim.Line < 1 || claim.Line > len(lines) {
		finding.Line, finding.EndLine, finding.Replacement = 0, 0, ""
		// No line tells this fault from the file's others, so its key or its words must.
		lasting := p.lastingOfFile(origin, claim.Severity)
		finding.Fingerprint = ID(digest(lasting, cmp.Or(origin.Key, claim.Message))) + lasting
		return finding
	}
	finding.EndLine = min(max(claim.EndLine, claim.Line), len(lines))
	code := lines[finding.Line-1 : finding.EndLine]
	// A replacement is of use only for the very lines that it was written for, and only if it changes them.
	rangeMoved := claim.EndLine != 0 && claim.EndLine != finding.EndLine
	removesTooMuch := IsModel(origin.Checker) && change.DropsUnrelatedLine(code, strings.Split(claim.Replacement, "\n"), claim.Message)
	if rangeMoved || removesTooMuch || squeeze(claim.Replacement) == squeeze(code...) {
		finding.Replacement = ""
	}
	finding.Fingerprint = p.lasting(origin, claim.Severity, strings.Join(code, "\n"), p.copies()[finding.Line-1])
	// Nobody waives a person's comment, so it is bound to nothing more.
	if origin.Checker != Person {
		id := p.sites().id(p.file.Entry.Path(), origin, claim.Severity, finding.Line, finding.EndLine)
		finding.Fingerprint = id + finding.Fingerprint
	}
	finding.Source = excerpt(p.shown, finding.Line, finding.EndLine)
	return finding
}

// lastingOfFile holds all of the text, so it needs no site.
func (p *Placer) lastingOfFile(origin Origin, severity Severity) string {
	claim := wholeFileClaim{origin.kind(), origin.Category, severity}
	if p.wholeFile[claim] == "" {
		p.wholeFile[claim] = p.lasting(origin, severity, "file", p.file.Text())
	}
	return p.wholeFile[claim]
}

// lasting is the whole fingerprint of the first release. Its baselines and comments
// hold these, so what goes into it must not change.
func (p *Placer) lasting(origin Origin, severity Severity, code ...string) string {
	parts := append([]string{p.file.Entry.Path(), string(origin.Category), string(severity)}, code...)
	if kind := origin.kind(); kind != "" {
		parts = append(parts, kind)
	}
	return digest(parts...)
}

// kind keeps a waiver of one checker's finding from covering another's. But the first release
// stored the findings of its models, of people and of duplicates without saying whose they were.
func (o Origin) kind() string {
	if o.Rule == "" && !slices.Contains([]string{Ask, Repair, WholeChecker, Person, "duplicates"}, o.Checker) {
		return o.Checker
	}
	return o.Rule
}

// tellApart gives each line that has an equal in the file its neighbours, and its order among those with the same.
func tellApart(lines []string) []string {
	equals := map[string]int{}
	for _, line := range lines {
		equals[strings.TrimSpace(line)]++
	}
	type setting struct{ text, neighbours string }
	earlier := map[setting]int{}
	marks := make([]string, len(lines))
	for i, line := range lines {
		text := strings.TrimSpace(line)
		if equals[text] == 1 {
			continue
		}
		own := setting{text, squeeze(lines[max(i-1, 0):min(i+2, len(lines))]...)}
		marks[i] = own.neighbours + strconv.Itoa(earlier[own])
		earlier[own]++
	}
	return marks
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
