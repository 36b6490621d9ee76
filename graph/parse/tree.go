package parse

/*
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

// As in tree-sitter's api.h, which the module does not let us include.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
typedef struct { uint32_t row, column; } TSPoint;
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);
bool ts_node_is_named(TSNode);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
uint32_t ts_node_descendant_count(TSNode);
TSPoint ts_node_start_point(TSNode);
TSPoint ts_node_end_point(TSNode);

typedef struct { uint16_t symbol, field; uint32_t depth, start, end, line, end_line; } flat;

static int64_t thread_nanoseconds(void) {
	struct timespec used = {0};
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
}

static uint32_t count_nodes(uintptr_t root) { return ts_node_descendant_count(*(TSNode *)root); }

static uint32_t flatten(uintptr_t root, flat *out, uint32_t room) {
	TSTreeCursor cursor = ts_tree_cursor_new(*(TSNode *)root);
	uint32_t count = 0, depth = 0;
	for (bool more = true; more && count < room;) {
		TSNode node = ts_tree_cursor_current_node(&cursor);
		if (ts_node_is_named(node)) {
			TSPoint end = ts_node_end_point(node);
			uint32_t line = ts_node_start_point(node).row + 1;
			out[count++] = (flat){ts_node_symbol(node), ts_tree_cursor_current_field_id(&cursor), depth,
				ts_node_start_byte(node), ts_node_end_byte(node), line, end.row + (end.column > 0 || end.row < line)};
		}
		if (ts_tree_cursor_goto_first_child(&cursor)) {
			depth++;
			continue;
		}
		while (more && !ts_tree_cursor_goto_next_sibling(&cursor)) {
			more = ts_tree_cursor_goto_parent(&cursor);
			depth--;
		}
	}
	ts_tree_cursor_delete(&cursor);
	return count;
}
*/
import "C"

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"strings"
	"time"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
)

// parseLimit is the processor time that one text may take. An ordinary file takes milliseconds.
const parseLimit = 20 * time.Second

// parseTurn is how long the parser runs, by the clock, before its processor time is looked at.
const parseTurn = 5 * time.Second

// Node is a named node's position in its tree's pre-order. The root is 0.
type Node int32

// None is the node that is not there. It has no kind, text or children.
const None Node = -1

// Tree is a file's named nodes in one array. One call into C fills it, which
// is several times faster than a call for each node.
type Tree struct {
	Source  string
	grammar *grammar
	nodes   []C.flat
	// after holds the first node past each one's descendants.
	parent, after []Node
	hasError      bool
}

// Syntax parses a source text. It tolerates syntax errors.
func (l *Language) Syntax(source string) (*Tree, Omission) {
	document, omitted := l.Open(source)
	if omitted != "" {
		return nil, omitted
	}
	defer document.Close()
	return document.Tree, ""
}

// Document is a tree that a [Query] can search. It holds memory outside Go's heap until it is closed.
type Document struct {
	*Tree
	parsed *sitter.Tree
}

// Close ends the searches. The Tree stays usable.
func (d *Document) Close() { d.parsed.Close() }

// Open is like Syntax, for a text that is to be searched. The caller must close the document.
func (l *Language) Open(source string) (*Document, Omission) {
	grammar := l.loaded()
	parsed, err := grammar.parse(source, parseLimit, parseTurn)
	if err != nil {
		return nil, TooSlow
	}

	// A sitter.Node begins with its TSNode, and the tree keeps it on the heap.
	root := parsed.RootNode()
	address := C.uintptr_t(uintptr(unsafe.Pointer(root)))
	nodes := make([]C.flat, C.count_nodes(address)+1)
	nodes = nodes[:C.flatten(address, &nodes[0], C.uint32_t(len(nodes)))]
	runtime.KeepAlive(root)

	t := &Tree{Source: source, grammar: grammar, nodes: nodes, parent: make([]Node, len(nodes)), after: make([]Node, len(nodes))}
	t.hasError = root.HasError()
	open := None
	for n := range t.Len() + 1 {
		for open != None && (n == t.Len() || nodes[open].depth >= nodes[n].depth) {
			t.after[open], open = n, t.parent[open]
		}
		if n < t.Len() {
			t.parent[n], open = open, n
		}
	}
	return &Document{Tree: t, parsed: parsed}, ""
}

// parse runs the parser for at most some processor time. The parser itself goes by the clock, which on a
// busy machine runs out on sound files too, so it is resumed for as long as it has not had its share.
func (g *grammar) parse(source string, limit, turn time.Duration) (*sitter.Tree, error) {
	// A parser is not reused, as a cancelled or timed-out one can fail later parses.
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(g.language)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	parser.SetOperationLimit(int(turn.Microseconds()))
	started := C.thread_nanoseconds()
	for {
		parsed, err := parser.ParseCtx(context.Background(), nil, []byte(source))
		used := time.Duration(C.thread_nanoseconds() - started)
		if !errors.Is(err, sitter.ErrOperationLimit) || used >= limit {
			return parsed, err
		}
	}
}

// HasError reports whether the parser had to skip or to assume anything.
func (t *Tree) HasError() bool { return t.hasError }

// Len counts the nodes.
func (t *Tree) Len() Node { return Node(len(t.nodes)) }

func (t *Tree) info(n Node) *kindInfo {
	if n == None {
		return &kindInfo{}
	}
	// The symbol of an error is past the grammar's own.
	return &t.grammar.kinds[min(int(t.nodes[n].symbol), len(t.grammar.kinds)-1)]
}

// Kind is the grammar's name for a node.
func (t *Tree) Kind(n Node) string { return t.info(n).name }

// Span is a node's range of bytes.
func (t *Tree) Span(n Node) (start, end int) { return int(t.nodes[n].start), int(t.nodes[n].end) }

// Text is a node's source.
func (t *Tree) Text(n Node) string {
	if n == None {
		return ""
	}
	return t.Source[t.nodes[n].start:t.nodes[n].end]
}

// Lines is a node's first and last line, counted from 1.
func (t *Tree) Lines(n Node) (first, last int) { return int(t.nodes[n].line), int(t.nodes[n].end_line) }

// Parent is None for the root.
func (t *Tree) Parent(n Node) Node {
	if n == None {
		return None
	}
	return t.parent[n]
}

// End is the first node past a node's descendants, which are those between the two.
func (t *Tree) End(n Node) Node { return t.after[n] }

// IsComment reports whether a node is a comment.
func (t *Tree) IsComment(n Node) bool { return t.info(n).comment }

// IsFunction reports whether a node is a function, with or without a name.
func (t *Tree) IsFunction(n Node) bool {
	info := t.info(n)
	return info.lambda || info.role == functionRole || info.role == valueRole
}

// Children yields a node's children, without comments.
func (t *Tree) Children(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := n + 1; n != None && child < t.after[n]; child = t.after[child] {
			if !t.info(child).comment && !yield(child) {
				return
			}
		}
	}
}

func (t *Tree) field(n Node) string { return t.grammar.fields[t.nodes[n].field] }

// IsField reports whether a node is its parent's child under this name.
func (t *Tree) IsField(n Node, name string) bool { return n != None && t.field(n) == name }

// Field gives the first child under the first of these names that the node has.
func (t *Tree) Field(n Node, names ...string) Node {
	for _, name := range names {
		for child := range t.Children(n) {
			if t.field(child) == name {
				return child
			}
		}
	}
	return None
}

func (t *Tree) first(n Node) Node {
	for child := range t.Children(n) {
		return child
	}
	return None
}

func (t *Tree) last(n Node) Node {
	last := None
	for last = range t.Children(n) { //nolint:revive // the last one is wanted
	}
	return last
}

func (t *Tree) isLeaf(n Node) bool { return n != None && t.after[n] == n+1 }

// or gives n, or other if n is None.
func or(n, other Node) Node {
	if n == None {
		return other
	}
	return n
}

// kindInfo is what a language's row says about one kind of node.
type kindInfo struct {
	name string
	// id is the same for all of the grammar's symbols of this name.
	id                                        uint16
	role                                      role
	comment, identifier, decides, transparent bool
	// lambda marks a function that never has a name.
	lambda bool
	// labels marks a node whose name or key is no use of that name.
	labels bool
}

// grammar is a language's row, laid out by symbol.
type grammar struct {
	language *sitter.Language
	kinds    []kindInfo
	fields   []string
}

func newGrammar(l *Language) *grammar {
	g := &grammar{language: l.grammar(), fields: make([]string, 256)}
	for id := 1; id < len(g.fields); id++ {
		g.fields[id] = g.language.FieldName(id)
	}
	roles, ids := l.roles(), map[string]uint16{}
	for symbol := range g.language.SymbolCount() + 1 {
		name := "ERROR"
		if symbol < g.language.SymbolCount() {
			name = g.language.SymbolName(sitter.Symbol(symbol))
		}
		if _, seen := ids[name]; !seen {
			ids[name] = uint16(symbol)
		}
		g.kinds = append(g.kinds, kindInfo{
			name: name, id: ids[name], role: roles[name], comment: strings.HasSuffix(name, "comment"),
			identifier: identifierKind.MatchString(name), decides: decidingKind.MatchString(name), transparent: transparentKind.MatchString(name),
			lambda: lambdaKind.MatchString(name), labels: labellingKind.MatchString(name),
		})
	}
	return g
}
