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

// all yields every node that has one of the kinds.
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

func (t tree) line(n parse.Node) int {
	line, _ := t.Lines(n)
	return line
}

func (t tree) definition(name parse.Node) definition {
	return definition{name: t.Text(name), line: t.line(name)}
}

// moduleName is a node that names something in a module.
type moduleName struct {
	module lostModule
	node   parse.Node
}

func (t tree) references(names []moduleName) []reference {
	var all []reference
	for _, name := range names {
		if name.node != parse.None {
			all = append(all, reference{module: name.module, name: t.Text(name.node), line: t.line(name.node)})
		}
	}
	return all
}

// membersOf returns the b of each a.b, where a is the local name of an imported module. If the file uses a in any other
// way, a may be shadowed or its members assigned, so nothing is returned for that module.
func (t tree) membersOf(modules map[string]lostModule, imports ...string) []moduleName {
	members, doubted := map[string][]moduleName{}, nameSet{}
	for n := range t.all("identifier", "attribute", "shorthand_property_identifier_pattern") {
		local := t.Text(n)
		if modules[local] == nil || t.isWithin(n, imports...) || t.IsField(n, "attribute") {
			continue
		}
		access := t.Parent(n)
		isAssigned := t.IsField(access, "left") && strings.Contains(t.Kind(t.Parent(access)), "assignment")
		if isAssigned || !t.IsField(n, "object") && !t.IsField(n, "module") {
			doubted[local] = true
			continue
		}
		member := t.Field(access, "attribute", "property", "name")
		members[local] = append(members[local], moduleName{modules[local], member})
	}
	var all []moduleName
	for local, names := range members {
		if !doubted[local] {
			all = append(all, names...)
		}
	}
	return all
}
