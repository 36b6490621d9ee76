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
	// endOfSetting matches what may follow a setting's value in a string: a comment, or the end of the string.
	endOfSetting = regexp.MustCompile(`^(?:\s*$|\s+[#;]|["'\x60])`)
	// userOption and nextOption match what stands around the password in user=app,password=…,uid=1000.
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
	// between is the separator with its blanks, and sign the same without them. The sign of `--password x` is empty.
	between, sign string
	// opensLine is set if the name is the first thing on its line that counts.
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

// roleOfWord says how far a word can be trusted to be a value, and not code or prose.
func (d *document) roleOfWord(w bareWord) role {
	switch {
	case w.value == "" || strings.ContainsAny(w.value[:1], "=})") || w.value[0] == '-' && w.sign == "":
		return noRole
	case d.syntax == code && strings.ContainsAny(w.value, "(){},"):
		// A regular expression's quote can make minified code pass for a string.
		return noRole
	case d.isLoneSetting(w) || d.isEmbeddedSetting(w) || d.isInlineSetting(w) || d.isFlowEntry(w) || d.isDirective(w):
		return w.role
	case d.mayBeValue(w):
		return doubted(w.role)
	}
	return noRole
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

// isLoneSetting judges a name and a value that are all of their line, in a text that is not known to be settings.
func (d *document) isLoneSetting(w bareWord) bool {
	if !w.opensLine || w.rest != "" || looksLikeCode(w.value) {
		return false
	}
	if d.syntax == unknown {
		// In a command's output such a line is more often a setting than a program's. In prose it opens with a capital.
		name := d.at(w.name)
		isLabel := isUpper(name[0]) && name != strings.ToUpper(name)
		return !isLabel && (strings.TrimSpace(w.between) == "=" || strings.HasPrefix(w.between, ": "))
	}
	// Where strings cannot be told from code, as in a prompt, only a value that is no identifier gives settings away.
	isEncoded := encodedForm.MatchString(w.value) && looksRandom(w.value) && !identifierForm.MatchString(w.value)
	return isEncoded && (w.between == "=" || w.between == ": ")
}

// isEmbeddedSetting picks out a line of settings that code holds in a string.
func (d *document) isEmbeddedSetting(w bareWord) bool {
	// The string may hold a query or a schema instead, with values such as :password and String!.
	isQuery := strings.ContainsAny(w.value[:1], ":@") || isHarmless(strings.TrimSuffix(w.value, "!"))
	isAssigned := w.sign == "=" || strings.HasPrefix(w.between, ": ")
	if d.syntax != code || !isAssigned || isQuery || looksLikeExpression(w.value) {
		return false
	}
	if w.quote != 0 && strings.HasSuffix(w.head, `\n`) {
		return strings.HasPrefix(w.rest, `\n`) || strings.HasPrefix(w.rest, string(w.quote))
	}
	// With blanks around its sign the line may be embedded code, or the description of a parameter.
	if w.between != "=" && looksLikeCode(w.value) {
		return false
	}
	isWholeLine := w.opensLine && endOfSetting.MatchString(w.rest)
	return isWholeLine && d.isEmbedded(w.name)
}

// isInlineSetting picks out name=value in a command, a connection string or a query, from a keyword argument.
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

// isInOptions reports whether the name follows the user's in a list that only commas divide, as mount takes it.
func (b binding) isInOptions() bool {
	return strings.HasSuffix(b.head, ",") && userOption.MatchString(b.head)
}

// isFlowEntry picks out YAML's {user: app, password: value}.
func (d *document) isFlowEntry(w bareWord) bool {
	isInBraces := strings.HasSuffix(strings.TrimRight(w.head, " "), "{") || strings.HasSuffix(w.head, ", ")
	return d.syntax == script && w.sign == ":" && isInBraces && w.quote == 0 && !looksLikeExpression(w.value)
}

// isDirective picks out a value that only a blank divides from its name, as in redis.conf, .netrc and a Dockerfile.
func (d *document) isDirective(w bareWord) bool {
	isWholeLine := w.opensLine && w.rest == "" && !strings.ContainsAny(w.head, "#;")
	if w.sign != "" || d.syntax == code {
		return false
	}
	return isWholeLine && (d.syntax == settings || d.isEmbedded(w.name)) || strings.HasSuffix(w.head, "ENV ")
}

// mayBeValue reports whether a word may be a value, if it looks like one. In code that takes a string or a comment.
func (d *document) mayBeValue(w bareWord) bool {
	// In `"password": digest2` the name's own string has ended.
	isInString := w.quote != 0 && w.tail[0] != w.quote
	if d.syntax == code && !isInString && !comment.MatchString(w.head) {
		return false
	}
	// With no sign, a common word such as "pass" or "secret" is part of a sentence.
	name := d.folded[w.name.Start:w.name.End]
	isOption, isHeader := name[0] == '-', strings.HasPrefix(name, "x-")
	isBound := w.sign != "" || isOption || isHeader || w.role == passwordRole && name != "pass" || strings.Contains(name, "_")
	// What follows a command's option is never an identifier, however much it looks like one.
	isCode := looksLikeExpression(w.value) || !isOption && looksLikeCode(w.value)
	return isBound && !isCode && !strings.Contains(strings.TrimRight(w.value, "="), "=")
}
