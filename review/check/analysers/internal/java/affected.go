package java

// This file finds the unchanged files in which a change can cause an error. An edit inside a method's body affects none.

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

func affected(_ context.Context, head *tool.Workspace) ([]string, error) {
	all, err := readSources(head)
	if err != nil {
		return nil, err
	}
	olds, err := changedSources(head)
	if err != nil {
		return nil, err
	}
	index := sync.OnceValue(func() wordIndex { return newWordIndex(all.list) })
	files := map[string]bool{}
	for _, old := range olds {
		after := ""
		if now := all.byPath[old.path]; now != nil && now.pkg == old.pkg {
			after = now.text
		}
		if names := alteredNames(old.text, after); len(names) > 0 {
			for _, user := range index().usersOf(old.name(), names) {
				files[user] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(files)), nil
}

// wordIndex lists the files that have each word.
type wordIndex map[string][]*source

func newWordIndex(files []*source) wordIndex {
	isBreak := func(r rune) bool { return r != '_' && r != '$' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	index := wordIndex{}
	for _, file := range files {
		for word := range strings.FieldsFuncSeq(file.text, isBreak) {
			if known := index[word]; len(known) == 0 || known[len(known)-1] != file {
				index[word] = append(known, file)
			}
		}
	}
	return index
}

// usersOf lists the files that contain one of the names and may have access to the class: they mention it, or mention
// another class whose file does. The latter can reach a member through a getter or a supertype.
func (w wordIndex) usersOf(class string, names []string) (files []string) {
	canReach := map[*source]bool{}
	for _, direct := range w[class] {
		canReach[direct] = true
		for _, indirect := range w[direct.name()] {
			canReach[indirect] = true
		}
	}
	for _, name := range names {
		for _, file := range w[name] {
			if canReach[file] {
				files = append(files, file.path)
			}
		}
	}
	return files
}

// declaration is a class or a member, as other files see it.
type declaration struct {
	// owner is the class that has it, and signature is its text with no body and no annotations.
	owner, name, signature string
	isAbstract             bool
}

// alteredNames lists the names whose uses may no longer compile after an edit of a file.
func alteredNames(before, after string) (names []string) {
	olds, news := declarationsOf(before), declarationsOf(after)
	for old := range olds {
		if !news[old] {
			names = append(names, old.name)
			names = append(names, accessorsOf(old, before)...)
		}
	}
	for next := range news {
		// A new constructor takes the default one away, and a new abstract method has to be implemented.
		if !olds[next] && (next.isAbstract || next.name == next.owner) {
			names = append(names, next.owner)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// accessorsOf returns the names that Lombok may have derived from a field.
func accessorsOf(field declaration, text string) []string {
	if field.name == "" || !strings.Contains(text, "lombok.") {
		return nil
	}
	property := strings.ToUpper(field.name[:1]) + field.name[1:]
	return []string{"get" + property, "set" + property, "is" + property}
}

func declarationsOf(text string) map[declaration]bool {
	found := map[declaration]bool{}
	tree, omission := parse.LanguageOf("source.java").Syntax(text)
	if omission != "" || tree.Len() == 0 {
		return found
	}
	var visit func(parent parse.Node, owner string)
	visit = func(parent parse.Node, owner string) {
		for node := range tree.Children(parent) {
			switch kind := tree.Kind(node); kind {
			case "enum_body_declarations":
				visit(node, owner)
			case "field_declaration", "constant_declaration":
				for part := range tree.Children(node) {
					if tree.Kind(part) == "variable_declarator" {
						found[declaration{owner: owner, name: nameOf(tree, part), signature: signatureOf(tree, node)}] = true
					}
				}
			default:
				name, body := nameOf(tree, node), tree.Field(node, "body")
				if name == "" {
					continue
				}
				isMethod := kind == "method_declaration"
				found[declaration{owner, name, signatureOf(tree, node), isMethod && body == parse.None}] = true
				if body != parse.None && strings.HasSuffix(tree.Kind(body), "_body") && tree.Kind(body) != "constructor_body" {
					visit(body, name)
				}
			}
		}
	}
	visit(0, "")
	return found
}

func nameOf(tree *parse.Tree, node parse.Node) string {
	if name := tree.Field(node, "name"); name != parse.None {
		return tree.Text(name)
	}
	return ""
}

// signatureOf returns a declaration's words without its body, its initial values, its annotations and its comments.
func signatureOf(tree *parse.Tree, node parse.Node) string {
	var kept strings.Builder
	start, end := tree.Span(node)
	for part := node + 1; part < tree.End(node); part++ {
		if tree.IsField(part, "body") || tree.IsField(part, "value") || tree.IsComment(part) || strings.HasSuffix(tree.Kind(part), "annotation") {
			from, to := tree.Span(part)
			kept.WriteString(tree.Source[start:from])
			start, part = to, tree.End(part)-1
		}
	}
	kept.WriteString(tree.Source[start:end])
	return strings.Join(strings.Fields(kept.String()), "")
}
