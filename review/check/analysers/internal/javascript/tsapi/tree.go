package tsapi

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Kind is the compiler's number for a sort of node.
type Kind uint32

// The kinds that are asked about.
const (
	NumericLiteral        Kind = 8
	StringLiteral         Kind = 10
	Identifier            Kind = 79
	InstanceOfKeyword     Kind = 103
	ThisKeyword           Kind = 109
	Parameter             Kind = 170
	PropertyDeclaration   Kind = 173
	BindingElement        Kind = 209
	ObjectLiteral         Kind = 211
	PropertyAccess        Kind = 212
	Call                  Kind = 214
	New                   Kind = 215
	Await                 Kind = 224
	Binary                Kind = 227
	Return                Kind = 254
	Try                   Kind = 259
	VariableDeclaration   Kind = 261
	Class                 Kind = 264
	ModuleDeclaration     Kind = 268
	ImportDeclaration     Kind = 273
	ImportClause          Kind = 274
	NamespaceImport       Kind = 275
	ExportDeclaration     Kind = 279
	NamedExports          Kind = 280
	NamespaceExport       Kind = 281
	JSXElement            Kind = 285
	JSXSelfClosingElement Kind = 286
	JSXOpeningElement     Kind = 287
	JSXAttribute          Kind = 292
	JSXAttributes         Kind = 293
	JSXSpreadAttribute    Kind = 294
	JSXExpression         Kind = 295
	HeritageClause        Kind = 299
	PropertyAssignment    Kind = 303
	SpreadAssignment      Kind = 305
	SourceFile            Kind = 307

	// list is the node that groups siblings such as a call's arguments. The methods of [Node] skip over it.
	list Kind = 1<<32 - 1
)

// Tree is a file's syntax, with its nodes in the order of the source. The first node is a placeholder.
type Tree struct {
	File  string
	id    uint64
	nodes []record
}

// record is a node as the compiler encodes it.
type record struct {
	Kind                   Kind
	Pos, End, Next, Parent uint32
	_, _                   uint32
}

// header is the start of an encoded tree.
type header struct {
	_           [3]byte
	Version     uint8
	_           [36]byte
	NodesOffset uint32
	FileID      uint64
}

const protocolVersion = 10

// Tree returns the syntax of one of the program's files.
func (p *Program) Tree(file string) *Tree {
	tree, isKnown := p.trees[file]
	if !isKnown {
		tree = &Tree{File: file}
		encoded := query[struct{ Data []byte }](p, "getSourceFile", params{File: file})
		p.session.err = cmp.Or(p.session.err, tree.decode(encoded.Data))
		p.trees[file] = tree
	}
	return tree
}

func (t *Tree) decode(data []byte) error {
	var start header
	if _, err := binary.Decode(data, binary.LittleEndian, &start); err != nil || start.Version != protocolVersion || int(start.NodesOffset) > len(data) {
		return fmt.Errorf("the compiler has given no syntax tree of version %d for %s", protocolVersion, t.File)
	}
	data = data[start.NodesOffset:]
	t.id, t.nodes = start.FileID, make([]record, len(data)/binary.Size(record{}))
	_, err := binary.Decode(data, binary.LittleEndian, t.nodes)
	return err
}

// Root is the node of the entire file.
func (t *Tree) Root() Node { return t.node(1) }

// At returns the innermost node that contains a diagnostic's range.
func (t *Tree) At(d Diagnostic) Node {
	holds := func(n Node) bool { return int(n.record().Pos) <= d.Pos && d.End <= int(n.record().End) }
	at := t.Root()
	for {
		children := at.Children()
		inner := slices.IndexFunc(children, holds)
		if inner < 0 {
			return at
		}
		at = children[inner]
	}
}

func (t *Tree) node(index uint32) Node {
	if index == 0 || int(index) >= len(t.nodes) {
		return Node{}
	}
	return Node{t, index}
}

// Node is a node of a [Tree]. The zero value means "none", and has no kind, parent or children.
type Node struct {
	Tree  *Tree
	index uint32
}

// Exists reports whether n is not the zero Node.
func (n Node) Exists() bool { return n.Tree != nil }

func (n Node) record() record {
	if !n.Exists() {
		return record{}
	}
	return n.Tree.nodes[n.index]
}

// Is reports whether the node has one of the kinds.
func (n Node) Is(kinds ...Kind) bool { return slices.Contains(kinds, n.record().Kind) }

// Precedes reports whether this node ends before another of its tree starts.
func (n Node) Precedes(other Node) bool { return n.record().End <= other.record().Pos }

// EndsWith reports whether the node ends where a diagnostic's range does.
func (n Node) EndsWith(d Diagnostic) bool { return int(n.record().End) == d.End }

// Parent returns the node's parent, or the zero Node for the root.
func (n Node) Parent() Node {
	if !n.Exists() {
		return Node{}
	}
	parent := n.Tree.node(n.record().Parent)
	if parent.Is(list) {
		return parent.Parent()
	}
	return parent
}

// Enclosing returns the nearest node of one of the kinds, which may be this one.
func (n Node) Enclosing(kinds ...Kind) Node {
	for n.Exists() && !n.Is(kinds...) {
		n = n.Parent()
	}
	return n
}

// Children returns the node's children, which do not include punctuation.
func (n Node) Children() (children []Node) {
	if !n.Exists() {
		return nil
	}
	for child := n.Tree.node(n.index + 1); child.record().Parent == n.index; child = n.Tree.node(child.record().Next) {
		if child.Is(list) {
			children = append(children, child.Children()...)
		} else {
			children = append(children, child)
		}
	}
	return children
}

// Child returns the first child that has one of the kinds.
func (n Node) Child(kinds ...Kind) Node {
	for _, child := range n.Children() {
		if child.Is(kinds...) {
			return child
		}
	}
	return Node{}
}

// First returns the first child.
func (n Node) First() Node {
	if children := n.Children(); len(children) > 0 {
		return children[0]
	}
	return Node{}
}

// Last returns the last child.
func (n Node) Last() Node {
	if children := n.Children(); len(children) > 0 {
		return children[len(children)-1]
	}
	return Node{}
}

// All yields this node and those within it that have one of the kinds.
func (n Node) All(kinds ...Kind) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for next := n; next.Exists() && (next == n || next.record().Parent >= n.index); next = n.Tree.node(next.index + 1) {
			if next.Is(kinds...) && !yield(next) {
				return
			}
		}
	}
}

func (n Node) handle() string {
	if !n.Exists() {
		return ""
	}
	return fmt.Sprintf("%d.#%d", n.index, n.Tree.id)
}

// splitHandle parses a handle from the compiler, INDEX.KIND.#FILE.PATH, which is longer than the handles that it
// accepts. It returns zero values for a malformed handle.
func splitHandle(handle string) (index uint32, file string) {
	parts := strings.SplitN(handle, ".", 4)
	number, err := strconv.ParseUint(parts[0], 10, 32)
	if err != nil || len(parts) < 4 {
		return 0, ""
	}
	return uint32(number), parts[3]
}
