package export

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Located is a finding prepared for display, with its file, its category and its echoes. An echo is a finding that
// reports the same fault again, under another category or from another checker.
type Located struct {
	review.Finding
	// File has an empty path if the finding belongs to no file.
	File     *review.File
	Category change.Category
	// Also contains the finding's echoes, which are not listed separately.
	Also []Located
	// filedUnder is the category of the check that contains the finding. It differs from Category only for a person's
	// comment.
	filedUnder change.Category
}

// Location is where the finding is; see [Location].
func (l Located) Location() string { return Location(l.File.Path, l.Finding) }

// Titles names every category under which the finding was made, such as "Code, Security".
func (l Located) Titles() string {
	return strings.Join(append([]string{l.Category.Title()}, l.otherTitles()...), ", ")
}

// Details returns the finding's [Weight] and the other categories that it was reported under. It omits the finding's
// own category, so use it below that category's heading.
func (l Located) Details() string {
	others := l.otherTitles()
	if len(others) == 0 {
		return l.Weight()
	}
	return l.Weight() + ", also under " + english.WordSeries(others, "and")
}

// DetailsWithID adds the ids that `orangu dismiss` takes: the finding's own, and that of each echo that must be
// dismissed separately.
func (l Located) DetailsWithID() string {
	if !l.Waivable() || !l.Stands() {
		return l.Details()
	}
	ids := []string{l.ID()}
	for _, echo := range l.Also {
		if !l.SharesWaiverWith(echo.Finding) {
			ids = append(ids, echo.ID())
		}
	}
	return l.Details() + ", id " + strings.Join(ids, " and ")
}

// Weight is the finding's own [Weight], and the other rules and tools that have found the same fault.
func (l Located) Weight() string {
	var rules []string
	for _, echo := range l.Also {
		if echo.Rule != "" && echo.Rule != l.Rule && !slices.Contains(rules, echo.Rule) {
			rules = append(rules, echo.Rule)
		}
	}
	if len(rules) == 0 {
		return Weight(l.Finding)
	}
	return Weight(l.Finding) + ", also found by " + english.WordSeries(rules, "and")
}

func (l Located) otherTitles() []string {
	var titles []string
	for _, echo := range l.Also {
		if echo.Category != l.Category {
			titles = append(titles, echo.Category.Title())
		}
	}
	return slices.Compact(titles)
}

// Findings lists each finding once: blocking ones first, then advisory ones, then those dismissed or withdrawn. Each
// group is sorted by severity.
func Findings(report *review.Report) []Located {
	all := inReportOrder(report)
	slices.SortStableFunc(all, byUrgency)
	return all
}

func inReportOrder(report *review.Report) (all []Located) {
	for file := range report.FilesWithFindings() {
		all = append(all, findingsIn(file)...)
	}
	for _, check := range report.ChangeChecks {
		all = append(all, findingsIn(&review.File{Findings: check.Findings})...)
	}
	return foldEchoes(all)
}

// FindingsOf is [Findings] for one file.
func FindingsOf(file *review.File) []Located {
	all := foldEchoes(findingsIn(file))
	slices.SortStableFunc(all, byUrgency)
	return all
}

func byUrgency(a, b Located) int {
	return cmp.Or(cmp.Compare(urgencyOf(a.Finding), urgencyOf(b.Finding)), a.Severity.Compare(b.Severity))
}

// byBlocking splits the sorted result of Findings into the findings that block and the rest.
func byBlocking(findings []Located) (blocks, others []Located) {
	count := 0
	for count < len(findings) && findings[count].Blocks() {
		count++
	}
	return findings[:count], findings[count:]
}

func blockingCount(blocks []Located) string {
	return english.Plural(len(blocks), "finding blocks", "findings block")
}

// findingsIn lists a file's findings in report order.
func findingsIn(file *review.File) (all []Located) {
	for category, finding := range file.AllFindings() {
		// A person may file a comment under another category than that of the file's one check.
		all = append(all, Located{Finding: *finding, File: file, Category: cmp.Or(finding.Category, category), filedUnder: category})
	}
	return all
}

// foldEchoes moves each echo into the finding that it repeats.
func foldEchoes(all []Located) []Located {
	originals := map[string]int{}
	for i, finding := range all {
		if finding.Echoes == "" {
			originals[finding.Fingerprint] = i
		}
	}
	folded := make([]bool, len(all))
	for i, echo := range all {
		at, found := originals[echo.Echoes]
		// An echo stays visible if its original is missing or is less urgent, for example because it was dismissed.
		// Otherwise a check could fail with no finding shown to explain why.
		if echo.Echoes != "" && found && urgencyOf(all[at].Finding) <= urgencyOf(echo.Finding) {
			all[at].absorb(echo)
			folded[i] = true
		}
	}
	var shown []Located
	for i, finding := range all {
		if !folded[i] {
			shown = append(shown, finding)
		}
	}
	return shown
}

// absorb adds an echo to Also. If the finding has no suggestion or fix, it takes the fix of an echo in the same file.
func (l *Located) absorb(echo Located) {
	l.Also = append(l.Also, echo)
	if l.Replacement == "" && len(l.Fix) == 0 && echo.File == l.File {
		l.Fix = echo.Fix
	}
}

// urgency orders findings by how much they need the reader's attention, the most urgent first.
type urgency int

const (
	blocking urgency = iota
	advisory
	inactive
)

func urgencyOf(finding review.Finding) urgency {
	switch {
	case finding.Blocks():
		return blocking
	case finding.Stands():
		return advisory
	default:
		return inactive
	}
}
