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

// Run is what a SARIF log says besides its issues.
type Run struct {
	// Version is orangu's.
	Version string
	// Tools lists the programs that orangu ran, each as "name version", or as "name" if the version is unknown.
	Tools []string
	// Notes are about the run itself, such as what it did not examine.
	Notes []string
}

// SARIF writes issues as SARIF 2.1.0. It keeps only as many as GitHub accepts, so put the most important first.
//
// GitHub's code scanning ignores suppressions, so an issue with an Excuse is left out. It also discards every result of a
// run that is marked unsuccessful, so the run is always marked successful and an unfinished check is an ordinary result.
func SARIF(w io.Writer, r Run, issues []Issue) error {
	run := sarif.NewRun().WithTool(r.tool())
	invocation := sarif.NewInvocation().WithExecutionSuccessful(true)
	for _, note := range r.Notes {
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel("note").WithMessage(sarifMessage(note)))
	}
	run.AddInvocation(invocation)
	issues = slices.DeleteFunc(slices.Clone(issues), func(issue Issue) bool { return issue.Excuse != "" })
	for _, issue := range issues[:min(len(issues), maxSARIFResults)] {
		run.AddRule(issue.Rule).WithDescription("orangu: " + strings.ReplaceAll(issue.Rule, "_", " "))
		run.AddResult(sarifResult(issue))
	}
	return safe.WriteJSON(w, sarif.NewReport().AddRun(run))
}

// tool describes orangu as SARIF's "driver", and the programs that orangu ran as its "extensions".
func (r Run) tool() *sarif.Tool {
	tool := sarif.NewTool().WithDriver(sarif.NewToolComponent().WithName("orangu").WithVersion(r.Version))
	for _, named := range r.Tools {
		name, version, hasVersion := strings.Cut(safe.Flat(named), " ")
		extension := sarif.NewToolComponent().WithName(name)
		if hasVersion {
			extension.WithVersion(version)
		}
		tool.AddExtension(extension)
	}
	return tool
}

func sarifResult(issue Issue) *sarif.Result {
	level := "warning"
	if issue.Blocks {
		level = "error"
	}
	result := sarif.NewRuleResult(issue.Rule).WithLevel(level).WithMessage(sarifMessage(issue.Message + issue.Attached))
	result.PartialFingerprints = map[string]string{"orangu/v1": issue.Fingerprint}
	for i, place := range issue.Related {
		related := sarifLocation(place).WithID(i + 1)
		if place.Text != "" {
			related.WithMessage(sarifMessage(place.Text))
		}
		result.AddRelatedLocation(related)
	}
	if len(issue.Fix) > 0 {
		result.AddFixe(sarifFix(issue.Fix))
	}
	return result.AddLocation(sarifLocation(Place{Path: issue.Path, Line: issue.Line, EndLine: issue.EndLine}))
}

func sarifMessage(text string) *sarif.Message {
	return sarif.NewTextMessage(sarifText.Replace(safe.Flat(text)))
}

func sarifFile(path string) *sarif.ArtifactLocation {
	file := url.URL{Path: path}
	return sarif.NewSimpleArtifactLocation(file.String())
}

func sarifLocation(place Place) *sarif.Location {
	lines := sarif.NewSimpleRegion(place.Line, place.EndLine)
	return sarif.NewLocationWithPhysicalLocation(sarif.NewPhysicalLocation().WithArtifactLocation(sarifFile(place.Path)).WithRegion(lines))
}

// sarifFix groups edits into one artifact change for each file, as the standard requires.
func sarifFix(edits []Place) *sarif.Fix {
	fix, changes := sarif.NewFix(), map[string]*sarif.ArtifactChange{}
	for _, edit := range edits {
		if changes[edit.Path] == nil {
			changes[edit.Path] = sarif.NewArtifactChange().WithArtifactLocation(sarifFile(edit.Path))
			fix.AddArtifactChange(changes[edit.Path])
		}
		// The region ends at the start of the next line, and so takes in the last line's ending.
		removed := sarif.NewSimpleRegion(edit.Line, edit.EndLine+1).WithStartColumn(1).WithEndColumn(1)
		inserted := sarif.NewArtifactContent().WithText(edit.Text)
		changes[edit.Path].AddReplacement(sarif.NewReplacement().WithDeletedRegion(removed).WithInsertedContent(inserted))
	}
	return fix
}
