package document

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/internal/safe"
)

// Duplicates has a chapter for each similarity. link gives the address of some lines, or "".
func Duplicates(stamp Stamp, report *duplicates.Report, link func(path string, first, last int) string) *Document {
	d, about := stamp.document("Duplicate code", cmp.Or(stamp.Branch, "nobranch"), ""), stamp.facts()
	about.add("Threshold", export.Percent(report.Threshold))
	about.add("Files", fmt.Sprint(report.Files))
	about.add("Functions", fmt.Sprint(report.Functions))
	about.add("Groups", fmt.Sprint(len(report.Groups)))
	d.Front = []Block{about.table(), Paragraph{muted(strings.Join(export.DuplicatesFacts(report), ". ") + ".")}}
	if len(report.Groups) == 0 {
		d.Front = append(d.Front, Paragraph{bold("No copies were found.")})
	}
	where := func(f duplicates.Function) Text {
		return Text{{Text: f.Location(), Link: link(f.Path, f.StartLine, f.EndLine)}}
	}
	chapters := map[int][]Block{}
	for _, group := range report.Groups {
		table := Table{Columns: []Column{{Share: 3}, {Share: 4}, {Share: 2.6, Align: Right}}, Rows: [][]Text{{bold(group.Representative.FullName()), where(group.Representative), nil}}}
		closest := 0.0
		for _, c := range group.Copies {
			table.Rows, closest = append(table.Rows, []Text{plain(c.FullName()), where(c.Function), muted(export.Likeness(c))}), max(closest, c.Similarity)
		}
		head := Text{{Text: group.Representative.FullName(), Bold: true}, {Text: fmt.Sprintf("   unifying saves about %d lines", group.LinesSaved), Colour: Grey}}
		percent := int(closest*100 + 1e-9)
		chapters[percent] = append(chapters[percent], Heading{Text: head, Minor: true}, table)
	}
	for _, percent := range slices.Backward(slices.Sorted(maps.Keys(chapters))) {
		d.Sections = append(d.Sections, Section{Title: fmt.Sprintf("%d%% similar", percent), Blocks: chapters[percent]})
	}
	return d
}

// ConsoleLines splits what a terminal showed into lines, without its styling.
func ConsoleLines(text string) []string {
	lines := []string{}
	for line := range strings.Lines(text) {
		lines = append(lines, safe.Unstyled(line))
	}
	return lines
}

// Console keeps the text line for line.
func Console(stamp Stamp, lines []string) *Document {
	d, code := stamp.document("Console", cmp.Or(stamp.Branch, "nobranch"), ""), Code{Bare: true}
	for _, line := range lines {
		code.Lines = append(code.Lines, plain(line))
	}
	if d.Front = []Block{code}; len(lines) == 0 {
		d.Front = []Block{Paragraph{muted("There is no text.")}}
	}
	return d
}
