// Package secrets finds the values of keys, tokens and passwords in a text, and masks them.
//
// The patterns are the default rules of gitleaks, and a few for passwords. Its detector is not used, so nothing
// here reads a file, reaches the network or heeds a comment: a text cannot excuse its own secrets.
//
// One pass over the text finds each rule's keywords, and the rule's pattern then runs only near them. The rules
// are read on first use, and a pattern is compiled when one of its keywords is first seen.
package secrets

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// Secret is where a text holds a secret. It never holds the value itself.
type Secret struct {
	// Kind is the name of the rule that found it, such as "github-pat".
	Kind string
	// Spans hold the value and nothing around it, in order, and none holds a line break.
	// There is one, except for a private key, which has one for each of its lines.
	Spans []Span
	// Certain marks a value in a form that only a secret has. Any other is a guess from a name or from how
	// random it looks, is often public, or looks like a placeholder.
	Certain bool
}

// PrivateKey is the Kind of a key in PEM, OpenSSH or PGP armour.
const PrivateKey = "private-key"

// Extent runs from the first byte of the value to its last.
func (s Secret) Extent() Span {
	return Span{Start: s.Spans[0].Start, End: s.Spans[len(s.Spans)-1].End}
}

// Find gives the secrets of a text, in order and with no overlap. The path may be empty. It only turns on
// the few rules that are about one type of file, and never turns a rule off.
// Find is safe for concurrent use, and its time is linear in the text.
func Find(path, text string) []Secret {
	return FindWithin(path, text, []Span{{Start: 0, End: len(text)}})
}

// FindWithin is Find for those secrets that reach into one of the parts, which are in order and do not overlap.
func FindWithin(path, text string, parts []Span) []Secret {
	var found []Secret
	for _, candidate := range loadRules().candidates(text) {
		found = append(found, candidate.rule.find(path, text, candidate.keywords, parts)...)
	}
	for _, secret := range found {
		// This one rule of the library's takes the name together with the value.
		if span := &secret.Spans[0]; secret.Kind == "kubernetes-secret-yaml" {
			span.Start += strings.LastIndexAny(text[span.Start:span.End], ": \t\n") + 1
		}
	}
	found = slices.DeleteFunc(found, func(secret Secret) bool { return !reaches(secret.Extent(), parts) })
	return merge(found)
}

func reaches(span Span, parts []Span) bool {
	next := sort.Search(len(parts), func(i int) bool { return parts[i].End > span.Start })
	return next < len(parts) && parts[next].Start < span.End
}

// merge makes one secret of those that several rules found, under the surest kind.
func merge(found []Secret) []Secret {
	slices.SortStableFunc(found, func(a, b Secret) int { return cmp.Compare(a.Spans[0].Start, b.Spans[0].Start) })
	var merged []Secret
	for _, secret := range found {
		if len(merged) == 0 || merged[len(merged)-1].Extent().End <= secret.Extent().Start {
			merged = append(merged, secret)
			continue
		}
		last := &merged[len(merged)-1]
		if !last.Certain && (secret.Certain || last.Kind == genericKind) {
			last.Kind, last.Certain = secret.Kind, secret.Certain
		}
		last.Spans = union(last.Spans, secret.Spans)
	}
	return merged
}

func union(a, b []Span) []Span {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var joined []Span
	for _, span := range all {
		joined = extend(joined, span)
	}
	return joined
}

// extend appends a span that starts no earlier than the last, and joins the two if they meet.
func extend(spans []Span, span Span) []Span {
	if len(spans) == 0 || spans[len(spans)-1].End < span.Start {
		return append(spans, span)
	}
	last := &spans[len(spans)-1]
	last.End = max(last.End, span.End)
	return spans
}
