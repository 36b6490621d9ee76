package repair

import (
	"cmp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review/change"
)

const (
	// maxCandidates is how many repairs of a window are weighed.
	maxCandidates = 2
	// A repair of more atoms than this restyles the code far more often than it fixes it.
	maxAtoms = 8
)

// A candidate is a small repair that parses and changes what the code does.
type candidate struct {
	repair
	shape
	// repaired is the file's lines with the repair made.
	repaired []string
}

// sift keeps the candidates with the largest gaps. It needs no model.
func (w *windowReview) sift(repairs []repair) []candidate {
	slices.SortStableFunc(repairs, func(a, b repair) int { return cmp.Compare(b.gap, a.gap) })
	var kept []candidate
	for _, proposed := range repairs {
		next, isCandidate := w.candidate(proposed)
		isSame := func(c candidate) bool { return c.at == next.at && slices.Equal(c.lines, next.lines) }
		if isCandidate && !slices.ContainsFunc(kept, isSame) {
			kept = append(kept, next)
		}
	}
	kept = kept[:min(len(kept), maxCandidates)]
	// Order from the bottom of the file upwards: each request discards the server's cache from its repair onwards.
	slices.SortStableFunc(kept, func(a, b candidate) int { return cmp.Compare(b.at.From, a.at.From) })
	return kept
}

// candidate accepts a repair if it is small, touches the change, and alters more than layout, comments or wording.
func (w *windowReview) candidate(next repair) (_ candidate, isCandidate bool) {
	if !next.restores {
		next.lines = w.file.with(next.edit).withoutComments(next.result(), w.code.text)
	}
	next.edit = next.trimmed(w.file)
	// Reject a repair that adds or removes a masked secret: the model cannot know the value, and would only be guessing.
	old := w.file.lines[next.at.From:next.at.To]
	altersMask := masksIn(old) != masksIn(next.lines)
	if altersMask || change.DropsUnrelatedLine(old, next.lines, "") || !next.touchesChange() {
		return candidate{}, false
	}
	after := w.file.with(next.edit)
	found := next.shape(w.file, after)
	// Every token lowers a text's probability, so a repair would score better just by dropping a comment.
	keepsComments := after.comments(next.result()) == w.file.comments(next.at)
	isSmall := found.size > 0 && found.size <= maxAtoms
	isTaste := (found.habit || found.renames) && !next.restores
	return candidate{next, found, after.lines}, isSmall && !isTaste && keepsComments && next.parses(w.file, after)
}

func masksIn(lines []string) int { return strings.Count(strings.Join(lines, "\n"), secrets.MaskPrefix) }

// touchesChange reports whether a repair alters an added line, or inserts lines beside the change, and stays within the
// lines that were scored.
func (r repair) touchesChange() bool {
	if r.at.From < r.reading.changed().From || r.at.To > r.reading.lines.To {
		return false
	}
	if r.at.Len() == 0 {
		return r.reading.borders(r.at.From)
	}
	return r.reading.adds(r.at)
}
