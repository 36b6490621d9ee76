package export

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// The appendix repeats only the start of a message, to say which finding the code belongs to.
const maxCaptionBytes = 300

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

// Pages paints the report's outline for the PDF, with a front page and an appendix of code. It takes
// nothing from the disk, so a report gives the same pages anywhere.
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
	pages.Front = frontPage(stamp, report, outline)
	pages.Sections = []document.Section{overallPages(report, outline)}
	for _, section := range outline.Sections[1:] {
		pages.Sections = append(pages.Sections, document.Section{
			Title:  section.Category.Title(),
			Blocks: findingBlocks(section),
		})
	}
	pages.Sections = append(pages.Sections, conclusionPages(outline), appendixPages(outline))
	return pages
}

func frontPage(stamp document.Stamp, report *review.Report, outline *Outline) []document.Block {
	about := stamp.Facts()
	about.Add("Scope", outline.Scope)
	about.Add("Files", Counts(report))
	if report.Reviewer.Model != "" {
		about.Add("Reviewer", Model(report.Reviewer)+". "+outline.Measured+".")
	}
	if report.Reviewer.Person != "" {
		about.Add("Reviewer", report.Reviewer.Person)
	}
	banner := banners[outline.State]
	if report.Scope.Shard != nil && outline.State == review.Passed {
		// One shard that passed does not approve the change.
		banner = banners[review.Incomplete]
	}
	return []document.Block{about.Table(), countsTable(outline), banner, document.Aside(outline.Verdict + ".")}
}

func countsTable(outline *Outline) document.Table {
	table := document.Table{Columns: []document.Column{
		{Title: "Category", Share: 3},
		{Title: "Findings", Share: 1, Align: document.Right},
		{Title: "Blocking", Share: 1, Align: document.Right},
		{Title: "Unfinished", Share: 1, Align: document.Right},
	}}
	for _, section := range outline.Sections {
		if section.Category == change.Overall && section.Found == 0 && section.Unfinished == 0 {
			continue
		}
		table.Rows = append(table.Rows, document.Row(section.Category.Title(),
			strconv.Itoa(section.Found), strconv.Itoa(section.Blocking), strconv.Itoa(section.Unfinished)))
	}
	return table
}

// overallPages paints the outline's notes and summary in place of the section's points. The front page
// has the others, and here there is room for the structure of the model's words.
func overallPages(report *review.Report, outline *Outline) document.Section {
	var notes document.List
	lines := outline.Notes
	if outline.Whole != "" {
		lines = append([]string{wholeTitle + ": " + outline.Whole}, lines...)
	}
	for _, line := range lines {
		notes.Items = append(notes.Items, []document.Block{document.Paragraph{Text: document.Plain(line)}})
	}
	blocks := slices.Concat([]document.Block{notes},
		commentary("The model's walkthrough", outline.Walkthrough), commentary("The model's summary", outline.Summary))
	if findings := findingBlocks(outline.Sections[0]); len(findings) > 0 {
		blocks = append(blocks, document.Head("Findings"))
		blocks = append(blocks, findings...)
	}
	if len(report.Files) == 0 {
		blocks = append(blocks, document.Aside("There are no files in this review."))
	} else {
		blocks = append(blocks, document.Head("Files"), filesTable(report.Files))
	}
	return document.Section{Title: change.Overall.Title(), Blocks: blocks}
}

func commentary(title string, points []string) []document.Block {
	if len(points) == 0 {
		return nil
	}
	var list document.List
	for _, point := range points {
		list.Items = append(list.Items, document.Prose(point))
	}
	return []document.Block{document.Head(title), document.Aside("It is commentary, and does not decide the verdict."), list}
}

// categoryColumns have titles that are short enough for one line.
var categoryColumns = map[change.Category]document.Column{
	change.Code:          {Title: "Code", Share: 1.05, Align: document.Centre},
	change.Security:      {Title: "Security", Share: 1.55, Align: document.Centre},
	change.Memory:        {Title: "Memory", Share: 1.55, Align: document.Centre},
	change.Performance:   {Title: "Perf.", Share: 1.05, Align: document.Centre},
	change.TestSuite:     {Title: "Tests", Share: 1.05, Align: document.Centre},
	change.Documentation: {Title: "Docs", Share: 1.05, Align: document.Centre},
}

func filesTable(files []review.File) document.Table {
	table := document.Table{Columns: []document.Column{{Title: "File", Share: 4.6}, {Title: "State", Share: 2}}}
	for _, category := range change.Categories() {
		table.Columns = append(table.Columns, categoryColumns[category])
	}
	for _, file := range files {
		state := document.Text{{Text: fileState(file), Colour: cmp.Or(banners[file.State()].Colour, document.Grey)}}
		row := []document.Text{document.Plain(file.Path), state}
		for _, category := range change.Categories() {
			row = append(row, document.Text{{Icon: stateIcons[stateUnder(file, category)]}})
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func findingBlocks(section Section) []document.Block {
	var blocks []document.Block
	for _, finding := range section.Findings {
		blocks = append(blocks, findingHeading(finding))
		blocks = append(blocks, document.Prose(finding.Message)...)
		if finding.Replacement != "" {
			blocks = append(blocks, document.Aside("Suggested:"), document.Verbatim(finding.Replacement))
		}
	}
	if section.Remark != "" {
		blocks = append(blocks, document.Aside(section.Remark+"."))
	}
	return blocks
}

func findingHeading(finding Located) document.Heading {
	details := document.Span{Text: "   " + finding.Details(), Colour: document.Grey}
	if finding.Blocks() {
		details.Colour = document.Red
	}
	return document.Heading{Text: document.Text{{Text: finding.Location(), Bold: true}, details}, Minor: true}
}

func conclusionPages(outline *Outline) document.Section {
	var files document.List
	for _, outcome := range outline.Outcomes {
		line := document.Text{
			{Text: outcome.Label + ": "},
			{Text: outcome.Path, Bold: true},
			{Text: outcome.Aside(), Colour: document.Grey},
		}
		files.Items = append(files.Items, []document.Block{document.Paragraph{Text: line}})
	}
	return document.Section{Title: "Conclusion", Blocks: []document.Block{document.Notice(outline.Verdict), files}}
}

func appendixPages(outline *Outline) document.Section {
	var blocks []document.Block
	hasSource := func(finding Located) bool { return finding.Source != nil }
	for _, section := range outline.Sections {
		if slices.ContainsFunc(section.Findings, hasSource) {
			blocks = append(blocks, document.Head(section.Category.Title()))
		}
		for _, finding := range section.Findings {
			if hasSource(finding) {
				caption := document.Aside(safe.Clip(safe.Flat(finding.Message), maxCaptionBytes))
				blocks = append(blocks, findingHeading(finding), caption, excerpt(finding))
			}
		}
	}
	if len(blocks) == 0 {
		blocks = []document.Block{document.Aside("No finding points at a line.")}
	}
	return document.Section{Title: "Appendix", Blocks: blocks}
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
