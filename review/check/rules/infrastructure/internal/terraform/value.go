package terraform

import (
	"math"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// value is a block's body or an expression, so that a rule can read a nested block and an object in the same way. The
// zero value means absent.
type value struct {
	body       *hclsyntax.Body
	expression hclsyntax.Expression
}

func (v value) exists() bool { return v.body != nil || v.expression != nil }

func (v value) line() int {
	if v.body != nil {
		return v.body.SrcRange.Start.Line
	}
	return v.expression.Range().Start.Line
}

// source returns an expression's source text, or "" if v is not an expression.
func (v value) source(fileText string) string {
	if v.expression == nil {
		return ""
	}
	place := v.expression.Range()
	return fileText[place.Start.Byte:place.End.Byte]
}

// get returns an attribute of a block, or a field of an object.
func (v value) get(name string) value {
	if v.body != nil && v.body.Attributes[name] != nil {
		return value{expression: v.body.Attributes[name].Expr}
	}
	if object, isObject := v.expression.(*hclsyntax.ObjectConsExpr); isObject {
		for _, item := range object.Items {
			if keyOf(item) == name {
				return value{expression: item.ValueExpr}
			}
		}
	}
	return value{}
}

func keyOf(item hclsyntax.ObjectConsItem) string {
	key, isKey := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr)
	if !isKey {
		return ""
	}
	if name := hcl.ExprAsKeyword(key); name != "" {
		return name
	}
	return value{expression: key.Wrapped}.text()
}

// all follows a path, and returns each nested block, item of a list or single value that it leads to.
func (v value) all(path ...string) []value {
	if len(path) == 0 {
		return v.items()
	}
	var found []value
	for _, child := range slices.Concat(v.get(path[0]).items(), v.blocks(path[0])) {
		found = append(found, child.all(path[1:]...)...)
	}
	return found
}

// blocks returns the nested blocks of a type, and the content of the dynamic ones.
func (v value) blocks(name string) []value {
	if v.body == nil {
		return nil
	}
	var found []value
	for _, block := range v.body.Blocks {
		switch {
		case block.Type == name:
			found = append(found, value{body: block.Body})
		case block.Type == "dynamic" && slices.Equal(block.Labels, []string{name}):
			found = append(found, value{body: block.Body}.blocks("content")...)
		}
	}
	return found
}

// items returns the elements of a list. Any other value is treated as a list of one.
func (v value) items() []value {
	if !v.exists() {
		return nil
	}
	list, isList := v.expression.(*hclsyntax.TupleConsExpr)
	if !isList {
		return []value{v}
	}
	items := make([]value, len(list.Exprs))
	for i, item := range list.Exprs {
		items[i] = value{expression: item}
	}
	return items
}

// first returns the first of the items whose text passes the test.
func (v value) first(test func(text string) bool) value {
	for _, item := range v.items() {
		if test(item.text()) {
			return item
		}
	}
	return value{}
}

// has reports whether one of the items has one of the texts.
func (v value) has(texts ...string) bool {
	return v.first(func(text string) bool { return slices.Contains(texts, text) }).exists()
}

// text returns a literal string, boolean or integer as a string, since Terraform converts between them. It returns ""
// for anything else.
func (v value) text() string {
	expression := v.expression
	if template, isTemplate := expression.(*hclsyntax.TemplateExpr); isTemplate && template.IsStringLiteral() {
		expression = template.Parts[0]
	}
	sign := ""
	if negation, isUnary := expression.(*hclsyntax.UnaryOpExpr); isUnary && negation.Op == hclsyntax.OpNegate {
		sign, expression = "-", negation.Val
	}
	literal, isLiteral := expression.(*hclsyntax.LiteralValueExpr)
	if !isLiteral || literal.Val.IsNull() {
		return ""
	}
	switch literal.Val.Type() {
	case cty.String:
		return literal.Val.AsString()
	case cty.Bool:
		return strconv.FormatBool(literal.Val.True())
	case cty.Number:
		if number, _ := literal.Val.AsBigFloat().Int64(); number < math.MaxInt64 {
			return sign + strconv.FormatInt(number, 10)
		}
	}
	return ""
}
