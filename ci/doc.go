// Package ci implements the pipeline step: it reads the event, runs the review, and writes the artifacts and comments.
//
// [Detect] reads the runner's environment. A [Step] then finds the change and fetches what the checkout lacks
// (change.go), has package project review it or merges the shards' reports, and writes the artifacts. Publishing comes
// last, and cannot change the verdict. [Locate] and [OpenForge] also find a project's forge from a developer's machine.
//
// requests.go finds the pull requests whose dismissals apply to a change, and [Recheck] reruns the review after a new
// dismissal.
//
// [Init] writes a project's pipeline from the templates folder, pinned to the copy of orangu that source.go chooses.
// That pipeline then uses files from this folder: action.yml on GitHub, and install.sh on GitLab and Gitea.
package ci
