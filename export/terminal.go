package export

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

const (
	// maxRecapped limits the closing list of blocking findings, so that the verdict stays on screen however many there are.
	maxRecapped = 10
	// recapWidth is the width of that list when the terminal's width is unknown.
	recapWidth = 120
)

var stateStyles = map[review.State]tty.Style{
	review.Passed:     tty.Green,
	review.Failed:     tty.Red,
	review.Incomplete: tty.Yellow,
	review.Skipped:    tty.Dim,
	review.Unexamined: tty.Dim,
	review.Pending:    tty.Dim,
}

// terminal renders one report.
type terminal struct {
	*bufio.Writer
	Options
}

// Terminal writes the report by file, with the code of each finding. The verdict and what to do about it
// come last, where they stay in view.
func Terminal(w io.Writer, report *review.Report, options Options) error {
	outline, t := NewOutline(report), terminal{bufio.NewWriter(w), options}
	t.prose("", tty.Bold, outline.Scope)
	t.points("What it does, in the model's words:", outline.Walkthrough)
	t.files(report)
	t.changeChecks(report, outline.ChangeChecks)
	if len(outline.Notes) > 0 {
		fmt.Fprintln(t)
	}
	for _, note := range outline.Notes {
		t.prose(t.Colour.Paint(tty.Yellow, "!")+" ", "", note)
	}
	t.points("The model's summary, which does not decide the verdict:", outline.Summary)
	state := t.Colour.Paint(tty.Bold.With(stateStyles[outline.State]), strings.ToUpper(string(outline.State)))
	fmt.Fprintf(t, "\n%s  %s\n", state, outline.Verdict)
	if outline.Coverage != "" {
		t.prose("", "", outline.Coverage)
	}
	if report.Reviewer.Person == "" {
		t.nextSteps(report)
	}
	if model := Model(report.Reviewer); model != "" {
		fmt.Fprintln(t)
		if len(outline.Tools) > 0 {
			t.prose("", tty.Dim, outline.toolsLine())
		}
		t.prose("", tty.Dim, Counts(report)+" · "+model+" · "+Cost(report))
	}
	return t.Flush()
}

// prose wraps untrusted text. lead starts the first line, and later lines are indented by its width.
func (t terminal) prose(lead string, style tty.Style, text string) {
	indent := ansi.StringWidth(lead)
	for _, line := range tty.Wrap(text, t.Width-indent) {
		if style != "" {
			line = t.Colour.Paint(style, line)
		}
		fmt.Fprintln(t, lead+line)
		lead = strings.Repeat(" ", indent)
	}
}

func (t terminal) points(heading string, points []string) {
	if len(points) > 0 {
		fmt.Fprintf(t, "\n%s\n", t.Colour.Paint(tty.Dim, heading))
	}
	for _, point := range points {
		t.prose("  • ", "", point)
	}
}

// nextSteps lists the blocking findings again, since they may have scrolled away, and says what to do next.
func (t terminal) nextSteps(report *review.Report) {
	blocks, others := byBlocking(Findings(report))
	if tally := tallyOf(blocks, others); tally != "" {
		fmt.Fprintf(t, "\n%s\n", tally)
	}
	width := t.Width
	if width == 0 {
		width = recapWidth
	}
	for _, finding := range blocks[:min(len(blocks), maxRecapped)] {
		lead := "  " + finding.ID() + "  " + t.Colour.Line(tty.Cyan, finding.Location()) + "  "
		fmt.Fprintln(t, lead+ansi.Truncate(safe.Flat(finding.Message), width-ansi.StringWidth(lead), "…"))
	}
	if len(blocks) > maxRecapped {
		fmt.Fprintf(t, "  and %d more above\n", len(blocks)-maxRecapped)
	}
	switch {
	case len(blocks) == 0:
	case t.Pipeline:
		t.prose("", "", "Push a fix. If a finding is wrong, comment on the pull request: /orangu dismiss ID REASON")
	case slices.ContainsFunc(blocks, func(finding Located) bool { return finding.Evidence.IsReproduced() }):
		t.prose("", "", "To apply the tested fixes: orangu fix --run. If a finding is wrong: orangu dismiss ID REASON")
	default:
		t.prose("", "", "Fix the code, and review again. If a finding is wrong: orangu dismiss ID REASON")
	}
	if len(Causes(report)) > 0 {
		t.prose("", "", "Each line with a ! above says why checks are unfinished, and what to do.")
	}
}

// tallyOf says how many findings block, and how many more are advice.
func tallyOf(blocks, others []Located) string {
	advice := 0
	for _, finding := range others {
		if finding.Stands() {
			advice++
		}
	}
	switch {
	case len(blocks) > 0 && advice > 0:
		return blockingCount(blocks) + ", and " + english.Plural(advice, "more is", "more are") + " advice:"
	case len(blocks) > 0:
		return blockingCount(blocks) + ":"
	case advice > 0:
		return english.Plural(advice, "finding is", "findings are") + " advice, and none blocks."
	}
	return ""
}

// FileLine is a file's state on one line.
func FileLine(file review.File, colour tty.Colour) string {
	name := file.Path
	if file.OldPath != "" {
		name = file.OldPath + " → " + name
	}
	if file.Status == change.Deleted && file.State() == review.Passed && isPartlyExamined(file) {
		name += " (deleted)" // explains why so little of the file was examined
	}
	state := file.State()
	style := stateStyles[state]
	line := colour.Paint(style, Mark(state)) + " " + colour.Line(tty.Bold, name) + "  " + colour.Line(style, stateWithGaps(file))
	if state == review.Passed && isPartlyExamined(file) {
		line += " " + colour.Line(tty.Dim, "("+examinedIn(file)+")")
	}
	return line
}

// files prints each file with its findings. A blank line follows a file only if it has findings.
func (t terminal) files(report *review.Report) {
	shown, pointers := map[*review.File][]Located{}, map[*review.File][]string{}
	for _, finding := range inReportOrder(report) {
		shown[finding.File] = append(shown[finding.File], finding)
		for _, echo := range finding.Also {
			if echo.File != finding.File {
				pointers[echo.File] = append(pointers[echo.File], echo.Location()+" is part of the finding at "+finding.Location()+".")
			}
		}
	}
	needsGap := true
	for i, file := range report.Files {
		if needsGap {
			fmt.Fprintln(t)
		}
		fmt.Fprintln(t, FileLine(file, t.Colour))
		for _, pointer := range slices.Compact(pointers[&report.Files[i]]) {
			t.prose("  ", "", pointer)
		}
		findings := shown[&report.Files[i]]
		for _, finding := range findings {
			t.finding(finding)
		}
		needsGap = len(findings) > 0
	}
}

// changeChecks prints the cross-file checks, and then the findings that belong to none of the report's files.
func (t terminal) changeChecks(report *review.Report, checks []ChangeCheck) {
	if len(checks) > 0 {
		fmt.Fprintln(t)
	}
	for _, check := range checks {
		style := stateStyles[check.State]
		fmt.Fprintln(t, t.Colour.Paint(style, Mark(check.State)), t.Colour.Line(tty.Bold, check.Title)+"  "+t.Colour.Line(style, check.Standing))
	}
	outside := inReportOrder(&review.Report{ChangeChecks: report.ChangeChecks})
	if len(outside) > 0 {
		fmt.Fprintf(t, "\n%s\n", t.Colour.Paint(tty.Bold, "Outside the files above"))
	}
	for _, finding := range outside {
		t.finding(finding)
	}
}

func (t terminal) finding(finding Located) {
	style := tty.Yellow
	if finding.Blocks() {
		style = tty.Red
	}
	head := finding.Titles() + " (" + finding.Weight() + ")"
	place := t.Colour.Line(tty.Cyan, finding.Location()) + " " + t.Colour.Line(tty.Dim, "id "+finding.ID())
	fmt.Fprintln(t)
	if line := "  " + t.Colour.Line(style, head) + " " + place; t.Width == 0 || ansi.StringWidth(line) <= t.Width {
		fmt.Fprintln(t, line)
	} else {
		t.prose("  ", style, head)
		fmt.Fprintln(t, " ", place)
	}
	t.prose("  ", "", finding.Message)
	if finding.Source != nil {
		t.source(finding, style)
	}
	t.attachments(finding.Finding)
}

// diffStyles maps the first character of a diff line to its style.
var diffStyles = map[byte]tty.Style{'-': tty.Red, '+': tty.Green}

// attachments prints a finding's attachments. They are not wrapped, so that their lines can be copied.
func (t terminal) attachments(finding review.Finding) {
	for _, attachment := range Attachments(finding) {
		fmt.Fprintf(t, "  %s:\n", attachment.Title)
		for _, line := range attachment.Lines {
			text := tty.Code(line)
			if style, isEdit := diffStyles[line[0]]; isEdit && attachment.IsDiff {
				text = t.Colour.Paint(style, text)
			}
			fmt.Fprintln(t, "   ", text)
		}
	}
}

// source prints a finding's code. It is not wrapped, so that its lines can be copied.
func (t terminal) source(finding Located, style tty.Style) {
	digits := len(strconv.Itoa(finding.Source.StartLine + len(finding.Source.Lines)))
	for i, line := range finding.Source.Lines {
		number := finding.Source.StartLine + i
		text := fmt.Sprintf("%*d │ %s", digits, number, tty.Code(line))
		if number >= finding.Line && number <= finding.EndLine {
			fmt.Fprintln(t, " ", t.Colour.Paint(style, ">"), text)
		} else {
			fmt.Fprintln(t, "   ", t.Colour.Paint(tty.Dim, text))
		}
	}
}
