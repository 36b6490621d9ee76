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
	// Key distinguishes a fault from others on the same lines. Most claims have none.
	Key string
}

// Placer turns claims about one file into findings. It analyses the file lazily and only once.
// It is not safe for concurrent use.
type Placer struct {
	file *change.Diff
	// shown is the file's lines with secrets masked, for excerpts in reports.
	shown []string

	sites, formerSites func() sites
	formerLines        func() map[string]bool
	copies             func() []string
	fileLevel          map[fileLevelClaim]string
}

// fileLevelClaim is the key under which the lasting part of a file-level finding's fingerprint is cached.
// Within one file, that part depends only on these fields.
type fileLevelClaim struct {
	kind     string
	category change.Category
	severity Severity
}

// NewPlacer returns a Placer for file.
// The masked argument is the same file with its secrets masked, and definitions may be nil.
func NewPlacer(file, masked *change.Diff, definitions Definitions) *Placer {
	if definitions == nil {
		definitions = func([]string) []change.LineRange { return nil }
	}
	p := &Placer{file: file, shown: masked.Lines, fileLevel: map[fileLevelClaim]string{}}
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

// Place validates a claim's lines against the file and turns the claim into a finding.
// A claim whose line is not in the file becomes a file-level finding, and can still block.
func (p *Placer) Place(claim Claim, origin Origin, ruling Ruling) Finding {
	finding := Finding{Claim: claim, Checker: origin.Checker, Rule: origin.Rule, ruling: ruling}
	lines := p.file.Lines
	if claim.Line < 1 || claim.Line > len(lines) {
		finding.Line, finding.EndLine, finding.Replacement = 0, 0, ""
		// With no line to distinguish this fault from others in the file, the id includes its key or its message.
		lasting := p.lastingOfFile(origin, claim.Severity)
		finding.Fingerprint = ID(digest(lasting, cmp.Or(origin.Key, claim.Message))) + lasting
		return finding
	}
	finding.EndLine = min(max(claim.EndLine, claim.Line), len(lines))
	code := lines[finding.Line-1 : finding.EndLine]
	// Drop a replacement if its line range had to be adjusted, if it would delete unrelated code, or if
	// it changes nothing.
	rangeMoved := claim.EndLine != 0 && claim.EndLine != finding.EndLine
	removesTooMuch := IsModel(origin.Checker) && change.DropsUnrelatedLine(code, strings.Split(claim.Replacement, "\n"), claim.Message)
	if rangeMoved || removesTooMuch || squeeze(claim.Replacement) == squeeze(code...) {
		finding.Replacement = ""
	}
	finding.Fingerprint = p.lasting(origin, claim.Severity, strings.Join(code, "\n"), p.copies()[finding.Line-1])
	// A person's comment is never waived, so it needs no id tied to the surrounding code.
	if origin.Checker != Person {
		id := p.sites().id(p.file.Entry.Path(), origin, claim.Severity, finding.Line, finding.EndLine)
		finding.Fingerprint = id + finding.Fingerprint
	}
	finding.Source = excerpt(p.shown, finding.Line, finding.EndLine)
	return finding
}

// lastingOfFile returns the lasting part of a file-level finding's fingerprint.
// It hashes the file's entire text, so no site is needed.
func (p *Placer) lastingOfFile(origin Origin, severity Severity) string {
	claim := fileLevelClaim{origin.kind(), origin.Category, severity}
	if p.fileLevel[claim] == "" {
		p.fileLevel[claim] = p.lasting(origin, severity, "file", p.file.Text())
	}
	return p.fileLevel[claim]
}

// lasting computes [Finding.Lasting], which was the entire fingerprint in the first release.
// Baselines and forge comments from that release store these values, so the hash's inputs must not change.
func (p *Placer) lasting(origin Origin, severity Severity, code ...string) string {
	parts := append([]string{p.file.Entry.Path(), string(origin.Category), string(severity)}, code...)
	if kind := origin.kind(); kind != "" {
		parts = append(parts, kind)
	}
	return digest(parts...)
}

// kind returns the rule or checker name that is hashed into a fingerprint, so that a waiver of one checker's finding
// does not cover another's. It is empty for models, people and duplicates, because the first release fingerprinted
// their findings without a checker name.
func (o Origin) kind() string {
	if o.Rule == "" && !slices.Contains([]string{Ask, Repair, WholeChecker, Person, "duplicates"}, o.Checker) {
		return o.Checker
	}
	return o.Rule
}

// tellApart returns a tag for each line, to distinguish identical lines in a file. The tag is the text of the line and
// its neighbours, plus a counter for lines whose neighbours are identical too. A unique line gets an empty tag.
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
		// Clone the line, or this substring would keep the entire file in memory.
		shown = append(shown, strings.Clone(strings.ToValidUTF8(line, "\uFFFD")))
	}
	return &Excerpt{StartLine: start, Lines: shown}
}
