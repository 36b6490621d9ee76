// Package execute gives tools that work on a project, such as compilers and test runners, a copy of it on disk.
//
// A [Tree] is the project on one side of a change, wherever its files come from (tree.go). A [Folder] writes a tree
// to a temporary folder when it is first asked for, and shares that among its callers (folder.go). [Folders] is the
// pair of them that a review hands to its checkers.
//
// A tree is untrusted. A path that git would not check out is an error (write.go), and a symbolic link that could
// lead out of the folder is left out (links.go).
package execute
