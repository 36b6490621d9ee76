package secrets

import (
	"slices"
	"strings"
)

// How far from its keyword a value may begin, in bytes.
const (
	reachBefore = 100
	reachAfter  = 100
)

// findKnownForms runs each gitleaks rule near its keywords.
func (d *document) findKnownForms() {
	for _, candidate := range loadRules().candidates(d.folded) {
		d.found = append(d.found, candidate.rule.find(d, candidate.keywords)...)
	}
}

func (r *rule) find(d *document, keywords []int) []Secret {
	if r.Path != "" && !r.paths().MatchString(d.path) {
		return nil
	}
	if r.ID == PrivateKey {
		return r.findPrivateKeys(d.text, keywords)
	}
	var found []Secret
	for _, window := range r.windows(d.text, keywords) {
		near := d.at(window)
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
			secret := Secret{Kind: r.ID, Spans: lineSpans(value, window.Start+span.Start), Certainty: Possible}
			if isCertain(r.ID, value) {
				secret.Certainty = Certain
			}
			// Many rules ask only for a service's name and a word of some length, which may be an identifier.
			isQuoted := span.Start > 0 && isQuote(near[span.Start-1])
			isName := !isIssued(r.ID) && !looksRandom(value) && (!isQuoted && !d.hasBareValues() || nameForm.MatchString(value))
			if !isName && len(secret.Spans) > 0 {
				found = append(found, secret)
			}
		}
	}
	return found
}

// windows returns the ranges of text to run the rule's pattern on. No range ends inside a value, or the pattern would
// match only part of the value.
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

// around returns the part of the keyword's line that is within reach of it. If the line ends with "=" or ":", the range
// continues on the next line.
func (r *rule) around(text string, at int) Span {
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
	// In these two patterns the groups only distinguish variants, and the value is the entire match.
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

// lineSpans returns a span for each line of a value that starts at the offset.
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
