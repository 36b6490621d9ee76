// Package secrets finds the values of keys, tokens and passwords in a text, and masks them.
//
// A secret is found in one of two ways:
//
//   - By its format, with the default rules of gitleaks (rules.go, match.go, privatekey.go). The gitleaks detector is not
//     used, so nothing here reads a file, reaches the network or obeys a comment: a text cannot exempt its own secrets.
//   - By structure: it is a literal that is bound to a secret's name (names.go, binding.go, yaml.go, table.go), or that is
//     in a position where only a secret appears (positions.go, list.go), and it is not clearly something else (values.go).
//
// The structure is read line by line and not by a parser for each format, because the text is often not a complete,
// valid file: it may be a hunk, a template, a command's output, or code within JSON.
//
// Every secret that is found is masked (mask.go). Its [Certainty] says whether it should also be reported as a finding.
package secrets

import (
	"cmp"
	"slices"
	"sort"
)

// Version increases with each release that masks more. Data that was derived from masked text and stored under another
// version may contain a secret, and must be regenerated.
const Version = 1

// Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// Overlaps reports whether the span shares a byte with one of the parts, which are in order and do not overlap.
func (s Span) Overlaps(parts []Span) bool {
	next := sort.Search(len(parts), func(i int) bool { return parts[i].End > s.Start })
	return next < len(parts) && parts[next].Start < s.End
}

// Certainty says how sure it is that a value is a real secret.
type Certainty int

const (
	// Doubtful is a plain word in a secret's position, such as the password of a test database.
	Doubtful Certainty = iota
	// Possible is a guess from a name or from how random a value looks, or a token that is often public or made up.
	Possible
	// Likely is a password with letters and digits that is assigned to a name ending in "password", or is in a remote URL.
	Likely
	// Certain is a value in a form that only a secret has.
	Certain
)

// Secret is the location of a secret in a text. It never contains the value itself.
type Secret struct {
	// Kind says what was found, such as "github-pat".
	Kind string
	// Spans cover the value and nothing around it, in order, and never include a line break. There is one span, except
	// for a private key, which has one for each of its lines.
	Spans     []Span
	Certainty Certainty
}

// These are the kinds that name no issuer.
const (
	// PrivateKey is the Kind of a key in PEM, OpenSSH or PGP armour.
	PrivateKey = "private-key"
	// Password is the Kind of a value that a person made up.
	Password       = "password"
	genericKind    = "generic-api-key"
	kubernetesKind = "kubernetes-secret-yaml"
)

// Extent runs from the first byte of the value to its last.
func (s Secret) Extent() Span {
	return Span{Start: s.Spans[0].Start, End: s.Spans[len(s.Spans)-1].End}
}

// Find returns the secrets of a text, in order and with no overlap. The path determines the text's syntax, and may be
// empty. A Certain secret is found whatever the path. Find is safe for concurrent use, and takes linear time.
func Find(path, text string) []Secret { return newDocument(path, text).find() }

// HoldsCertain reports whether a text contains a token in its issuer's form or a private key.
func HoldsCertain(text string) bool {
	d := documentIn(code, "", text)
	d.findKnownForms()
	d.findEncodedKeys()
	return slices.ContainsFunc(d.found, func(secret Secret) bool { return secret.Certainty == Certain })
}

func (d *document) find() []Secret {
	d.findKnownForms()
	d.findEncodedKeys()
	d.findBindings()
	d.findBlocks()
	d.findOneLineManifests()
	d.findColumns()
	d.findByPosition()
	d.findArguments()
	d.findKeyFragments()
	return merge(d.found)
}

// merge combines overlapping secrets into one, with the kind of the most certain.
func merge(found []Secret) []Secret {
	slices.SortStableFunc(found, func(a, b Secret) int { return cmp.Compare(a.Spans[0].Start, b.Spans[0].Start) })
	var merged []Secret
	end := 0
	for _, secret := range found {
		if len(merged) == 0 || end <= secret.Extent().Start {
			merged, end = append(merged, secret), secret.Extent().End
			continue
		}
		last := &merged[len(merged)-1]
		if secret.Certainty > last.Certainty || secret.Certainty == last.Certainty && last.Kind == genericKind {
			last.Kind, last.Certainty = secret.Kind, secret.Certainty
		}
		last.Spans, end = append(last.Spans, secret.Spans...), max(end, secret.Extent().End)
	}
	for i := range merged {
		merged[i].Spans = union(merged[i].Spans)
	}
	return merged
}

// union puts spans in order, and joins those that meet.
func union(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var joined []Span
	for _, span := range spans {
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
