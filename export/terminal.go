package export

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Colour says whether terminal output carries styles.
type Colour bool

// Style is a terminal's code for a text attribute.
type Style string

// The styles of terminal output.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Paint styles text that is already safe to show.
func (c Colour) Paint(style Style, text string) string {
	if !c {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

var looks = map[review.State]struct {
	mark  string
	style Style
}{
	review.Passed: {"✓", Green}, review.Failed: {"✗", Red}, review.Incomplete: {"?", Yellow},
	review.Skipped: {"–", Dim}, review.Pending: {"·", Dim},
}

// Mark shows a state by shape.
func Mark(state review.State) string { return looks[state].mark }

// FileLine is a file's state on one line.
func FileLine(file review.File, colour Colour) string {
	state := file.State()
	text := FileState(file)
	if gaps := Gaps(file); gaps != "" {
		text += " (" + gaps + ")"
	}
	name := file.Path
	if file.OldPath != "" {
		name = file.OldPath + " → " + name
	}
	style := looks[state].style
	return colour.Paint(style, Mark(state)) + " " + colour.Paint(Bold, safe.Line(name)) + "  " + colour.Paint(style, safe.Line(text))
}

// Terminal writes the report for a person at a terminal, the verdict last.
func Terminal(w io.Writer, report *review.Report, colour Colour) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, colour.Paint(Bold, safe.Line(Scope(report.Scope))))
	spaced := true
	for _, file := range report.Files {
		if spaced {
			fmt.Fprintln(out)
		}
		fmt.Fprintln(out, FileLine(file, colour))
		spaced = false
		for _, check := range file.Checks {
			for _, finding := range check.Findings {
				if finding.Echoes == "" {
					writeFinding(out, Located{finding, &file, check.Category}, colour)
					spaced = true
				}
			}
		}
	}
	if notes := Notes(report); len(notes) > 0 {
		fmt.Fprintln(out)
		for _, note := range notes {
			fmt.Fprintln(out, colour.Paint(Yellow, "!"), safe.Flat(note))
		}
	}
	if len(report.Overall.Summary) > 0 {
		fmt.Fprintf(out, "\n%s\n", colour.Paint(Dim, "The model's summary, which does not decide the verdict:"))
		for _, point := range report.Overall.Summary {
			fmt.Fprintln(out, "  •", safe.Flat(point))
		}
	}
	state := report.State()
	fmt.Fprintf(out, "\n%s  %s\n", colour.Paint(Bold+";"+looks[state].style, strings.ToUpper(string(state))), Verdict(report))
	if report.Reviewer.Model != "" {
		fmt.Fprintln(out, colour.Paint(Dim, safe.Line(fmt.Sprintf("%s · %s · %s", Counts(report), report.Reviewer.Model, Cost(report)))))
		fmt.Fprintln(out, colour.Paint(Dim, safe.Line(Measured(report.Reviewer))))
	}
	return out.Flush()
}

// ByCategory writes the report as the terminal screens lay it out.
func ByCategory(w io.Writer, report *review.Report, colour Colour) error {
	out := bufio.NewWriter(w)
	for _, category := range Sections() {
		fmt.Fprintln(out, colour.Paint(Bold, category.Title()))
		if category == change.Overall {
			for _, note := range slices.Concat([]string{Scope(report.Scope)}, Notes(report), report.Overall.Summary) {
				fmt.Fprintln(out, "  •", safe.Flat(note))
			}
		}
		for _, found := range FindingsUnder(report, category) {
			fmt.Fprintf(out, "  • %s: %s %s\n", colour.Paint(Cyan, safe.Line(Location(found.File.Path, found.Finding))),
				safe.Flat(found.Message), colour.Paint(Dim, safe.Flat("("+Weight(found.Finding)+")")))
		}
		if remark := CategoryRemark(report, category); remark != "" && category != change.Overall {
			fmt.Fprintln(out, " ", colour.Paint(Dim, remark))
		}
	}
	fmt.Fprintf(out, "%s\n  %s\n", colour.Paint(Bold, "Conclusion"), colour.Paint(Bold+";"+looks[report.State()].style, Verdict(report)))
	for _, outcome := range Conclusion(report) {
		fmt.Fprintln(out, "  •", safe.Line(outcome.Label+": "+outcome.Path+outcome.Aside()))
	}
	return out.Flush()
}

// Notes gives what a reader must know beside the findings, in our own words.
func Notes(report *review.Report) []string {
	var notes []string
	for _, cause := range Causes(report) {
		notes = append(notes, cause.String())
	}
	if untracked := report.Scope.Untracked; len(untracked) > 0 {
		notes = append(notes, "Untracked, so not reviewed: "+someOf(untracked))
	}
	for _, file := range report.Files {
		var shown []string
		for _, check := range file.Checks {
			for _, piece := range check.Context {
				if name := fmt.Sprintf("%s (%s)", piece.Path, piece.Relation); !slices.Contains(shown, name) {
					shown = append(shown, name)
				}
			}
		}
		if shown != nil {
			notes = append(notes, "The deep review of "+file.Path+" also saw "+someOf(shown))
		}
	}
	return append(notes, report.Overall.Notes...)
}

func writeFinding(out io.Writer, located Located, colour Colour) {
	finding, path := located.Finding, located.File.Path
	style := Yellow
	if finding.Blocks() {
		style = Red
	}
	fmt.Fprintf(out, "\n  %s %s\n  %s\n",
		colour.Paint(style, safe.Line(located.Titles()+" ("+Weight(finding)+")")),
		colour.Paint(Cyan, safe.Line(Location(path, finding))), safe.Flat(finding.Message))
	if finding.Source == nil {
		return
	}
	width := len(strconv.Itoa(finding.Source.StartLine + len(finding.Source.Lines)))
	for i, line := range finding.Source.Lines {
		number := finding.Source.StartLine + i
		text := fmt.Sprintf("%*d │ %s", width, number, codeLine(line))
		if number >= finding.Line && number <= finding.EndLine {
			fmt.Fprintln(out, " ", colour.Paint(style, ">"), text)
		} else {
			fmt.Fprintln(out, "   ", colour.Paint(Dim, text))
		}
	}
	if finding.Replacement != "" {
		fmt.Fprintln(out, "  Suggested:")
		for line := range strings.Lines(finding.Replacement) {
			fmt.Fprintln(out, "   ", colour.Paint(Green, fmt.Sprintf("%*s │ %s", width, "+", codeLine(strings.TrimRight(line, "\r\n")))))
		}
	}
}

func codeLine(line string) string { return safe.Line(strings.ReplaceAll(line, "\t", "    ")) }
