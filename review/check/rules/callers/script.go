package callers

// JavaScript and TypeScript are checked where they are ES modules that import each other by relative paths.

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

const indexFile = "index"

var (
	// With any of these, a module can have exports that no export statement names.
	scriptDynamic = regexp.MustCompile(`\bexport\s+(type\s+)?\*\s*from\b|\bexport\s*=|\bmodule\.exports\b|\bexports[.\[,]`)
	// These lie beside a module under its name, and no import of that name means them.
	scriptCompanion = regexp.MustCompile(`\.(test|spec|test-d|bench|stories)\.|\.(css|scss|less|md|snap|html)$`)
	scriptExtension = regexp.MustCompile(`\.[cm]?[jt]sx?$`)
)

// exports lists a module's exports, and says whether they are surely all.
func exports(t tree) (all []definition, whole bool) {
	whole = true
	for statement := range t.Children(root) {
		if t.Kind(statement) != "export_statement" {
			continue
		}
		if isDefaultExport(t, statement) {
			all = append(all, definition{name: "default", line: t.line(statement)})
			continue
		}
		for _, name := range exportedNames(t, statement) {
			whole = whole && name != parse.None && strings.HasSuffix(t.Kind(name), "identifier")
			if name != parse.None {
				all = append(all, t.definition(name))
			}
		}
	}
	return all, whole
}

var defaultExport = regexp.MustCompile(`(?s)^(@.*\s)?export\s+default\b`)

func isDefaultExport(t tree, statement parse.Node) bool {
	return defaultExport.MatchString(t.Text(statement))
}

// exportedNames gives None, or a pattern, for what it does not follow.
func exportedNames(t tree, holder parse.Node) []parse.Node {
	var names []parse.Node
	for child := range t.Children(holder) {
		switch t.Kind(child) {
		case "export_clause", "namespace_export", "lexical_declaration", "variable_declaration", "ambient_declaration":
			names = append(names, exportedNames(t, child)...)
		case "identifier":
			names = append(names, child)
		case "decorator":
		default:
			if !t.isField(child, "source") {
				names = append(names, t.Field(child, "alias", "name"))
			}
		}
	}
	return names
}

func scriptDefinitions(file source) []definition {
	// A declaration file exports even what it does not mark.
	if !strings.Contains(file.text, "export") || strings.Contains(path.Base(file.path), ".d.") {
		return nil
	}
	t, ok := parseTree(file)
	if !ok {
		return nil
	}
	all, _ := exports(t)
	return all
}

func scriptMayDefine(file source) func(definition) bool {
	t, ok := parseTree(file)
	if !ok || scriptDynamic.MatchString(file.text) {
		return anyDefinition
	}
	all, whole := exports(t)
	if !whole || t.has("ERROR") {
		return spelledIn(file.text)
	}
	exported := map[string]bool{}
	for _, d := range all {
		exported[d.name] = true
	}
	return func(d definition) bool { return exported[d.name] }
}

func scriptUses(head *project, lost *loss) []use {
	// The paths by which the module can be imported, without an extension.
	stems := []string{stem(lost.before.path)}
	if path.Base(stems[0]) == indexFile {
		stems = append(stems, path.Dir(stems[0]))
	}
	var candidates []string
	for _, name := range stems {
		rivals := slices.Concat(head.startingWith(name+"."), head.startingWith(path.Join(name, indexFile)+"."))
		for _, rival := range rivals {
			if rival != lost.before.path && !scriptCompanion.MatchString(rival) {
				return nil
			}
		}
		candidates = append(candidates, head.mayImport(path.Base(name), path.Base(name)+".js")...)
	}
	// A package.json may name another file for its folder.
	if head.has(path.Join(path.Dir(lost.before.path), "package.json")) {
		stems = stems[:1]
	}
	slices.Sort(candidates)

	var uses []use
	for _, file := range slices.Compact(candidates) {
		uses = append(uses, scriptUsesIn(head, lost, file, stems)...)
	}
	return uses
}

func scriptUsesIn(head *project, lost *loss, file string, stems []string) []use {
	user, ok := head.read(file)
	if !ok || file == lost.item.Path() || familyOf(file) != "javascript" || head.index.File(file).Generated {
		return nil
	}
	lostDefault, hasLostDefault := lost.find("default")
	if !hasLostDefault && !lost.isMentionedIn(user.text) {
		return nil
	}
	t, ok := parseTree(user)
	if !ok {
		return nil
	}
	var uses []use
	for statement := range t.Children(root) {
		imported := strings.Trim(t.Text(t.Field(statement, "source")), `"'`)
		target := path.Join(path.Dir(file), scriptExtension.ReplaceAllString(imported, ""))
		if !strings.HasPrefix(imported, ".") || !slices.Contains(stems, target) {
			continue
		}
		names, takesDefault := importedNames(t, statement)
		uses = append(uses, t.uses(lost, names)...)
		if takesDefault && hasLostDefault {
			uses = append(uses, use{of: lostDefault, path: file, line: t.line(statement)})
		}
	}
	lines := strings.Split(user.text, "\n")
	return slices.DeleteFunc(uses, func(found use) bool {
		return found.line > 1 && strings.Contains(lines[found.line-2], "@ts-")
	})
}

// importedNames lists the names that a statement takes from its module.
func importedNames(t tree, holder parse.Node) (names []parse.Node, takesDefault bool) {
	for child := range t.Children(holder) {
		switch t.Kind(child) {
		case "import_specifier", "export_specifier":
			names = append(names, t.Field(child, "name"))
		case "identifier":
			takesDefault = true
		case "namespace_import":
			for local := range t.Children(child) {
				names = append(names, t.membersOf(t.Text(local), "import_statement")...)
			}
		case "import_clause", "named_imports", "export_clause":
			inner, innerDefault := importedNames(t, child)
			names, takesDefault = append(names, inner...), takesDefault || innerDefault
		}
	}
	return names, takesDefault
}
