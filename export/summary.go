package export

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

const (
	maxTableRows    = 100
	maxMessageBytes = 2000
	maxScopeBytes   = 300
	// framingBytes is reserved for the headings, the <details> tags and the lines that say what was left out.
	framingBytes = 800
)

// SummaryOptions shape a summary.
type SummaryOptions struct {
	// Limit is in bytes.
	Limit int
	// RunURL, when set, links to the CI run that has the artifacts.
	RunURL string
	// LinesURL, when set, returns the URL of some lines of a file at a commit, or of the full file if first is 0.
	LinesURL func(commit, path string, first, last int) string
	// Dismissible adds the command that dismisses a finding.
	Dismissible bool
}

// Summary renders the report as one pull request comment: the verdict, the walkthrough, the blocking findings and the notes,
// with the other findings and the files collapsed below. To fit the limit, each part drops items from its end and says how
// many it left out. The blocking findings get all the room that remains after the walkthrough and the notes.
func Summary(report *review.Report, options SummaryOptions) string {
	outline, s := NewOutline(report), summary{report, options}
	blocks, others := byBlocking(Findings(report))
	opening := fmt.Sprintf("## %s %s\n\n", Mark(outline.State), outline.Verdict)
	if outline.Coverage != "" {
		opening += markdownCoverage(outline.Coverage) + "\n\n"
	}
	if len(outline.Walkthrough) > 0 {
		opening += "What it does, in the model's words:\n\n" + someOf(bullets(outline.Walkthrough), options.Limit/12, "point")
	}
	notes, closing := s.notes(outline), s.closing(outline)
	room := options.Limit - len(opening) - len(notes) - len(closing) - framingBytes

	blocking := s.blocking(blocks, room)
	room -= len(blocking)
	advice := folded(english.Plural(len(others), "finding does", "findings do")+" not block",
		someOf(s.items(others), room/2, "finding"))
	room -= len(advice)
	return opening + blocking + notes + advice + folded(Counts(report), s.table(room)) + closing
}

type summary struct {
	report *review.Report
	SummaryOptions
}

func (s summary) blocking(findings []Located, room int) string {
	if len(findings) == 0 {
		return ""
	}
	text := "### " + blockingCount(findings) + "\n\n" + someOf(s.items(findings), room, "finding")
	if s.Dismissible {
		text += "If a finding is wrong, anyone with write access can comment `/orangu dismiss <id> <reason>`.\n\n"
	}
	return text
}

func (s summary) notes(outline *Outline) string {
	if len(outline.Notes) == 0 {
		return ""
	}
	return "### Notes\n\n" + someOf(bullets(outline.Notes), s.Limit/6, "note")
}

// closing is the small print: what was reviewed, and by whom.
func (s summary) closing(outline *Outline) string {
	sentences := []string{safe.Clip(outline.Scope, maxScopeBytes)}
	for _, check := range outline.ChangeChecks {
		sentences = append(sentences, check.String())
	}
	if len(outline.Tools) > 0 {
		sentences = append(sentences, safe.Clip(outline.toolsLine(), maxMessageBytes))
	}
	about := safe.Markdown(strings.Join(sentences, ". ")) + "."
	parts := []string{credit(s.report)}
	if dollars := s.report.Dollars(); dollars > 0 {
		parts = append(parts, Dollars(dollars))
	}
	if s.RunURL != "" {
		parts = append(parts, "[job]("+s.RunURL+")")
	}
	return "<sub>" + about + "<br>" + strings.Join(parts, " · ") + "</sub>\n"
}

// folded wraps body in a collapsed <details> block, or returns "" for an empty body. title is not escaped, so it must
// be our own text.
func folded(title, body string) string {
	if body == "" {
		return ""
	}
	return "<details><summary>" + title + "</summary>\n\n" + body + "</details>\n\n"
}

func bullets(points []string) (items []string) {
	for _, point := range points {
		items = append(items, "- "+safe.MarkdownProse(safe.Clip(point, maxMessageBytes))+"\n")
	}
	return items
}

// items renders each finding as a list item, with its id and the id of each echo that must be dismissed separately.
func (s summary) items(findings []Located) []string {
	var items []string
	for _, finding := range findings {
		parts := []string{fmt.Sprintf("%s · %s · id `%s`", finding.Category.Title(), safe.Markdown(finding.Weight()), finding.ID())}
		for _, echo := range finding.Also {
			if !finding.SharesWaiverWith(echo.Finding) {
				parts = append(parts, fmt.Sprintf("also under %s `%s`", echo.Category.Title(), echo.ID()))
			}
		}
		details := strings.Join(parts, ", ")
		message := safe.MarkdownProse(safe.Clip(finding.Message, maxMessageBytes))
		item := fmt.Sprintf("- **%s**: %s<br><sub>%s</sub>\n", s.place(finding), message, details)
		items = append(items, item+MarkdownAttachments(finding.Finding, "  ", maxMessageBytes))
	}
	return items
}

// place links to the finding's lines, if they are in a commit.
func (s summary) place(finding Located) string {
	text, scope := safe.Markdown(finding.Location()), s.report.Scope
	if s.LinesURL == nil || scope.Uncommitted || finding.File.Path == "" {
		return text
	}
	commit := scope.Head
	if finding.File.Status == change.Deleted {
		commit = scope.Base
	}
	link := document.WebLink(s.LinesURL(commit, finding.File.Path, finding.Line, max(finding.Line, finding.EndLine)))
	if link == "" {
		return text
	}
	return "[" + text + "](" + link + ")"
}

// someOf joins as many lines as fit in room bytes, and says how many more are in report.json.
func someOf(lines []string, room int, noun string) string {
	var text strings.Builder
	for i, line := range lines {
		if text.Len()+len(line) > room {
			rest := english.Plural(len(lines)-i, "more "+noun, "more "+noun+"s")
			fmt.Fprintf(&text, "\nSee the artifact `report.json` for %s.\n", rest)
			break
		}
		text.WriteString(line)
	}
	if len(lines) > 0 {
		text.WriteString("\n")
	}
	return text.String()
}

// table has a row for each file.
func (s summary) table(room int) string {
	categories := shownCategories(s.report)
	var rows []string
	for _, file := range Files(s.report) {
		cells := []string{safe.Markdown(file.Path), fileState(file)}
		for _, category := range categories {
			shown := cellOf(file, category)
			cells = append(cells, cmp.Or(safe.Markdown(shown.words), Mark(shown.state)))
		}
		rows = append(rows, "| "+strings.Join(cells, " | ")+" |\n")
	}
	head := "| File | State |"
	for _, category := range categories {
		head += " " + category.Title() + " |"
	}
	head += "\n|---|---|" + strings.Repeat(":-:|", len(categories)) + "\n"
	room = min(room-len(head), len(strings.Join(rows[:min(len(rows), maxTableRows)], "")))
	if len(rows) == 0 || len(rows[0]) > room {
		head = ""
	}
	return head + someOf(rows, room, "file")
}
