package fix

// A small model that writes a passage out again also drops lines, closes blocks and adds imports that nothing uses.
// This file takes the fix from its reply, and leaves the rest.

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// maxOtherLines is how many lines outside the fault a fix may change.
const maxOtherLines = 1

// Why a reply is refused.
var (
	errNoCode    = errors.New("the model's reply has no block of code")
	errUnchanged = errors.New("the model's reply leaves the faulty line as it was")
	errDeletes   = errors.New("the model's reply deletes code and does not correct it")
	errRewrites  = errors.New("the model's reply rewrites code that is not at fault")
	errSyntax    = errors.New("the model's reply has a syntax error")
)

var (
	word = regexp.MustCompile(`\w+`)
	// importGrouping matches the first and the last line of an import that spans several.
	importGrouping = regexp.MustCompile(`[({]$|^[)}]`)
)

// hunk puts new lines in place of some of a file's.
type hunk struct {
	old change.Span
	new []string
}

// codeIn gives the lines of a reply's first fenced block.
func codeIn(reply string) ([]string, error) {
	lines := linesOf(reply)
	isFence := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "```") }
	lines = lines[slices.IndexFunc(lines, isFence)+1:]
	end := slices.IndexFunc(lines, isFence)
	if end < 0 {
		return nil, errNoCode
	}
	return lines[:end], nil
}

// merge gives the edits that make the model's fix. mayDelete is set if removing the faulty lines can be the fix.
func (p passage) merge(code []string, mayDelete bool) ([]review.Edit, error) {
	var imports []string
	if span := importsIn(code); p.hasImportsApart() && !slices.ContainsFunc(code[:span.From], isStatement) {
		imports, code = code[span.From:span.To], code[span.To:]
	}
	hunks := p.bodyHunks(linesOf(strings.Trim(textOf(code), "\n")))
	if err := p.refuseExcess(hunks, mayDelete); err != nil {
		return nil, err
	}
	used := slices.Clone(p.lines[p.fault.From:p.fault.To])
	for _, hunk := range hunks {
		used = append(used, hunk.new...)
	}
	hunks = append(p.importHunks(imports, wordsIn(used)), hunks...)
	if len(hunks) == 0 {
		return nil, errUnchanged
	}
	var edits []review.Edit
	for _, hunk := range hunks {
		old := textOf(p.lines[hunk.old.From:hunk.old.To])
		edits = append(edits, review.Edit{Line: hunk.old.From + 1, Old: old, New: textOf(hunk.new)})
	}
	return edits, nil
}

// refuseExcess refuses hunks that lose more lines than the fault has, or that rewrite the code around it.
func (p passage) refuseExcess(hunks []hunk, mayDelete bool) error {
	mayLose := p.fault.Len() - 1
	if mayDelete {
		mayLose++
	}
	others := 0
	for _, hunk := range hunks {
		removed, added := countCode(p.lines[hunk.old.From:hunk.old.To]), countCode(hunk.new)
		if removed-added > mayLose || removed > 0 && added == 0 && !mayDelete {
			return errDeletes
		}
		inFault := max(min(hunk.old.To, p.fault.To)-max(hunk.old.From, p.fault.From), 0)
		others += hunk.old.Len() - inFault
	}
	if others > maxOtherLines {
		return errRewrites
	}
	return nil
}

func isStatement(line string) bool { return isCode(line) && !preamble.MatchString(line) }

// coveredBy gives the part of the body that some code is a version of, since a model may write out more or less than
// it was asked for. That is the part around the finding which shares most lines with the code.
func (p passage) coveredBy(code []string) change.Span {
	best, fewest := p.flagged, math.MaxInt
	for from := p.flagged.From; from >= p.body.From; from-- {
		for to := p.flagged.To; to <= p.body.To; to++ {
			if count := countDifferent(p.lines[from:to], code); count < fewest {
				best, fewest = change.Span{From: from, To: to}, count
			}
		}
	}
	return best
}

// countDifferent counts the lines of either text that the other lacks. Indentation and blank lines do not count.
func countDifferent(some, others []string) (count int) {
	surplus := map[string]int{}
	for _, line := range some {
		surplus[strings.TrimSpace(line)]++
	}
	for _, line := range others {
		surplus[strings.TrimSpace(line)]--
	}
	delete(surplus, "")
	for _, lines := range surplus {
		count += max(lines, -lines)
	}
	return count
}

// bodyHunks gives nothing unless the model has changed the fault, or added lines near it.
// Away from the fault, it leaves out deletions, changes to nothing but layout, and whatever is added around the body.
func (p passage) bodyHunks(code []string) []hunk {
	if len(code) == 0 {
		return nil
	}
	covered := p.coveredBy(code)
	code = indented(code, commonIndent(p.lines[covered.From:covered.To]))
	var kept []hunk
	isFixed := false
	for _, next := range hunksOf(p.lines, covered, code) {
		old := p.lines[next.old.From:next.old.To]
		// gap counts the lines between the hunk and the fault.
		gap := max(p.fault.From-next.old.To, next.old.From-p.fault.To, 0)
		isAtFault := next.old.Overlaps(p.fault) || len(old) == 0 && gap == 0
		isAround := len(old) == 0 && (next.old.From == p.body.From || next.old.From == p.body.To)
		if squeezed(old) != squeezed(next.new) && (isAtFault || !isAround && countCode(next.new) > 0) {
			isFixed = isFixed || isAtFault || len(old) == 0 && gap < margin
			kept = append(kept, next)
		}
	}
	if !isFixed {
		return nil
	}
	return kept
}

// importHunks takes the imports that bring in one of the words in use. It removes none.
func (p passage) importHunks(imports []string, used map[string]bool) []hunk {
	had := wordsIn(p.lines[p.imports.From:p.imports.To])
	isNeeded := func(line string) bool {
		return slices.ContainsFunc(word.FindAllString(line, -1), func(name string) bool { return used[name] && !had[name] })
	}
	var hunks []hunk
	for _, next := range hunksOf(p.lines, p.imports, imports) {
		if !slices.ContainsFunc(next.new, isNeeded) {
			continue
		}
		// A line that the model has widened gives way to the wider one.
		var lines []string
		for _, old := range p.lines[next.old.From:next.old.To] {
			if !slices.ContainsFunc(next.new, func(line string) bool { return isNeeded(line) && widens(line, old) }) {
				lines = append(lines, old)
			}
		}
		for _, line := range next.new {
			if isNeeded(line) || importGrouping.MatchString(line) {
				lines = append(lines, line)
			}
		}
		if p.imports.Len() == 0 {
			lines = p.setApart(lines)
		}
		hunks = append(hunks, hunk{next.old, lines})
	}
	return hunks
}

// setApart puts a blank line between a file's first imports and each of their neighbours.
func (p passage) setApart(imports []string) []string {
	if at := p.imports.From; at > 0 && !isBlank(p.lines[at-1]) {
		imports = slices.Insert(imports, 0, "")
	}
	if !isBlank(p.lines[p.imports.From]) {
		imports = append(imports, "")
	}
	return imports
}

// widens reports whether a line has every word of an older one.
func widens(line, old string) bool {
	has, names := wordsIn([]string{line}), word.FindAllString(old, -1)
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !has[name] })
}

// hunksOf compares a span of a file's lines with its new version.
func hunksOf(lines []string, span change.Span, fresh []string) []hunk {
	side := change.Side{Path: "passage", Kind: change.Regular}
	before, after := change.Content{Data: []byte(textOf(lines[span.From:span.To]))}, change.Content{Data: []byte(textOf(fresh))}
	diff, _, _ := change.Compare(change.Entry{Old: side, New: side}, before, after) // there is no diff for equal texts
	if diff == nil {
		return nil
	}
	var hunks []hunk
	// growth is how many lines the hunks so far have added, less those that they removed.
	growth := 0
	for _, block := range diff.Blocks() {
		from := span.From + block.Added.From - growth
		hunks = append(hunks, hunk{change.Span{From: from, To: from + len(block.Removed)}, diff.Lines[block.Added.From:block.Added.To]})
		growth += block.Added.Len() - len(block.Removed)
	}
	return hunks
}

func countCode(lines []string) (count int) {
	for _, line := range lines {
		if isCode(line) {
			count++
		}
	}
	return count
}

// squeezed gives the code of some lines, without their layout and their comment lines.
func squeezed(lines []string) string {
	code := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !isCode(line) })
	return strings.Join(strings.Fields(strings.Join(code, "")), "")
}

func wordsIn(lines []string) map[string]bool {
	words := map[string]bool{}
	for _, name := range word.FindAllString(textOf(lines), -1) {
		words[name] = true
	}
	return words
}

// linesOf splits a text, and drops its line endings and its byte order mark.
func linesOf(text string) (lines []string) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

func textOf(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}
