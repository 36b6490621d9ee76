// Package workflows holds the rows for the workflows of GitHub, Gitea and Forgejo, and for the actions that they use.
//
// actionlint finds what cannot run (actionlint.go), and zizmor what an outsider can exploit (zizmor.go).
package workflows

import (
	"path"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// serves matches workflows, and the files that define actions.
func serves(file change.Side) bool { return isWorkflow(file.Path) || isAction(file.Path) }

// isWorkflow goes by where each forge looks. GitHub enters no subfolder.
func isWorkflow(file string) bool {
	isYAML := path.Ext(file) == ".yml" || path.Ext(file) == ".yaml"
	return isYAML && (path.Dir(file) == ".github/workflows" || isForGitea(file))
}

// isForGitea reports whether a workflow is for Gitea or its fork Forgejo, which take more than GitHub does.
func isForGitea(file string) bool {
	return strings.HasPrefix(file, ".gitea/workflows/") || strings.HasPrefix(file, ".forgejo/workflows/")
}

func isAction(file string) bool {
	name := path.Base(file)
	return (name == "action.yml" || name == "action.yaml") && !isWorkflow(file)
}
