package export

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

var banners = map[review.State]document.Banner{
	review.Passed:     {Text: "Approved", Colour: document.Green},
	review.Failed:     {Text: "Rejected", Colour: document.Red},
	review.Incomplete: {Text: "Incomplete", Colour: document.Amber},
}

var stateIcons = map[review.State]document.Icon{
	review.Passed:     document.Tick,
	review.Failed:     document.Cross,
	review.Incomplete: document.Query,
	review.Pending:    document.Query,
}

// Pages renders the report's outline for the PDF: the verdict, each finding with its code, and then the files. It reads
// nothing from disk, so a report produces the same pages on any machine.
func Pages(report *review.Report) *document.Document {
	outline := NewOutline(report)
	stamp := document.Stamp{
		Repository: report.Scope.Repository,
		Branch:     report.Scope.Branch,
		Version:    report.Version,
		Time:       report.StartedAt,
	}
	pages := stamp.OfBranch("Code review")
	if report.Reviewer.Model != "" {
		pages.Footer += " (" + report.Reviewer.Model + ")"
	}
	pages.Front = frontBlocks(stamp, report, outline)
	sections := []document.Section{{Title: change.Overall.Title(), Blocks: overallBlocks(outline)}}
	for _, section := range outline.Sections[1:] {
		sections = append(sections, document.Section{Title: section.Category.Title(), Blocks: findingBlocks(section)})
	}
	sections = append(sections, document.Section{Title: "Files", Blocks: fileBlocks(report)})
	pages.Sections = slices.DeleteFunc(sections, func(section document.Section) bool { return len(section.Blocks) == 0 })
	return pages
}

func frontBlocks(stamp document.Stamp, report *review.Report, outline *Outline) []document.Block {
	about := stamp.Facts()
	about.Add("Scope", outline.Scope)
	about.Add("Files", Counts(report))
	for _, check := range outline.ChangeChecks {
		about.Add(check.Title, check.Standing)
	}
	if report.Reviewer.Model != "" {
		about.Add("Reviewer", Model(report.Reviewer))
	}
	if len(outline.Tools) > 0 {
		about.Add(toolsTitle, strings.Join(outline.Tools, ", "))
	}
	if report.Reviewer.Person != "" {
		about.Add("Reviewer", report.Reviewer.Person)
	}
	banner := banners[outline.State]
	if outline.State == review.Passed && len(NotExamined(report)) > 0 {
		banner = document.Banner{Text: "Approved, but examined only in part", Colour: document.Grey}
	}
	if report.Scope.Shard != nil && outline.State == review.Passed {
		// One shard that passed does not approve the change.
		banner = banners[review.Incomplete]
	}
	blocks := []document.Block{banner, document.Notice(outline.Verdict + ".")}
	if outline.Coverage != "" {
		blocks = append(blocks, document.Paragraph{Text: document.Plain(outline.Coverage)})
	}
	blocks = append(blocks, about.Table())
	if counts := countsTable(outline); len(counts.Rows) > 0 {
		blocks = append(blocks, counts)
	}
	return blocks
}

// countsTable has the categories that have a finding or an unfinished check.
func countsTable(outline *Outline) document.Table {
	table := document.Table{Columns: []document.Column{
		{Title: "Category", Share: 3},
		{Title: "Findings", Share: 1, Align: document.Right},
		{Title: "Blocking", Share: 1, Align: document.Right},
		{Title: "Unfinished checks", Share: 1.5, Align: document.Right},
	}}
	for _, section := range outline.Sections {
		if section.Found > 0 || section.Unfinished > 0 {
			table.Rows = append(table.Rows, document.Row(section.Category.Title(),
				strconv.Itoa(section.Found), strconv.Itoa(section.Blocking), strconv.Itoa(section.Unfinished)))
		}
	}
	return table
}

// overallBlocks renders the Overall section from the outline's notes, walkthrough and summary, instead of from the section's
// flat Points. The front page already shows the other points, and this keeps the structure of the model's Markdown.
func overallBlocks(outline *Outline) []document.Block {
	var notes document.List
	for _, line := range outline.Notes {
		notes.Items = append(notes.Items, []document.Block{document.Paragraph{Text: document.Plain(line)}})
	}
	blocks := commentary("What the change does, in the model's words:", outline.Walkthrough)
	blocks = append(blocks, commentary("The model's summary, which does not decide the verdict:", outline.Summary)...)
	if len(notes.Items) > 0 {
		blocks = append(blocks, document.Aside("Notes:"), notes)
	}
	return append(blocks, findingBlocks(outline.Sections[0])...)
}

func commentary(title string, points []string) []document.Block {
	if len(points) == 0 {
		return nil
	}
	var list document.List
	for _, point := range points {
		list.Items = append(list.Items, document.Prose(point))
	}
	return []document.Block{document.Aside(title), list}
}

// shortTitles leave more room for the paths.
var shortTitles = map[change.Category]string{change.TestSuite: "Tests", change.Documentation: "Docs"}

func fileBlocks(report *review.Report) []document.Block {
	if len(report.Files) == 0 {
		return nil
	}
	categories := shownCategories(report)
	table := document.Table{Columns: []document.Column{{Title: "File", Share: 7}, {Title: "State", Share: 3}}}
	share := 1.0
	if slices.ContainsFunc(report.Files, isPartlyExamined) {
		share = 1.5 // for words in place of marks
	}
	for _, category := range categories {
		title := cmp.Or(shortTitles[category], category.Title())
		table.Columns = append(table.Columns, document.Column{Title: title, Share: share, Align: document.Centre})
	}
	for _, file := range report.Files {
		state := stateWithGaps(file)
		if by := approver(file); by != "" {
			state += ", as approved by " + by
		}
		row := []document.Text{document.Plain(file.Path), {{Text: state, Colour: cmp.Or(banners[file.State()].Colour, document.Grey)}}}
		for _, category := range categories {
			row = append(row, cellText(cellOf(file, category)))
		}
		table.Rows = append(table.Rows, row)
	}
	if !slices.ContainsFunc(report.Files, func(file review.File) bool { return len(file.Unexamined) > 0 }) {
		return []document.Block{table}
	}
	return []document.Block{table, document.Aside(Mark(review.Unexamined) + " stands for " + notExamined + ".")}
}

func cellText(shown cell) document.Text {
	switch {
	case shown.state == review.Unexamined:
		return document.Muted(Mark(shown.state)) // the columns are too narrow for the words
	case shown.words != "":
		return document.Muted(shown.words)
	default:
		return document.Text{{Icon: stateIcons[shown.state]}}
	}
}

func findingBlocks(section Section) []document.Block {
	var blocks []document.Block
	for _, finding := range section.Findings {
		parts := append([]document.Block{findingHeading(finding)}, document.Prose(finding.Message)...)
		if finding.Source != nil {
			parts = append(parts, excerpt(finding))
		}
		blocks = append(blocks, document.Group{Blocks: parts})
		for _, attachment := range Attachments(finding.Finding) {
			lines := document.Verbatim(strings.Join(attachment.Lines, "\n"))
			blocks = append(blocks, document.Group{Blocks: []document.Block{document.Aside(attachment.Title + ":"), lines}})
		}
	}
	return blocks
}

func findingHeading(finding Located) document.Heading {
	details := document.Span{Text: "   " + finding.Details(), Colour: document.Grey}
	if finding.Blocks() {
		details.Colour = document.Red
	}
	text := document.Text{{Text: finding.Location(), Bold: true}, details}
	if finding.Blocks() && finding.Waivable() {
		text = append(text, document.Span{Text: "   id\u00a0" + finding.ID(), Colour: document.Grey})
	}
	return document.Heading{Text: text, Minor: true}
}

func excerpt(finding Located) document.Code {
	code := document.Code{File: finding.File.Path, Start: finding.Source.StartLine, Marked: map[int]bool{}}
	for i, line := range finding.Source.Lines {
		number := code.Start + i
		code.Marked[i] = number >= finding.Line && number <= finding.EndLine
		code.Lines = append(code.Lines, document.Plain(line))
	}
	return code
}
