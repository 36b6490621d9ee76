package terraform

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/orangu/orangu/review/check/internal/boundedhcl"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

func parseFile(text string) (*hclsyntax.Body, error) {
	body, err := boundedhcl.ParseFile(text)
	switch {
	case errors.Is(err, boundedhcl.ErrTooComplex):
		return nil, fmt.Errorf("%w, as %w", format.ErrTooComplex, err)
	case err != nil:
		return nil, format.ErrUnreadable // the syntax checker reports it
	}
	return body, nil
}

// parseHeredoc parses the JSON in a heredoc as an HCL expression, which also handles interpolations. It returns the
// zero value if the content does not parse.
func parseHeredoc(heredoc *hclsyntax.TemplateExpr, fileText string) (value, error) {
	if len(heredoc.Parts) == 0 {
		return value{}, nil
	}
	content := hcl.RangeBetween(heredoc.Parts[0].Range(), heredoc.Parts[len(heredoc.Parts)-1].Range())
	expression, err := boundedhcl.ParseExpression(fileText[content.Start.Byte:content.End.Byte], content.Start.Line)
	switch {
	case err == nil:
		return value{expression: expression}, nil
	case errors.Is(err, boundedhcl.ErrTooComplex):
		return value{}, fmt.Errorf("%w, as %w", format.ErrTooComplex, err)
	default:
		return value{}, nil
	}
}
