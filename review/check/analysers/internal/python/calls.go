package python

// This file decides how certain ty's diagnostics about a call's arguments are.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

var calleeInMessage = regexp.MustCompile("(?:of|to) (?:function |bound method |constructor )?`([\\w.]+)`")

func (j judge) wrongCall(r remark) tool.Certainty {
	call := r.call()
	owner, name := "", call.lastName()
	if match := calleeInMessage.FindStringSubmatch(r.message); match != nil {
		name = match[1]
		if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
			owner, name = name[:dot], name[dot+1:]
		}
	}
	isUnnamed := !calleeInMessage.MatchString(r.message)
	switch {
	case isUnnamed || owner == "object" || name == "__new__":
		// The constructor is synthesised or inherited, and a framework may have replaced it.
		return tool.CertainIf(j.isPlain(call.lastName()))
	case slices.Contains(r.quoted, "self") || slices.Contains(r.quoted, "cls"):
		return tool.Unfounded // ty has not seen the function become a method
	case r.code == "parameter-already-assigned" && spreadsList(call):
		return tool.Unfounded // the list may be empty
	case strings.HasPrefix(call.text(), "super()") && j.hasMixedHeirs(class{call.within("class_definition")}):
		return tool.Unfounded
	case strings.Contains(r.message, "bound method") && !j.isPlain(owner) && slices.ContainsFunc(j.definitions(owner, name), lacksSelf):
		return tool.Unfounded // it only describes a method, as in a Zope interface
	case j.mayBeAnother(owner, name):
		return tool.Doubtful
	default:
		return tool.Certain
	}
}

// call returns the call that a remark is about. A missing-argument remark points at the start of the call, which is
// ambiguous in a chain such as a().b(), so the method named in the message decides.
func (r remark) call() node {
	if r.code != "missing-argument" {
		return r.at().within("argument_list").parent()
	}
	call := r.at().within("call")
	for outer := range call.outwards() {
		isCallee := outer.kind() == "attribute" || outer.kind() == "call"
		if !isCallee || !strings.HasPrefix(outer.text(), call.text()) {
			break
		}
		if outer.kind() == "call" && strings.Contains(r.message, "."+outer.lastName()+"`") {
			return outer
		}
	}
	return call
}

// hasMixedHeirs reports whether multiple inheritance may make super() in a class refer to something other than its own base.
func (j judge) hasMixedHeirs(c class) bool {
	return abstractName.MatchString(c.name()) || len(c.bases()) > 1 ||
		slices.ContainsFunc(j.descendants(c.name()), func(heir class) bool { return len(heir.bases()) > 1 })
}

// mayBeAnother reports whether a call can reach a different function from the one that ty found: a subclass's override,
// or a decorator's replacement.
func (j judge) mayBeAnother(owner, name string) bool {
	if name == "__init__" {
		return slices.ContainsFunc(j.classesNamed(owner), func(c class) bool { return !hasOnlyPlainDecorators(c.node) })
	}
	definitions := j.definitions(owner, name)
	differs := func(other node) bool {
		return owner != "" && other.field("parameters").text() != definitions[0].field("parameters").text()
	}
	return slices.ContainsFunc(definitions, func(function node) bool { return !hasOnlyPlainDecorators(function) || differs(function) })
}

// definitions returns the project's functions with a name: the methods of owner and its subclasses or, if owner is "",
// the functions outside any class.
func (j judge) definitions(owner, name string) (functions []node) {
	var heirs []class
	if owner != "" {
		heirs = j.descendants(owner)
	}
	for _, file := range j.containing("def " + name) {
		for function := range (node{file, 0}).all("function_definition") {
			holder := class{function.within("class_definition")}
			if function.field("name").text() == name && (holder.name() == owner || slices.Contains(heirs, holder)) {
				functions = append(functions, function)
			}
		}
	}
	return functions
}

var takesSelf = regexp.MustCompile(`^\(\s*(?:self|cls)\b`)

func lacksSelf(method node) bool { return !takesSelf.MatchString(method.field("parameters").text()) }

func spreadsList(call node) bool {
	for argument := range call.field("arguments").children() {
		if argument.kind() == "list_splat" {
			return true
		}
	}
	return false
}
