package secrets

import (
	"maps"
	"slices"
	"strings"
)

// shortestKnown is the minimum length of a known value that is searched for without its name.
const shortestKnown = 8

// valueSet finds many values in one pass over a text. A strings.Replacer would not report their positions. The zero
// value is empty, and a set is immutable.
type valueSet struct {
	values map[string]bool
	// lengths maps the first shortestKnown bytes of a value to the lengths of all values with that prefix, in ascending
	// order.
	lengths map[string][]int
}

// with returns a set that also has those of the values that are long enough, and lie on one line.
func (s valueSet) with(values []string) valueSet {
	values = slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		return len(value) < shortestKnown || s.values[value] || strings.ContainsAny(value, "\r\n")
	})
	if len(values) == 0 {
		return s
	}
	grown := valueSet{values: map[string]bool{}, lengths: map[string][]int{}}
	maps.Copy(grown.values, s.values)
	maps.Copy(grown.lengths, s.lengths)
	for _, value := range values {
		// Clone the value, or the set would keep the entire file in memory.
		value = strings.Clone(value)
		start := value[:shortestKnown]
		grown.values[value] = true
		if at, known := slices.BinarySearch(grown.lengths[start], len(value)); !known {
			grown.lengths[start] = slices.Insert(slices.Clone(grown.lengths[start]), at, len(value))
		}
	}
	return grown
}

// occurrences returns the positions of the values, in order. If two start at the same offset, it takes the longer.
func (s valueSet) occurrences(text string) []Span {
	var spans []Span
	for at := 0; len(s.values) > 0 && at+shortestKnown <= len(text); at++ {
		for _, length := range slices.Backward(s.lengths[text[at:at+shortestKnown]]) {
			if at+length <= len(text) && s.values[text[at:at+length]] {
				spans = append(spans, Span{Start: at, End: at + length})
				at += length - 1
				break
			}
		}
	}
	return spans
}
