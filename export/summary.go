package export

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

const (
	maxTableRows    = 100
	maxMessageBytes = 2000
	// closingBytes is kept free for the lines that say what was left out.
	closingBytes = 1000
)

// SummaryOptions shape a summary.
type SummaryOptions struct {
	// Limit is in bytes.
	Limit int
	// RunURL, when set, links to the run that holds the artifacts.
	RunURL string
	// Dismissible adds the command that dismisses a finding.
	Dismissible bool
}

// Summary is the report as one comment on a request. If it is too long it is cut between findings, the
// least weighty first, and says how many are left out. The notes get at most a sixth of the limit and the
// table of files a third, so that neither can crowd out the findings.
func Summary(report *review.Report, options SummaryOptions) string {
	outline := NewOutline(report)
	var text strings.Builder
	fmt.Fprintf(&text, "## %s %s\n\n", Mark(outline.State), outline.Verdict)
	fmt.Fprintf(&text, "%s. %s.\n\n", safe.Markdown(outline.Scope), Counts(report))
	if len(outline.Walkthrough) > 0 {
		text.WriteString("What it does, in the model's words:\n\n")
		writeSome(&text, bullets(outline.Walkthrough), options.Limit/12, "point")
	}
	if outline.Whole != "" {
		fmt.Fprintf(&text, "%s %s: %s.\n\n", Mark(outline.WholeState), wholeTitle, safe.Markdown(outline.Whole))
	}
	writeSome(&text, noteItems(outline), options.Limit/6, "note")
	writeTable(&text, report, text.Len()+options.Limit/3)
	if items := findingItems(report); len(items) > 0 {
		text.WriteString("### Findings\n\n")
		writeSome(&text, items, options.Limit-closingBytes, "finding")
	}
	if options.Dismissible && outline.State == review.Failed {
		text.WriteString("With write access, dismiss a finding by commenting `/orangu dismiss <id> <reason>`. " +
			"That counts from the job's next run.\n\n")
	}
	text.WriteString(credit(report))
	if dollars := report.Dollars(); dollars > 0 {
		text.WriteString(" · " + Dollars(dollars))
	}
	if options.RunURL != "" {
		fmt.Fprintf(&text, " · [artifacts](%s)", options.RunURL)
	}
	return text.String() + "\n"
}

func noteItems(outline *Outline) []string {
	items := bullets(outline.Notes)
	if outline.Measured != "" {
		items = append(items, bullets([]string{outline.Measured})...)
	}
	return items
}

func bullets(points []string) (items []string) {
	for _, point := range points {
		items = append(items, "- "+safe.MarkdownProse(safe.Clip(point, maxMessageBytes))+"\n")
	}
	return items
}

// findingItems gives the ID of each echo too, since each is dismissed by its own.
func findingItems(report *review.Report) []string {
	var items []string
	for _, finding := range Findings(report) {
		finding.Message = safe.Clip(finding.Message, maxMessageBytes)
		body := markdownFinding(finding, Weight(finding.Finding))
		parts := []string{fmt.Sprintf("- %s, %s `%s`", finding.Category.Title(), body, finding.ID())}
		for _, echo := range finding.Also {
			parts = append(parts, fmt.Sprintf("also under %s `%s`", echo.Category.Title(), echo.ID()))
		}
		items = append(items, strings.Join(parts, ", ")+"\n")
	}
	return items
}

// writeSome writes a block of lines for as long as the whole text stays within limit.
func writeSome(text *strings.Builder, lines []string, limit int, noun string) {
	for i, line := range lines {
		if text.Len()+len(line) > limit {
			rest := english.Plural(len(lines)-i, "more "+noun, "more "+noun+"s")
			fmt.Fprintf(text, "\nThe artifact `report.json` holds %s.\n", rest)
			break
		}
		text.WriteString(line)
	}
	if len(lines) > 0 {
		text.WriteString("\n")
	}
}

// writeTable has a row for each file. Those that need attention come first, and so survive a cut.
func writeTable(text *strings.Builder, report *review.Report, limit int) {
	if len(report.Files) == 0 {
		return
	}
	text.WriteString("| File | State |")
	for _, category := range change.Categories() {
		text.WriteString(" " + category.Title() + " |")
	}
	text.WriteString("\n|---|---|" + strings.Repeat(":-:|", len(change.Categories())) + "\n")

	var rows []string
	for _, state := range []review.State{review.Failed, review.Incomplete, review.Skipped, review.Passed} {
		for _, file := range report.FilesIn(state) {
			rows = append(rows, tableRow(file))
		}
	}
	endOfLastRow := text.Len()
	for _, row := range rows[:min(len(rows), maxTableRows)] {
		endOfLastRow += len(row)
	}
	writeSome(text, rows, min(limit, endOfLastRow), "file")
}

func tableRow(file review.File) string {
	cells := []string{safe.Markdown(file.Path), fileState(file)}
	for _, category := range change.Categories() {
		cells = append(cells, Mark(stateUnder(file, category)))
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}
