package parse

// This file records where names are used, so that a call which cannot be resolved can still be found by its name.

import (
	"encoding/binary"
	"iter"
	"regexp"
	"strings"
)

// NoCall is the Call of a name that is used without the syntax of a call: a callback, a property, or in Ruby a bare name.
const NoCall = -1

// Mention is one use of a name that is not a local variable.
type Mention struct {
	Name string
	Line int
	// Call is an index into the file's Calls, or NoCall.
	Call int
}

// Mentions holds a file's mentions in source order. They are packed, since a large project has millions:
// each is the name's length, the line and the call as varints, and then the name.
type Mentions string

// MayHold is a quick test. If it is false, no mention has this name.
func (m Mentions) MayHold(name string) bool { return strings.Contains(string(m), name) }

// All yields each mention.
func (m Mentions) All() iter.Seq[Mention] {
	return func(yield func(Mention) bool) {
		rest := string(m)
		next := func() int {
			number, size := binary.Varint([]byte(rest[:min(len(rest), binary.MaxVarintLen64)]))
			rest = rest[size:]
			return int(number)
		}
		for rest != "" {
			length := next()
			line := next()
			call := next()
			if !yield(Mention{Name: rest[:length], Line: line, Call: call}) {
				return
			}
			rest = rest[length:]
		}
	}
}

var (
	// labellingKind matches the nodes whose name or key declares or labels something, and so uses nothing.
	labellingKind = regexp.MustCompile(`argument|declarat|definition|parameter|spec|pair|signature|elem|variant|variable_name`)
	// actionString is how a route names its handler in Ruby and PHP: "stories#index", "Feed:show" or "Feed@show".
	actionString = regexp.MustCompile(`^[\w\\/]+[#:@]+(\w+)$`)
)

// call records a call, and remembers which node names what it calls.
func (e *extractor) call(n Node) {
	call := Call{e.here().symbol, e.callee(n, 0)}
	if call.Callee == Unknown {
		return
	}
	index, isKnown := e.called[call]
	if !isKnown {
		index = len(e.file.Calls)
		e.called[call] = index
		e.file.Calls = append(e.file.Calls, call)
	}
	if name := e.calledName(n); name != None {
		e.callNamedBy[name] = int32(index) + 1
	}
}

// calledName finds "c" in "a.b.c()". It gives None for a call of something that has no name.
func (e *extractor) calledName(call Node) Node {
	name := or(e.Field(call, "name", "method"), or(e.Field(call, "function", "constructor", "type"), e.first(call)))
	if e.language.Name == "lua" {
		for child := range e.Children(call) {
			if e.Kind(child) == "identifier" {
				name = child
			}
		}
	}
	for name != None && !e.isLeaf(name) {
		switch info := e.info(name); {
		case info.role == memberRole:
			name = e.last(name)
		case info.transparent || info.name == "navigation_suffix":
			name = e.first(name)
		default:
			return None
		}
	}
	return name
}

// mentions needs the finished walk, which tells the locals and the declared names from the others.
func (e *extractor) mentions() Mentions {
	var packed []byte
	for n := Node(0); n < e.Len(); n++ {
		if e.usesNothing[n] {
			n = e.after[n] - 1
			continue
		}
		name := e.mentionedAt(n)
		if name == "" {
			continue
		}
		line, _ := e.Lines(n)
		packed = binary.AppendVarint(packed, int64(len(name)))
		packed = binary.AppendVarint(packed, int64(line))
		packed = binary.AppendVarint(packed, int64(e.callNamedBy[n]-1))
		packed = append(packed, name...)
	}
	return Mentions(packed)
}

// mentionedAt gives the name that a node uses, or "".
func (e *extractor) mentionedAt(n Node) string {
	if !e.isLeaf(n) {
		return ""
	}
	info, text := e.info(n), strings.TrimSpace(e.Text(n))
	switch {
	case len(text) > maxExpressionBytes:
		return ""
	case e.callNamedBy[n] > 0:
		return text
	case info.identifier && !e.isLocal[n] && !e.isLabel(n):
		return text
	case e.language.Name == "ruby" || e.language.Name == "php":
		return e.nameInLiteral(n, text)
	}
	return ""
}

func (e *extractor) isLabel(n Node) bool {
	parent := e.Parent(n)
	if !e.info(parent).labels {
		return false
	}
	field := e.field(n)
	return field == "name" || field == "key" || field == "declarator" || e.Kind(parent) == "variable_name"
}

// nameInLiteral finds the methods that frameworks call by a symbol or a string, as in "before_action :log_in".
func (e *extractor) nameInLiteral(n Node, text string) string {
	switch parent := e.Parent(n); {
	case e.Kind(n) == "simple_symbol" || e.Kind(parent) == "bare_symbol":
		return strings.TrimPrefix(text, ":")
	case e.Kind(n) == "hash_key_symbol" && e.last(parent) == n: // "user:" is short for "user: user"
		return text
	case strings.HasPrefix(e.Kind(n), "string") && strings.ContainsAny(text, "#:@"):
		if match := actionString.FindStringSubmatch(text); match != nil {
			return match[1]
		}
	}
	return ""
}
