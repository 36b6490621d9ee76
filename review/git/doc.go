// Package git selects a change in a repository and reads its files, through the git program. It asks in ways that
// the user's own git settings cannot alter, so the same commits give the same review on every machine.
//
// [Open] finds the [Repo]. A review then goes through these steps:
//
//   - In a pipeline, [Repo.FetchHead] and [Repo.FetchBase] bring in what a shallow checkout lacks of a [Range].
//   - [Repo.Select] turns a [Selection] into a [Change]: the scope, and one entry for each file. It reads no content.
//   - A [Reader] gives the content of each entry's two sides, from git's objects or from the working tree.
//   - A [Snapshot] keeps the working tree's part of that as it is, and gives all the files of the base and the head.
//   - A [Tree] holds the files of one commit. Policy is read from the base's tree, so that a change cannot edit the
//     rules by which it is judged.
//   - [Repo.Anchor] marks the findings on whose lines a forge will take a comment.
//
// The other methods answer single questions about refs, history and authors.
//
// git.go is the one place that runs git, and parse.go holds the parsers of what it prints. Nothing here changes the
// working tree, the index or a local branch.
package git
