// Package execute gives tools that work on a project, such as compilers and test runners, a copy of it on disk.
//
// A [Version] is the project on one side of a change, wherever its files come from (tree.go). There are two kinds
// of copy:
//
//   - A [Folder] is temporary, and holds whichever files its maker picks (folder.go). It is for a tool that only reads.
//   - A [Stage] holds all of a version, for code that runs in the sandbox (stage.go). It stays at one path, so that
//     compilers' caches hold from run to run, and is put back to the exact version before each use (reset.go).
//
// A [Workspace] starts programs on a stage (workspace.go), and a [Runner] is the row of data that runs one
// language's tests there (runner.go). The rows are in the packages below runners.
//
// A version is untrusted. A path that git would not check out is an error (write.go), and a symbolic link that could
// lead out of the copy is left out (links.go).
package execute
