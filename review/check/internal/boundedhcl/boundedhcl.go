// Package boundedhcl parses HCL, the language of Terraform, and refuses a text that would exhaust HashiCorp's parser.
package boundedhcl

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// ErrTooComplex reports a text that was too complex to parse, and may well be valid.
// Any other error is an [*hcl.Diagnostic].
var ErrTooComplex = errors.New("it is past the parser's bounds")

// maxDepth limits the parser's recursion, which has no limit of its own. A stack overflow would kill the program.
const maxDepth = 5000

// maxJoinBytes limits the bytes copied while joining strings, the one quadratic part of the parser.
// A heredoc of about 7,000 lines reaches it.
const maxJoinBytes = 1 << 30

// ParseFile returns the blocks and attributes of a file.
func ParseFile(text string) (*hclsyntax.Body, error) {
	source := []byte(text)
	if err := checkTokens(hclsyntax.LexConfig(source, "", hcl.InitialPos)); err != nil {
		return nil, err
	}
	file, problems := hclsyntax.ParseConfig(source, "", hcl.InitialPos)
	body, _ := file.Body.(*hclsyntax.Body) // ParseConfig promises this type
	return body, firstError(problems)
}

// ParseExpression reads a part of a file, which starts on the given line.
func ParseExpression(text string, line int) (hclsyntax.Expression, error) {
	source, start := []byte(text), hcl.Pos{Line: line, Column: 1}
	if err := checkTokens(hclsyntax.LexExpression(source, "", start)); err != nil {
		return nil, err
	}
	expression, problems := hclsyntax.ParseExpression(source, "", start)
	return expression, firstError(problems)
}

func firstError(problems hcl.Diagnostics) error {
	for _, problem := range problems {
		if problem.Severity == hcl.DiagError {
			return problem
		}
	}
	return nil
}

// checkTokens inspects the lexer's output, and returns an error if the text is invalid or too complex to parse safely.
func checkTokens(tokens hclsyntax.Tokens, problems hcl.Diagnostics) error {
	if problems.HasErrors() {
		return firstError(problems)
	}
	if depthOf(tokens) > maxDepth {
		return fmt.Errorf("%w: it may nest over %d levels deep", ErrTooComplex, maxDepth)
	}
	if bytesJoined(tokens) > maxJoinBytes {
		return fmt.Errorf("%w: a heredoc or a string in it is too long", ErrTooComplex)
	}
	return nil
}

// depthOf is an upper bound on how deep the parser goes. Each bracket is a level, and so is each operator that
// it recurses on, until the bracket around the operator closes.
func depthOf(tokens hclsyntax.Tokens) int {
	var outer []int
	depth, deepest := 0, 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp:
			outer = append(outer, depth)
			depth++
		case hclsyntax.TokenTemplateControl:
			// Everything after %{ if } is nested inside it, so its level remains after the closing brace.
			depth++
			outer = append(outer, depth)
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			if len(outer) > 0 {
				depth, outer = outer[len(outer)-1], outer[:len(outer)-1]
			}
		case hclsyntax.TokenQuestion, hclsyntax.TokenBang, hclsyntax.TokenMinus:
			depth++
		case hclsyntax.TokenStar:
			// Likewise, everything after [*] is nested inside it.
			if len(outer) > 0 {
				outer[len(outer)-1]++
			}
			depth++
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

// bytesJoined counts the bytes that the parser copies as it joins the pieces of strings, such as the lines of a
// heredoc. For each piece, the parser copies all the earlier pieces again.
func bytesJoined(tokens hclsyntax.Tokens) int64 {
	var copied, joined int64
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenStringLit && token.Type != hclsyntax.TokenQuotedLit {
			joined = 0
			continue
		}
		joined += int64(len(token.Bytes))
		copied += joined
	}
	return copied
}
