package secrets

// This file finds the names of secrets, and judges the values that are bound to them. The values are read by
// quoted.go, bare.go, pair.go and list.go.

import (
	"regexp"
	"strings"
)

// reach bounds how far from a name its value may begin, and so the work for each name.
const reach = 200

// binding is a secret's name, at a place where a value may follow it.
type binding struct {
	name Span
	role role
	// line is the index of the name's line.
	line int
	// quote opened the string that the name stands in, or is 0.
	quote byte
	// head is the text of the line before the name, and tail the text after it. Both are cut at reach.
	head, tail string
}

func (b binding) tailSpan() Span { return Span{Start: b.name.End, End: b.name.End + len(b.tail)} }

// findBindings reads each line that may hold a secret's name.
func (d *document) findBindings() {
	for i, line := range d.lines {
		if hasStem(d.folded[line.Start:line.End]) {
			d.findBindingsIn(i)
		}
	}
}

func (d *document) findBindingsIn(index int) {
	line := d.lines[index]
	var quote byte
	// Names before resume lie within a long value. To read on from each of them would take quadratic time.
	resume := 0
	for at := line.Start; at < line.End; {
		end := at
		for end < line.End && isNameByte(d.text[end]) {
			end++
		}
		if end == at {
			quote, at = d.pastPunctuation(quote, at)
			continue
		}
		if role := roleOf(d.text[at:end]); role != noRole && at >= resume {
			b := binding{
				name: Span{Start: at, End: end}, role: role, line: index, quote: quote,
				head: d.text[max(line.Start, at-reach):at], tail: d.text[end:min(end+reach, len(d.text))],
			}
			b.role = d.roleInContext(b)
			if read := d.readValue(b); read-end > reach {
				resume = read
			}
		}
		at = end
	}
}

// roleInContext corrects a name's role by its surroundings, which may say what a key is for.
func (d *document) roleInContext(b binding) role {
	name := d.at(b.name)
	switch {
	case isQuote(b.quote) && strings.HasSuffix(b.head, "/") && strings.HasPrefix(b.tail, string(b.quote)):
		// The word ends a route or a package's name.
		return hintRole
	case fold(name) == "key" && isQuote(b.quote) && strings.Contains(d.folded[max(b.name.Start-reach/2, 0):b.name.Start], `"jwt`):
		return keyRole
	case d.syntax != code && strings.HasSuffix(name, "_KEY"):
		return max(b.role, tokenRole)
	}
	return b.role
}

func isNameByte(c byte) bool { return isWordByte(c) || c == '-' || c == '.' }

// apostrophe matches the end of a word such as "don't", from its apostrophe on.
var apostrophe = regexp.MustCompile(`^'(s|t|re|ll|ve|d|m) `)

// pastPunctuation steps over a byte that is no part of a name, and gives the quote that is open after it.
func (d *document) pastPunctuation(quote byte, at int) (open byte, next int) {
	switch c := d.text[at]; {
	case c == '\\' && quote != 0:
		return quote, at + 2
	case c == quote:
		return 0, at + 1
	case quote == 0 && isQuote(c) && !apostrophe.MatchString(d.text[at:min(at+4, len(d.text))]):
		return c, at + 1
	}
	return quote, at + 1
}

// readValue tries each way in which a value is bound to a name, and gives the offset up to which it has read.
// A reader reports whether the text has its shape. The first that fits decides, even if it finds no secret.
func (d *document) readValue(b binding) int {
	readers := []func(binding) (end int, fits bool){
		d.readPair, d.readElement, d.readCell, d.readHeredoc, d.readTuple, d.readQuoted, d.readBare,
	}
	for _, read := range readers {
		if end, fits := read(b); fits {
			return end
		}
	}
	return b.name.End
}

var (
	// variableDefault matches ${NAME:-default} of shells and compose, and ${NAME:default} of Spring.
	variableDefault = regexp.MustCompile(`^\$\{[\w.-]+:[-=]?([^?}][^}]*)\}$`)
	// authScheme opens the value of an Authorization header, and a key of Laravel.
	authScheme = regexp.MustCompile(`^(?i:(?:bearer|basic|token|bot|apikey) +|base64:)`)
)

// bind records a value that is bound to a name of this role, unless it is no secret. It reports whether it did.
func (d *document) bind(role role, span Span) bool {
	if value, found := d.firstGroup(variableDefault, span); found {
		span = value
	}
	span.Start += len(authScheme.FindString(d.at(span)))
	if !d.isSecret(role, span) {
		return false
	}
	secret := Secret{Kind: genericKind, Spans: []Span{span}}
	if role == passwordRole {
		secret.Kind = Password
	}
	if isDistinctive(d.at(span)) {
		secret.Certainty = Possible
	}
	d.found = append(d.found, secret)
	return true
}

// bindAssigned is bind for the literal of an assignment, which is the surest place for a password.
func (d *document) bindAssigned(b binding, value Span) bool {
	if !d.bind(b.role, value) {
		return false
	}
	// Short names such as "pass" have other meanings.
	name := fold(d.at(b.name))
	if (strings.HasSuffix(name, "password") || strings.HasSuffix(name, "passwd")) && looksLikePassword(d.at(value)) {
		d.markLastLikely()
	}
	return true
}

// markLastLikely raises the certainty of the value that bind has just recorded.
func (d *document) markLastLikely() { d.found[len(d.found)-1].Certainty = Likely }

// isSecret judges a value by its role and by its own text.
func (d *document) isSecret(role role, span Span) bool {
	value := d.at(span)
	switch {
	case role == hintRole && !looksRandom(value):
		return false
	case d.expectsLabels && (strings.Contains(value, `"`) || strings.HasSuffix(value, `\`)):
		// A model's reply is JSON, which a mask over the end of a string would break.
		return false
	case looksLikeNoise(value) && !IsMasked(value):
		return !d.runsCommand(span)
	case (role == tokenRole || d.expectsLabels) && (!isDistinctive(value) || strings.Contains(value, " ")):
		return false
	}
	return !isHarmless(value) && !d.runsCommand(span)
}

// runsCommand keeps a script from hiding a command from its reviewer by calling it a password.
func (d *document) runsCommand(span Span) bool {
	isLiteral := span.Start > 0 && d.text[span.Start-1] == '\''
	return d.syntax == script && !isLiteral && substitution().MatchString(d.at(span))
}

// doubted lowers the role of a name in a shape that harmless values have too. A plain word is no secret there.
func doubted(role role) role { return min(role, tokenRole) }
