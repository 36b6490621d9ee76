// Package python holds the rows for Python: [Ruff], which reads one file at a time, and [Ty], which follows types.
//
// Ruff's correctness rules are certain as they stand. A type checker's are not, since Python's frameworks add
// attributes and change signatures while a program runs: on a sound Django project ty reports thousands of errors.
// So certainty.go keeps only those that nothing in the project's source can explain.
package python
