package fix

// When a small model rewrites a passage, it also drops lines, closes blocks and adds unused imports. This file takes
// the fix from the reply, and discards the rest.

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

// hunk replaces a span of a file's lines with new lines.
type hunk struct {
	old change.Span
	new []string
}

// codeIn returns the lines of a reply's first fenced block.
func codeIn(reply string) ([]string, error) {
	lines := change.LinesOf(reply)
	isFence := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "```") }
	lines = lines[slices.IndexFunc(lines, isFence)+1:]
	end := slices.IndexFunc(lines, isFence)
	if end < 0 {
		return nil, errNoCode
	}
	return lines[:end], nil
}

// merge returns the edits that make the model's fix. prose is the finding's message, without quoted code.
func (p passage) merge(code []string, prose string) ([]review.Edit, error) {
	var imports []string
	if span := importsIn(code); p.hasImportsApart() && !slices.ContainsFunc(code[:span.From], isStatement) {
		imports, code = code[span.From:span.To], code[span.To:]
	}
	hunks := p.bodyHunks(change.LinesOf(strings.Trim(change.JoinLines(code), "\n")))
	if err := p.refuseExcess(hunks, prose); err != nil {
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
		old := change.JoinLines(p.lines[hunk.old.From:hunk.old.To])
		edits = append(edits, review.Edit{Line: hunk.old.From + 1, Old: old, New: change.JoinLines(hunk.new)})
	}
	return edits, nil
}

// refuseExcess refuses hunks that rewrite the code around the fault, or that delete code. Only the flagged lines may be
// replaced by unrelated code, or be deleted if the finding asks for that. The other lines of the fault, such as a
// permission check between a source and its sink, may be edited but not lost.
func (p passage) refuseExcess(hunks []hunk, prose string) error {
	others := 0
	for _, hunk := range hunks {
		inFault := max(min(hunk.old.To, p.fault.To)-max(hunk.old.From, p.fault.From), 0)
		others += hunk.old.Len() - inFault
	}
	if others > maxOtherLines {
		return errRewrites
	}
	before := p.lines[p.body.From:p.body.To]
	after := slices.Clone(before)
	for _, hunk := range slices.Backward(hunks) {
		removed, added := onlyCode(p.lines[hunk.old.From:hunk.old.To]), onlyCode(hunk.new)
		deletes := len(removed) > 0 && len(added) == 0 || change.DropsUnrelatedLine(removed, added, prose)
		if deletes && !p.asksForRemoval(prose) {
			return errDeletes
		}
		after = slices.Replace(after, hunk.old.From-p.body.From, hunk.old.To-p.body.From, hunk.new...)
	}
	for _, lost := range change.LostLines(before, onlyCode(after), prose) {
		if at := p.body.From + lost; isCode(p.lines[at]) && (at < p.flagged.From || at >= p.flagged.To) {
			return errDeletes
		}
	}
	return nil
}

func isStatement(line string) bool { return isCode(line) && !preamble.MatchString(line) }

// coveredBy returns the part of the body that the reply's code rewrites, since a model may write out more or less than
// it was asked for. That is the span around the flagged lines that shares most lines with the code. Each line outside the
// fault lowers a span's score, but less than a shared line raises it. Otherwise a reply that repeats a function's heading
// and edits its body would be nested inside that function.
func (p passage) coveredBy(code []string) change.Span {
	const sharedLineScore = 3
	best, highest := p.flagged, math.MinInt
	for from := p.flagged.From; from >= p.body.From; from-- {
		for to := p.flagged.To; to <= p.body.To; to++ {
			outside := slices.Concat(p.lines[from:max(from, p.fault.From)], p.lines[min(to, p.fault.To):to])
			score := sharedLineScore*countShared(p.lines[from:to], code) - len(slices.DeleteFunc(outside, isBlank))
			if score > highest {
				best, highest = change.Span{From: from, To: to}, score
			}
		}
	}
	return best
}

// countShared counts the lines that two texts have in common. Indentation and blank lines do not count.
func countShared(some, others []string) (count int) {
	unmatched := map[string]int{}
	for _, line := range some {
		unmatched[strings.TrimSpace(line)]++
	}
	for _, line := range others {
		if line = strings.TrimSpace(line); line != "" && unmatched[line] > 0 {
			unmatched[line]--
			count++
		}
	}
	return count
}

// bodyHunks returns the model's edits to the body, or nil unless the model changed the fault or added lines near it. It
// ignores changes to layout alone. Away from the fault, it also ignores deletions, and lines added before or after the
// body.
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
		if squeezed(old) != squeezed(next.new) && (isAtFault || !isAround && slices.ContainsFunc(next.new, isCode)) {
			isFixed = isFixed || isAtFault || len(old) == 0 && gap < margin
			kept = append(kept, next)
		}
	}
	if !isFixed {
		return nil
	}
	return kept
}

// importHunks returns hunks for those of the reply's imports that provide a used word. It never removes an import.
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
		// If the model has added a name to an existing import, its line replaces the old one.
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

// widens reports whether line contains every word of old.
func widens(line, old string) bool {
	has, names := wordsIn([]string{line}), word.FindAllString(old, -1)
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !has[name] })
}

// hunksOf compares a span of a file's lines with its new version.
func hunksOf(lines []string, span change.Span, fresh []string) []hunk {
	diff := change.CompareLines(lines[span.From:span.To], fresh)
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

// onlyCode leaves out blank lines and comment lines.
func onlyCode(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !isCode(line) })
}

// squeezed returns the code of some lines, without their white space and their comment lines.
func squeezed(lines []string) string {
	return strings.Join(strings.Fields(strings.Join(onlyCode(lines), "")), "")
}

func wordsIn(lines []string) map[string]bool {
	words := map[string]bool{}
	for _, name := range word.FindAllString(change.JoinLines(lines), -1) {
		words[name] = true
	}
	return words
}
