package terraform

// This file lists the names that a file's expressions refer to.

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// reference is a use of a name, such as module.network[0].id.
type reference struct {
	hcl.Traversal
	// mayFail is set where the part after the declared name need not exist, such as inside try().
	mayFail bool
}

// evaluated are the blocks whose expressions are in the module's scope. Those of moved, removed and terraform are not.
var evaluated = []string{"variable", "locals", "output", "module", "provider", "resource", "data", "ephemeral", "action", "check", "import"}

// notExpressions lists, by block type, the arguments whose value is a provider, a type or an attribute's name.
var notExpressions = map[string][]string{
	"resource": {"provider"}, "data": {"provider"}, "ephemeral": {"provider"}, "action": {"provider"},
	"import": {"provider", "to"}, "module": {"providers"}, "variable": {"type"}, "output": {"type"},
	"lifecycle": {"ignore_changes"},
}

func (f *file) references() (found []reference) {
	for _, block := range f.blocks {
		if slices.Contains(evaluated, block.Type) {
			found = appendReferences(found, block, nil)
		}
	}
	return found
}

// appendReferences leaves out the uses of iterators, which the dynamic blocks around this one define.
func appendReferences(found []reference, block *hclsyntax.Block, iterators []string) []reference {
	inner := iterators
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		iterator := block.Labels[0]
		if named := block.Body.Attributes["iterator"]; named != nil {
			iterator = hcl.ExprAsKeyword(named.Expr)
		}
		inner = append(slices.Clip(iterators), iterator)
	}
	for name, argument := range block.Body.Attributes {
		if slices.Contains(notExpressions[block.Type], name) {
			continue
		}
		scope := inner
		if name == "for_each" {
			scope = iterators
		}
		for _, next := range referencesIn(argument.Expr) {
			if !slices.Contains(scope, next.RootName()) {
				next.mayFail = next.mayFail || name == "depends_on"
				found = append(found, next)
			}
		}
	}
	for _, child := range block.Body.Blocks {
		found = appendReferences(found, child, inner)
	}
	return found
}

// referencesIn leaves out the names that a for expression binds.
func referencesIn(expression hclsyntax.Expression) (found []reference) {
	w := &surroundings{rest: map[hcl.Pos]hcl.Traversal{}, mayFail: map[hcl.Pos]bool{}}
	_ = hclsyntax.Walk(expression, w) // this walker makes no diagnostics
	for _, traversal := range expression.Variables() {
		start := traversal.SourceRange().Start
		found = append(found, reference{Traversal: slices.Concat(traversal, w.rest[start]), mayFail: w.mayFail[start]})
	}
	return found
}

// surroundings notes what lies around each name in an expression, by where the name starts.
type surroundings struct {
	// rest is the traversal after a computed index or a splat, starting with a placeholder index.
	rest    map[hcl.Pos]hcl.Traversal
	mayFail map[hcl.Pos]bool
	// guards counts the calls of try and can around the current node.
	guards int
}

func isGuard(node hclsyntax.Node) bool {
	call, isCall := node.(*hclsyntax.FunctionCallExpr)
	return isCall && (call.Name == "try" || call.Name == "can")
}

// Enter implements [hclsyntax.Walker].
func (s *surroundings) Enter(node hclsyntax.Node) hcl.Diagnostics {
	if isGuard(node) {
		s.guards++
	}
	switch node := node.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		s.mayFail[node.SrcRange.Start] = s.guards > 0
	case *hclsyntax.RelativeTraversalExpr:
		if index, isIndex := node.Source.(*hclsyntax.IndexExpr); isIndex {
			s.noteRest(index.Collection, node.Traversal)
		}
	case *hclsyntax.SplatExpr:
		if each, isPlain := node.Each.(*hclsyntax.RelativeTraversalExpr); isPlain {
			if _, isItem := each.Source.(*hclsyntax.AnonSymbolExpr); isItem {
				s.noteRest(node.Source, each.Traversal)
			}
		}
	}
	return nil
}

// Exit implements [hclsyntax.Walker].
func (s *surroundings) Exit(node hclsyntax.Node) hcl.Diagnostics {
	if isGuard(node) {
		s.guards--
	}
	return nil
}

func (s *surroundings) noteRest(collection hclsyntax.Expression, rest hcl.Traversal) {
	if name, isName := collection.(*hclsyntax.ScopeTraversalExpr); isName {
		s.rest[name.SrcRange.Start] = slices.Concat(hcl.Traversal{hcl.TraverseIndex{Key: cty.DynamicVal}}, rest)
	}
}

// name returns the name at one step of the reference, or "" if an index or nothing is there.
func (r reference) name(step int) string {
	if step == 0 {
		return r.RootName()
	}
	if step < len(r.Traversal) {
		if attribute, isName := r.Traversal[step].(hcl.TraverseAttr); isName {
			return attribute.Name
		}
	}
	return ""
}

// target returns what must be declared, such as the kind data.aws_ami and the name web. The name is "" if nothing must.
func (r reference) target() (kind, name string) {
	switch root := r.RootName(); root {
	case "each", "count", "self", "path", "terraform", "tofu", "caller":
		return "", ""
	case "var", "local", "module":
		return root, r.name(1)
	case "data", "ephemeral", "action", "resource":
		if r.name(1) == "" {
			return "", ""
		}
		return root + "." + r.name(1), r.name(2)
	default:
		return "resource." + root, r.name(1)
	}
}

func (r reference) line() int { return r.Traversal[0].SourceRange().Start.Line }
