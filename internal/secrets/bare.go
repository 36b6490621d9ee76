package secrets

// This file reads unquoted values: in settings, commands, connection strings and logs. An unquoted word could also be
// code, so each function here judges from the context how likely the word is to be a value.

import (
	"regexp"
	"strings"
)

var (
	separator = regexp.MustCompile(`^(?:["']?[ \t]*(?::=|\?=|=|:(?:\*\* )?)[ \t]*|[ \t]+)`)
	// lineOpening matches everything that may precede a setting's name on its line, such as "export ".
	lineOpening = regexp.MustCompile(`^[ \t]*(?:(?:#+|;|-|\$|export|set|setx|declare -x|readonly|local|ENV|ARG)[ \t]*)*(?://\S+:)?["']?$`)
	// comment matches the part of a line before a name, if the name is inside a comment.
	comment = regexp.MustCompile(`(^|\s)(#|//|/\*|--)\s|^\s*(#|//|\*\s)`)
	// endOfSetting matches what may follow a setting's value in a string: a comment, or the end of the string.
	endOfSetting = regexp.MustCompile(`^(?:\s*$|\s+[#;]|["'\x60])`)
	// userOption and nextOption match the text before and after the password in user=app,password=…,uid=1000.
	userOption = regexp.MustCompile(`[\s,]user(?:name)?=[\w.@-]+,$`)
	nextOption = regexp.MustCompile(`,[a-z_]+=`)
	// encodedForm matches base64, hexadecimal digits and UUIDs.
	encodedForm = regexp.MustCompile(`^[\w+/-]+=*$`)
	// yamlProperties are an anchor and a standard tag before a value.
	yamlProperties = regexp.MustCompile(`^(?:(?:&[\w-]+|!!\w+)[ \t]+)+`)
	// yamlReference is an alias, an anchor or a tag such as !Ref, a block's indicator, or a comment.
	yamlReference = regexp.MustCompile(`^(?:[*&][\w-]+$|![A-Za-z_]+(?:\s|$)|[|>][+\d-]*$|#(?:\s|$))`)
)

// bareWord is a word without quotes that follows a secret's name.
type bareWord struct {
	binding
	// between is the separator with its spaces, and sign is the separator without them. The sign of `--password x` is empty.
	between, sign string
	// opensLine is set if the name starts its line, apart from a prefix that lineOpening matches.
	opensLine bool
	// value is the word, and rest what follows it on the line.
	value, rest string
}

// readBare reads the value after a name's separator.
func (d *document) readBare(b binding) (end int, fits bool) {
	line := d.lines[b.line]
	w := bareWord{binding: b, between: separator.FindString(b.tail)}
	start := b.name.End + len(w.between)
	// A test runner writes "PASS: TestName".
	if w.between == "" || start >= line.End || d.at(b.name) == "PASS" && w.between[0] == ':' {
		return 0, false
	}
	if strings.HasSuffix(b.head, "${") && w.between[0] == ':' {
		value := d.upTo(b.name.End, line.End, "}")
		d.bind(b.role, Span{Start: b.name.Start - len("${"), End: min(value.End+1, line.End)})
		return value.End, true
	}
	w.sign = strings.Trim(w.between, "\"' \t")
	w.opensLine = b.name.Start-line.Start < reach && lineOpening.MatchString(b.head) && (b.quote == 0 || isQuote(w.between[0]))
	// In a script a command may follow NAME=value.
	takesLine := w.sign != "" && (w.between != "=" || d.syntax == settings)
	if w.opensLine && takesLine && d.hasBareValues() {
		d.bindRest(b.role, Span{Start: start, End: line.End})
		return b.name.End, true
	}

	word := d.wordAt(b, start)
	w.value, w.rest = d.at(word), d.text[word.End:line.End]
	if role := d.roleOfWord(w); role != noRole {
		d.bind(role, word)
	}
	return word.End, true
}

// roleOfWord returns the role under which to judge an unquoted word: the name's own role if the word is clearly a
// value, a weaker role if it may be one, and noRole if it is code or prose.
func (d *document) roleOfWord(w bareWord) role {
	switch {
	case w.value == "" || strings.ContainsAny(w.value[:1], "=})") || w.value[0] == '-' && w.sign == "":
		return noRole
	case d.syntax == code && strings.ContainsAny(w.value, "(){},"):
		// A quote inside a regular expression can make minified code look like a string.
		return noRole
	case d.isLoneSetting(w) || d.isEmbeddedSetting(w) || d.isInlineSetting(w) || d.isFlowEntry(w) || d.isDirective(w):
		return w.role
	case d.mayBeValue(w):
		return weakened(w.role)
	}
	return noRole
}

// bindRest binds the rest of a line of settings as the value, without any trailing comment.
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

// upTo returns the text from start to the first of these bytes, or to the limit.
func (d *document) upTo(start, limit int, stops string) Span {
	if length := strings.IndexAny(d.text[start:limit], stops); length >= 0 {
		limit = start + length
	}
	return Span{Start: start, End: limit}
}

// wordAt returns an unquoted value. It ends at a space, or at a delimiter of the enclosing string, URL or list.
func (d *document) wordAt(b binding, start int) Span {
	limit := d.lines[b.line].End
	for _, prefix := range []*regexp.Regexp{yamlProperties, authScheme} {
		start += len(prefix.FindString(d.text[start:min(start+reach, limit)]))
	}
	stops := " \t;\"'`\\"
	if b.isInQuery() {
		stops += "&<"
	}
	word := d.upTo(start, limit, stops)
	if b.isInOptions() {
		if next := nextOption.FindStringIndex(d.at(word)); next != nil {
			word.End = word.Start + next[0]
		}
	}
	closers := ",]"
	if !strings.ContainsAny(d.at(word), "({") {
		closers += ")}"
	}
	value, _, _ := strings.Cut(d.at(word), "</")
	word.End = word.Start + len(strings.TrimRight(value, closers))
	return word
}

// isLoneSetting reports whether a line with only a name and a value is a setting, in a text not known to be settings.
func (d *document) isLoneSetting(w bareWord) bool {
	if !w.opensLine || w.rest != "" || looksLikeCode(w.value) {
		return false
	}
	if d.syntax == unknown {
		// In a command's output such a line is more often a setting than code. A capitalised name, as in "Password: …",
		// is a label in prose.
		name := d.at(w.name)
		isLabel := isUpper(name[0]) && name != strings.ToUpper(name)
		return !isLabel && (strings.TrimSpace(w.between) == "=" || strings.HasPrefix(w.between, ": "))
	}
	// Where strings cannot be told from code, as in a prompt, accept only a random-looking value that cannot be an
	// identifier.
	isEncoded := encodedForm.MatchString(w.value) && looksRandom(w.value) && !identifierForm.MatchString(w.value)
	return isEncoded && (w.between == "=" || w.between == ": ")
}

// isEmbeddedSetting reports whether the word is in a line of settings inside a string literal.
func (d *document) isEmbeddedSetting(w bareWord) bool {
	// The string may contain a query or a schema instead, with values such as :password and String!.
	isQuery := strings.ContainsAny(w.value[:1], ":@") || isHarmless(strings.TrimSuffix(w.value, "!"))
	isAssigned := w.sign == "=" || strings.HasPrefix(w.between, ": ")
	if d.syntax != code || !isAssigned || isQuery || looksLikeExpression(w.value) {
		return false
	}
	if w.quote != 0 && strings.HasSuffix(w.head, `\n`) {
		return strings.HasPrefix(w.rest, `\n`) || strings.HasPrefix(w.rest, string(w.quote))
	}
	// With spaces around the separator, the line may be embedded code or the description of a parameter.
	if w.between != "=" && looksLikeCode(w.value) {
		return false
	}
	isFullLine := w.opensLine && endOfSetting.MatchString(w.rest)
	return isFullLine && d.isEmbedded(w.name)
}

// isInlineSetting reports whether name=value is part of a command, a connection string or a URL's query, rather than a
// keyword argument in code.
func (d *document) isInlineSetting(w bareWord) bool {
	if w.between != "=" || d.syntax == code && w.quote == 0 {
		return false
	}
	if w.isInOptions() && !looksLikeCode(w.value) {
		return true
	}
	isArgument := strings.HasPrefix(w.rest, ",") || strings.HasPrefix(w.rest, ")") || looksLikeExpression(w.value)
	if isArgument && d.syntax != script {
		return false
	}
	name := d.at(w.name)
	isListed := strings.HasSuffix(strings.TrimRight(w.head, " "), ";") || strings.HasPrefix(w.rest, ";") && w.quote != 0
	return d.hasBareValues() || name == strings.ToUpper(name) || name[0] == '-' || isListed || w.isInQuery()
}

func (b binding) isInQuery() bool {
	return strings.HasSuffix(b.head, "?") || strings.HasSuffix(b.head, "&") || strings.HasSuffix(b.head, "&amp;")
}

// isInOptions reports whether the name follows a user name in a comma-separated list, as in mount's user=app,password=….
func (b binding) isInOptions() bool {
	return strings.HasSuffix(b.head, ",") && userOption.MatchString(b.head)
}

// isFlowEntry reports whether the word is a value in a YAML flow mapping, such as {user: app, password: value}.
func (d *document) isFlowEntry(w bareWord) bool {
	isInBraces := strings.HasSuffix(strings.TrimRight(w.head, " "), "{") || strings.HasSuffix(w.head, ", ")
	return d.syntax == script && w.sign == ":" && isInBraces && w.quote == 0 && !looksLikeExpression(w.value)
}

// isDirective reports whether the word is a value separated from its name only by a space, as in redis.conf, .netrc and
// a Dockerfile.
func (d *document) isDirective(w bareWord) bool {
	isFullLine := w.opensLine && w.rest == "" && !strings.ContainsAny(w.head, "#;")
	if w.sign != "" || d.syntax == code {
		return false
	}
	return isFullLine && (d.syntax == settings || d.isEmbedded(w.name)) || strings.HasSuffix(w.head, "ENV ")
}

// mayBeValue reports whether a word could be a value, provided that it looks like a secret. In code, the word must be
// inside a string or a comment.
func (d *document) mayBeValue(w bareWord) bool {
	// In `"password": digest2`, the string that contains the name ends before the value.
	isInString := w.quote != 0 && w.tail[0] != w.quote
	if d.syntax == code && !isInString && !comment.MatchString(w.head) {
		return false
	}
	// Without "=" or ":", a common word such as "pass" or "secret" is part of a sentence.
	name := d.folded[w.name.Start:w.name.End]
	isOption, isHeader := name[0] == '-', strings.HasPrefix(name, "x-")
	isBound := w.sign != "" || isOption || isHeader || w.role == passwordRole && name != "pass" || strings.Contains(name, "_")
	// What follows a command's option is never an identifier, however much it looks like one.
	isCode := looksLikeExpression(w.value) || !isOption && looksLikeCode(w.value)
	return isBound && !isCode && !strings.Contains(strings.TrimRight(w.value, "="), "=")
}
