package callers

import (
	"iter"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// tree is a file's syntax, as tree-sitter reads it.
type tree struct {
	*parse.Tree
	path string
}

const root parse.Node = 0

func parseTree(file source) (tree, bool) {
	if len(file.text) > parse.MaxBytes {
		return tree{}, false
	}
	syntax, omitted := parse.LanguageOf(file.path).Syntax(file.text)
	return tree{Tree: syntax, path: file.path}, omitted == ""
}

// all yields the nodes of some kinds.
func (t tree) all(kinds ...string) iter.Seq[parse.Node] {
	return func(yield func(parse.Node) bool) {
		for n := range t.Len() {
			if slices.Contains(kinds, t.Kind(n)) && !yield(n) {
				return
			}
		}
	}
}

func (t tree) has(kind string) bool {
	for range t.all(kind) {
		return true
	}
	return false
}

// isWithin reports whether a node of one of the kinds encloses n.
func (t tree) isWithin(n parse.Node, kinds ...string) bool {
	for above := t.Parent(n); above != parse.None; above = t.Parent(above) {
		if slices.Contains(kinds, t.Kind(above)) {
			return true
		}
	}
	return false
}

// isField reports whether n is its parent's child of that name.
func (t tree) isField(n parse.Node, name string) bool { return t.Field(t.Parent(n), name) == n }

func (t tree) line(n parse.Node) int {
	line, _ := t.Lines(n)
	return line
}

func (t tree) definition(name parse.Node) definition {
	return definition{name: t.Text(name), line: t.line(name)}
}

// uses picks out the names that were lost.
func (t tree) uses(lost *loss, names []parse.Node) []use {
	var uses []use
	for _, name := range names {
		if d, isLost := lost.find(t.Text(name)); isLost {
			uses = append(uses, use{of: d, path: t.path, line: t.line(name)})
		}
	}
	return uses
}

// membersOf gives the b of each a.b, where a is what an import calls a module. If the file does anything else with
// that name, the name may be shadowed or the module's members set, and there are none.
func (t tree) membersOf(module string, imports ...string) []parse.Node {
	var members []parse.Node
	for n := range t.all("identifier", "attribute", "shorthand_property_identifier_pattern") {
		if t.Text(n) != module || t.isWithin(n, imports...) || t.isField(n, "attribute") {
			continue
		}
		access := t.Parent(n)
		isAssigned := t.isField(access, "left") && strings.Contains(t.Kind(t.Parent(access)), "assignment")
		if isAssigned || !t.isField(n, "object") && !t.isField(n, "module") {
			return nil
		}
		members = append(members, t.Field(access, "attribute", "property", "name"))
	}
	return members
}

// spelledIn is the test of a file whose syntax is newer than the grammar, or broken.
func spelledIn(text string) func(definition) bool {
	return func(d definition) bool { return strings.Contains(text, d.name) }
}
