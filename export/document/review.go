package document

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/highlight"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

var (
	banners      = map[review.State]Banner{review.Passed: {"Approved", Green}, review.Failed: {"Rejected", Red}, review.Incomplete: {"Incomplete", Amber}}
	stateIcons   = map[review.State]Icon{review.Passed: Tick, review.Failed: Cross, review.Incomplete: Query, review.Pending: Query}
	tokenColours = map[highlight.Kind]Colour{highlight.Keyword: 0xA626A4, highlight.Literal: 0x0B6E4F, highlight.Comment: Grey, highlight.Function: 0x1758B3}
)

// Review lays out a report. It takes nothing from the disk, so it is the same anywhere.
func Review(report *review.Report) *Document {
	stamp := Stamp{report.Scope.Repository, report.Scope.Branch, report.Version, report.StartedAt}
	d := stamp.document("Code review", cmp.Or(stamp.Branch, "nobranch"), report.Reviewer.Model)
	about, counts := stamp.facts(), Table{Columns: []Column{{"Category", 3, Left}, {"Findings", 1, Right}, {"Blocking", 1, Right}, {"Unfinished", 1, Right}}}
	about.add("Scope", export.Scope(report.Scope))
	about.add("Files", export.Counts(report))
	if report.Reviewer.Model != "" {
		about.add("Reviewer", report.Reviewer.Model+". "+export.Measured(report.Reviewer)+".")
	}
	if report.Reviewer.Person != "" {
		about.add("Reviewer", report.Reviewer.Person)
	}
	d.Sections = []Section{overall(report)}
	var appendix []Block
	for _, category := range export.Sections() {
		section, row, sources := categorySection(report, category)
		if appendix = append(appendix, sources...); category != change.Overall || len(section.Blocks) > 0 {
			counts.Rows = append(counts.Rows, row)
		}
		if category != change.Overall {
			d.Sections = append(d.Sections, section)
		} else {
			d.Sections[0].Blocks = append(section.Blocks, d.Sections[0].Blocks...)
		}
	}
	banner := banners[report.State()]
	if report.Scope.Shard != nil && report.State() == review.Passed {
		banner = banners[review.Incomplete]
	}
	d.Front = []Block{about.table(), counts, banner, Paragraph{muted(export.Verdict(report) + ".")}}
	if len(appendix) == 0 {
		appendix = []Block{Paragraph{muted("No finding points at a line.")}}
	}
	d.Sections = append(d.Sections, conclusion(report), Section{Title: "Appendix", Blocks: appendix})
	return d
}

func overall(report *review.Report) Section {
	section, notes := Section{Title: "Overall"}, List{}
	for _, note := range export.Notes(report) {
		notes.Items = append(notes.Items, []Block{Paragraph{plain(note)}})
	}
	section.Blocks = []Block{notes}
	if len(report.Overall.Summary) > 0 {
		var points List
		for _, point := range report.Overall.Summary {
			points.Items = append(points.Items, Prose(point))
		}
		section.Blocks = append(section.Blocks, Heading{Text: plain("The model's summary")}, Paragraph{muted("It is commentary, and does not decide the verdict.")}, points)
	}
	files := Table{Columns: []Column{{"File", 4.6, Left}, {"State", 2, Left}}}
	for _, title := range []string{"Code", "Security", "Memory", "Perf.", "Tests", "Docs"} {
		files.Columns = append(files.Columns, Column{title, map[bool]float64{false: 1.05, true: 1.55}[len(title) > len("Tests")], Centre})
	}
	for _, file := range report.Files {
		row := []Text{plain(file.Path), {{Text: export.FileState(file), Colour: cmp.Or(banners[file.State()].Colour, Grey)}}}
		for _, category := range change.Categories() {
			var cell Text
			if at := slices.IndexFunc(file.Checks, func(check review.Check) bool { return check.Category == category }); at >= 0 {
				cell = Text{{Icon: stateIcons[file.Checks[at].State()]}}
			}
			row = append(row, cell)
		}
		files.Rows = append(files.Rows, row)
	}
	if len(files.Rows) == 0 {
		section.Blocks = append(section.Blocks, Paragraph{muted("There are no files in this review.")})
	} else {
		section.Blocks = append(section.Blocks, Heading{Text: plain("Files")}, files)
	}
	return section
}

// categorySection also gives the category's row on the front page, and its part of the appendix.
func categorySection(report *review.Report, category change.Category) (section Section, row []Text, sources []Block) {
	section.Title = category.Title()
	findings, blocking := export.FindingsUnder(report, category), 0
	unfinished, _ := export.Unfinished(report, category)
	for _, found := range findings {
		weight := Span{Text: "   " + export.Weight(found.Finding), Colour: Grey}
		if found.Blocks() {
			blocking, weight.Colour = blocking+1, Red
		}
		head := Heading{Text: Text{{Text: export.Location(found.File.Path, found.Finding), Bold: true}, weight}, Minor: true}
		section.Blocks = append(append(section.Blocks, head), Prose(found.Message)...)
		if found.Replacement != "" {
			section.Blocks = append(section.Blocks, Paragraph{muted("Suggested:")}, verbatim(found.Replacement))
		}
		if found.Source != nil {
			sources = append(sources, head, Paragraph{muted(safe.Clip(safe.Flat(found.Message), 300))}, source(found.File.Path, found.Finding))
		}
	}
	if remark := export.CategoryRemark(report, category); remark != "" {
		section.Blocks = append(section.Blocks, Paragraph{muted(remark + ".")})
	}
	if len(sources) > 0 {
		sources = slices.Insert(sources, 0, Block(Heading{Text: plain(section.Title)}))
	}
	return section, []Text{plain(section.Title), plain(fmt.Sprint(len(findings))), plain(fmt.Sprint(blocking)), plain(fmt.Sprint(unfinished))}, sources
}

func source(path string, finding review.Finding) Code {
	code := Code{Start: finding.Source.StartLine, Marked: map[int]bool{}}
	for i, line := range finding.Source.Lines {
		spans := plain(line)
		if code.Marked[i] = code.Start+i >= finding.Line && code.Start+i <= finding.EndLine; code.Marked[i] {
			spans = nil
			for _, token := range highlight.Line(path, line) {
				spans = append(spans, Span{Text: token.Text, Bold: true, Colour: tokenColours[token.Kind]})
			}
		}
		code.Lines = append(code.Lines, spans)
	}
	return code
}

func conclusion(report *review.Report) Section {
	var files List
	for _, line := range export.Conclusion(report) {
		files.Items = append(files.Items, []Block{Paragraph{Text{{Text: line.Label + ": "}, {Text: line.Path, Bold: true}, {Text: line.Aside(), Colour: Grey}}}})
	}
	return Section{Title: "Conclusion", Blocks: []Block{Paragraph{bold(export.Verdict(report))}, files}}
}
