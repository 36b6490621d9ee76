package graph

// This file finds the callers and callees that cannot be resolved, by their names.

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// UseKind is how a name is used.
type UseKind string

// The kinds of use, the likeliest to be a call first.
const (
	// Called is a call on something of unknown type, or one that may reach an override or a constructor.
	Called UseKind = "call"
	// Referenced is a name without the syntax of a call: a callback, a property, or in Ruby a bare name or a symbol.
	Referenced UseKind = "reference"
	InTemplate UseKind = "template"
)

// Use is a place that may call a function of this name.
type Use struct {
	Name string  `json:"name"`
	Kind UseKind `json:"kind"`
	Path string  `json:"path"`
	Line int     `json:"line"`
	// In is the symbol around it, or else the file's name.
	In string `json:"in"`
}

var constructorNames = []string{"__init__", "initialize", "constructor", "__construct"}

type useFinder struct {
	index    *Index
	graph    *Graph
	resolver *resolver
}

func (f useFinder) resolve(file *File, mention parse.Mention) (callee declared, isResolved bool) {
	if mention.Call == parse.NoCall {
		return declared{}, false
	}
	callee, _ = f.resolver.callee(file, file.Calls[mention.Call])
	return callee, callee.file != nil
}

func (f useFinder) declaredAt(node int) declared {
	file := f.index.File(f.graph.Nodes[node].Path)
	return declared{file: file, index: node - f.graph.NodeOf(file.Path, 0)}
}

// possibleCallers lists the unresolved uses that may call the nodes, which must share a name, as Find's results do.
// It also returns the templates that could not be searched.
func (f useFinder) possibleCallers(nodes []int) (_ []Use, unread []Omitted) {
	byFamily := map[string][]declared{}
	for _, node := range nodes {
		target := f.declaredAt(node)
		family := target.file.Language().Family
		byFamily[family] = append(byFamily[family], target)
	}
	// Ruby calls "def title=" as "story.title = text".
	name := strings.TrimSuffix(f.graph.Nodes[nodes[0]].Name, "=")
	uses := []Use{}
	for _, file := range f.index.Files {
		if language := file.Language(); language != nil && byFamily[language.Family] != nil {
			uses = append(uses, f.usesIn(file, name, byFamily[language.Family])...)
		}
	}
	families := slices.Collect(maps.Keys(byFamily))
	for _, template := range f.index.Templates {
		mayCall := func(family string) bool { return parse.TemplateCalls(template, family) }
		if !slices.ContainsFunc(families, mayCall) {
			continue
		}
		text, reason := f.index.Source.Text(template)
		if reason != "" {
			unread = append(unread, Omitted{template, reason})
		}
		for _, line := range parse.LinesInTemplate(template, text, name) {
			uses = append(uses, Use{Name: name, Kind: InTemplate, Path: template, Line: line, In: path.Base(template)})
		}
	}
	return sorted(uses), unread
}

func (f useFinder) usesIn(file *File, name string, targets []declared) (uses []Use) {
	isConstructor := slices.Contains(constructorNames, name)
	if !isConstructor && !file.Mentions.MayHold(name) {
		return nil
	}
	// A type is named in every annotation, so only its calls count.
	onlyCalls := !slices.ContainsFunc(targets, func(target declared) bool { return !target.isType() })
	for mention := range file.Mentions.All() {
		if mention.Name != name && !isConstructor || onlyCalls && mention.Call == parse.NoCall {
			continue
		}
		callee, isResolved := f.resolve(file, mention)
		if isResolved && f.mayReachAny(callee, targets) || !isResolved && mention.Name == name {
			uses = append(uses, useOf(file, mention))
		}
	}
	return uses
}

// mayReachAny reports whether a call that is resolved to another symbol may run one of the targets all the same.
func (f useFinder) mayReachAny(callee declared, targets []declared) bool {
	if slices.Contains(targets, callee) {
		return false
	}
	called := callee.symbol()
	return slices.ContainsFunc(targets, func(target declared) bool {
		method := target.symbol()
		if callee.isType() {
			return slices.Contains(constructorNames, method.Name) && f.extends(callee.file, called.Name, method.Owner)
		}
		isMethodOfThatName := called.Name == method.Name && called.Owner != "" && method.Owner != ""
		return isMethodOfThatName && called.Owner != method.Owner && f.extends(target.file, method.Owner, called.Owner)
	})
}

// extends reports whether the type name in file is the type other, inherits from it or implements it.
func (f useFinder) extends(file *File, name, other string) bool {
	seen := map[scopeKey]bool{}
	var reaches func(file *File, name string) bool
	reaches = func(file *File, name string) bool {
		bases := scopeKey{within: home(file), owner: name}
		if name == other || namesInHeader(file, name, other) {
			return true
		}
		if seen[bases] {
			return false
		}
		seen[bases] = true
		return slices.ContainsFunc(f.resolver.names[bases], func(base declared) bool {
			f.resolver.hops = 0
			parent := f.resolver.evaluate(base.file, parse.Outside, base.binding)
			return parent.isType() && reaches(parent.file, parent.symbol().Name)
		})
	}
	// In Go, a method of an embedded type never calls one of the outer type.
	return file.Language().Name != "go" && reaches(file, name)
}

// namesInHeader reports whether a type mentions another before its first method. That finds the interfaces
// and mixins, which the resolver does not follow.
func namesInHeader(file *File, name, other string) bool {
	at := slices.IndexFunc(file.Symbols, func(symbol parse.Symbol) bool { return symbol.Kind == parse.Type && symbol.Name == name })
	if at < 0 || !file.Mentions.MayHold(other) {
		return false
	}
	first, last := file.Symbols[at].Line, file.Symbols[at].EndLine
	if at+1 < len(file.Symbols) {
		last = max(first, min(last, file.Symbols[at+1].Line-1))
	}
	for mention := range file.Mentions.All() {
		if mention.Name == other && first <= mention.Line && mention.Line <= last {
			return true
		}
	}
	return false
}

// possibleCallees lists the unresolved names used in the nodes that match the name of a function in the project.
func (f useFinder) possibleCallees(nodes []int) []Use {
	functions := map[scopeKey]bool{}
	for _, file := range f.index.Files {
		for _, symbol := range file.Symbols {
			if symbol.Kind != parse.Type {
				functions[scopeKey{within: file.Language().Family, name: symbol.Name}] = true
			}
		}
	}
	uses := []Use{}
	for _, node := range nodes {
		caller := f.declaredAt(node)
		family := caller.file.Language().Family
		for mention := range caller.file.Mentions.All() {
			if !functions[scopeKey{within: family, name: mention.Name}] || symbolAround(caller.file, mention) != caller.index {
				continue
			}
			if _, isResolved := f.resolve(caller.file, mention); !isResolved {
				uses = append(uses, useOf(caller.file, mention))
			}
		}
	}
	return sorted(uses)
}

func useOf(file *File, mention parse.Mention) Use {
	use := Use{Name: mention.Name, Kind: Called, Path: file.Path, Line: mention.Line, In: path.Base(file.Path)}
	if mention.Call == parse.NoCall {
		use.Kind = Referenced
	}
	if around := symbolAround(file, mention); around != parse.Outside {
		use.In = file.Symbols[around].FullName()
	}
	return use
}

// symbolAround returns the innermost symbol that holds a mention, or parse.Outside.
func symbolAround(file *File, mention parse.Mention) int {
	if mention.Call != parse.NoCall {
		return file.Calls[mention.Call].From
	}
	for i, symbol := range slices.Backward(file.Symbols) {
		if symbol.Line <= mention.Line && mention.Line <= symbol.EndLine {
			return i
		}
	}
	return parse.Outside
}

// sorted puts the calls first, so that they survive where a list is cut short. A line counts once for each kind and name.
func sorted(uses []Use) []Use {
	slices.SortFunc(uses, func(a, b Use) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(uses)
}
