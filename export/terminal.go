package export

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

var stateStyles = map[review.State]tty.Style{
	review.Passed:     tty.Green,
	review.Failed:     tty.Red,
	review.Incomplete: tty.Yellow,
	review.Skipped:    tty.Dim,
	review.Pending:    tty.Dim,
}

// Terminal writes the report by file, with the code of each finding. The verdict comes last, where it
// stays in view.
func Terminal(w io.Writer, report *review.Report, colour tty.Colour) error {
	outline := NewOutline(report)
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, colour.Line(tty.Bold, outline.Scope))
	writePoints(out, colour.Paint(tty.Dim, "What it does, in the model's words:"), outline.Walkthrough)
	writeFiles(out, report.Files, colour)
	if outline.Whole != "" {
		style := stateStyles[outline.WholeState]
		mark, title := colour.Paint(style, Mark(outline.WholeState)), colour.Paint(tty.Bold, wholeTitle)
		fmt.Fprintf(out, "\n%s %s  %s\n", mark, title, colour.Line(style, outline.Whole))
	}
	if len(outline.Notes) > 0 {
		fmt.Fprintln(out)
	}
	for _, note := range outline.Notes {
		fmt.Fprintln(out, colour.Paint(tty.Yellow, "!"), safe.Flat(note))
	}
	writePoints(out, colour.Paint(tty.Dim, "The model's summary, which does not decide the verdict:"), outline.Summary)
	state := colour.Paint(tty.Bold.With(stateStyles[outline.State]), strings.ToUpper(string(outline.State)))
	fmt.Fprintf(out, "\n%s  %s\n", state, outline.Verdict)
	if model := Model(report.Reviewer); model != "" {
		fmt.Fprintln(out, colour.Line(tty.Dim, Counts(report)+" · "+model+" · "+Cost(report)))
		fmt.Fprintln(out, colour.Line(tty.Dim, outline.Measured))
	}
	return out.Flush()
}

func writePoints(out io.Writer, heading string, points []string) {
	if len(points) > 0 {
		fmt.Fprintf(out, "\n%s\n", heading)
	}
	for _, point := range points {
		fmt.Fprintln(out, "  •", safe.Flat(point))
	}
}

// FileLine is a file's state on one line.
func FileLine(file review.File, colour tty.Colour) string {
	name := file.Path
	if file.OldPath != "" {
		name = file.OldPath + " → " + name
	}
	standing := fileState(file)
	if unfinished := gaps(file); unfinished != "" {
		standing += " (" + unfinished + ")"
	}
	state := file.State()
	style := stateStyles[state]
	return colour.Paint(style, Mark(state)) + " " + colour.Line(tty.Bold, name) + "  " + colour.Line(style, standing)
}

// writeFiles keeps files without findings on adjacent lines, and leaves a gap after each of the others.
func writeFiles(out io.Writer, files []review.File, colour tty.Colour) {
	needsGap := true
	for i, file := range files {
		if needsGap {
			fmt.Fprintln(out)
		}
		fmt.Fprintln(out, FileLine(file, colour))
		findings := findingsIn(&files[i])
		for _, finding := range findings {
			writeFinding(out, finding, colour)
		}
		needsGap = len(findings) > 0
	}
}

func writeFinding(out io.Writer, finding Located, colour tty.Colour) {
	style := tty.Yellow
	if finding.Blocks() {
		style = tty.Red
	}
	head := finding.Titles() + " (" + Weight(finding.Finding) + ")"
	fmt.Fprintf(out, "\n  %s %s %s\n",
		colour.Line(style, head), colour.Line(tty.Cyan, finding.Location()), colour.Line(tty.Dim, "id "+finding.ID()))
	fmt.Fprintln(out, " ", safe.Flat(finding.Message))
	if finding.Source == nil {
		return
	}
	digits := len(strconv.Itoa(finding.Source.StartLine + len(finding.Source.Lines)))
	for i, line := range finding.Source.Lines {
		number := finding.Source.StartLine + i
		text := fmt.Sprintf("%*d │ %s", digits, number, tty.Code(line))
		if number >= finding.Line && number <= finding.EndLine {
			fmt.Fprintln(out, " ", colour.Paint(style, ">"), text)
		} else {
			fmt.Fprintln(out, "   ", colour.Paint(tty.Dim, text))
		}
	}
	if finding.Replacement != "" {
		fmt.Fprintln(out, "  Suggested:")
	}
	for line := range strings.Lines(finding.Replacement) {
		text := fmt.Sprintf("%*s │ %s", digits, "+", tty.Code(strings.TrimRight(line, "\r\n")))
		fmt.Fprintln(out, "   ", colour.Paint(tty.Green, text))
	}
}
