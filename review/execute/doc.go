// Package execute copies a project to disk for tools that need real files, such as compilers and test runners.
//
// A [Version] is the project on one side of a change, wherever its files come from (tree.go). There are two kinds of
// copy:
//
//   - A [Folder] is temporary, and contains the files that its creator picks (folder.go). It is for tools that only read.
//   - A [Stage] contains all of a version, for code that runs in the sandbox (stage.go). Its path never changes, so
//     compilers' caches stay valid between runs. It is reset to the exact version before each use (reset.go).
//
// A [Workspace] starts programs on a stage (workspace.go), and a [Runner] describes how to run one language's tests
// there (runner.go). The runners are in the subpackages of runners.
//
// A version is untrusted. A path that git would not check out is an error (write.go), and a symbolic link that could
// lead out of the copy is left out (links.go).
package execute
