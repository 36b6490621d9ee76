package graph

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/orangu/orangu/graph/parse"
)

// FileKind is the kind of the node that stands for a file, and for the code at its top level.
const FileKind parse.Kind = "file"

// Node is a symbol or a file.
type Node struct {
	ID      string     `json:"id"`
	Name    string     `json:"name"`
	Owner   string     `json:"owner,omitempty"`
	Kind    parse.Kind `json:"kind"`
	Path    string     `json:"path"`
	Line    int        `json:"line"`
	EndLine int        `json:"end_line,omitempty"`
}

// FullName is the name with its owner.
func (n Node) FullName() string { return parse.Symbol{Name: n.Name, Owner: n.Owner}.FullName() }

// EdgeKind is how one node depends on another.
type EdgeKind string

// The kinds of edge.
const (
	Calls   EdgeKind = "calls"
	Imports EdgeKind = "imports"
)

// Edge joins two nodes, by their indexes.
type Edge struct {
	From, To int
	Kind     EdgeKind
}

// Graph is a project's symbols and the edges that could be resolved beyond doubt.
type Graph struct {
	// Nodes holds each file, followed by its symbols.
	Nodes []Node
	Edges []Edge
	// Ambiguous counts the calls that may mean one of the project's functions, and were left out.
	Ambiguous int

	fileNode map[string]int
}

// Build links an index that holds its Links.
func Build(index *Index) *Graph { return build(index, newResolver(index)) }

func build(index *Index, r *resolver) *Graph {
	g := &Graph{Nodes: []Node{}, fileNode: map[string]int{}}
	for _, file := range index.Files {
		if file.Omitted == "" && file.Language() != nil {
			g.addNodes(file)
		}
	}
	for _, file := range index.Files {
		from, ok := g.fileNode[file.Path]
		if !ok {
			continue
		}
		var edges []Edge
		for _, call := range file.Calls {
			switch callee, doubt := r.callee(file, call); {
			case doubt:
				g.Ambiguous++
			case callee.file != nil:
				edges = append(edges, Edge{from + 1 + call.From, g.NodeOf(callee.file.Path, callee.index), Calls})
			}
		}
		for _, imported := range r.importedFiles(file, g.filesOf(edges)) {
			if to, ok := g.fileNode[imported]; ok && to != from {
				edges = append(edges, Edge{from, to, Imports})
			}
		}
		slices.SortFunc(edges, func(a, b Edge) int { return cmp.Or(a.From-b.From, a.To-b.To) })
		g.Edges = append(g.Edges, slices.Compact(edges)...)
	}
	return g
}

func (g *Graph) filesOf(edges []Edge) map[string]bool {
	files := map[string]bool{}
	for _, edge := range edges {
		files[g.Nodes[edge.To].Path] = true
	}
	return files
}

func (g *Graph) addNodes(file *File) {
	g.fileNode[file.Path] = len(g.Nodes)
	g.Nodes = append(g.Nodes, Node{ID: file.Path, Name: path.Base(file.Path), Kind: FileKind, Path: file.Path, Line: 1})
	uses := map[string]int{}
	for _, symbol := range file.Symbols {
		id := file.Path + "#" + symbol.FullName()
		uses[id]++
		if uses[id] > 1 {
			id += fmt.Sprint("#", uses[id])
		}
		g.Nodes = append(g.Nodes, Node{id, symbol.Name, symbol.Owner, symbol.Kind, file.Path, symbol.Line, symbol.EndLine})
	}
}

// NodeOf gives the node of a file's symbol, or with parse.Outside of the file.
func (g *Graph) NodeOf(path string, symbol int) int { return g.fileNode[path] + 1 + symbol }

// Find gives the symbols that have this name, full name or ID.
func (g *Graph) Find(name string) (nodes []int) {
	for i, node := range g.Nodes {
		if node.Kind != FileKind && (node.Name == name || node.ID == name || node.FullName() == name) {
			nodes = append(nodes, i)
		}
	}
	return nodes
}

// Neighbours lists, for each node, what calls it and what it calls.
func (g *Graph) Neighbours() (callers, callees [][]int) {
	callers, callees = make([][]int, len(g.Nodes)), make([][]int, len(g.Nodes))
	for _, edge := range g.Edges {
		if edge.Kind == Calls {
			callers[edge.To], callees[edge.From] = append(callers[edge.To], edge.From), append(callees[edge.From], edge.To)
		}
	}
	return callers, callees
}

// Document is the JSON form of schemas/graph.schema.json.
type Document struct {
	SchemaVersion int            `json:"schema_version"`
	Nodes         []Node         `json:"nodes"`
	Edges         []DocumentEdge `json:"edges"`
	Ambiguous     int            `json:"ambiguous_calls"`
	Omitted       []Omitted      `json:"omitted"`
}

// DocumentEdge joins two nodes by their IDs.
type DocumentEdge struct {
	From string   `json:"from"`
	To   string   `json:"to"`
	Kind EdgeKind `json:"kind"`
}

// Document gives the graph's JSON form.
func (g *Graph) Document(omitted []Omitted) Document {
	document := Document{1, g.Nodes, make([]DocumentEdge, len(g.Edges)), g.Ambiguous, omitted}
	for i, edge := range g.Edges {
		document.Edges[i] = DocumentEdge{g.Nodes[edge.From].ID, g.Nodes[edge.To].ID, edge.Kind}
	}
	return document
}
