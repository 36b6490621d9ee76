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
	ErrFixApplied  = errors.New("this fix is already applied")
	ErrFixOverlaps = errors.New("another fix has changed the lines that this one replaces; review the file again")
	ErrLinesEdited = errors.New("the lines that this fix replaces have been edited since the review; review the file again")
)

const byteOrderMark = "\uFEFF"

// Fixer applies the fixes of one reviewed file, one at a time and in any order. A fix names its lines as they were
// reviewed, so the Fixer follows those lines through the earlier fixes, and through edits made in an editor.
type Fixer struct {
	reviewed []string
	// applied is in the order of the file.
	applied []splice
}

// NewFixer gives nil unless text is what the file held when it was reviewed.
func NewFixer(file review.File, text string) *Fixer {
	lines := linesOf(text)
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
	// Moved holds those edits of the finding's Fix that are still to be made, each at its present line.
	Moved []review.Edit

	applied []splice
}

// Fit makes the patch for a finding's replacement or fix, given the file's present text.
// Call [Fixer.Record] once the patch is written.
func (f *Fixer) Fit(finding review.Finding, text string) (Patch, error) {
	wanted, err := f.splicesOf(finding)
	if err != nil {
		return Patch{}, err
	}
	now := linesOf(text)
	earlier := f.stillApplied(now)
	moves := movesBetween(spliced(f.reviewed, earlier), now)
	patch := Patch{applied: slices.Clone(earlier)}
	var edits []review.Edit
	for _, whole := range wanted {
		changed := whole.trimmed(f.reviewed)
		// Two fixes may share an edit, such as an import that both need.
		if slices.ContainsFunc(earlier, changed.equal) {
			continue
		}
		if slices.ContainsFunc(earlier, whole.overlaps) {
			return Patch{}, ErrFixOverlaps
		}
		start, found := moves.find(whole.from+growth(earlier[:whole.indexIn(earlier)]), whole.to-whole.from)
		if !found {
			return Patch{}, ErrLinesEdited
		}
		edits = append(edits, review.Edit{
			Line: start + changed.from - whole.from + 1,
			Old:  textOf(f.reviewed[changed.from:changed.to]),
			New:  textOf(changed.lines),
		})
		if whole.edit != nil {
			moved := *whole.edit
			moved.Line = start + 1
			patch.Moved = append(patch.Moved, moved)
		}
		patch.applied = slices.Insert(patch.applied, whole.indexIn(patch.applied), changed)
	}
	if len(edits) == 0 {
		return Patch{}, ErrFixApplied
	}
	if patch.Text, err = patchKeepingEnd(text, edits); err != nil {
		return Patch{}, err
	}
	patch.Rows = rowsBetween(now, linesOf(patch.Text))
	if patch.Rows == nil {
		return Patch{}, errors.New("this fix cannot be shown as a diff, so it is not applied")
	}
	return patch, nil
}

// Record notes that a patch has been written to the file.
func (f *Fixer) Record(patch Patch) { f.applied = patch.applied }

// splicesOf gives a finding's replacement, or else the edits of its fix, in the order of the file.
func (f *Fixer) splicesOf(finding review.Finding) (all []splice, err error) {
	holds := func(from, to int) bool { return 0 <= from && from <= to && to <= len(f.reviewed) }
	if finding.Replacement != "" {
		if finding.EndLine < finding.Line || !holds(finding.Line-1, finding.EndLine) {
			return nil, review.ErrStaleFix
		}
		lines := linesOf(strings.TrimRight(finding.Replacement, "\r\n") + "\n")
		return []splice{{from: finding.Line - 1, to: finding.EndLine, lines: lines}}, nil
	}
	for _, edit := range finding.Fix {
		from, to := edit.Line-1, edit.EndLine()
		if !holds(from, to) || !slices.Equal(f.reviewed[from:to], linesOf(edit.Old)) {
			return nil, review.ErrStaleFix
		}
		all = append(all, splice{from: from, to: to, lines: linesOf(edit.New), edit: &edit})
	}
	slices.SortStableFunc(all, func(a, b splice) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) })
	return all, nil
}

// stillApplied leaves out what has been undone or rewritten in an editor, so that such a fix can be applied again.
func (f *Fixer) stillApplied(now []string) (kept []splice) {
	moves := movesBetween(spliced(f.reviewed, f.applied), now)
	for i, applied := range f.applied {
		if moves.isIntact(applied.from+growth(f.applied[:i]), len(applied.lines)) {
			kept = append(kept, applied)
		}
	}
	return kept
}

// patchKeepingEnd is [review.Patch] for edits whose lines all end in a newline, which the text's last line may not.
func patchKeepingEnd(text string, edits []review.Edit) (string, error) {
	if strings.HasSuffix(text, "\n") || len(linesOf(text)) == 0 {
		return review.Patch(text, edits)
	}
	patched, err := review.Patch(text+change.WithEndingsOf(text, "\n"), edits)
	return withoutEnding(patched), err
}

// splice puts lines in place of the reviewed lines [from:to].
type splice struct {
	from, to int
	lines    []string
	// edit is what it was made from, or nil for a replacement.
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

// indexIn counts the splices that lie above this one. They are in the order of the file.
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

// linesOf gives a text's lines without their endings, and without a byte order mark.
func linesOf(text string) (lines []string) {
	for line := range strings.Lines(strings.TrimPrefix(text, byteOrderMark)) {
		lines = append(lines, withoutEnding(line))
	}
	return lines
}

func withoutEnding(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
}

// textOf ends each line with a newline.
func textOf(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}
