// Package workflow finds steps of GitHub's workflows that pass although their command fails.
//
// The analysers actionlint and zizmor find the other mistakes of a workflow.
package workflow

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/yamltree"
)

// Format reads GitHub's workflows. Those of Gitea and Forgejo are left out, since their default shell has pipefail.
var Format = &format.Format{Name: "hidden failures", Rules: []*check.Rule{hiddenFailure}, Matches: matches, Find: find}

var hiddenFailure = &check.Rule{
	ID: "workflow/failure-hidden-by-tee", Category: change.Code, Severity: review.Major,
	Message: "The default shell has no pipefail, so the step takes its status from tee and passes when the command fails. " +
		"Set \"shell: bash\", or start the script with \"set -o pipefail\".",
}

func matches(file string, _ []string) bool {
	return yamltree.IsYAML(file) && path.Dir(file) == ".github/workflows"
}

// expression matches a ${{ ... }} expression. These are replaced before parsing, since the YAML reader would take one
// for a template tag, and the shell parser for bad syntax.
var expression = regexp.MustCompile(`\$\{\{.*?\}\}`)

func find(_, text string) ([]format.Fault, error) {
	documents, err := yamltree.Parse(expression.ReplaceAllLiteralString(text, "EXPRESSION"))
	if err != nil {
		return nil, err
	}
	var faults format.Faults
	for _, root := range documents {
		if setsShell(root) {
			continue
		}
		for _, job := range root.Get("jobs").Entries() {
			checkJob(&faults, job)
		}
	}
	return faults, nil
}

// setsShell reports whether a workflow, a job or a step chooses its shell or that shell's options.
func setsShell(scope yamltree.Node) bool {
	return scope.Get("shell").Exists() || scope.Get("defaults", "run", "shell").Exists() || scope.Get("env", "SHELLOPTS").Exists()
}

func runsOnWindows(job yamltree.Node) bool {
	runner := job.Get("runs-on")
	isWindows := func(label yamltree.Node) bool { return format.HasWord(label.Text(), "windows") }
	return isWindows(runner) || slices.ContainsFunc(runner.Items(), isWindows)
}

func checkJob(faults *format.Faults, job yamltree.Entry) {
	if setsShell(job.Value) || runsOnWindows(job.Value) {
		return
	}
	steps := job.Value.Get("steps").Items()
	// A job that runs grep may be checking the command's log instead of its exit status.
	mayReadLog := slices.ContainsFunc(steps, func(step yamltree.Node) bool { return strings.Contains(step.Get("run").Text(), "grep ") })
	for _, step := range steps {
		if setsShell(step) || step.Get("continue-on-error").IsTrue() {
			continue
		}
		script := step.Get("run")
		for _, pipe := range pipesIntoTee(script.Text()) {
			subject := format.Named("Job", job.Key.Text()) + ", " + format.Named("command", pipe.program)
			faults.AddMeant(hiddenFailure, script.LineOfText(pipe.line), subject, mayReadLog)
		}
	}
}
