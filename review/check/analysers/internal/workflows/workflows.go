// Package workflows has the analysers for the workflows of GitHub, Gitea and Forgejo, and for the actions that they use.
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

// isWorkflow reports whether a file is where a forge looks for workflows. GitHub does not look in subfolders.
func isWorkflow(file string) bool {
	isYAML := path.Ext(file) == ".yml" || path.Ext(file) == ".yaml"
	return isYAML && (path.Dir(file) == ".github/workflows" || isForGitea(file))
}

// isForGitea reports whether a workflow is for Gitea or its fork Forgejo, which accept more than GitHub does.
func isForGitea(file string) bool {
	return strings.HasPrefix(file, ".gitea/workflows/") || strings.HasPrefix(file, ".forgejo/workflows/")
}

func isAction(file string) bool {
	name := path.Base(file)
	return (name == "action.yml" || name == "action.yaml") && !isWorkflow(file)
}
