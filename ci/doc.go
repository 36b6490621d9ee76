// Package ci is the pipeline step, from the event that started it to the artifacts and the comments.
//
// [Detect] reads what the runner's environment says. A [Step] then finds the change and fetches what the
// checkout lacks (change.go), has package project review it or merges the shards' reports, writes the artifacts,
// and only then publishes, which cannot change the verdict. [Locate] and [OpenForge] find a project's forge
// from a developer's machine too.
//
// dismissals.go finds the requests whose dismissals hold for a change, and [Recheck] acts on a new one at once.
//
// The action for GitHub and the templates for both forges lie beside the code, and [Init] writes them into a project.
package ci
