// Package structure finds defects by their syntax, with rules that are data.
//
// A rule is one txtar file, which holds a message, a tree-sitter query, and examples that fail and pass.
// docs/rules.md gives the format. The built-in rules lie under rules/, and [New] adds those of a team.
//
// The parts, in the order in which they run:
//
//   - rule.go reads a rule's file, and languages.go says which grammars it serves.
//   - set.go joins the queries of a grammar into one, when the first file needs it.
//   - search.go runs that over a text, and predicates.go decides which matches count.
//   - scan.go finds a predicate's regular expression without reading a text twice, and work.go bounds the whole.
//   - dataflow.go adds the rules about injection, which package flow finds in the same tree.
//   - checker.go keeps what the change brought about.
//   - examples.go holds each rule to its examples.
package structure
