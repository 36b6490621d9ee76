// Package highlight sorts source code into the few kinds of token that get a colour.
// [Line] takes one line at a time, as a diff has them, and leaves the colours to whoever draws it.
package highlight

import (
	"path"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// Kind is what a token is.
type Kind int

// The kinds of token.
const (
	Plain Kind = iota
	Keyword
	Literal
	Comment
	Function
)

// Token is a piece of a line.
type Token struct {
	Text string
	Kind Kind
}

// Matching a name tries every language's patterns, so the answers are kept.
var lexerByName sync.Map

func lexerFor(file string) chroma.Lexer {
	name := path.Base(file)
	if extension := path.Ext(name); extension != "" {
		name = "a" + extension
	}
	known, ok := lexerByName.Load(name)
	if !ok {
		// A fence names a language where a file has its extension.
		if known = lexers.Match(name); known == nil && strings.HasPrefix(name, "a.") {
			known = lexers.Get(name[2:])
		}
		lexerByName.Store(name, known)
	}
	lexer, _ := known.(chroma.Lexer)
	return lexer
}

// Line splits one line of a file. The tokens always add up to the line.
func Line(file, line string) []Token {
	const longest = 1000
	whole, lexer := []Token{{Text: line}}, lexerFor(file)
	if lexer == nil || len(line) > longest {
		return whole
	}
	next, err := lexer.Tokenise(nil, line+"\n")
	if err != nil {
		return whole
	}
	var tokens []Token
	for token := next(); token != chroma.EOF; token = next() {
		text := strings.TrimSuffix(token.Value, "\n")
		rest, ok := strings.CutPrefix(line, text)
		if !ok {
			break
		}
		if kind := kindOf(token.Type); len(tokens) > 0 && tokens[len(tokens)-1].Kind == kind {
			tokens[len(tokens)-1].Text += text
		} else {
			tokens = append(tokens, Token{text, kind})
		}
		line = rest
	}
	return append(tokens, Token{Text: line})
}

func kindOf(token chroma.TokenType) Kind {
	switch {
	case token.InCategory(chroma.Keyword):
		return Keyword
	case token.InCategory(chroma.Literal):
		return Literal
	case token.InCategory(chroma.Comment):
		return Comment
	case token == chroma.NameFunction || token == chroma.NameClass:
		return Function
	}
	return Plain
}
