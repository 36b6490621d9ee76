package ir

import (
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

var rubyRules = rules{
	"constant instance_variable class_variable global_variable": name,

	"bare_string bare_symbol simple_symbol": rubySymbol,
	"regex":                                 pattern,
	"chained_string":                        concatenation,
	"heredoc_beginning":                     rubyHeredoc,
	"heredoc_body":                          nothing,
	"subshell":                              backticks,
	"scope_resolution":                      dotted,
	"element_reference":                     subscript,
	"call":                                  rubyCall,
	"pair":                                  rubyPair,
	"binary":                                binary,
	"unary":                                 unary,
	"splat_argument hash_splat_argument":    spread,

	"hash string_array symbol_array left_assignment_list right_assignment_list": list,

	"operator_assignment":              assignment,
	"if elsif conditional if_modifier": branch,
	"unless unless_modifier":           rubyUnless,
	"case":                             rubyCase,
	"for":                              forEach("pattern", "value"),
	"while until":                      loop,
	"rescue":                           handler,
	"return":                           returns,
	"next break":                       leaves,

	"body_statement then else block_body": rubyStatements,
	"method singleton_method":             function,
	"block do_block":                      function,
	"lambda":                              rubyLambda,
	"module":                              class,
}

func rubySymbol(l *lowering, n parse.Node) *Node {
	return l.leaf(n, String, strings.TrimPrefix(l.Text(n), ":"))
}

// rubyHeredoc finds the body that belongs to a beginning. Both come in the same order.
func rubyHeredoc(l *lowering, n parse.Node) *Node {
	if l.heredocs == nil {
		l.heredocs = map[parse.Node]parse.Node{}
		var waiting []parse.Node
		for each := range l.Len() {
			switch kind := l.Kind(each); {
			case kind == "heredoc_beginning":
				waiting = append(waiting, each)
			case kind == "heredoc_body" && len(waiting) > 0:
				l.heredocs[waiting[0]], waiting = each, waiting[1:]
			}
		}
	}
	body, isClosed := l.heredocs[n]
	if !isClosed {
		return nothing(l, n)
	}
	return text(l, body)
}

// rubyStatements leaves out the bodies of heredocs, so that the last statement gives the value.
func rubyStatements(l *lowering, n parse.Node) *Node { return l.node(n, Block, l.elements(n)...) }

func rubyCall(l *lowering, n parse.Node) *Node {
	made := methodCall("receiver", "method")(l, n)
	if block := l.Field(n, "block"); block != parse.None {
		made.Items = append(made.Items, l.lower(block))
	}
	return made
}

// rubyLambda lowers ->(a) { ... }, whose body the grammar takes for a block of its own.
func rubyLambda(l *lowering, n parse.Node) *Node {
	made := function(l, n)
	if made.Of.Op == Function {
		made.Of = made.Of.Of
	}
	return made
}

// rubyPair lowers a hash entry. "name:" alone is short for "name: name".
func rubyPair(l *lowering, n parse.Node) *Node {
	if l.Field(n, "value") == parse.None {
		return shorthand(l, l.Field(n, "key"))
	}
	return pair(l, n)
}

func rubyUnless(l *lowering, n parse.Node) *Node {
	made := l.ifElse(n, l.field(n, "alternative"))
	made.Of = l.on(n, Not, made.Of)
	return made
}

func rubyCase(l *lowering, n parse.Node) *Node {
	return l.cases(n, l.Field(n, "value"), l.ofKind(n, "when", "else"), l.hasKind("pattern"))
}
