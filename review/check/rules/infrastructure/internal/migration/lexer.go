package migration

// A migration may be for any database, and no parser accepts every dialect of SQL. The statements that matter begin the
// same way in all of them. So this file only splits SQL into tokens and statements, and sql.go reads the outline of
// each statement.

import (
	"regexp"
	"strings"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

type tokenKind int

const (
	// word is a keyword, or a name without quotes.
	word tokenKind = iota
	quotedName
	// literal is a string or a number.
	literal
	symbol
)

// token is a SQL token. Its text is in lower case, without quotes, and is empty for a literal.
type token struct {
	kind tokenKind
	text string
	line int
}

func (t token) isName() bool { return t.kind == word || t.kind == quotedName }

func (t token) is(text string) bool { return t.text == text && (t.kind == word || t.kind == symbol) }

var dollarQuote = regexp.MustCompile(`^\$(?:[A-Za-z_]\w{0,62})?\$`)

type lexer struct {
	rest string
	line int
	// backslashEscapes makes a backslash escape the next character in a string, as in MySQL.
	backslashEscapes bool

	tokens       []token
	hasBackticks bool
}

// lex tokenizes the text as standard SQL or, if that fails, with MySQL's backslash escapes.
func lex(text string, firstLine int) (*lexer, error) {
	for _, backslashEscapes := range []bool{false, true} {
		l := &lexer{rest: text, line: firstLine, backslashEscapes: backslashEscapes}
		if l.run() {
			return l, nil
		}
	}
	return nil, format.ErrUnreadable
}

// run tokenizes the text, and reports whether it reached the end. An unclosed quote or a template tag stops it.
func (l *lexer) run() bool {
	for l.rest != "" {
		length := l.next()
		if length <= 0 {
			return false
		}
		l.line += strings.Count(l.rest[:length], "\n")
		l.rest = l.rest[length:]
	}
	return true
}

// next reads one token, comment or space from the start of l.rest, and emits it if it is a token. It returns the number
// of bytes read, or 0 if the text cannot be read.
func (l *lexer) next() int {
	rest := l.rest
	opens := func(prefix string) bool { return strings.HasPrefix(rest, prefix) }
	switch first := rest[0]; {
	case first <= ' ':
		return 1
	case opens("--"), opens("# "):
		comment, _, _ := strings.Cut(rest, "\n")
		return len(comment)
	case opens("/*"):
		return through(rest, "/*", "*/")
	case opens("{{"), opens("{%"), opens("<%"):
		return 0
	case first == '\'':
		return l.emit(literal, "", quotedLength(rest, l.backslashEscapes))
	case opens("E'"), opens("e'"):
		l.rest = rest[1:]
		return l.emit(literal, "", quotedLength(l.rest, true))
	case first == '"', first == '`':
		l.hasBackticks = l.hasBackticks || first == '`'
		length := quotedLength(rest, false)
		return l.emit(quotedName, strings.Trim(rest[:length], rest[:1]), length)
	case first == '$' && dollarQuote.MatchString(rest):
		quote := dollarQuote.FindString(rest)
		return l.emit(literal, "", through(rest, quote, quote))
	case isDigit(first):
		return l.emit(literal, "", wordLength(rest))
	case isWordByte(first):
		length := wordLength(rest)
		return l.emit(word, rest[:length], length)
	default:
		return l.emit(symbol, rest[:1], 1)
	}
}

func (l *lexer) emit(kind tokenKind, text string, length int) int {
	l.tokens = append(l.tokens, token{kind: kind, text: nameOf(text), line: l.line})
	return length
}

// through returns the length of the text, which starts with opener, up to and including the first closer. It returns 0
// if there is no closer.
func through(text, opener, closer string) int {
	at := strings.Index(text[len(opener):], closer)
	if at < 0 {
		return 0
	}
	return len(opener) + at + len(closer)
}

// quotedLength returns the length of the quoted string at the start of text, including its quotes, or 0 if it is not
// closed. A doubled quote is an escaped quote.
func quotedLength(text string, backslashEscapes bool) int {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		isDoubled := text[i] == quote && i+1 < len(text) && text[i+1] == quote
		switch {
		case isDoubled, backslashEscapes && text[i] == '\\':
			i++
		case text[i] == quote:
			return i + 1
		}
	}
	return 0
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isWordByte(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || isDigit(b) || b == '_' || b >= 0x80
}

func wordLength(text string) int {
	length := 0
	for length < len(text) && isWordByte(text[length]) {
		length++
	}
	return length
}

// statementsOf splits at semicolons and at SQL Server's GO. The body of a trigger or a procedure stays in its
// statement, since the migration does not run it.
func statementsOf(tokens []token) []clause {
	var statements []clause
	start, depth := 0, 0
	for i, t := range tokens {
		isAloneOnLine := (i == 0 || tokens[i-1].line < t.line) && (i+1 == len(tokens) || tokens[i+1].line > t.line)
		switch {
		case t.is(";") && depth <= 0, t.is("go") && isAloneOnLine:
			statements = append(statements, tokens[start:i])
			start, depth = i+1, 0
		case i == start:
			// A BEGIN or END at the start of a statement controls a transaction, and does not open or close a block.
		case t.is("begin"), t.is("case") && !tokens[i-1].is("end"):
			depth++
		case t.is("end") && !clause(tokens[i+1:]).opensWithAny("if", "loop", "while", "repeat"):
			depth--
		}
	}
	return append(statements, tokens[start:])
}
