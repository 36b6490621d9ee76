// Package highlight classifies source code into the few kinds of token that get a colour. [Line] works on one line at a
// time, as diffs need, and the caller chooses the colours.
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

// lexerByName caches lexers, because matching a name tries every language's patterns.
var lexerByName sync.Map

func lexerFor(file string) chroma.Lexer {
	name := path.Base(file)
	if extension := path.Ext(name); extension != "" {
		name = "a" + extension
	}
	known, ok := lexerByName.Load(name)
	if !ok {
		// The extension may really be a language name from a code fence, such as "python".
		if known = lexers.Match(name); known == nil && strings.HasPrefix(name, "a.") {
			known = lexers.Get(name[2:])
		}
		lexerByName.Store(name, known)
	}
	lexer, _ := known.(chroma.Lexer)
	return lexer
}

// Line splits one line of a file into tokens. Concatenating the tokens always reproduces the line.
func Line(file, line string) []Token {
	const longest = 1000
	unsplit, lexer := []Token{{Text: line}}, lexerFor(file)
	if lexer == nil || len(line) > longest {
		return unsplit
	}
	next, err := lexer.Tokenise(nil, line+"\n")
	if err != nil {
		return unsplit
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
