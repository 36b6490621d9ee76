package secrets

// This file finds the names of secrets, and judges the values that are bound to them. The values are read by
// quoted.go, bare.go, pair.go and list.go.

import (
	"regexp"
	"strings"
)

// reach is the furthest that a value may begin from its name, in bytes. It limits the work done for each name.
const reach = 200

// binding is an occurrence of a secret's name, such as DB_PASSWORD, that a value may follow.
type binding struct {
	name Span
	role role
	// line is the index of the name's line.
	line int
	// quote is the quote character of the string that contains the name, or 0.
	quote byte
	// head is the text of the line before the name, and tail the text after it. Both are cut at reach.
	head, tail string
}

func (b binding) tailSpan() Span { return Span{Start: b.name.End, End: b.name.End + len(b.tail)} }

// findBindings reads each line that may contain a secret's name.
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
	// Names before resume are inside a long value that was just read. Reading from each of them would take quadratic time.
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

// roleInContext adjusts a name's role using the surrounding text, which may show what a key is for.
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

// pastPunctuation steps over a byte that is not part of a name, and returns the quote that is open after it.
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

// readValue tries each syntax that can bind a value to a name, and returns the offset up to which it has read. Each
// reader reports whether the text fits its syntax. The first that fits decides, even if it finds no secret.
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
	// authScheme matches the prefix of an Authorization header's value, or of a Laravel key.
	authScheme = regexp.MustCompile(`^(?i:(?:bearer|basic|token|bot|apikey) +|base64:)`)
)

// bind records the span as a secret, if isSecret accepts it for a name of this role. It reports whether it did.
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

// bindAssigned is bind for a literal in an assignment. That is the strongest evidence of a password, so the secret may
// be marked Likely.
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
		// A model's reply is JSON, and masking the closing quote of a string would break it.
		return false
	case looksLikeNoise(value) && !IsMasked(value):
		return !d.runsCommand(span)
	case (role == tokenRole || d.expectsLabels) && (!isDistinctive(value) || strings.Contains(value, " ")):
		return false
	}
	return !isHarmless(value) && !d.runsCommand(span)
}

// runsCommand reports whether a script's value contains a command substitution. Such a value is never masked, or a
// script could hide a command from its reviewer by assigning it to a password.
func (d *document) runsCommand(span Span) bool {
	isLiteral := span.Start > 0 && d.text[span.Start-1] == '\''
	return d.syntax == script && !isLiteral && substitution().MatchString(d.at(span))
}

// weakened caps a role at tokenRole, for a syntax that harmless values use too. A plain word is then not taken for a secret.
func weakened(role role) role { return min(role, tokenRole) }
