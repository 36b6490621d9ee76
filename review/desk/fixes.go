package desk

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// These say why a fix is refused.
var (
	ErrFileChanged = errors.New("the file has changed since it was reviewed, or is not UTF-8; review it again")
	ErrFixApplied  = errors.New("this fix is already applied")
	ErrFixOverlaps = errors.New("another fix has changed the lines that this one replaces; review the file again")
	ErrLinesEdited = errors.New("the lines that this fix replaces have been edited since the review; review the file again")
)

// Fixer applies the fixes of one reviewed file, one at a time and in any order. A fix names its lines as they were
// reviewed, so the Fixer follows those lines through the earlier fixes, and through edits made in an editor.
type Fixer struct {
	reviewed []string
	// applied is in the order of the file.
	applied []splice
}

// NewFixer returns nil unless text is exactly the content that was reviewed.
func NewFixer(file review.File, text string) *Fixer {
	lines := change.LinesOf(text)
	if change.DigestOf(lines) != file.Digest {
		return nil
	}
	return &Fixer{reviewed: lines}
}

// Patch is a fix, fitted to the file as it is now.
type Patch struct {
	// Text is the file with the fix. It keeps the line endings, the byte order mark and a missing final newline.
	Text string
	// Rows is the diff from the file as it is now to Text.
	Rows []change.Row
	// Moved has the edits of the finding's Fix that are not yet applied, each at its current line.
	Moved []review.Edit

	edits   []review.Edit
	applied []splice
}

// ApplyTo makes the patch's edits in a copy of the file that has the same line numbers, such as one with its secrets masked.
func (p Patch) ApplyTo(text string) (string, error) {
	lines := change.LinesOf(text)
	edits := slices.Clone(p.edits)
	for i, edit := range edits {
		if edit.EndLine() > len(lines) {
			return "", review.ErrStaleFix
		}
		edits[i].Old = change.JoinLines(lines[edit.Line-1 : edit.EndLine()])
	}
	return review.PatchLines(text, edits)
}

// Fit makes the patch for a finding's replacement or fix, given the file's present text.
// Call [Fixer.Record] once the patch is written.
func (f *Fixer) Fit(finding review.Finding, text string) (Patch, error) {
	wanted, err := f.splicesOf(finding)
	if err != nil {
		return Patch{}, err
	}
	now := change.LinesOf(text)
	earlier := f.stillApplied(now)
	moves := movesBetween(spliced(f.reviewed, earlier), now)
	patch := Patch{applied: slices.Clone(earlier)}
	for _, untrimmed := range wanted {
		changed := untrimmed.trimmed(f.reviewed)
		// Two fixes may share an edit, such as an import that both need.
		if slices.ContainsFunc(earlier, changed.equal) {
			continue
		}
		if slices.ContainsFunc(earlier, untrimmed.overlaps) {
			return Patch{}, ErrFixOverlaps
		}
		start, found := moves.find(untrimmed.from+growth(earlier[:untrimmed.indexIn(earlier)]), untrimmed.to-untrimmed.from)
		if !found {
			return Patch{}, ErrLinesEdited
		}
		patch.edits = append(patch.edits, review.Edit{
			Line: start + changed.from - untrimmed.from + 1,
			Old:  change.JoinLines(f.reviewed[changed.from:changed.to]),
			New:  change.JoinLines(changed.lines),
		})
		if untrimmed.edit != nil {
			moved := *untrimmed.edit
			moved.Line = start + 1
			patch.Moved = append(patch.Moved, moved)
		}
		patch.applied = slices.Insert(patch.applied, untrimmed.indexIn(patch.applied), changed)
	}
	if len(patch.edits) == 0 {
		return Patch{}, ErrFixApplied
	}
	if patch.Text, err = review.PatchLines(text, patch.edits); err != nil {
		return Patch{}, err
	}
	patch.Rows = rowsBetween(now, change.LinesOf(patch.Text))
	if patch.Rows == nil {
		return Patch{}, errors.New("this fix cannot be shown as a diff, so it is not applied")
	}
	return patch, nil
}

// Record notes that a patch has been written to the file.
func (f *Fixer) Record(patch Patch) { f.applied = patch.applied }

// Follow returns where some reviewed lines are in the file's present text. It reports false if any of them was edited.
func (f *Fixer) Follow(reviewed change.Span, text string) (_ change.Span, found bool) {
	if reviewed.From < 0 || reviewed.To > len(f.reviewed) {
		return change.Span{}, false
	}
	start, found := movesBetween(f.reviewed, change.LinesOf(text)).find(reviewed.From, reviewed.Len())
	return change.Span{From: start, To: start + reviewed.Len()}, found
}

// splicesOf returns a finding's replacement, or else the edits of its fix, in the order of the file.
func (f *Fixer) splicesOf(finding review.Finding) (all []splice, err error) {
	inRange := func(from, to int) bool { return 0 <= from && from <= to && to <= len(f.reviewed) }
	if finding.Replacement != "" {
		if finding.EndLine < finding.Line || !inRange(finding.Line-1, finding.EndLine) {
			return nil, review.ErrStaleFix
		}
		lines := change.LinesOf(strings.TrimRight(finding.Replacement, "\r\n") + "\n")
		return []splice{{from: finding.Line - 1, to: finding.EndLine, lines: lines}}, nil
	}
	for _, edit := range finding.Fix {
		from, to := edit.Line-1, edit.EndLine()
		if !inRange(from, to) || !slices.Equal(f.reviewed[from:to], change.LinesOf(edit.Old)) {
			return nil, review.ErrStaleFix
		}
		all = append(all, splice{from: from, to: to, lines: change.LinesOf(edit.New), edit: &edit})
	}
	slices.SortStableFunc(all, func(a, b splice) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) })
	return all, nil
}

// stillApplied returns the applied splices that are still intact. A fix that was undone or rewritten in an editor is
// left out, so that it can be applied again.
func (f *Fixer) stillApplied(now []string) (kept []splice) {
	moves := movesBetween(spliced(f.reviewed, f.applied), now)
	for i, applied := range f.applied {
		if moves.isIntact(applied.from+growth(f.applied[:i]), len(applied.lines)) {
			kept = append(kept, applied)
		}
	}
	return kept
}

// splice replaces the reviewed lines [from:to] with lines.
type splice struct {
	from, to int
	lines    []string
	// edit is the edit that the splice came from, or nil if it came from a finding's Replacement.
	edit *review.Edit
}

func (s splice) equal(other splice) bool {
	return s.from == other.from && s.to == other.to && slices.Equal(s.lines, other.lines)
}

func (s splice) overlaps(other splice) bool { return s.from < other.to && other.from < s.to }

// trimmed leaves out the lines at either end that the splice would put back unchanged.
func (s splice) trimmed(reviewed []string) splice {
	for s.from < s.to && len(s.lines) > 0 && reviewed[s.from] == s.lines[0] {
		s.from++
		s.lines = s.lines[1:]
	}
	for s.from < s.to && len(s.lines) > 0 && reviewed[s.to-1] == s.lines[len(s.lines)-1] {
		s.to--
		s.lines = s.lines[:len(s.lines)-1]
	}
	return s
}

// indexIn counts how many of splices, which are in file order, lie above s.
func (s splice) indexIn(splices []splice) (count int) {
	for count < len(splices) && splices[count].to <= s.from {
		count++
	}
	return count
}

// growth is how many lines the splices add in all. It is negative if they remove more.
func growth(splices []splice) (lines int) {
	for _, s := range splices {
		lines += len(s.lines) - (s.to - s.from)
	}
	return lines
}

// spliced applies splices that are in the order of the file.
func spliced(lines []string, splices []splice) []string {
	lines = slices.Clone(lines)
	for _, s := range slices.Backward(splices) {
		lines = slices.Replace(lines, s.from, s.to, s.lines...)
	}
	return lines
}
