package parse

import (
	"slices"
	"strings"
)

// local is a local variable. It is in scope from the node from up to, but not including, the node until.
type local struct {
	from, until Node
	value       Expression
}

func (e *extractor) find(name string, at Node) (local, bool) {
	// Drop the locals that have gone out of scope. They are never needed again.
	known := e.locals[name]
	if size := len(known); size > 0 && known[size-1].until <= at {
		known = slices.DeleteFunc(known, func(l local) bool { return l.until <= at })
		e.locals[name] = known
	}
	for _, l := range slices.Backward(known) {
		if l.from <= at && at < l.until {
			return l, true
		}
	}
	return local{}, false
}

func (e *extractor) lookUp(name string, at Node) Expression {
	l, isLocal := e.find(name, at)
	switch owner := e.here().owner; {
	case owner != "" && selfNames[name] && e.language.Name != "go":
		return Expression(strings.Clone(owner))
	case isLocal:
		return l.value
	case name == "" || len(name) > maxExpressionBytes || strings.ContainsAny(name, " \t\n"):
		return Unknown
	case e.language.Name == "elixir":
		name = name[strings.LastIndexByte(name, '.')+1:] + " "
	}
	return Expression(strings.Clone(strings.TrimSpace(name)))
}

// identifier notes a use of a local, and takes a bare parameter as a new one.
func (e *extractor) identifier(n Node) {
	if parent := e.Kind(e.parent[n]); strings.HasSuffix(parent, "parameters") || parent == "parameter_list" || e.field(n) == "parameter" {
		e.bind(n, Unknown, n)
	} else if _, ok := e.find(e.Text(n), n); ok && (e.info(e.parent[n]).role != memberRole || e.parent[n] == n-1) {
		e.isLocal[n] = true
	}
}

func (e *extractor) named(n Node, field string) (children []Node) {
	for child := range e.Children(n) {
		if e.field(child) == field {
			children = append(children, child)
		}
	}
	return children
}

// spread returns the items of "a, b", or the one node.
func (e *extractor) spread(n Node) []Node {
	if kind := e.Kind(n); strings.HasSuffix(kind, "_list") || kind == "tuple_pattern" {
		return slices.Collect(e.Children(n))
	}
	return []Node{n}
}

// binder gives names their declared type or, with none, what they are set to.
func (e *extractor) binder(n Node) {
	kind := e.Kind(n)
	if kind == "type_switch_statement" {
		e.typeSwitch(n)
		return
	}
	targets, declared, value := e.parts(n)
	values, from := e.spread(value), e.after[n]
	isLoop := strings.Contains(kind, "for_") || kind == "range_clause"
	if isLoop || kind == "method_elem" {
		from = n
	}
	if kind == "method_elem" {
		e.blocks = append(e.blocks, e.after[n])
	}
	if len(targets) == 0 && kind == "field_declaration" && declared != Unknown {
		e.bindMember("", declared)
		e.bindMember(declared.lastName(), declared)
	}
	given := make([]Expression, len(targets))
	for i := range targets {
		switch {
		case kind == "variadic_parameter_declaration":
			given[i] = declared.then(WrapStep, "")
		case declared != Unknown && declared != "var" && declared != "auto":
			given[i] = declared
		case kind == "range_clause" && i == 1:
			given[i] = e.expression(value, 0).then(ElementStep, "")
		case isLoop || len(values) == 0:
			given[i] = Unknown
		case len(values) == len(targets):
			given[i] = e.expression(values[i], 0)
		default:
			given[i] = result(e.expression(values[0], 0), i)
		}
	}
	if e.info(value).role == valueRole {
		return // a named function, which is a symbol
	}
	for i, target := range targets {
		e.bind(target, given[i], from)
	}
}

// parts finds what a binder names, and its type and value, whichever it has.
func (e *extractor) parts(n Node) (targets []Node, declared Expression, value Node) {
	holder := n
	for child := range e.Children(n) {
		if kind := e.Kind(child); kind == "variable_declarator" || kind == "init_declarator" || kind == "variable_declaration" {
			holder = child
		}
	}
	typed := e.Field(n, "type")
	for _, list := range []Node{holder, n} {
		for child := range e.Children(list) {
			if kind := e.Kind(child); typed == None && (kind == "user_type" || kind == "type_annotation") {
				typed = child
			}
		}
	}
	value = or(e.Field(holder, "value", "right"), e.Field(n, "value", "right"))
	if last := e.last(n); value == None && e.info(last).role == callRole {
		value = last
	} else if last := e.last(holder); value == None && holder != n && last != e.first(holder) {
		value = last
	}
	switch targets = e.named(holder, "name"); {
	case e.language.Name == "go" && len(targets) > 0:
	case e.Field(n, "left") != None:
		targets = e.spread(e.Field(n, "left"))
	case e.language.Name != "go" && e.nameOf(holder) != None:
		targets = e.spread(e.nameOf(holder))
	}
	return targets, e.expression(typed, 0), value
}

// In each case of "switch x := v.(type)", x has that case's type.
func (e *extractor) typeSwitch(n Node) {
	e.blocks = append(e.blocks, e.after[n])
	alias := e.first(e.Field(n, "alias"))
	for clause := range e.Children(n) {
		if kind := e.Kind(clause); alias != None && strings.HasSuffix(kind, "_case") {
			value := Unknown
			if types := e.named(clause, "type"); len(types) == 1 {
				value = e.expression(types[0], 0)
			}
			e.locals[e.Text(alias)] = append(e.locals[e.Text(alias)], local{clause, e.after[clause], value})
		}
	}
}

func (e *extractor) bind(target Node, value Expression, from Node) {
	if e.info(target).role == memberRole && selfNames[strings.TrimPrefix(e.Text(e.first(target)), "$")] && value != Unknown {
		e.bindMember(e.lastWord(e.last(target)), value)
	}
	for e.info(target).transparent {
		target = e.first(target)
	}
	if !e.isLeaf(target) {
		return
	}
	inMember := e.Kind(e.parent[target]) == "method_elem" || len(e.blocks) == 0 || !e.here().inFunction && e.after[e.here().node] <= e.blocks[len(e.blocks)-1] && len(e.open) > 1
	if inMember {
		e.bindMember(e.Text(target), value)
		return
	}
	e.isLocal[target] = true
	e.locals[e.Text(target)] = append(e.locals[e.Text(target)], local{from, e.blocks[len(e.blocks)-1], value})
}

func (e *extractor) bindMember(name string, value Expression) {
	e.file.Bindings = append(e.file.Bindings, Binding{strings.Clone(e.here().owner), strings.Clone(name), value})
}
