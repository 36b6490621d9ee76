package python

// This file works out which names a change alters, and so which other files it can break.

import (
	"context"
	"path"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// declared is a name that other files can use. Its owner is a class, or "" at the top of a module.
type declared struct{ owner, name string }

// declarations maps each name to the text that its users depend on, such as a function's header.
type declarations map[declared]string

func declarationsIn(file *source) declarations {
	if file.declarations == nil {
		file.declarations = declarations{}
		file.declarations.addAll(node{file, 0}, "")
	}
	return file.declarations
}

func (d declarations) addAll(block node, owner string) {
	for next := range block.children() {
		switch next.kind() {
		case "function_definition":
			d.addFunction(next, owner)
		case "class_definition":
			name := next.field("name").text()
			d[declared{owner, name}] += headerOf(next)
			d.addAll(next.field("body"), name)
		case "import_statement", "import_from_statement":
			d.addImports(next, owner)
		case "assignment":
			for name := range words(next.field("left").text()) {
				d[declared{owner, name}] += next.text()
			}
			// A dataclass's fields are the parameters of its constructor.
			if owner != "" && next.field("type").exists() {
				d[declared{owner, "__init__"}] += next.text()
			}
		default:
			d.addAll(next, owner)
		}
	}
}

func (d declarations) addFunction(function node, owner string) {
	d[declared{owner, function.field("name").text()}] += headerOf(function)
	for attribute := range function.field("body").all("attribute") {
		isAssigned := attribute.isField("left") || attribute.parent().kind() == "pattern_list"
		if isAssigned && attribute.field("object").text() == "self" {
			d[declared{owner, attribute.lastName()}] += ""
		}
	}
}

func (d declarations) addImports(statement node, owner string) {
	module := statement.field("module_name").text()
	for imported := range statement.children() {
		name := imported.text()
		if alias := imported.field("alias"); alias.exists() {
			name = alias.text()
		}
		if !imported.isField("module_name") {
			d[declared{owner, name}] += module
		}
	}
}

// headerOf returns a definition's decorators and its text up to its body.
func headerOf(definition node) string {
	header := strings.TrimSuffix(definition.text(), definition.field("body").text())
	return strings.Join(definition.decorators(), " ") + header
}

// alteration is what a change does to the declarations of the files that it touches.
type alteration struct {
	// names are the names whose users may break. removed is true for each declaration that the change deletes.
	names   map[string]bool
	removed map[declared]bool
}

func (p *project) alteration() alteration {
	altered := alteration{names: map[string]bool{}, removed: map[declared]bool{}}
	for _, file := range p.in.Changed {
		content, err := p.in.Before(file)
		if err != nil || !hasPythonName(file) {
			continue // the file is new, too large to have been given to ty, or not importable
		}
		if !p.has(file) {
			altered.names[moduleName(file)] = true
		}
		before, after := declarationsIn(&source{text: string(content)}), declarationsIn(p.source(file))
		for key, was := range before {
			if is, isThere := after[key]; !isThere || is != was {
				altered.add(p, file, key)
				altered.removed[key] = !isThere
			}
		}
		for key := range after {
			// Among new declarations, only a constructor can break existing code.
			if _, wasThere := before[key]; !wasThere && key.name == "__init__" {
				altered.add(p, file, key)
			}
		}
	}
	return altered
}

func (a alteration) add(p *project, file string, key declared) {
	switch {
	case key.name == "*":
		a.names[moduleName(file)] = true
	case key.owner != "" && strings.HasPrefix(key.name, "__"):
		// Dunder methods are not called by name, so look for users of the class and its subclasses instead.
		a.names[key.owner] = true
		for _, heir := range p.descendants(key.owner) {
			a.names[heir.name()] = true
		}
	default:
		a.names[key.name] = true
	}
}

// moduleName returns the last part of the name by which a file is imported.
func moduleName(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if name == "__init__" {
		return path.Base(path.Dir(file))
	}
	return name
}

// affected returns the files that contain a name which the change alters. ty's certain diagnostics are always about a
// name in the file, so this misses almost nothing, and is far fewer files than all that import a changed module.
func affected(_ context.Context, head *tool.Workspace) (paths []string, _ error) {
	p := newProject(head)
	altered := p.alteration()
	if len(altered.names) == 0 {
		return nil, nil
	}
	for file := range p.all() {
		// Hidden folders contain samples and tool scripts, which are seldom kept in step with the code.
		if strings.HasPrefix(file.path, ".") {
			continue
		}
		for word := range words(file.text) {
			if altered.names[word] {
				paths = append(paths, file.path)
				break
			}
		}
	}
	return paths, nil
}
