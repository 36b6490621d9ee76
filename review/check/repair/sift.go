package repair

import (
	"cmp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/secrets"
)

const (
	// maxCandidates is how many repairs of a window are weighed.
	maxCandidates = 2
	// A repair of more atoms than this restyles the code far more often than it mends it.
	maxAtoms = 8
)

// A candidate is a small repair that parses and changes what the code does.
type candidate struct {
	repair
	shape
	// repaired is the file's lines with the repair made.
	repaired []string
}

// sift keeps the repairs with the largest gaps, of those that bear on the change
// and alter more than layout, comments or wording. It needs no model.
func (r *reading) sift(repairs []repair) []candidate {
	slices.SortStableFunc(repairs, func(a, b repair) int { return cmp.Compare(b.gap, a.gap) })
	var kept []candidate
	for _, next := range repairs {
		if !next.restores {
			next.lines = r.file.with(next.edit).withoutComments(next.result(), r.code.text)
		}
		next.edit = next.trimmed(r.file)
		isRepeat := slices.ContainsFunc(kept, func(c candidate) bool {
			return c.at == next.at && slices.Equal(c.lines, next.lines)
		})
		// The model cannot know what a mask stands for, and would only guess at a secret.
		altersMask := masksIn(r.file.lines[next.at.From:next.at.To]) != masksIn(next.lines)
		if isRepeat || altersMask || !next.bearsOnChange() {
			continue
		}
		after := r.file.with(next.edit)
		found := next.shape(r.file, after)
		// Any text is unlikely, so a repair that dropped a comment would gain by that alone.
		keepsComments := after.comments(next.result()) == r.file.comments(next.at)
		isSmall := found.size > 0 && found.size <= maxAtoms
		isTaste := (found.habit || found.renames) && !next.restores
		if isSmall && !isTaste && keepsComments && next.parses(r.file, after) {
			kept = append(kept, candidate{next, found, after.lines})
		}
	}
	kept = kept[:min(len(kept), maxCandidates)]
	// The last in the file comes first, since the server's cache is cut back for each.
	slices.SortStableFunc(kept, func(a, b candidate) int { return cmp.Compare(b.at.From, a.at.From) })
	return kept
}

func masksIn(lines []string) int { return strings.Count(strings.Join(lines, "\n"), secrets.MaskPrefix) }

// bearsOnChange reports whether a repair alters an added line, or inserts
// lines beside the change, and stays within what was scored.
func (r repair) bearsOnChange() bool {
	if r.at.From < r.scan.changed().From || r.at.To > r.scan.lines.To {
		return false
	}
	if r.at.Len() == 0 {
		return r.scan.borders(r.at.From)
	}
	return r.scan.adds(r.at)
}
