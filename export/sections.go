package export

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Section is one category of an outline.
type Section struct {
	Category change.Category
	// Points open the section. Only Overall has any: the outline's scope, notes and summary.
	Points []string
	// Findings are those that are shown here, in report order.
	Findings []Located
	// Remark closes the section, or is "". It says "No issues found" only if a model has examined the category in every file.
	Remark string

	// Found and Blocking count the category's findings, including echoes that are shown under another category.
	Found, Blocking int
	// Unfinished counts the category's incomplete checks.
	Unfinished int
	// These count files by how the category was examined: by a model, by rules alone, for only some kinds of fault, or
	// not at all. limits names those kinds of fault.
	byModel, byRules, limited, unexamined int
	limits                                []string
}

// isEmpty reports whether the section has no points, findings or unfinished checks.
func (s *Section) isEmpty() bool { return len(s.Points)+len(s.Findings)+s.Unfinished == 0 }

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
		sectionOf(check.Category).countCheck(*check)
	}
	for _, file := range report.Files {
		for _, category := range file.Unexamined {
			sectionOf(category).unexamined++
		}
	}
	for _, check := range report.ChangeChecks {
		if !check.Finished() {
			sectionOf(change.Overall).Unfinished++
		}
	}
	for _, finding := range inReportOrder(report) {
		section := sectionOf(finding.Category)
		section.Findings = append(section.Findings, finding)
		section.count(finding)
		for _, echo := range finding.Also {
			if echo.Category != finding.Category {
				sectionOf(echo.Category).count(echo)
			}
		}
	}
	for i := range all {
		all[i].Remark = all[i].remark(report)
	}
	return all
}

func (s *Section) countCheck(check review.Check) {
	if !check.Whole() {
		s.Unfinished++
	}
	switch {
	case limitOf(check) != "":
		s.limited++
		for _, kind := range check.Only {
			if !slices.Contains(s.limits, kind) {
				s.limits = append(s.limits, kind)
			}
		}
	case examinedByModel(check):
		s.byModel++
	default:
		s.byRules++
	}
}

// reach describes how a category was examined, such as "Examined in 2 files; not examined in 1 file". It is used when a
// model did not examine every file.
func (s *Section) reach() string {
	var parts []string
	add := func(how string, files int) {
		if files > 0 {
			parts = append(parts, how+" in "+english.Plural(files, "file", ""))
		}
	}
	add("examined", s.byModel)
	add("examined by rules alone", s.byRules)
	add("checked for "+strings.Join(s.limits, " or ")+" only", s.limited)
	add(notExamined, s.unexamined)
	text := strings.Join(parts, "; ")
	return strings.ToUpper(text[:1]) + text[1:]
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
		// The Overall section's notes already list every unfinished check.
		return ""
	case s.Unfinished > 0:
		return "Incomplete for " + english.Plural(s.Unfinished, "file", "")
	case s.byRules+s.limited+s.unexamined > 0 && !byPerson:
		return s.reach()
	case len(s.Findings) > 0:
		return ""
	case s.Found > 0:
		return "Its findings are listed under other categories"
	case s.byModel == 0 && !byPerson:
		return "No file was checked in this category"
	case byPerson && len(report.FilesIn(review.Incomplete)) > 0:
		return "No comments so far"
	default:
		return "No issues found"
	}
}
