// Package structure finds defects by their syntax, with rules that are data.
//
// A rule is one txtar file, which contains a message, a tree-sitter query, and examples that fail and pass.
// docs/rules.md gives the format. The built-in rules are under rules/, and [New] adds those of a team.
//
// The parts, in the order in which they run:
//
//   - rule.go reads a rule's file, and languages.go says which grammars it runs on.
//   - set.go joins the queries of a grammar into one, when the first file needs it.
//   - search.go runs that query over a text, and predicates.go decides which matches count.
//   - scan.go finds a predicate's regular expression without reading a text twice, and work.go limits the total work.
//   - dataflow.go adds the rules about injection, which package flow finds in the same tree.
//   - checker.go keeps only the findings that the change introduced.
//   - examples.go tests each rule against its examples.
package structure
