package git

import (
	"bytes"
	"context"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Anchor marks the findings that lie within one hunk of git's own diff, since a forge accepts comments only there. Both
// sides must be committed.
func (r *Repo) Anchor(ctx context.Context, entry change.Entry, findings []*review.Finding) error {
	if entry.New.ID == "" || entry.Whole || len(findings) == 0 {
		return nil
	}
	if !entry.Old.Exists() {
		// A new file is one hunk of added lines.
		for _, finding := range findings {
			if finding.Line > 0 {
				finding.Anchor = &review.Anchor{}
			}
		}
		return nil
	}
	patch, err := r.invoke(ctx, invocation{args: []string{
		"diff", "--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/", "--unified=3",
		"--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic", entry.Old.ID, entry.New.ID,
	}})
	if err != nil {
		return err
	}
	files, _, err := gitdiff.Parse(bytes.NewReader(patch))
	if err != nil {
		return err
	}
	for _, file := range files {
		for _, hunk := range file.TextFragments {
			anchorIn(hunk, findings)
		}
	}
	return nil
}

func anchorIn(hunk *gitdiff.TextFragment, findings []*review.Finding) {
	// A file-level finding has line 0, and must not fall in any hunk.
	first := max(hunk.NewPosition, 1)
	last := hunk.NewPosition + hunk.NewLines - 1
	for _, finding := range findings {
		if int64(finding.Line) >= first && int64(finding.EndLine) <= last {
			finding.Anchor = &review.Anchor{OldLine: oldLine(hunk, int64(finding.EndLine))}
		}
	}
}

// oldLine returns the former number of a line in the hunk, or 0 if it was added.
func oldLine(hunk *gitdiff.TextFragment, wanted int64) int {
	before, after := hunk.OldPosition, hunk.NewPosition
	for _, line := range hunk.Lines {
		if line.Op == gitdiff.OpContext && after == wanted {
			return int(before)
		}
		if line.Old() {
			before++
		}
		if line.New() {
			after++
		}
	}
	return 0
}
