package workflows

// This file deals with the project's own actions and workflows, which a workflow calls by their paths.

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/orangu/orangu/review/check/analysers/internal/spelling"
)

// actionsOf lists what a job's steps use.
func actionsOf(job *actionlint.Job) (actions []*actionlint.ExecAction) {
	for _, step := range job.Steps {
		if action, isAction := step.Exec.(*actionlint.ExecAction); isAction && action.Uses != nil {
			actions = append(actions, action)
		}
	}
	return actions
}

// forgetCalleesOutside keeps actionlint from reading a path such as ./../other, which lies outside the copy.
func (l *lint) forgetCalleesOutside() {
	isOutside := func(uses *actionlint.String) bool {
		return uses != nil && strings.HasPrefix(uses.Value, "./") && !filepath.IsLocal(uses.Value)
	}
	for _, job := range l.workflow.Jobs {
		if job.WorkflowCall != nil && isOutside(job.WorkflowCall.Uses) {
			job.WorkflowCall.Uses = nil
		}
		for _, action := range actionsOf(job) {
			if isOutside(action.Uses) {
				action.Uses = nil
			}
		}
	}
}

// missingActions reports uses of a local action that the change removes or whose name is misspelt. actionlint accepts
// any missing local action, since an earlier step may check it out.
func (l *lint) missingActions() (problems []*actionlint.Error) {
	present, changed := actionFolders(l.in.Paths), actionFolders(l.in.Changed)
	for _, job := range l.workflow.Jobs {
		for _, action := range actionsOf(job) {
			uses, folder := action.Uses, path.Clean(action.Uses.Value)
			if !strings.HasPrefix(uses.Value, "./") || slices.Contains(present, folder) || l.isOtherwiseAnAction(folder) {
				continue
			}
			if slices.Contains(changed, folder) || spelling.Meant(folder, present) != "" {
				message := fmt.Sprintf("there is no action at %q", uses.Value)
				problems = append(problems, &actionlint.Error{Message: message, Line: uses.Pos.Line, Column: uses.Pos.Col})
			}
		}
	}
	return problems
}

func actionFolders(files []string) (folders []string) {
	for _, file := range files {
		if isAction(file) {
			folders = append(folders, path.Dir(file))
		}
	}
	return folders
}

// isOtherwiseAnAction reports whether a folder has a Dockerfile, or lies in a link or a submodule.
func (l *lint) isOtherwiseAnAction(folder string) bool {
	_, hasDockerfile := slices.BinarySearch(l.in.Paths, path.Join(folder, "Dockerfile"))
	return hasDockerfile || l.in.IsInLink(folder)
}

// isComposite reports whether the step with an ID, in the job around a line, uses a composite action of the project.
// Only a composite action is limited to the outputs that it declares.
func (l *lint) isComposite(stepID string, line int) bool {
	var around *actionlint.Job
	for _, job := range l.workflow.Jobs {
		if job.Pos.Line <= line && (around == nil || around.Pos.IsBefore(job.Pos)) {
			around = job
		}
	}
	if around == nil {
		return false
	}
	for _, step := range around.Steps {
		action, isAction := step.Exec.(*actionlint.ExecAction)
		if isAction && action.Uses != nil && step.ID != nil && strings.EqualFold(step.ID.Value, stepID) {
			metadata, _, err := l.actions.FindMetadata(action.Uses.Value)
			return err == nil && metadata != nil && metadata.Runs.Using == "composite"
		}
	}
	return false
}
