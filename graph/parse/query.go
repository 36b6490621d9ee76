package parse

/*
#include <stdbool.h>
#include <stdint.h>

// As in tree-sitter's api.h. The module wraps neither the limit on matches nor the range of bytes.
typedef struct { uint32_t context[4]; const void *id, *tree; } QueryNode;
typedef struct { QueryNode node; uint32_t index; } QueryCapture;
typedef struct { uint32_t id; uint16_t pattern, count; const QueryCapture *captures; } QueryMatch;
void *ts_query_cursor_new(void);
void ts_query_cursor_delete(void *);
void ts_query_cursor_exec(void *, const void *, QueryNode);
void ts_query_cursor_set_byte_range(void *, uint32_t, uint32_t);
void ts_query_cursor_set_match_limit(void *, uint32_t);
bool ts_query_cursor_did_exceed_match_limit(const void *);
bool ts_query_cursor_next_match(void *, QueryMatch *);
uint32_t ts_query_start_byte_for_pattern(const void *, uint32_t);
uint32_t ts_node_start_byte(QueryNode);
uint32_t ts_node_end_byte(QueryNode);
uint16_t ts_node_symbol(QueryNode);

// The start of a TSQueryCursor, and one of its matches that are begun and not yet decided, as in query.c.
typedef struct { uint32_t id, captures; uint16_t start_depth, step, pattern, flags; } OpenMatch;
typedef struct { const void *query; struct { const void *tree, *id; uint32_t context[3]; } walk; const OpenMatch *open; uint32_t open_count; } QueryCursor;

// cost_of_node counts the open matches that the cursor goes through at a node. It compares every two
// that share a pattern and a start, and those lie side by side.
static uint64_t cost_of_node(const QueryCursor *cursor) {
	uint64_t cost = 1, alike = 0;
	for (uint32_t i = 0; i < cursor->open_count; i++) {
		const OpenMatch *match = &cursor->open[i];
		bool continues = i > 0 && match[-1].pattern == match->pattern && match[-1].start_depth == match->start_depth;
		alike = continues ? alike + 1 : 1;
		cost += alike;
	}
	return cost;
}

enum { most_captures = 32, beats_per_call = 64 };
// most_cost is what one node may cost: as much as 2,000 matches of one pattern from one start.
enum { most_cost = 2000 * 2000 / 2 };
typedef struct { uint32_t index, start, end, symbol; } found_capture;
typedef struct { bool more, crowded; uint64_t cost; uint32_t pattern, count; found_capture captures[most_captures]; } found_match;

// A sitter.Query begins with the address of its TSQuery, and a sitter.Node with its TSNode.
static uint32_t pattern_start(uintptr_t query, uint32_t pattern) {
	return ts_query_start_byte_for_pattern(*(void **)query, pattern);
}

static void start_search(void *cursor, uintptr_t query, uintptr_t root) {
	ts_query_cursor_exec(cursor, *(void **)query, *(QueryNode *)root);
}

// next_match gives the next match that captures something. After some that do not, it gives one of those.
static found_match next_match(void *cursor) {
	found_match found = {0};
	QueryMatch match = {0};
	for (int beat = 0; beat < beats_per_call && match.count == 0; beat++) {
		if (!ts_query_cursor_next_match(cursor, &match)) return found;
		uint64_t cost = cost_of_node(cursor);
		found.cost += cost;
		found.crowded = cost > most_cost;
		if (found.crowded) return found;
	}
	found.more = true;
	found.pattern = match.pattern;
	for (; found.count < match.count && found.count < most_captures; found.count++) {
		QueryCapture capture = match.captures[found.count];
		found.captures[found.count] = (found_capture){
			capture.index, ts_node_start_byte(capture.node), ts_node_end_byte(capture.node), ts_node_symbol(capture.node)};
	}
	return found;
}
*/
import "C"

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sort"
	"strings"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
)

// heartbeat is a last pattern that matches every node and captures nothing. This version of tree-sitter
// cannot interrupt a search between two matches, so this keeps them close together.
const heartbeat = "\n(_)"

// maxOpenMatches limits the matches that are begun and not yet decided. Each level of nesting holds
// a few open, as each term of a long sum does. Tree-sitter numbers them in 16 bits.
const maxOpenMatches = 60_000

// ErrTooManyMatches reports a search that would have had to drop matches.
var ErrTooManyMatches = errors.New("too many matches are open at once")

// Query is a compiled tree-sitter query. It is safe for concurrent use.
type Query struct {
	Patterns []Pattern
	compiled *sitter.Query
	names    []string
}

// Pattern is one of a query's outermost patterns.
type Pattern struct {
	// Offset is the byte of the query's text at which it starts.
	Offset int
	// Captures are the names that it captures, without "@".
	Captures []string
	// Predicates are for the caller to test. A search ignores them.
	Predicates []Predicate
}

// Predicate is a form such as (#eq? @name "main"). Its name has no "#".
type Predicate struct {
	Name      string
	Arguments []Argument
}

// Argument is a text, or the name of a capture.
type Argument struct {
	Text      string
	IsCapture bool
}

// QueryError says what is wrong with a query's text, and at which byte.
type QueryError struct {
	Offset  int
	Problem string
}

func (e *QueryError) Error() string { return e.Problem }

// HasKind reports whether the grammar has a kind of node.
func (l *Language) HasKind(kind string) bool {
	return slices.ContainsFunc(l.loaded().kinds, func(info kindInfo) bool { return info.name == kind })
}

// Compile prepares a query. That goes through all of the grammar's tables, so one query
// of many patterns is far cheaper than many queries. An error that has a place is a [*QueryError].
func (l *Language) Compile(text string) (*Query, error) {
	compiled, err := sitter.NewQuery([]byte(text+heartbeat), l.loaded().language)
	if placed, ok := errors.AsType[*sitter.QueryError](err); ok {
		problem, _, _ := strings.Cut(placed.Message, " at line ")
		if placed.Type == sitter.QueryErrorStructure {
			problem = "a node is not allowed here"
		}
		return nil, &QueryError{Offset: min(int(placed.Offset), len(text)), Problem: problem}
	}
	if err != nil {
		return nil, err
	}
	query := &Query{compiled: compiled}
	for id := range compiled.CaptureCount() {
		query.names = append(query.names, compiled.CaptureNameForId(id))
	}
	for index := range compiled.PatternCount() - 1 {
		query.Patterns = append(query.Patterns, query.pattern(index))
	}
	return query, nil
}

func (q *Query) address() C.uintptr_t { return C.uintptr_t(uintptr(unsafe.Pointer(q.compiled))) }

func (q *Query) pattern(index uint32) Pattern {
	pattern := Pattern{Offset: int(C.pattern_start(q.address(), C.uint32_t(index)))}
	for id, name := range q.names {
		if q.compiled.CaptureQuantifierForId(index, uint32(id)) != sitter.QuantifierZero {
			pattern.Captures = append(pattern.Captures, name)
		}
	}
	for _, steps := range q.compiled.PredicatesForPattern(index) {
		predicate := Predicate{Name: q.compiled.StringValueForId(steps[0].ValueId)}
		// The first step is the name, and the last marks the end.
		for _, step := range steps[1 : len(steps)-1] {
			predicate.Arguments = append(predicate.Arguments, q.argument(step))
		}
		pattern.Predicates = append(pattern.Predicates, predicate)
	}
	return pattern
}

func (q *Query) argument(step sitter.QueryPredicateStep) Argument {
	if step.Type == sitter.QueryPredicateStepTypeCapture {
		return Argument{Text: q.names[step.ValueId], IsCapture: true}
	}
	return Argument{Text: q.compiled.StringValueForId(step.ValueId)}
}

// Match is one place where a pattern fits. It has at most 32 captures.
type Match struct {
	// Pattern is an index of the query's Patterns.
	Pattern  int
	Captures []Capture
}

// Capture is a node that a pattern names.
type Capture struct {
	Name string
	// Start and End are its range of bytes.
	Start, End int
	// Node is the node itself or, for a token such as "==", the one that holds it.
	Node Node
}

// Visitor follows a search.
type Visitor struct {
	// Match is given each match. Its captures are valid only during that call.
	Match func(Match)
	// Spend, unless it is nil, is told at short intervals and at the end how many nodes and open matches the search
	// has gone through since. The counts are the same on every machine. An error ends the search.
	Spend func(visits int) error
}

// Search visits each match whose outermost node overlaps the bytes from start to end.
// After an error, some matches were not visited.
func (d *Document) Search(ctx context.Context, query *Query, start, end int, visitor Visitor) error {
	cursor := C.ts_query_cursor_new()
	defer C.ts_query_cursor_delete(cursor)
	defer runtime.KeepAlive(query)
	defer runtime.KeepAlive(d)
	C.ts_query_cursor_set_match_limit(cursor, maxOpenMatches)
	C.ts_query_cursor_set_byte_range(cursor, C.uint32_t(start), C.uint32_t(end))
	root := d.parsed.RootNode()
	C.start_search(cursor, query.address(), C.uintptr_t(uintptr(unsafe.Pointer(root))))

	var captures []Capture
	for ctx.Err() == nil {
		found := C.next_match(cursor)
		if found.crowded || C.ts_query_cursor_did_exceed_match_limit(cursor) {
			return ErrTooManyMatches
		}
		if visitor.Spend != nil {
			if err := visitor.Spend(int(found.cost)); err != nil {
				return err
			}
		}
		if !found.more {
			return nil
		}
		captures = captures[:0]
		for _, capture := range found.captures[:found.count] {
			captures = append(captures, Capture{
				Name: query.names[capture.index], Start: int(capture.start), End: int(capture.end), Node: d.nodeOf(capture),
			})
		}
		if len(captures) > 0 {
			visitor.Match(Match{Pattern: int(found.pattern), Captures: captures})
		}
	}
	return ctx.Err()
}

// nodeOf tells nodes of one span apart by their kind.
func (t *Tree) nodeOf(capture C.found_capture) Node {
	innermost := t.Covering(int(capture.start), int(capture.end))
	for n := innermost; n != None && t.nodes[n].start == capture.start && t.nodes[n].end == capture.end; n = t.parent[n] {
		if C.uint32_t(t.nodes[n].symbol) == capture.symbol {
			return n
		}
	}
	return innermost
}

// Covering gives the innermost node that holds a range of bytes, or else the root.
func (t *Tree) Covering(start, end int) Node {
	n := Node(sort.Search(len(t.nodes), func(i int) bool { return int(t.nodes[i].start) > start }) - 1)
	for n > 0 && int(t.nodes[n].end) < end {
		n = t.parent[n]
	}
	return max(n, 0)
}
