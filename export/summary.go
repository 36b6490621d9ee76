package export

import (
	"cmp"
	"fmt"
	"slices"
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

// Located is a finding with its file and category.
type Located struct {
	review.Finding
	File     *review.File
	Category change.Category
}

// Echoed lists the same finding under other categories.
func (l Located) Echoed() (echoes []Located) {
	for _, check := range l.File.Checks {
		for _, other := range check.Findings {
			if other.Echoes != "" && other.Echoes == l.Fingerprint {
				echoes = append(echoes, Located{other, l.File, check.Category})
			}
		}
	}
	return echoes
}

// Titles names every category under which the finding was made.
func (l Located) Titles() string {
	titles := []string{l.Category.Title()}
	for _, echo := range l.Echoed() {
		titles = append(titles, echo.Category.Title())
	}
	return strings.Join(slices.Compact(titles), ", ")
}

// Findings lists each finding once: those that block first, then by severity.
func Findings(report *review.Report) []Located {
	var all []Located
	for file, check := range report.Checks() {
		for _, finding := range check.Findings {
			if finding.Echoes == "" {
				all = append(all, Located{finding, file, cmp.Or(finding.Category, check.Category)})
			}
		}
	}
	weight := func(f Located) int { return slices.Index([]bool{f.Blocks(), f.Stands(), true}, true) }
	slices.SortStableFunc(all, func(a, b Located) int {
		return cmp.Or(cmp.Compare(weight(a), weight(b)), a.Severity.Compare(b.Severity))
	})
	return all
}

// Summary is the report as one comment. If it is too long it is cut between
// findings, the least weighty first, and says how many are left out.
func Summary(report *review.Report, options SummaryOptions) string {
	var text strings.Builder
	fmt.Fprintf(&text, "## %s %s\n\n%s. %s.\n\n", Mark(report.State()), Verdict(report), safe.Markdown(Scope(report.Scope)), Counts(report))
	var notes []string
	for _, note := range Notes(report) {
		notes = append(notes, "- "+safe.MarkdownProse(note)+"\n")
	}
	if report.Reviewer.Model != "" {
		notes = append(notes, "- "+safe.MarkdownProse(Measured(report.Reviewer))+"\n")
	}
	writeSome(&text, notes, options.Limit/6, "note")
	writeTable(&text, report, text.Len()+options.Limit/3)

	var items []string
	for _, finding := range Findings(report) {
		finding.Message = safe.Clip(finding.Message, maxMessageBytes)
		parts := []string{fmt.Sprintf("- %s, %s `%s`", finding.Category.Title(), FindingItem(finding.File.Path, finding.Finding), finding.ID())}
		for _, echo := range finding.Echoed() {
			parts = append(parts, fmt.Sprintf("also under %s `%s`", echo.Category.Title(), echo.ID()))
		}
		items = append(items, strings.Join(parts, ", ")+"\n")
	}
	if len(items) > 0 {
		text.WriteString("### Findings\n\n")
		writeSome(&text, items, options.Limit-closingBytes, "finding")
	}
	if options.Dismissible && report.State() == review.Failed {
		text.WriteString("With write access, dismiss a finding by commenting `/orangu dismiss <id> <reason>`, then run the job again.\n\n")
	}
	text.WriteString(Credit(report))
	if options.RunURL != "" {
		fmt.Fprintf(&text, " · [artifacts](%s)", options.RunURL)
	}
	return text.String() + "\n"
}

// writeSome writes a block of lines for as long as the text stays within limit.
func writeSome(text *strings.Builder, lines []string, limit int, noun string) {
	for i, line := range lines {
		if text.Len()+len(line) > limit {
			fmt.Fprintf(text, "\nThe artifact `report.json` holds %s.\n", english.Plural(len(lines)-i, "more "+noun, "more "+noun+"s"))
			break
		}
		text.WriteString(line)
	}
	if len(lines) > 0 {
		text.WriteString("\n")
	}
}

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
	shown := 0
	for _, state := range []review.State{review.Failed, review.Incomplete, review.Skipped, review.Passed} {
		for _, file := range report.FilesIn(state) {
			cells := []string{safe.Markdown(file.Path), FileState(file)}
			for _, category := range change.Categories() {
				cells = append(cells, Cell(file, category))
			}
			row := "| " + strings.Join(cells, " | ") + " |"
			if rows = append(rows, row+"\n"); len(rows) <= maxTableRows {
				shown += len(row) + 1
			}
		}
	}
	writeSome(text, rows, min(limit, text.Len()+shown), "file")
}

// FileState is a file's state, with the reason if it is skipped.
func FileState(file review.File) string {
	if file.State() == review.Skipped {
		return "skipped: " + file.Skip.Title()
	}
	return string(file.State())
}

// Cell is the mark of a file under a category, or "" if it has no such check.
func Cell(file review.File, category change.Category) string {
	for _, check := range file.Checks {
		if check.Category == category {
			return Mark(check.State())
		}
	}
	return ""
}
