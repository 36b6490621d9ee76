// Package python has the analysers for Python: [Ruff], which reads one file at a time, and [Ty], which follows types.
//
// Ruff's correctness rules can be trusted as they are. A type checker's cannot, since Python's frameworks add
// attributes and change signatures at run time: on a correct Django project ty reports thousands of errors. So
// certainty.go keeps only the errors that nothing in the project's source can explain.
package python
