package export

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// wholeTitle names the whole-change check where files are named by their paths.
const wholeTitle = "The change as a whole"

// Outline is a report as people read it, by category. Its text is plain, and may be untrusted.
type Outline struct {
	// Scope says what was reviewed.
	Scope string
	// Notes are what a reader must know beside the findings, in our own words.
	Notes []string
	// Measured says how far the model can be trusted. It is "" in a person's review.
	Measured string
	// Walkthrough opens a report, and Summary closes one that has none.
	// Both are in the model's words, and a painter must say so.
	Walkthrough, Summary []string
	// Whole is how the whole-change check stands, such as "incomplete (timeout)". It is "" if there is none.
	Whole      string
	WholeState review.State

	// Sections has one for Overall, and then one for each category.
	Sections []Section

	State   review.State
	Verdict string
	// Outcomes names the files that did not pass, or passed only on a person's word.
	Outcomes []Outcome
}

// Section is one category of an outline.
type Section struct {
	Category change.Category
	// Points open the section. Only Overall has any: the outline's scope, notes, measurement and summary.
	Points []string
	// Findings are those that are shown here, in report order.
	Findings []Located
	// Remark closes the section, or is "". It says "No issues found" only if every check finished.
	Remark string

	// Found and Blocking count the category's findings, with those that are shown under another.
	Found, Blocking int
	// Unfinished counts the category's checks that have no whole answer.
	Unfinished int
	checks     int
}

// isEmpty reports whether it has nothing to say but that there is nothing.
func (s *Section) isEmpty() bool { return len(s.Points)+len(s.Findings)+s.Unfinished == 0 }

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
		Scope:    Scope(report.Scope),
		Notes:    notes(report),
		Summary:  report.Overall.Summary,
		State:    report.State(),
		Verdict:  Verdict(report),
		Outcomes: outcomes(report),
	}
	if report.WholeChange != nil {
		outline.Walkthrough, outline.Summary = report.Overall.Summary, nil
		outline.WholeState = report.WholeState()
		outline.Whole = string(outline.WholeState)
		if report.WholeChange.Reason != "" {
			outline.Whole += " (" + string(report.WholeChange.Reason) + ")"
		}
	}
	if report.Reviewer.Model != "" {
		outline.Measured = figures(report.Reviewer)
		if outline.State == review.Passed {
			outline.Measured = Measured(report.Reviewer)
		}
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
	if o.Whole != "" {
		points = append(points, wholeTitle+": "+o.Whole)
	}
	points = append(points, o.Notes...)
	if o.Measured != "" {
		points = append(points, o.Measured)
	}
	for _, point := range o.Summary {
		points = append(points, "Model's summary: "+point)
	}
	return points
}

func sections(report *review.Report) []Section {
	all := []Section{{Category: change.Overall}}
	for _, category := range change.Categories() {
		all = append(all, Section{Category: category})
	}
	// A category that this version does not know goes under Overall, so that no finding is lost.
	sectionOf := func(category change.Category) *Section {
		at := slices.IndexFunc(all, func(section Section) bool { return section.Category == category })
		return &all[max(at, 0)]
	}
	for _, check := range report.Checks() {
		section := sectionOf(check.Category)
		section.checks++
		if !check.Whole() {
			section.Unfinished++
		}
	}
	if whole := report.WholeChange; whole != nil && !whole.Finished() {
		sectionOf(change.Overall).Unfinished++
	}
	for i := range report.Files {
		for _, finding := range findingsIn(&report.Files[i]) {
			section := sectionOf(finding.Category)
			section.Findings = append(section.Findings, finding)
			section.count(finding)
			for _, echo := range finding.Also {
				if echo.Category != finding.Category {
					sectionOf(echo.Category).count(echo)
				}
			}
		}
	}
	for i := range all {
		all[i].Remark = all[i].remark(report)
	}
	return all
}

func (s *Section) count(finding Located) {
	s.Found++
	if finding.Blocks() {
		s.Blocking++
	}
}

func (s *Section) remark(report *review.Report) string {
	byPerson := report.Reviewer.Person != ""
	switch {
	case s.Category == change.Overall:
		// Its notes already tell of every check that did not finish.
		return ""
	case s.Unfinished > 0:
		return "Incomplete for " + english.Plural(s.Unfinished, "file", "")
	case len(s.Findings) > 0:
		return ""
	case s.Found > 0:
		return "Nothing that is not listed elsewhere"
	case s.checks == 0 && !byPerson:
		return "No file was checked in this category"
	case byPerson && len(report.FilesIn(review.Incomplete)) > 0:
		return "No comments so far"
	default:
		return "No issues found"
	}
}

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
	if report.WholeState() == review.Incomplete {
		all = append(all, Outcome{Label: "Not reviewed", Path: wholeTitle, Why: string(report.WholeChange.Reason)})
	}
	for _, file := range report.FilesIn(review.Passed) {
		if by := approver(file); by != "" {
			all = append(all, Outcome{Label: "Approved by a person", Path: file.Path, Why: by})
		}
	}
	for _, file := range report.FilesIn(review.Skipped) {
		all = append(all, Outcome{Label: "Skipped", Path: file.Path, Why: file.Skip.Title()})
	}
	return all
}
