package flow

// This file models the calls that build strings and containers.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/graph/flow/ir"
)

// appended adds to a list or to a string builder in place.
func (a *analysis) appended(c call) value {
	result := c.receiver
	for _, e := range c.arguments {
		switch {
		case !result.isContainer:
			result = concatenated(c.node, result, e.value)
		case e.isContainer:
			result = spreadInto(result, e.value)
		default:
			result = result.with(entry{value: e.value})
		}
	}
	result.route = c.receiver.route
	// In b.append(x).append(y), each call adds to b.
	holder := c.node
	for holder.Op == ir.Call && holder.Of.Op == ir.Member && a.spend(1) {
		holder = holder.Of.Of
		if holder.Op == ir.Call && (holder.Of.Op != ir.Member || !a.facts.Appends.matchName(holder.Of.Text)) {
			return result
		}
	}
	a.update(holder, result.passing(c.node))
	if a.facts.Counts.match(c.route) {
		return constant(nil)
	}
	return result
}

// collected makes a container of the arguments. If the first argument is a container, the others are added to it.
func collected(c call) value {
	if len(c.arguments) > 0 && c.arguments[0].isContainer {
		result := c.arguments[0].value
		for _, e := range c.arguments[1:] {
			result = spreadInto(result, e.value)
		}
		return result
	}
	return container(c.arguments)
}

// joined makes one text of a list and a separator, or one path of its parts.
func joined(c call) value {
	operands := c.operands()
	if list := slices.IndexFunc(operands, func(v value) bool { return v.isContainer }); list >= 0 {
		operands = operands[list : list+1]
	} else if len(operands) == 2 && operands[0].isLiteral() && len(operands[0].text) <= len(" AND ") {
		operands = operands[1:] // the separator
	}
	var result value
	for _, operand := range operands {
		result = concatenated(c.node, result, operand)
	}
	return result
}

// placeholder matches printf placeholders such as %s and brace placeholders such as {name}. It captures the argument's
// name or position, and printf's verb.
var placeholder = regexp.MustCompile(`%%|%(?:\((\w+)\)|[<{](\w+)[>}]|\[(\d+)\]|(\d+)\$)?[-+#0-9.]*[lhz]*([a-zA-Z])|\{\{|\{(\w*)[^{}\s]*\}`)

// numericVerbs print only digits, whatever they are given.
const numericVerbs = "dibfeExXoutg"

// formatted fills a template, which is the first operand with literal text, with the operands after it.
// Where the facts say so, the result is also added to the first operand, as by Fprintf and snprintf.
func (a *analysis) formatted(c call) value {
	operands := c.arguments
	if c.node.Of.Op == ir.Member && !c.receiver.isContainer {
		operands = slices.Concat([]entry{{value: c.receiver}}, operands)
	}
	writesInto := a.facts.Writes.match(c.route)
	first := slices.IndexFunc(operands, func(e entry) bool { return strings.ContainsAny(e.text, "%{") })
	if first < 0 {
		return anyOf(c.operands()).derived()
	}
	template, values := operands[first].value, operands[first+1:]
	if len(values) == 1 && values[0].isContainer {
		values = values[0].entries // Python's "..." % (a, b)
	}
	result := a.fillTemplate(c.node, template.text, values)
	result.taints = unite(result.taints, template.taints)
	if writesInto && len(c.arguments) > 0 {
		target := c.arguments[0].value
		written := concatenated(c.node, target, result)
		written.route = target.route
		a.reachSinks(c.node, target.route.then("Write"), target, []entry{{value: result}})
		a.update(c.node.Items[0], written.passing(c.node))
	}
	return result
}

func (a *analysis) fillTemplate(at *ir.Node, template string, arguments []entry) value {
	var result value
	template, _, _ = strings.Cut(template, elided) // part of the text is lost here, so later placeholders cannot be numbered
	values, next, done := inOrder(arguments), 0, 0
	for _, match := range placeholder.FindAllStringSubmatchIndex(template, -1) {
		group := func(i int) string { return template[max(match[2*i], 0):max(match[2*i+1], 0)] }
		if written := group(0); written == "%%" || written == "{{" {
			continue
		}
		result = concatenated(at, result, literal(template[done:match[0]]))
		done = match[1]

		name := group(1) + group(2) + group(3) + group(4) + group(6)
		place, err := strconv.Atoi(name)
		filling := constant(nil)
		switch {
		case name == "":
			place, next = next, next+1
		case err != nil:
			place, filling = -1, a.named(at, name, arguments)
		case group(6) == "":
			place-- // printf counts from 1
		}
		if place >= 0 && place < len(values) {
			filling = values[place]
		}
		if verb := group(5); verb != "" && strings.Contains(numericVerbs, verb) {
			filling = constant(nil)
		}
		result = concatenated(at, result, filling)
	}
	return concatenated(at, result, literal(template[done:]))
}

// named returns the named argument. Failing that, in a Rust macro such as format!, it returns the variable of that name.
func (a *analysis) named(at *ir.Node, name string, arguments []entry) value {
	if argument, isPassed := (value{entries: arguments}).lookUp(name); isPassed {
		return argument
	}
	if at.Of.Op == ir.Name && strings.HasSuffix(at.Of.Text, "!") {
		return a.evalName(&ir.Node{Op: ir.Name, Text: name, Source: name, Line: at.Line, EndLine: at.EndLine})
	}
	return constant(nil)
}
