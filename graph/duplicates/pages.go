package duplicates

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/export/document"
)

// The first groups of each kind are shown with the start of their code.
const groupsWithCode, linesOfCode = 50, 24

// Project is what pages take from outside the report. Either may be nil.
type Project struct {
	// Link gives the web address of some lines of a file, or "".
	Link func(path string, first, last int) string
	// Text gives a file's content, with its secrets masked.
	Text func(path string) string
}

// Pages has the groups that would save most, or with a limit of 0 all: the functions, and then the blocks.
func (r *Report) Pages(stamp document.Stamp, project Project, limit int) *document.Document {
	about := stamp.Facts()
	about.Add("Threshold", Percent(r.Threshold))
	about.Add("Files", strconv.Itoa(r.Files))
	about.Add("Functions", strconv.Itoa(r.Functions))
	about.Add("Groups", strconv.Itoa(len(r.Groups)))
	pages := stamp.OfBranch("Duplicate code")
	pages.Front = []document.Block{about.Table(), document.Aside(strings.Join(r.allFacts(), ". ") + ".")}
	if len(r.Groups) == 0 {
		pages.Front = append(pages.Front, document.Notice("No copies were found."))
	}
	shown := r.first(limit)
	if len(shown) < len(r.Groups) {
		pages.Front = append(pages.Front, document.Aside(fmt.Sprintf("These are the %d that would save most; --limit 0 lists all.", limit)))
	}
	functions, blocks := document.Section{Title: "Copied functions"}, document.Section{Title: "Copied blocks"}
	for _, group := range shown {
		section := &functions
		if group.Kind == Blocks {
			section = &blocks
		}
		parts := group.table(project)
		if project.Text != nil && len(section.Blocks) < groupsWithCode {
			parts = append(parts, group.Representative.code(project.Text(group.Representative.Path))...)
		}
		section.Blocks = append(section.Blocks, document.Group{Blocks: parts})
	}
	isEmpty := func(section document.Section) bool { return len(section.Blocks) == 0 }
	pages.Sections = slices.DeleteFunc([]document.Section{functions, blocks}, isEmpty)
	return pages
}

func (g Group) table(project Project) []document.Block {
	place := func(f Function) document.Text {
		span := document.Span{Text: f.Location()}
		if project.Link != nil {
			span.Link = project.Link(f.Path, f.StartLine, f.EndLine)
		}
		return document.Text{span}
	}
	name := g.nameOf(g.Representative)
	table := document.Table{
		Columns: []document.Column{{Share: 3}, {Share: 4}, {Share: 2.6, Align: document.Right}},
		Rows:    [][]document.Text{{document.Plain(name), place(g.Representative), nil}},
	}
	for _, other := range g.Copies {
		row := []document.Text{document.Plain(g.nameOf(other.Function)), place(other.Function), document.Muted(g.details(other))}
		table.Rows = append(table.Rows, row)
	}
	head := slices.Concat(document.Bold(name), document.Muted("   unifying "+g.saving()))
	return []document.Block{document.Heading{Text: head, Minor: true}, table}
}

// code shows nothing of a file that has become too short since it was compared.
func (f Function) code(text string) []document.Block {
	lines := document.Verbatim(text).Lines
	if f.EndLine > len(lines) {
		return nil
	}
	end := min(f.EndLine, f.StartLine+linesOfCode-1)
	blocks := []document.Block{document.Code{Start: f.StartLine, Lines: lines[f.StartLine-1 : end]}}
	if end < f.EndLine {
		blocks = append(blocks, document.Aside(fmt.Sprintf("And %s.", english.Plural(f.EndLine-end, "more line", "more lines"))))
	}
	return blocks
}
