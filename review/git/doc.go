// Package git selects a change in a repository and reads its files, by running the git program. It overrides the user's
// git settings that would affect the result, so the same commits produce the same review on every machine.
//
// [Open] finds the [Repo]. A review then goes through these steps:
//
//   - In a pipeline, [Repo.FetchHead] and [Repo.FetchBase] fetch the commits of a [Range] that a shallow checkout lacks.
//   - [Repo.Select] turns a [Selection] into a [Change]: the scope, and one entry for each file. It reads no content.
//   - A [Reader] reads the content of each entry's two sides, from git's objects or from the working tree.
//   - A [Snapshot] freezes the uncommitted content, and lists all the files of the base and the head.
//   - A [Tree] contains the files of one commit. Policy is read from the base's tree, so that a change cannot edit the
//     rules by which it is judged.
//   - [Repo.Anchor] marks the findings on whose lines a forge will accept a comment.
//
// The other methods answer single questions about refs, history and authors.
//
// git.go is the one place that runs git, and parse.go parses its output. Nothing here changes the working tree, the
// index or a local branch.
package git
