package parse

import (
	"slices"
	"strings"
)

// extractor walks a tree once, in pre-order and without recursion.
type extractor struct {
	*Tree
	language *Language
	file     File
	// open holds the declarations around the current node, innermost last.
	open []declaration
	// blocks holds the end of each block around it.
	blocks []Node
	locals map[string][]local
	// called holds each call's index in the file's Calls.
	called map[Call]int
	// callNamedBy holds that index plus one for the node that names what is called, and 0 for the others.
	callNamedBy []int32
	// usesNothing marks the comments, the imports and the names of declarations.
	usesNothing []bool
	// isLocal marks the identifiers that name a local.
	isLocal []bool
	// unnamed holds the functions that are no symbols, and uncopyable the comments and imports.
	unnamed, uncopyable []Node
}

type declaration struct {
	node   Node
	symbol int
	// owner is set within a type or an impl, and inFunction within a function's body.
	owner      string
	inFunction bool
}

func extract(language *Language, tree *Tree) File {
	e := &extractor{
		Tree: tree, language: language, open: []declaration{{symbol: Outside}},
		locals: map[string][]local{}, called: map[Call]int{}, isLocal: make([]bool, tree.Len()),
		callNamedBy: make([]int32, tree.Len()), usesNothing: make([]bool, tree.Len()),
	}
	for n := range tree.Len() {
		e.leave(n)
		if len(e.open) > maxDeclarations {
			return File{Outline: Outline{Omitted: TooDeep}}
		}
		e.visit(n)
	}
	e.leave(tree.Len())
	e.file.Unnamed, e.file.Code = e.unnamedFunctions(), e.codeLines()
	e.file.Mentions = e.mentions()
	return e.file
}

func (e *extractor) here() declaration { return e.open[len(e.open)-1] }

func (e *extractor) leave(n Node) {
	for len(e.blocks) > 0 && e.blocks[len(e.blocks)-1] <= n {
		e.blocks = e.blocks[:len(e.blocks)-1]
	}
	for ; len(e.open) > 1 && e.after[e.here().node] <= n; e.open = e.open[:len(e.open)-1] {
		if done := e.here(); done.inFunction {
			e.file.Shapes[done.symbol] = e.shape(done.node)
		}
	}
}

func (e *extractor) visit(n Node) {
	info := e.info(n)
	role := info.role
	if e.language.recognise != nil && role != noRole {
		role = e.language.recognise(e.Tree, n, role)
	}
	if e.isGenericCall(n) {
		role = callRole
	}
	if info.comment || role == importRole {
		e.uncopyable = append(e.uncopyable, n)
		e.usesNothing[n] = true
	}
	if info.lambda {
		e.unnamed = append(e.unnamed, n)
	}
	switch role {
	case functionRole, valueRole:
		e.function(n, role)
	case typeRole:
		e.typeDeclaration(n)
	case ownerRole:
		e.open = append(e.open, declaration{node: n, symbol: e.here().symbol, owner: e.expression(e.Field(n, "type"), 0).lastName()})
	case callRole:
		e.call(n)
	case binderRole:
		e.binder(n)
	case blockRole:
		e.blocks = append(e.blocks, e.after[n])
	case importRole:
		e.file.Imports = append(e.file.Imports, e.language.importer(e.codeOf(n))...)
	case noRole, memberRole:
		if info.name == "package_clause" {
			e.file.Package = strings.Clone(e.Text(e.first(n)))
		}
		if info.name == "export_statement" {
			e.defaultExport(n)
		}
		if info.identifier && e.isLeaf(n) {
			e.identifier(n)
		}
	}
}

// codeOf gives a copy of a node's text, with a blank for each comment and each backslash that continues a line.
func (e *extractor) codeOf(n Node) string {
	var code strings.Builder
	copied, end := e.Span(n)
	for inner := n + 1; inner < e.after[n]; inner++ {
		if !e.IsComment(inner) && e.Kind(inner) != "line_continuation" {
			continue
		}
		// A part of a comment may be a comment too, which is passed over already.
		if from, to := e.Span(inner); from >= copied {
			code.WriteString(e.Source[copied:from] + " ")
			copied = to
		}
	}
	code.WriteString(e.Source[copied:end])
	return code.String()
}

// defaultExport gives the name "default" to what a script exports under it, if that has a name of its own.
func (e *extractor) defaultExport(n Node) {
	exported := or(e.Field(e.Field(n, "declaration"), "name"), e.Field(n, "value"))
	if e.info(exported).identifier && strings.HasPrefix(e.Text(n), "export default") {
		e.bindMember(DefaultExport, e.expression(exported, 0))
	}
}

func (e *extractor) declare(n Node, name, owner string, kind Kind) int {
	symbol := Symbol{Name: strings.Clone(name), Owner: strings.Clone(owner), Kind: kind, Parent: e.here().symbol}
	symbol.Line, symbol.EndLine = e.Lines(n)
	// Some grammars count the blanks before a node as part of it.
	text := e.Text(n)
	symbol.Line += strings.Count(text[:len(text)-len(strings.TrimLeft(text, " \t\r\n"))], "\n")
	symbol.CommentLine = e.commentAbove(n, symbol.Line)
	e.file.Symbols, e.file.Shapes, e.file.Results = append(e.file.Symbols, symbol), append(e.file.Shapes, Shape{}), append(e.file.Results, nil)
	return len(e.file.Symbols) - 1
}

func (e *extractor) commentAbove(n Node, line int) int {
	const reach = 200
	for before := n - 1; before > 0 && n-before < reach; before-- {
		first, last := e.Lines(before)
		switch {
		case e.info(before).comment && last == line-1 && !e.followsCode(before):
			line = first
		case first < line && e.after[before] <= n && !e.info(e.parent[before]).comment:
			return line
		}
	}
	return line
}

// followsCode reports whether a comment starts after other text on its line, and so is about that text.
func (e *extractor) followsCode(comment Node) bool {
	start, _ := e.Span(comment)
	// Some grammars count the blanks before a node as part of it.
	start += len(e.Text(comment)) - len(strings.TrimLeft(e.Text(comment), " \t\r\n"))
	before := strings.TrimRight(e.Source[:start], " \t\uFEFF")
	return before != "" && !strings.HasSuffix(before, "\n")
}

func (e *extractor) function(n Node, role role) {
	name := e.nameOf(n)
	if role == valueRole {
		name = None
		if holder := e.parent[n]; e.field(n) == "value" || e.field(n) == "right" {
			name = e.Field(holder, "name", "left", "key", "property")
		}
	}
	e.blocks = append(e.blocks, e.after[n])
	owner, base := splitName(e.Text(name))
	if base == "" {
		e.unnamed = append(e.unnamed, n)
		return
	}
	e.usesNothing[name] = true
	if receiver := e.Field(n, "receiver"); receiver != None {
		owner = e.expression(e.Field(e.first(receiver), "type"), 0).lastName()
	}
	if owner == "" && !e.here().inFunction {
		owner = e.here().owner
	}
	kind := Function
	if owner != "" {
		kind = Method
	}
	symbol := e.declare(n, base, owner, kind)
	decorator := e.first(e.parent[n])
	e.file.Symbols[symbol].Overload = e.Kind(decorator) == "decorator" && strings.HasSuffix(e.Text(decorator), "overload")
	if owner == "" {
		owner = e.here().owner // what "self" means in a nested function
	}
	e.open = append(e.open, declaration{node: n, symbol: symbol, owner: owner, inFunction: true})
	e.file.Results[symbol] = e.results(n)
}

// nameOf finds a declaration's name, however its grammar wraps it.
func (e *extractor) nameOf(n Node) Node {
	name := e.Field(n, "name", "declarator", "pattern")
	for wrapper := name; strings.HasSuffix(e.Kind(wrapper), "declarator"); wrapper = name {
		name = or(e.Field(wrapper, "declarator", "name"), e.first(wrapper))
	}
	if e.Kind(n) == "call" { // Elixir
		name = e.first(e.after[e.first(n)] % e.Len())
		for e.Kind(name) == "binary_operator" || e.Kind(name) == "call" {
			name = e.first(name)
		}
	}
	for child := range e.Children(n) {
		if name == None && e.info(child).identifier {
			name = child
		}
	}
	return name
}

// splitName parts "A::b", "a.b" or "a:b".
func splitName(text string) (owner, name string) {
	const longest = 200
	parts := strings.FieldsFunc(text[:min(len(text), longest)], func(r rune) bool { return strings.ContainsRune(".:\"'\r\n", r) })
	parts = slices.DeleteFunc(parts, func(part string) bool {
		return slices.Contains([]string{"", "prototype", "module", "exports", "this"}, strings.TrimSpace(part))
	})
	if len(parts) == 0 {
		return "", ""
	}
	if len(parts) > 1 {
		owner, _, _ = strings.Cut(parts[len(parts)-2], "<")
	}
	return strings.TrimSpace(owner), strings.TrimSpace(parts[len(parts)-1])
}

func (e *extractor) results(function Node) (results []Expression) {
	declared := e.Field(function, "result", "return_type", "returns", "type")
	if e.Kind(declared) != "parameter_list" {
		return []Expression{e.expression(declared, 0)}
	}
	for parameter := range e.Children(declared) {
		for range max(len(e.named(parameter, "name")), 1) {
			results = append(results, e.expression(e.Field(parameter, "type"), 0))
		}
	}
	return results
}

func (e *extractor) typeDeclaration(n Node) {
	_, name := splitName(e.Text(e.nameOf(n)))
	// In C, "struct s" with no body only refers to one.
	if name == "" || strings.HasSuffix(e.Kind(n), "_specifier") && e.Field(n, "body") == None {
		return
	}
	e.open = append(e.open, declaration{node: n, symbol: e.declare(n, name, "", Type), owner: name})
	for child := range e.Children(n) {
		kind, field := e.Kind(child), e.field(child)
		switch {
		case field == "type":
			if underlying := e.expression(child, 0); underlying != Unknown {
				e.bindMember("", underlying)
			}
		case field == "superclasses" || slices.Contains([]string{"superclass", "class_heritage", "base_clause", "base_list", "base_class_clause", "extends_clause"}, kind):
			for base := range e.Children(child) {
				e.bindMember("", e.expression(base, 0))
			}
		}
	}
}
