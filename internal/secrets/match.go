package secrets

import (
	"math"
	"slices"
	"strings"
)

// How far from its keyword a value may begin, in bytes.
const (
	reachBefore = 100
	reachAfter  = 100
	// reachFar serves the rules whose keyword names a command or a document, and not the value.
	reachFar = 600
)

var farRules = []string{"curl-auth-header", "curl-auth-user", "kubernetes-secret-yaml"}

// find gives the rule's secrets near its keywords, leaving out places that are far from all the parts.
func (r *rule) find(path, text string, keywords []int, parts []Span) []Secret {
	if r.Path != "" && !r.paths().MatchString(path) {
		return nil
	}
	if r.ID == PrivateKey {
		return r.findPrivateKeys(text, keywords)
	}
	var found []Secret
	for _, window := range r.windows(text, keywords) {
		if !reaches(window, parts) {
			continue
		}
		near := text[window.Start:window.End]
		for _, groups := range r.pattern().FindAllStringSubmatchIndex(near, -1) {
			span := r.valueOf(groups)
			match, value := near[groups[0]:groups[1]], near[span.Start:span.End]
			if !strings.HasPrefix(value, issuedForms[r.ID]) {
				continue
			}
			allows := func(list *allowlist) bool { return list.allows(match, value) }
			if entropy(value) <= r.Entropy || slices.ContainsFunc(r.Allowlists, allows) {
				continue
			}
			spans := lineSpans(value, window.Start+span.Start)
			found = append(found, Secret{Kind: r.ID, Spans: spans, Certain: isCertain(r.ID, value)})
		}
	}
	return found
}

// windows gives the stretches of text that the pattern must see. None ends inside a value,
// or the pattern would take a piece for the whole.
func (r *rule) windows(text string, keywords []int) []Span {
	var windows []Span
	covered := 0
	for _, at := range keywords {
		window := r.around(text, at)
		if window.End > covered {
			covered = window.End
			for covered < len(text) && !strings.ContainsRune(" \t\r\n\"'`", rune(text[covered])) {
				covered++
			}
		}
		window.End = min(covered+1, len(text))
		windows = extend(windows, window)
	}
	return windows
}

// around is the keyword's line, as far as a value can be from it. A line that ends in the middle
// of an assignment takes in the next.
func (r *rule) around(text string, at int) Span {
	if slices.Contains(farRules, r.ID) {
		return Span{Start: max(at-reachFar, 0), End: min(at+reachFar, len(text))}
	}
	start, end := max(at-reachBefore, 0), min(at+reachAfter, len(text))
	start += strings.LastIndexByte(text[start:at], '\n') + 1
	rest, _, _ := strings.Cut(text[at:end], "\n")
	trimmed := strings.TrimRight(rest, " \t\r")
	if strings.HasSuffix(trimmed, "=") || strings.HasSuffix(trimmed, ":") {
		return Span{Start: start, End: end}
	}
	return Span{Start: start, End: at + len(rest)}
}

func (r *rule) valueOf(groups []int) Span {
	if r.SecretGroup > 0 && groups[2*r.SecretGroup] >= 0 {
		return Span{Start: groups[2*r.SecretGroup], End: groups[2*r.SecretGroup+1]}
	}
	// The groups of these patterns tell cases apart, and the value is all that matched.
	if r.ID == "jwt-base64" || r.ID == "microsoft-teams-webhook" {
		return Span{Start: groups[0], End: groups[1]}
	}
	for i := 2; i < len(groups); i += 2 {
		if groups[i+1] > groups[i] {
			return Span{Start: groups[i], End: groups[i+1]}
		}
	}
	return Span{Start: groups[0], End: groups[1]}
}

// lineSpans gives a span for each line of a value that starts at the offset.
func lineSpans(value string, offset int) []Span {
	var spans []Span
	for line := range strings.Lines(value) {
		length := len(strings.TrimRight(line, "\r\n"))
		if length > 0 {
			spans = append(spans, Span{Start: offset, End: offset + length})
		}
		offset += len(line)
	}
	return spans
}

// entropy is Shannon's, in bits for each byte.
func entropy(value string) float64 {
	var counts [256]int
	for i := range len(value) {
		counts[value[i]]++
	}
	bits := 0.0
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(value))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
