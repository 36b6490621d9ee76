package secrets

// This file reads a string literal that code or settings bind to a name.

import (
	"regexp"
	"strings"
)

// These are the parts of the text between a name and the quote that opens its value.
const (
	nameEnd = `^(?:\\*["'\x60])?\]?`
	// typeOfName covers `: str`, ` string`, `: &'static str`, `[]` and `{ get; set; }`.
	typeOfName = `(?:\??:[ \t]*(?:&'static )?[\w&.<>\[\]?| ]{1,30}?|[ \t]+(?:\[\]byte|string|As String)|\[\d*\]|[ \t]*\{[ \w;]*\})?`
	orElse     = `(?:\|\|=?|\?\?=?|\?:|\bor\b|\.(?:unwrap_or|unwrap_or_else|orElse|getOrElse)\((?:\|_?\|)?|\{|\|\s*default[ (])`
	namedArg   = `(?:(?i:default|defaultValue|fallback)\s*[=:]\s*)?`
	// wrapper covers conversions such as `[]byte(` and `Buffer.from(`, and prefixes such as `b` and `@`.
	wrapper = `(?:\s|\\\r?\n)*(?:\(\s*|(?:new )?(?:\[\]byte|String(?:::from)?|Some|\w*Secret\w*|Buffer\.from|[\w.()]*(?:ncoder(?:\(\))?\.encode|64[eE]ncode|GetBytes)|(?:aws|ptr|pulumi)\.\w+)\(\s*)?` +
		`(?:[bBrRuULN@]|r#|ConvertTo-SecureString )?`
	opening = `(\\*["'\x60])`
)

var (
	assignment = compileOnce(nameEnd + typeOfName + `[ \t]*(?::=|=>|\?=|<-|[!=]==?|=|:)` + wrapper + opening)
	// fallback matches the default for an unset variable, as in `process.env.PASSWORD || "…"`.
	fallback = compileOnce(nameEnd + `\)?\s*` + orElse + wrapper + opening)
	// lookUpFallback matches the default of a look-up that is assigned to a secret's name, as in
	// `password = getenv("X", "…")`.
	lookUpFallback = compileOnce(nameEnd + typeOfName + `[ \t]*(?::=|=>|=|:)\s*[\w.:$]*(?i:env|config|property)[\w.:]*` +
		`(?:\(\s*["'][\w.:-]+["']\s*,\s*` + namedArg + `|(?:[(\[]["'][\w.:-]+["'][)\]])?\s*` + orElse + `)` + wrapper + opening)
	nextArgument = compileOnce(`^(?:\\*["']\)?)?\s*,\s*` + namedArg + wrapper + opening)
	// declaredDefault covers schemas and tags, such as `z.string().default("…")` and `envDefault:"…"`.
	declaredDefault = compileOnce(`^[^\n;,]{0,80}?(?:(?i:default)[=(:]|\.orElse\(|\bField\()` + opening)
	// firstItem matches the first literal in a list, or in the braces of JSX and C++.
	firstItem = compileOnce(nameEnd + `[ \t]*(?:(?:=>|=|:)[ \t]*[\[{]|\{)\s*` + opening)
	// heredoc opens a value that runs up to a line with the same word.
	heredoc = compileOnce(`^[ \t]*=[ \t]*<<[<~-]?["']?([A-Z]+)["']?\r?\n`)
	// argument covers setPassword("…"), and the PASSWORD '…' of SQL, Gradle and #define.
	argument = compileOnce(`^(?:\(\s*|[ \t]+)` + opening)

	// accessor matches a call that takes a setting's name and then its value or its default.
	accessor = regexp.MustCompile(`(?i)(env\w*|environ\.\w+|env\.\w+|define|config|propert(y|ies)|\b(put|setdefault|getOrDefault))\(\s*\\*["']$`)
	// firstArgument matches the text before a name that is a call's first argument, as a string, a selector or a symbol of Ruby.
	firstArgument = regexp.MustCompile(`(?:\(\s*\\*["']#?|\w[ (]:)$`)
	// boundAttribute matches the prefix of a Vue or Angular attribute whose quotes contain an expression, not a literal.
	boundAttribute = regexp.MustCompile(`(?:^|\s)(?:[:@\[]|v-[a-z]+:)$`)
	nextItem       = regexp.MustCompile(`^["']\s*,\s*(["'])`)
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
	switch {
	case !closed || isCode:
		return 0, false
	case isNextKey || isCommand:
		return b.name.End, true
	case firstItem().MatchString(b.tail):
		d.bind(role, value)
		return d.readFurther(nextItem, role, value), true
	case authScheme.FindString(d.at(value)) == d.at(value):
		return d.readFurther(continuation, tokenRole, value), true
	}
	if strings.ContainsAny(d.at(value), "\r\n") {
		d.bindLines(role, value)
		return value.End, true
	}
	// A comparison or a default is weaker evidence of a secret than an assignment.
	sign := assignment().FindString(b.tail)
	var isBound bool
	if sign != "" && !strings.Contains(sign, "==") {
		isBound = d.bindAssigned(b, value)
	} else {
		isBound = d.bind(role, value)
	}
	if !isBound {
		return b.name.End, true
	}
	return d.readFurther(continuation, tokenRole, value), true
}

// openingAfter finds the quote that opens a name's value. It also returns the name's role: how strongly it suggests
// that the value is a secret. The role is capped at tokenRole if the syntax is also common for harmless values,
// such as a declared default.
func (d *document) openingAfter(b binding) (role, Span) {
	if !strings.ContainsAny(b.tail, "\"'`") || b.bindsNothing() {
		return noRole, Span{}
	}
	find := func(pattern *regexp.Regexp) (Span, bool) { return d.firstGroup(pattern, b.tailSpan()) }
	for _, pattern := range []*regexp.Regexp{assignment(), fallback(), lookUpFallback()} {
		if quote, found := find(pattern); found {
			return b.role, quote
		}
	}
	if quote, found := find(nextArgument()); found {
		before := d.text[max(b.name.Start-reach, 0):b.name.Start]
		switch {
		case accessor.MatchString(before) && !strings.Contains(d.text[b.name.End:quote.Start], ")"):
			return b.role, quote
		case firstArgument.MatchString(before) || d.text[b.name.Start] == '-':
			return weakened(b.role), quote
		}
	}
	for _, pattern := range []*regexp.Regexp{declaredDefault(), firstItem()} {
		if quote, found := find(pattern); found {
			return weakened(b.role), quote
		}
	}
	if quote, found := find(argument()); found && d.at(b.name) != "pass" {
		if name := d.at(b.name); strings.Contains(name, ".set") || name == "PASSWORD" || name[0] == '-' {
			return b.role, quote
		}
		return weakened(b.role), quote
	}
	return noRole, Span{}
}

// bindsNothing reports whether the word only looks like a name: a branch of `a ? "password" : "text"`, or a Vue or
// Angular attribute.
func (b binding) bindsNothing() bool {
	isAttribute := strings.HasPrefix(strings.TrimPrefix(b.tail, "]"), `="`)
	return strings.HasSuffix(b.head, `? "`) || strings.HasSuffix(b.head, "? '") || isAttribute && boundAttribute.MatchString(b.head)
}

// literalAt returns the content of the literal that this quote opens. The quote may be escaped, as it is in code inside
// a JSON string. Only a triple-quoted literal may span lines.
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
		d.bind(weakened(role), d.trimmed(line))
	}
}

// readHeredoc reads a value of several lines, as Terraform, Ruby and PHP write it.
func (d *document) readHeredoc(b binding) (end int, fits bool) {
	const mostLines = 100
	groups := heredoc().FindStringSubmatch(b.tail)
	if groups == nil {
		return 0, false
	}
	for _, line := range d.lines[b.line+1 : min(b.line+1+mostLines, len(d.lines))] {
		if line = d.trimmed(line); strings.TrimSuffix(d.at(line), ";") == groups[1] {
			break
		}
		d.bind(weakened(b.role), line)
	}
	return b.name.End, true
}

// readFurther binds the literals that follow value, each separated from the last by a match of joint, until one is not
// a secret. It returns the end of the last one bound.
func (d *document) readFurther(joint *regexp.Regexp, role role, value Span) int {
	for {
		quote, found := d.firstGroup(joint, Span{Start: value.End, End: min(value.End+reach, len(d.text))})
		if !found {
			return value.End
		}
		next, closed := d.literalAt(quote)
		if !closed || strings.HasPrefix(d.text[next.End+1:], ":") || !d.bind(role, next) {
			return value.End
		}
		value = next
	}
}
