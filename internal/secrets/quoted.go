package secrets

// This file reads a string literal that code or settings bind to a name.

import (
	"regexp"
	"slices"
	"strings"
)

// These are the parts of the text between a name and the quote that opens its value.
const (
	nameEnd = `^(?:\\*["'\x60])?\]?`
	// typeOfName covers `: str`, ` string`, `: &'static str`, `[]` and `{ get; set; }`.
	typeOfName = `(?:\??:[ \t]*[\w&.<>\[\]?|' ]{1,30}?|[ \t]+(?:\[\]byte|string|As String)|\[\d*\]|[ \t]*\{[ \w;]*\})?`
	orElse     = `(?:\|\|=?|\?\?=?|\?:|\bor\b|\.(?:unwrap_or|unwrap_or_else|orElse|getOrElse)\((?:\|_?\|)?|\{|\|\s*default[ (])`
	namedArg   = `(?:(?i:default|defaultValue|fallback)\s*[=:]\s*)?`
	// wrapper covers conversions such as `[]byte(` and `Buffer.from(`, and prefixes such as `b` and `@`.
	wrapper = `\s*(?:\(\s*|(?:new )?(?:\[\]byte|String(?:::from)?|Some|\w*Secret\w*|Buffer\.from|[\w.]*(?:[eE]ncode|GetBytes)|(?:aws|ptr|pulumi)\.\w+)\(\s*)?` +
		`(?:[bBrRuULN@]|r#|ConvertTo-SecureString )?`
	opening = `(\\*["'\x60])`
)

var (
	assignment = compileOnce(nameEnd + typeOfName + `[ \t]*(?::=|=>|\?=|<-|[!=]==?|=|:)` + wrapper + opening)
	// fallback is what stands in when the variable of that name is not set.
	fallback = compileOnce(nameEnd + `\)?\s*` + orElse + wrapper + opening)
	// lookUpFallback is the same for a variable of any name, whose value goes to the secret's name.
	lookUpFallback = compileOnce(nameEnd + typeOfName + `[ \t]*(?::=|=>|=|:)\s*[\w.:$]*(?i:env|config|property)[\w.:]*` +
		`(?:\(\s*["'][\w.:-]+["']\s*,\s*` + namedArg + `|(?:[(\[]["'][\w.:-]+["'][)\]])?\s*` + orElse + `)` + wrapper + opening)
	nextArgument = compileOnce(`^\\*["']\s*,\s*` + namedArg + wrapper + opening)
	// argument covers setPassword("…"), and the PASSWORD '…' of SQL, Gradle and #define.
	argument = compileOnce(`^(?:\(\s*|[ \t]+)` + opening)

	// accessor matches a call that takes a setting's name and then its value or its default.
	accessor = regexp.MustCompile(`(?i)(env\w*|environ\.\w+|env\.\w+|define|config|propert(y|ies)|\b(put|setdefault|getOrDefault))\(\s*\\*["']$`)
	// bindsNothing matches the text before a word that only looks like a name: a branch of `a ? "password" : "text"`,
	// and an attribute of Vue or Angular, whose quotes hold an expression.
	bindsNothing = regexp.MustCompile(`(?:\? ["']|\s[:@\[]|\sv-[a-z]+:)$`)
	// continuation joins the literals of a value that is written in pieces.
	continuation = regexp.MustCompile(`^["'](?:\s*[+.]\s*|[ \t\\]*\r?\n\s*)(["'])`)
)

// readQuoted reads the literal after a name, if there is one.
func (d *document) readQuoted(b binding) (end int, fits bool) {
	role, quote := d.openingAfter(b)
	if role == noRole {
		return 0, false
	}
	value, closed := d.literalAt(quote)
	// In `"password=" + x + "&"` the quote after the name closes a string, and code follows it.
	closesString := b.quote != 0 && d.at(quote) == string(b.quote) && !strings.ContainsRune(d.text[b.name.End:quote.Start], rune(b.quote))
	isCode := closesString && (value.End == value.Start || !isWordByte(d.text[value.Start]) || strings.Contains(d.at(value), " "))
	isNextKey := strings.HasPrefix(d.text[value.End:], d.at(quote)+":") && strings.Contains(d.text[b.name.End:quote.Start], "\n")
	isCommand := d.at(quote) == "`" && d.hasBareValues()
	if !closed || isCode || isNextKey || isCommand {
		return b.name.End, true
	}
	if strings.ContainsAny(d.at(value), "\r\n") {
		d.bindLines(role, value)
		return value.End, true
	}
	if !d.bind(role, value) {
		return b.name.End, true
	}
	if secret := &d.found[len(d.found)-1]; isAssignedPassword(d.at(b.name), b.tail) && looksLikePassword(d.at(value)) {
		secret.Certainty = Likely
	}
	return d.readContinuations(value), true
}

// openingAfter finds the quote that opens a name's value, and says how far that shape can be trusted.
func (d *document) openingAfter(b binding) (role, Span) {
	if !strings.ContainsAny(b.tail, "\"'`") || bindsNothing.MatchString(b.head[max(len(b.head)-reach/10, 0):]) {
		return noRole, Span{}
	}
	find := func(pattern *regexp.Regexp) (Span, bool) {
		groups := pattern.FindStringSubmatchIndex(b.tail)
		if groups == nil {
			return Span{}, false
		}
		return Span{Start: b.name.End + groups[2], End: b.name.End + groups[3]}, true
	}
	for _, pattern := range []*regexp.Regexp{assignment(), fallback(), lookUpFallback()} {
		if quote, found := find(pattern); found {
			return b.role, quote
		}
	}
	if quote, found := find(nextArgument()); found {
		before := d.text[max(b.name.Start-reach, 0):b.name.Start]
		switch {
		case accessor.MatchString(before):
			return b.role, quote
		case strings.HasSuffix(strings.TrimRight(before, "\\\"' \t\r\n"), "(") || d.text[b.name.Start] == '-':
			return doubted(b.role), quote
		}
	}
	if quote, found := find(argument()); found {
		if name := d.at(b.name); strings.Contains(name, ".set") || name == "PASSWORD" || name[0] == '-' {
			return b.role, quote
		}
		return doubted(b.role), quote
	}
	return noRole, Span{}
}

// literalAt gives the content of the literal that this quote opens. The quote may be escaped, as it is in code that
// JSON holds. Only a literal in three quotes may span lines.
func (d *document) literalAt(quote Span) (content Span, closed bool) {
	mark, start := d.at(quote), quote.End
	if triple := strings.Repeat(mark, 3); strings.HasPrefix(d.text[quote.Start:], triple) {
		start = quote.Start + len(triple)
		length := strings.Index(d.text[start:], triple)
		return Span{Start: start, End: start + max(length, 0)}, length >= 0
	}
	for at := start; at < len(d.text) && d.text[at] != '\n' && d.text[at] != '\r'; at++ {
		isDoubled := mark == "'" && at > start && strings.HasPrefix(d.text[at:], "''")
		switch {
		case !isDoubled && strings.HasPrefix(d.text[at:], mark):
			return Span{Start: start, End: at}, true
		case isDoubled || d.text[at] == '\\' && at+1 < len(d.text) && d.text[at+1] != '\n':
			at++
		}
	}
	return Span{Start: start, End: start}, false
}

// bindLines binds each line of a value by itself.
func (d *document) bindLines(role role, value Span) {
	for _, line := range lineSpans(d.at(value), value.Start) {
		d.bind(doubted(role), d.trimmed(line))
	}
}

// readContinuations binds the further pieces of a secret, and gives the end of the last.
func (d *document) readContinuations(value Span) int {
	for {
		groups := continuation.FindStringSubmatchIndex(d.text[value.End:min(value.End+reach, len(d.text))])
		if groups == nil {
			return value.End
		}
		next, closed := d.literalAt(Span{Start: value.End + groups[2], End: value.End + groups[3]})
		if !closed || strings.HasPrefix(d.text[next.End+1:], ":") || !d.bind(tokenRole, next) {
			return value.End
		}
		value = next
	}
}

// isAssignedPassword leaves out short names such as "pass", comparisons and defaults, which are less sure.
func isAssignedPassword(name, tail string) bool {
	name = fold(name)
	isPassword := strings.HasSuffix(name, "password") || strings.HasSuffix(name, "passwd")
	return isPassword && !strings.Contains(assignment().FindString(tail), "==") && assignment().MatchString(tail)
}

// looksLikePassword reports whether a value has letters and digits, and nothing of a sample, a hash or a name.
func looksLikePassword(value string) bool {
	const shortest, longest = 8, 64
	lower := fold(value)
	holds := func(mark string) bool { return strings.Contains(lower, mark) }
	isName := len(strings.FieldsFunc(value, isSeparator)) > 1 && value == lower && !looksRandom(value)
	return len(value) >= shortest && len(value) <= longest && !isName && value != strings.ToUpper(value) &&
		strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, " \\{}()<>") && value[0] != '$' &&
		!slices.ContainsFunc(placeholderMarks, holds) && !slices.ContainsFunc([]string{"pass", "pwd", "demo"}, holds)
}
