package export

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

// IncompleteRule is the rule of an issue that stands for an unfinished check.
const IncompleteRule = "incomplete"

// Issue is what the formats for other tools have in common.
type Issue struct {
	Rule, Path string
	// Line and EndLine are 1 for an issue of the whole file.
	Line, EndLine int
	Severity      review.Severity
	Blocks        bool
	Message       string
	Fingerprint   string
	// Excuse, when set, says why the issue no longer stands.
	Excuse string
}

// Issues lists the findings and the unfinished checks, the weightiest first.
func Issues(report *review.Report) []Issue {
	var issues []Issue
	unfinished := func(path, part, detail string) {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{IncompleteRule, path, part}))
		issues = append(issues, Issue{
			Rule: IncompleteRule, Path: path, Line: 1, EndLine: 1, Severity: review.Major, Blocks: true,
			Message: fmt.Sprintf("The %s review is incomplete %s", part, detail), Fingerprint: fmt.Sprintf("%x", sum[:16]),
		})
	}
	for _, file := range report.Files {
		if len(file.Checks) == 0 && file.State() == review.Incomplete {
			unfinished(file.Path, "file's", "(not_reviewed).")
		}
		for _, check := range file.Checks {
			for _, finding := range check.Findings {
				issues = append(issues, Issue{
					Rule: string(check.Category), Path: file.Path, Line: max(finding.Line, 1), EndLine: max(finding.EndLine, 1), Severity: finding.Severity,
					Blocks: finding.Blocks(), Message: finding.Message, Fingerprint: finding.Fingerprint, Excuse: Excuse(finding),
				})
			}
			if !check.Whole() {
				unfinished(file.Path, check.Category.Title(), fmt.Sprintf("(%s). %s", check.Reason, check.Detail))
			}
		}
	}
	weight := func(issue Issue) int {
		return slices.Index([]bool{issue.Blocks && issue.Rule != IncompleteRule, issue.Blocks, true}, true)
	}
	slices.SortStableFunc(issues, func(a, b Issue) int { return cmp.Or(cmp.Compare(weight(a), weight(b)), a.Severity.Compare(b.Severity)) })
	return issues
}

// GitHub refuses a file with more results.
const maxSARIFResults = 25_000

// In SARIF's plain text, brackets make a link and braces a placeholder.
var sarifText = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// SARIF writes issues as SARIF 2.1.0.
func SARIF(w io.Writer, version string, issues []Issue) error {
	run := sarif.NewRun().WithTool(sarif.NewTool().WithDriver(sarif.NewToolComponent().WithName("orangu").WithVersion(version)))
	finished := !slices.ContainsFunc(issues, func(issue Issue) bool { return issue.Rule == IncompleteRule })
	run.AddInvocation(sarif.NewInvocation().WithExecutionSuccessful(finished))
	for _, issue := range issues[:min(len(issues), maxSARIFResults)] {
		run.AddRule(issue.Rule).WithDescription("orangu: " + strings.ReplaceAll(issue.Rule, "_", " "))
		result := sarif.NewRuleResult(issue.Rule).WithLevel("warning").WithMessage(sarif.NewTextMessage(sarifText.Replace(safe.Flat(issue.Message))))
		if issue.Blocks {
			result.WithLevel("error")
		}
		if issue.Excuse != "" {
			result.AddSuppression(sarif.NewSuppression().WithKind("external").WithJustification(safe.Flat(issue.Excuse)))
		}
		result.PartialFingerprints = map[string]string{"orangu/v1": issue.Fingerprint}
		run.AddResult(result.AddLocation(sarif.NewLocationWithPhysicalLocation(sarif.NewPhysicalLocation().
			WithArtifactLocation(sarif.NewSimpleArtifactLocation((&url.URL{Path: issue.Path}).String())).
			WithRegion(sarif.NewSimpleRegion(issue.Line, issue.EndLine)))))
	}
	return JSON(w, sarif.NewReport().AddRun(run))
}

// CodeQuality writes issues as GitLab's Code Quality report.
func CodeQuality(w io.Writer, issues []Issue) error {
	type entry struct {
		Description string          `json:"description"`
		Check       string          `json:"check_name"`
		Fingerprint string          `json:"fingerprint"`
		Severity    review.Severity `json:"severity"`
		Location    struct {
			Path  string         `json:"path"`
			Lines map[string]int `json:"lines"`
		} `json:"location"`
	}
	entries := make([]entry, len(issues))
	for i, issue := range issues {
		entries[i] = entry{Description: safe.Flat(issue.Message), Check: "orangu/" + issue.Rule, Fingerprint: issue.Fingerprint, Severity: issue.Severity}
		if issue.Excuse != "" {
			entries[i].Severity, entries[i].Description = review.Info, safe.Flat(issue.Message+" ("+issue.Excuse+")")
		}
		entries[i].Location.Path, entries[i].Location.Lines = issue.Path, map[string]int{"begin": issue.Line, "end": issue.EndLine}
	}
	return JSON(w, entries)
}
