package export

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Outline is a report as people read it, by category. Its text is plain, and may be untrusted.
type Outline struct {
	// Scope says what was reviewed.
	Scope string
	// Notes are what a reader must know besides the findings. They are written by orangu, not by the model.
	Notes []string
	// Walkthrough is shown at the start of a report. A report without a walkthrough shows Summary at the end instead.
	// The model writes both, and a renderer must say so.
	Walkthrough, Summary []string
	// ChangeChecks are the cross-file checks that are worth showing.
	ChangeChecks []ChangeCheck
	// Tools names the compilers and linters that ran, each with its version.
	Tools []string

	// Sections starts with Overall, followed by one section for each category.
	Sections []Section

	State   review.State
	Verdict string
	// Coverage follows the verdict; see [Coverage].
	Coverage string
	// Outcomes lists the files that did not pass, or passed only because a person approved them.
	Outcomes []Outcome
}

// ChangeCheck is the result of one cross-file checker, prepared for display.
type ChangeCheck struct {
	Title string
	// State is the state to display. It is Passed only for a check that could have failed.
	State review.State
	// Standing is the state in words, such as "incomplete (timeout)".
	Standing string
}

// String is the check on one line.
func (c ChangeCheck) String() string { return c.Title + ": " + c.Standing }

func changeCheckOf(report *review.Report, check *review.ChangeCheck) ChangeCheck {
	shown := ChangeCheck{Title: cmp.Or(check.Title, "The checker "+check.Checker), State: report.StateOf(check)}
	shown.Standing = string(shown.State)
	switch {
	case check.Reason != "":
		shown.Standing += " (" + string(check.Reason) + ")"
	case shown.State == review.Unexamined:
		shown.Standing = notExamined
	case shown.State == review.Passed && check.Advisory:
		shown.State, shown.Standing = review.Unexamined, "advice only"
	}
	if shown.State == review.Failed {
		shown.Standing += whereItBlocks(report, check.Checker)
	}
	return shown
}

// whereItBlocks returns a suffix such as ", see a.go:3" that locates a checker's blocking findings, because those are
// listed under their files and not under the check.
func whereItBlocks(report *review.Report, checker string) string {
	const mostNamed = 3
	var places []string
	for found := range report.Findings() {
		if found.Checker == checker && found.Blocks() {
			places = append(places, Location(found.Path(), *found.Finding))
		}
	}
	places = slices.Compact(places)
	// A finding in no file is listed under these words.
	if at := slices.Index(places, noFile); at >= 0 {
		places[at] = strconv.Quote(noFile)
	}
	if len(places) > mostNamed {
		places = append(places[:mostNamed], fmt.Sprint(len(places)-mostNamed, " more"))
	}
	return ", see " + english.WordSeries(places, "and")
}

// changeChecks returns the cross-file checks to show. It omits a check that is skipped or has no title, unless the
// check is unfinished or has findings of its own.
func changeChecks(report *review.Report) (all []ChangeCheck) {
	for i, check := range report.ChangeChecks {
		shown := changeCheckOf(report, &report.ChangeChecks[i])
		if shown.State != review.Skipped && check.Title != "" || !check.Finished() || len(check.Findings) > 0 {
			all = append(all, shown)
		}
	}
	return all
}

// Outcome is a file that the conclusion names.
type Outcome struct {
	Label string
	Path  string
	// Why is "" if the label says it all.
	Why string
}

// Aside is the reason in brackets, if there is one.
func (o Outcome) Aside() string {
	if o.Why == "" {
		return ""
	}
	return " (" + o.Why + ")"
}

// String is the outcome on one line, such as "Skipped: go.sum (lock file)".
func (o Outcome) String() string { return o.Label + ": " + o.Path + o.Aside() }

// NewOutline decides what is shown of a report, and in which order.
func NewOutline(report *review.Report) *Outline {
	outline := &Outline{
		Scope:        Scope(report.Scope),
		Notes:        notes(report),
		Summary:      report.Overall.Summary,
		State:        report.State(),
		Verdict:      Verdict(report),
		Coverage:     Coverage(report),
		Outcomes:     outcomes(report),
		ChangeChecks: changeChecks(report),
		Tools:        Tools(report),
	}
	if report.HasWalkthrough() {
		outline.Walkthrough, outline.Summary = report.Overall.Summary, nil
	}
	outline.Sections = sections(report)
	outline.Sections[0].Points = outline.points()
	return outline
}

func (o *Outline) points() []string {
	points := []string{o.Scope}
	for _, point := range o.Walkthrough {
		points = append(points, "Model's walkthrough: "+point)
	}
	for _, check := range o.ChangeChecks {
		points = append(points, check.String())
	}
	if len(o.Tools) > 0 {
		points = append(points, o.toolsLine())
	}
	points = append(points, o.Notes...)
	for _, point := range o.Summary {
		points = append(points, "Model's summary: "+point)
	}
	return points
}

// Tools names each program that has examined something, once, with its version.
func Tools(reports ...*review.Report) []string {
	var tools []string
	for _, report := range reports {
		for _, check := range report.ChangeChecks {
			if check.Outcome == review.Ran {
				tools = append(tools, check.Tools...)
			}
		}
	}
	// Sorted, since a merge lists the checks in the order of its shards.
	slices.Sort(tools)
	return slices.Compact(tools)
}

// toolsTitle heads the list of an outline's tools.
const toolsTitle = "Tools"

func (o *Outline) toolsLine() string { return toolsTitle + ": " + strings.Join(o.Tools, ", ") }

func outcomes(report *review.Report) []Outcome {
	var all []Outcome
	for _, file := range report.FilesIn(review.Failed) {
		all = append(all, Outcome{Label: "Rejected", Path: file.Path})
	}
	for _, file := range report.FilesIn(review.Incomplete) {
		outcome := Outcome{Label: "Not reviewed", Path: file.Path}
		if why := gaps(file); why != string(review.NotReviewed) {
			outcome.Why = why
		}
		all = append(all, outcome)
	}
	for i, check := range report.ChangeChecks {
		shown := changeCheckOf(report, &report.ChangeChecks[i])
		if slices.ContainsFunc(check.Findings, review.Finding.Blocks) {
			all = append(all, Outcome{Label: "Rejected", Path: shown.Title})
		}
		if shown.State == review.Incomplete {
			all = append(all, Outcome{Label: "Not reviewed", Path: shown.Title, Why: string(check.Reason)})
		}
	}
	for _, file := range report.FilesIn(review.Passed) {
		if by := approver(file); by != "" {
			all = append(all, Outcome{Label: "Approved by a person", Path: file.Path, Why: by})
		}
	}
	for _, file := range report.FilesIn(review.Skipped) {
		if file.Status != change.Unchanged {
			all = append(all, Outcome{Label: "Skipped", Path: file.Path, Why: file.Skip.Title()})
		}
	}
	return all
}
