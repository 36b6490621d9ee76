package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

// Attachment is extra material for a finding, such as a fix or a test's output, as untrusted lines to show in a
// fixed-width font. Each line starts with a prefix that we add, such as "│ ", so that no forge or CI runner can take
// the line for a command.
type Attachment struct {
	Title string
	// IsDiff is set if the prefixes are a diff's "+" and "-".
	IsDiff bool
	Lines  []string
}

// Attachments returns whichever of these a finding has: a suggestion, related places, evidence and a fix.
func Attachments(finding review.Finding) (all []Attachment) {
	if finding.Replacement != "" {
		all = append(all, Attachment{Title: "Suggested", IsDiff: true, Lines: append(replaced(finding), marked("+", finding.Replacement)...)})
	}
	if len(finding.Related) > 0 {
		related := Attachment{Title: "Related"}
		for _, place := range finding.Related {
			line := "→ " + lineRange(place.Path, place.Line, place.EndLine) + "  " + safe.Flat(place.Message)
			related.Lines = append(related.Lines, strings.TrimSpace(line))
		}
		all = append(all, related)
	}
	if finding.Evidence != nil {
		all = append(all, evidenceOf(*finding.Evidence)...)
	}
	if len(finding.Fix) > 0 {
		fix := Attachment{Title: "Fix", IsDiff: true}
		if finding.Evidence.IsReproduced() {
			fix.Title = "Tested fix"
		}
		for _, edit := range finding.Fix {
			fix.Lines = append(fix.Lines, "@@ "+lineRange(edit.Path, edit.Line, edit.Line))
			fix.Lines = append(fix.Lines, marked("-", edit.Old)...)
			fix.Lines = append(fix.Lines, marked("+", edit.New)...)
		}
		all = append(all, fix)
	}
	return all
}

// replaced returns the lines that a suggestion removes. The report's excerpt may end before they do.
func replaced(finding review.Finding) (lines []string) {
	source := cmp.Or(finding.Source, &review.Excerpt{})
	for i, line := range source.Lines {
		if number := source.StartLine + i; finding.Line <= number && number <= finding.EndLine {
			lines = append(lines, "-"+line)
		}
	}
	if missing := finding.EndLine - finding.Line + 1 - len(lines); missing > 0 {
		lines = append(lines, "-… "+english.Plural(missing, "line", "")+" not shown")
	}
	return lines
}

var baseResults = map[review.BaseResult]string{
	review.BasePasses:         "It passes before the change.",
	review.BaseFailsAlike:     "It fails in the same way before the change.",
	review.BaseFailsOtherwise: "It fails in another way before the change.",
	review.BaseCannotRun:      "It cannot run before the change.",
}

func evidenceOf(evidence review.Evidence) (all []Attachment) {
	run := append(marked("$ ", evidence.Command), marked("│ ", evidence.Output)...)
	if evidence.State == "" {
		return []Attachment{{Title: "Evidence", Lines: run}}
	}
	// The test's path comes from the model, so it goes in the lines. Titles are displayed unescaped, and must be our
	// own text.
	test := append([]string{"@ " + safe.Flat(evidence.TestPath)}, marked("│ ", evidence.TestSource)...)
	if evidence.State != review.Reproduced {
		attempt := Attachment{Title: "Attempt to reproduce", Lines: sentences(evidence.Detail)}
		if evidence.TestSource != "" {
			attempt.Lines = slices.Concat(attempt.Lines, test, run)
		}
		return []Attachment{attempt}
	}
	verdict := sentences("It fails with the change, and passes with the fix. " + baseResults[evidence.OnBase] + " " + evidence.Detail)
	return []Attachment{{Title: "Failing test", Lines: test}, {Title: "Its output", Lines: append(run, verdict...)}}
}

// sentences wraps prose into prefixed lines, because no output format wraps an attachment.
func sentences(text string) []string {
	const width = 100
	return marked("· ", ansi.Wordwrap(safe.Flat(text), width, ""))
}

func marked(mark, text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, mark+strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// within returns as many lines as fit in room bytes, followed by a line that counts any that were left out.
func (a Attachment) within(room int) []string {
	for i, line := range a.Lines {
		room -= len(line) + 1
		if room < 0 {
			return append(a.Lines[:i:i], fmt.Sprintf("… and %d more lines", len(a.Lines)-i))
		}
	}
	return a.Lines
}

// MarkdownAttachments renders each of a finding's attachments as a collapsed <details> block, cut to about room bytes.
// Every line is indented by indent, so that the blocks can be nested in a list item.
func MarkdownAttachments(finding review.Finding, indent string, room int) string {
	var text strings.Builder
	for _, attachment := range Attachments(finding) {
		language := "text"
		if attachment.IsDiff {
			language = "diff"
		}
		lines := attachment.within(room)
		for i, line := range lines {
			lines[i] = safe.Line(line) // a line break in a path would start a line that has no prefix
		}
		block := "\n" + strings.TrimSuffix(folded(attachment.Title, safe.Fence(language, strings.Join(lines, "\n"))+"\n"), "\n")
		for line := range strings.Lines(block) {
			if line != "\n" {
				text.WriteString(indent)
			}
			text.WriteString(line)
		}
	}
	return text.String()
}

// flatAttachments joins a finding's attachments into one line, for formats whose messages cannot span lines. The result
// is empty or starts with a space.
func flatAttachments(finding review.Finding) string {
	const room = 1000
	finding.Replacement = "" // the one-line formats leave suggestions out
	var text strings.Builder
	for _, attachment := range Attachments(finding) {
		fmt.Fprintf(&text, " %s: %s", attachment.Title, strings.Join(attachment.within(room), " "))
	}
	return text.String()
}
