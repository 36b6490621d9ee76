package fix

// A small model cannot look anything up, so it is given the few lines of the change that bear on a finding.

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/project"
)

const (
	maxChangedFiles   = 200
	maxReferenceLines = 6
	maxReferenceBytes = 200
)

// changes holds the diffs of the reviewed files, with their secrets masked.
type changes []*change.Diff

// changesOf gives nothing if the change cannot be read, since a fix can be tried without it.
func changesOf(ctx context.Context, p *project.Project, last *review.Report) (all changes) {
	plan, err := p.Plan(ctx, sameScope(last, p.Root(), nil))
	if err != nil {
		return nil
	}
	defer plan.Close()
	for i, item := range plan.Items() {
		if item.Skip != "" || len(all) == maxChangedFiles {
			continue
		}
		if diff := plan.Read(i).Diff; diff != nil {
			before, masker := secrets.Masker{}.Lines(item.Path(), diff.Before())
			after, _ := masker.Lines(item.Path(), diff.Lines)
			all = append(all, diff.WithLines(before, after))
		}
	}
	return all
}

// nameInMessage matches the words of a message that name code: they are quoted, follow a dot, or hold an underscore.
var nameInMessage = regexp.MustCompile("[`'.]([A-Za-z_]\\w{3,})|\\b([A-Za-z]+_\\w+)")

// mentioning gives the added lines outside a passage that use a name from the finding's message.
func (c changes) mentioning(found export.Located, part passage) (lines []string) {
	// A data flow's message names the request and the sink, which any line may use. Its places are in the passage.
	if len(found.Related) > 0 && found.Related[0].Path == found.File.Path {
		return nil
	}
	names := map[string]bool{}
	for _, groups := range nameInMessage.FindAllStringSubmatch(found.Message, -1) {
		names[groups[1]+groups[2]] = true
	}
	shown := part.shown()
	for _, diff := range c {
		for _, row := range diff.Rows {
			line := strings.TrimSpace(row.Text)
			if row.Op != change.Add || !isReference(line) || strings.Contains(shown, line) {
				continue
			}
			if slices.ContainsFunc(word.FindAllString(line, -1), func(name string) bool { return names[name] }) {
				lines = append(lines, diff.Entry.Path()+": "+line)
			}
			if len(lines) == maxReferenceLines {
				return lines
			}
		}
	}
	return lines
}

// replacedBy gives the few lines that the change has replaced with the finding's.
func (c changes) replacedBy(found export.Located) (lines []string) {
	at := slices.IndexFunc(c, func(diff *change.Diff) bool { return diff.Entry.Path() == found.File.Path })
	if at < 0 {
		return nil
	}
	for _, block := range c[at].Blocks() {
		isShort := max(len(block.Removed), block.Added.Len()) <= margin
		if !isShort || !block.Added.Overlaps(change.Span{From: found.Line - 1, To: found.Line}) {
			continue
		}
		for _, row := range block.Removed {
			if line := strings.TrimSpace(row.Text); isReference(line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// isReference leaves out a line with a mask, whose number may stand for another secret in the file that is edited.
func isReference(line string) bool {
	return isCode(line) && len(line) <= maxReferenceBytes && !secrets.IsMasked(line)
}
