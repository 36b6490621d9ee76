package fix

// A small model cannot look anything up, so it is given the few lines of the change that are relevant to a finding.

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

// changes is the reviewed change, with its lines numbered as in the report.
type changes struct {
	// diffs have their secrets masked.
	diffs    []*change.Diff
	findings []export.Located
}

// changesOf leaves out a file that cannot be read or has been edited since the review. A fix can be tried without it.
func changesOf(ctx context.Context, p *project.Project, last *review.Report) changes {
	all := changes{findings: export.Findings(last)}
	plan, err := p.Plan(ctx, sameScope(last, p.Root(), nil))
	if err != nil {
		return all
	}
	defer plan.Close()
	digests := map[string]string{}
	for _, file := range last.Files {
		digests[file.Path] = file.Digest
	}
	for i, item := range plan.Items() {
		if item.Skip != "" || len(all.diffs) == maxChangedFiles {
			continue
		}
		if diff := plan.Read(i).Diff; diff != nil && change.DigestOf(diff.Lines) == digests[item.Path()] {
			before, masker := secrets.Masker{}.Lines(item.Path(), diff.Before())
			after, _ := masker.Lines(item.Path(), diff.Lines)
			all.diffs = append(all.diffs, diff.WithLines(before, after))
		}
	}
	return all
}

func (c changes) isFlagged(path string, line int) bool {
	return slices.ContainsFunc(c.findings, func(found export.Located) bool {
		return found.File.Path == path && found.Line <= line && line <= found.EndLine
	})
}

// nameInMessage matches the identifiers in a message: words that are quoted, follow a dot, or contain an underscore.
var nameInMessage = regexp.MustCompile("[`'.]([A-Za-z_]\\w{3,})|\\b([A-Za-z]+_\\w+)")

// mentioning returns the added lines that use a name from the finding's message, except those that are in the passage
// or have a finding of their own.
func (c changes) mentioning(found export.Located, part passage) (lines []string) {
	// A data flow's message names its source and sink, such as `request`, which many unrelated lines use. The lines
	// that matter are already in the passage.
	if len(found.Related) > 0 && found.Related[0].Path == found.File.Path {
		return nil
	}
	names := map[string]bool{}
	for _, groups := range nameInMessage.FindAllStringSubmatch(found.Message, -1) {
		names[groups[1]+groups[2]] = true
	}
	shown := part.shown()
	for _, diff := range c.diffs {
		for _, row := range diff.Rows {
			line := strings.TrimSpace(row.Text)
			if row.Op != change.Add || !isReference(line) || strings.Contains(shown, line) {
				continue
			}
			usesName := slices.ContainsFunc(word.FindAllString(line, -1), func(name string) bool { return names[name] })
			if usesName && !c.isFlagged(diff.Entry.Path(), row.New) {
				lines = append(lines, diff.Entry.Path()+": "+line)
			}
			if len(lines) == maxReferenceLines {
				return lines
			}
		}
	}
	return lines
}

// replacedBy returns the lines that the change removed where the finding's line now is, if that edit was short.
func (c changes) replacedBy(found export.Located) (lines []string) {
	at := slices.IndexFunc(c.diffs, func(diff *change.Diff) bool { return diff.Entry.Path() == found.File.Path })
	if at < 0 {
		return nil
	}
	for _, block := range c.diffs[at].Blocks() {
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

// isReference reports whether a line may be shown to the model for reference. A line with a masked secret may not,
// since the same mask may stand for another secret in the file that is being edited.
func isReference(line string) bool {
	return isCode(line) && len(line) <= maxReferenceBytes && !secrets.IsMasked(line)
}
