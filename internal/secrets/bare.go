package secrets

// This file reads a value without quotes: in settings, in a command, in a connection string or in a log.
// The same words could be code, so each shape says how sure it is that they are not.

import (
	"regexp"
	"strings"
)

var (
	separator = regexp.MustCompile(`^(?:["']?[ \t]*(?::=|\?=|=|:(?:\*\* )?)[ \t]*|[ \t]+)`)
	// lineOpening matches all that may stand before the name of a setting on its line.
	lineOpening = regexp.MustCompile(`^[ \t]*(?:(?:#+|;|-|\$|export|set|setx|declare -x|readonly|local|ENV|ARG)[ \t]*)*(?://\S+:)?["']?$`)
	// comment matches the start of a line of code up to a name that stands in a comment.
	comment = regexp.MustCompile(`(^|\s)(#|//|/\*|--)\s|^\s*(#|//|\*\s)`)
	// yamlProperties are an anchor and a standard tag before a value.
	yamlProperties = regexp.MustCompile(`^(?:(?:&[\w-]+|!!\w+)[ \t]+)+`)
	// yamlReference is an alias, an anchor or a tag such as !Ref, a block's indicator, or a comment.
	yamlReference = regexp.MustCompile(`^(?:[*&][\w-]+$|![A-Za-z_]+(?:\s|$)|[|>][+\d-]*$|#(?:\s|$))`)
)

// readBare reads the value after a name's separator.
func (d *document) readBare(b binding) (end int, fits bool) {
	line := d.lines[b.line]
	between := separator.FindString(b.tail)
	start := b.name.End + len(between)
	// A test runner writes "PASS: TestName".
	if between == "" || start >= line.End || d.at(b.name) == "PASS" && between[0] == ':' {
		return 0, false
	}
	if strings.HasSuffix(b.head, "${") && between[0] == ':' {
		value := d.upTo(b.name.End, line.End, "}")
		d.bind(b.role, Span{Start: b.name.Start - len("${"), End: min(value.End+1, line.End)})
		return value.End, true
	}
	sign := strings.Trim(between, "\"' \t")
	opensLine := b.name.Start-line.Start < reach && lineOpening.MatchString(b.head) && (b.quote == 0 || isQuote(between[0]))
	// In a script a command may follow NAME=value.
	takesLine := sign != "" && (between != "=" || d.syntax == settings)
	if opensLine && takesLine && d.hasBareValues() {
		d.bindRest(b.role, Span{Start: start, End: line.End})
		return b.name.End, true
	}

	word := d.wordAt(b, start)
	value := d.at(word)
	switch {
	case value == "" || value[0] == '=' || value[0] == '-' && sign == "":
	case d.syntax == code && strings.ContainsAny(value, "(){},"):
		// A regular expression's quote can make minified code pass for a string.
	case d.isSurelyValue(b, between, opensLine, word):
		d.bind(b.role, word)
	case d.mayBeValue(b, sign) && !looksLikeCode(value) && !strings.Contains(strings.TrimRight(value, "="), "="):
		d.bind(doubted(b.role), word)
	}
	return word.End, true
}

// bindRest binds the rest of a line of settings, but for a comment.
func (d *document) bindRest(role role, rest Span) {
	rest.Start += len(yamlProperties.FindString(d.at(rest)))
	if rest.Start < rest.End && isQuote(d.text[rest.Start]) {
		if value, closed := d.literalAt(Span{Start: rest.Start, End: rest.Start + 1}); closed {
			d.bind(role, value)
			return
		}
	}
	value, _, _ := strings.Cut(d.at(rest), " #")
	value = strings.TrimRight(value, " \t")
	isCall := expressionForm.MatchString(value) && strings.ContainsAny(value[len(value)-1:], ")]};,{[(")
	if !isCall && !yamlReference.MatchString(value) {
		d.bind(role, Span{Start: rest.Start, End: rest.Start + len(value)})
	}
}

// upTo gives the text from start to the first of these bytes, or to the limit.
func (d *document) upTo(start, limit int, stops string) Span {
	if length := strings.IndexAny(d.text[start:limit], stops); length >= 0 {
		limit = start + length
	}
	return Span{Start: start, End: limit}
}

// wordAt gives a value that ends at a blank, or where its string, its address or its list goes on.
func (d *document) wordAt(b binding, start int) Span {
	limit := d.lines[b.line].End
	for _, prefix := range []*regexp.Regexp{yamlProperties, scheme} {
		start += len(prefix.FindString(d.text[start:min(start+reach, limit)]))
	}
	stops := " \t;\"'`\\"
	if strings.HasSuffix(b.head, "?") || strings.HasSuffix(b.head, "&") || strings.HasSuffix(b.head, "&amp;") {
		stops += "&<"
	}
	word := d.upTo(start, limit, stops)
	closers := ",]"
	if !strings.ContainsAny(d.at(word), "({") {
		closers += ")}"
	}
	value, _, _ := strings.Cut(d.at(word), "</")
	word.End = word.Start + len(strings.TrimRight(value, closers))
	return word
}

// isSurelyValue reports whether a word is in a shape that code does not have.
func (d *document) isSurelyValue(b binding, between string, opensLine bool, word Span) bool {
	name, value, rest := d.at(b.name), d.at(word), d.text[word.End:d.lines[b.line].End]
	isText := d.syntax != code || b.quote != 0
	isVariable := name == strings.ToUpper(name)
	// Alone on its line, a plain word in a command's output is more often a setting than a variable of a program.
	// In code, a string of several lines may hold settings, which only a random value gives away.
	isAlone := opensLine && rest == "" && !looksLikeCode(value)
	isLabel := isUpper(name[0]) && !isVariable
	if isAlone && strings.ContainsAny(between, ":=") && between != ":" && !strings.Contains(between, ":=") &&
		(d.syntax == unknown && !isLabel || looksRandom(value) && !identifierForm.MatchString(value)) {
		return true
	}
	switch strings.TrimSpace(between) {
	case "=":
		isListed := strings.HasSuffix(strings.TrimRight(b.head, " "), ";") || strings.HasSuffix(b.head, "?") || strings.HasSuffix(b.head, "&")
		isArgument := d.syntax != script && (strings.HasPrefix(rest, ",") || strings.HasPrefix(rest, ")") || looksLikeExpression(value))
		isSetting := isVariable || isListed || name[0] == '-' || d.hasBareValues() || strings.HasPrefix(rest, ";") && b.quote != 0
		return between == "=" && isText && isSetting && !isArgument
	case ":":
		isInFlow := strings.HasSuffix(strings.TrimRight(b.head, " "), "{") || strings.HasSuffix(b.head, ", ")
		return d.syntax == script && isInFlow && b.quote == 0 && !looksLikeExpression(value)
	case "":
		isDirective := opensLine && rest == "" && !strings.ContainsAny(b.head, "#;") && d.syntax == settings
		return isDirective || isText && strings.HasSuffix(b.head, "ENV ")
	}
	return false
}

// mayBeValue reports whether a word may be a value, if it looks like one. In code that takes a string or a comment.
func (d *document) mayBeValue(b binding, sign string) bool {
	// In `"password": digest2` the name's own string has ended.
	isInString := b.quote != 0 && b.tail[0] != b.quote
	isText := d.syntax != code || isInString || comment.MatchString(b.head)
	name := d.folded[b.name.Start:b.name.End]
	return isText && (sign != "" || name[0] == '-' || b.role == passwordRole && name != "pass" || strings.Contains(name, "_"))
}
