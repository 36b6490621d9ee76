// Package ci is the pipeline step, from the event that started it to the artifacts and the comments.
//
// [Detect] reads what the runner's environment says. A [Step] then finds the change and fetches what the
// checkout lacks (change.go), has package project review it or merges the shards' reports, writes the artifacts,
// and only then publishes, which cannot change the verdict. [Locate] and [OpenForge] find a project's forge
// from a developer's machine too.
//
// requests.go finds the pull requests whose dismissals hold for a change, and [Recheck] acts on a new one at once.
//
// [Init] writes a project's pipeline from the folder templates, pinned to the source that source.go chooses.
// That pipeline then uses files from this folder: action.yml on GitHub, and install.sh on GitLab and Gitea.
package ci
