package migration

// A migration may be for any database, and no parser takes the SQL of them all. The statements that matter open alike
// in each, so this file splits SQL into tokens and statements, and sql.go reads only the outline of those.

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

// token has its text in lower case, without quotes. A literal has none.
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
	// backslashEscapes is MySQL's way with strings.
	backslashEscapes bool

	tokens       []token
	hasBackticks bool
}

// lex reads standard SQL, or else MySQL's.
func lex(text string, firstLine int) (*lexer, error) {
	for _, backslashEscapes := range []bool{false, true} {
		l := &lexer{rest: text, line: firstLine, backslashEscapes: backslashEscapes}
		if l.run() {
			return l, nil
		}
	}
	return nil, format.ErrUnreadable
}

// run reports whether it got to the end. A quote that is never closed stops it, and so does a template's tag.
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

// next emits the token at the start of the rest, if it is one, and gives its length, or 0 if it cannot be read.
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

// through gives the length of a text up to the end of its first closer, or 0 if it has none.
func through(text, opener, closer string) int {
	at := strings.Index(text[len(opener):], closer)
	if at < 0 {
		return 0
	}
	return len(opener) + at + len(closer)
}

// quotedLength gives that of what the first byte quotes, in which a doubled quote stands for one, or 0 if it has no end.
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
			// A BEGIN or an END that opens a statement is about a transaction.
		case t.is("begin"), t.is("case") && !tokens[i-1].is("end"):
			depth++
		case t.is("end") && !clause(tokens[i+1:]).opensWithAny("if", "loop", "while", "repeat"):
			depth--
		}
	}
	return append(statements, tokens[start:])
}
