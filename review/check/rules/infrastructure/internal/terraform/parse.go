package terraform

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

// mostDepth bounds the parser's recursion, which has no bound of its own. An overflow of the stack would end the program.
const mostDepth = 5000

// mostJoining bounds the one part of the parser that is not linear. A heredoc of some 7,000 lines reaches it.
const mostJoining = 1 << 30

func parseFile(text string) (*hclsyntax.Body, error) {
	tokens, problems := hclsyntax.LexConfig([]byte(text), "", hcl.InitialPos)
	if problems.HasErrors() {
		return nil, format.ErrUnreadable
	}
	if depthOf(tokens) > mostDepth {
		return nil, fmt.Errorf("%w, as it may nest over %d levels deep", format.ErrTooComplex, mostDepth)
	}
	if joiningOf(tokens) > mostJoining {
		return nil, fmt.Errorf("%w, as a heredoc or a string in it is too long", format.ErrTooComplex)
	}
	file, problems := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	body, isBody := file.Body.(*hclsyntax.Body)
	if problems.HasErrors() || !isBody {
		return nil, format.ErrUnreadable
	}
	return body, nil
}

// parseHeredoc reads the JSON in a heredoc, which is also an expression of HCL, interpolations included.
// It gives no value for anything else.
func parseHeredoc(heredoc *hclsyntax.TemplateExpr, fileText string) value {
	if len(heredoc.Parts) == 0 {
		return value{}
	}
	content := hcl.RangeBetween(heredoc.Parts[0].Range(), heredoc.Parts[len(heredoc.Parts)-1].Range())
	source := []byte(fileText[content.Start.Byte:content.End.Byte])
	start := hcl.Pos{Line: content.Start.Line, Column: 1}
	tokens, problems := hclsyntax.LexExpression(source, "", start)
	if problems.HasErrors() || depthOf(tokens) > mostDepth {
		return value{}
	}
	expression, problems := hclsyntax.ParseExpression(source, "", start)
	if problems.HasErrors() {
		return value{}
	}
	return value{expression: expression}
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
			// What follows %{ if } lies within it, so its level outlasts the brace.
			depth++
			outer = append(outer, depth)
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			if len(outer) > 0 {
				depth, outer = outer[len(outer)-1], outer[:len(outer)-1]
			}
		case hclsyntax.TokenQuestion, hclsyntax.TokenBang, hclsyntax.TokenMinus:
			depth++
		case hclsyntax.TokenStar:
			// Likewise, what follows [*] lies within it.
			if len(outer) > 0 {
				outer[len(outer)-1]++
			}
			depth++
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

// joiningOf counts the bytes that the parser copies as it joins the pieces of strings, such as the lines of a heredoc.
// For each piece, it copies all that came before.
func joiningOf(tokens hclsyntax.Tokens) int64 {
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
