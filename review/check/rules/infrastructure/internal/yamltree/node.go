package yamltree

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Node is a YAML value. The zero Node means absent, and has no text, items or entries.
type Node struct{ node *yaml.Node }

// Entry is a key of a mapping with its value.
type Entry struct{ Key, Value Node }

func resolve(n *yaml.Node) Node {
	if n.Kind == yaml.AliasNode {
		return Node{n.Alias}
	}
	return Node{n}
}

func (n Node) is(kind yaml.Kind) bool { return n.node != nil && n.node.Kind == kind }

// Exists reports whether the value is there, even as null.
func (n Node) Exists() bool { return n.node != nil }

// Line is where the value is written, which for an alias is at its anchor.
func (n Node) Line() int {
	if n.node == nil {
		return 0
	}
	return n.node.Line
}

// LineOfText converts a line number within a scalar's text, counted from 1, to a line of the file. Only a literal block
// (|) preserves line breaks, so any other scalar returns its own first line.
func (n Node) LineOfText(line int) int {
	if n.is(yaml.ScalarNode) && n.node.Style&yaml.LiteralStyle != 0 {
		return n.Line() + line
	}
	return n.Line()
}

// Text returns a scalar's text, or "" for null and for any other kind of node.
func (n Node) Text() string {
	if !n.is(yaml.ScalarNode) || n.node.Tag == "!!null" {
		return ""
	}
	return n.node.Value
}

// IsVariable reports whether a tool has yet to fill in a part of the scalar, as in ${PORT}.
func (n Node) IsVariable() bool { return strings.Contains(n.Text(), "$") }

// IsTrue reports whether the scalar is true, yes or on. Kubernetes and Compose accept these YAML 1.1 spellings.
func (n Node) IsTrue() bool {
	text := strings.ToLower(n.Text())
	return text == "true" || text == "yes" || text == "on"
}

// IsNumberOrBoolean reports whether YAML reads the scalar as a number or a boolean, and not as a string.
func (n Node) IsNumberOrBoolean() bool {
	return n.is(yaml.ScalarNode) && (n.node.Tag == "!!int" || n.node.Tag == "!!float" || n.node.Tag == "!!bool")
}

// Int returns the scalar's value if it is an integer.
func (n Node) Int() (number int, ok bool) {
	number, err := strconv.Atoi(n.Text())
	return number, err == nil
}

// Items returns the elements of a sequence, or nil for any other node.
func (n Node) Items() []Node {
	if !n.is(yaml.SequenceNode) {
		return nil
	}
	items := make([]Node, len(n.node.Content))
	for i, item := range n.node.Content {
		items[i] = resolve(item)
	}
	return items
}

// Entries returns a mapping's own entries, followed by those that it merges in with << and does not override.
func (n Node) Entries() []Entry { return n.appendEntries(nil, map[string]bool{}) }

func (n Node) appendEntries(entries []Entry, seen map[string]bool) []Entry {
	if !n.is(yaml.MappingNode) {
		return entries
	}
	var merged []Node
	for i := 0; i+1 < len(n.node.Content); i += 2 {
		key, value := resolve(n.node.Content[i]), resolve(n.node.Content[i+1])
		switch {
		case key.node.Tag == "!!merge":
			merged = append(merged, value)
			merged = append(merged, value.Items()...)
		case !seen[key.Text()]:
			seen[key.Text()] = true
			entries = append(entries, Entry{key, value})
		}
	}
	for _, other := range merged {
		entries = other.appendEntries(entries, seen)
	}
	return entries
}

// Get follows keys down through mappings. It takes time in proportion to their number of entries.
func (n Node) Get(keys ...string) Node {
	for _, key := range keys {
		n = n.value(key)
	}
	return n
}

func (n Node) value(key string) Node {
	for _, entry := range n.Entries() {
		if entry.Key.Text() == key {
			return entry.Value
		}
	}
	return Node{}
}
