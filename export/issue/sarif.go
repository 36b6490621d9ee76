package issue

import (
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/orangu/orangu/internal/safe"
)

// GitHub refuses a file with more results.
const maxSARIFResults = 25_000

// In SARIF's plain text, brackets make a link and braces a placeholder.
var sarifText = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// SARIF writes issues as SARIF 2.1.0, in the name of that version of orangu. It keeps only as many as
// GitHub takes, so the weightiest should come first.
//
// Code scanning ignores suppressions, so an issue that is excused is left out. It also drops all of a run that is
// marked unsuccessful, so a check that did not finish is a result like any other.
func SARIF(w io.Writer, version string, issues []Issue) error {
	driver := sarif.NewToolComponent().WithName("orangu").WithVersion(version)
	run := sarif.NewRun().WithTool(sarif.NewTool().WithDriver(driver))
	run.AddInvocation(sarif.NewInvocation().WithExecutionSuccessful(true))
	issues = slices.DeleteFunc(slices.Clone(issues), func(issue Issue) bool { return issue.Excuse != "" })
	for _, issue := range issues[:min(len(issues), maxSARIFResults)] {
		run.AddRule(issue.Rule).WithDescription("orangu: " + strings.ReplaceAll(issue.Rule, "_", " "))
		run.AddResult(sarifResult(issue))
	}
	return safe.WriteJSON(w, sarif.NewReport().AddRun(run))
}

func sarifResult(issue Issue) *sarif.Result {
	level := "warning"
	if issue.Blocks {
		level = "error"
	}
	message := sarif.NewTextMessage(sarifText.Replace(safe.Flat(issue.Message)))
	result := sarif.NewRuleResult(issue.Rule).WithLevel(level).WithMessage(message)
	result.PartialFingerprints = map[string]string{"orangu/v1": issue.Fingerprint}
	file := url.URL{Path: issue.Path}
	place := sarif.NewPhysicalLocation().
		WithArtifactLocation(sarif.NewSimpleArtifactLocation(file.String())).
		WithRegion(sarif.NewSimpleRegion(issue.Line, issue.EndLine))
	return result.AddLocation(sarif.NewLocationWithPhysicalLocation(place))
}
