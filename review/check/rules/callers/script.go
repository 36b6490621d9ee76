package callers

// JavaScript and TypeScript are checked where they are ES modules that import each other by relative paths.

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/imports"
	"github.com/orangu/orangu/graph/parse"
)

// scriptDynamic matches constructs that let a module have exports which no export statement names.
var scriptDynamic = regexp.MustCompile(`\bexport\s+(type\s+)?\*\s*from\b|\bexport\s*=|\bmodule\.exports\b|\bexports[.\[,]`)

// exports lists a module's exports, and reports whether the list is certainly complete.
func exports(t tree) (all []definition, isComplete bool) {
	isComplete = true
	for statement := range t.Children(root) {
		if t.Kind(statement) != "export_statement" {
			continue
		}
		if isDefaultExport(t, statement) {
			all = append(all, definition{name: parse.DefaultExport, line: t.line(statement)})
			continue
		}
		for _, name := range exportedNames(t, statement) {
			isComplete = isComplete && name != parse.None && strings.HasSuffix(t.Kind(name), "identifier")
			if name != parse.None {
				all = append(all, t.definition(name))
			}
		}
	}
	return all, isComplete
}

var defaultExport = regexp.MustCompile(`(?s)^(@.*\s)?export\s+default\b`)

func isDefaultExport(t tree, statement parse.Node) bool {
	return defaultExport.MatchString(t.Text(statement))
}

// exportedNames returns the name nodes of an export statement. For an export that it cannot analyse, the list contains
// parse.None or a destructuring pattern instead of an identifier.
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
			if !t.IsField(child, "source") {
				names = append(names, t.Field(child, "alias", "name"))
			}
		}
	}
	return names
}

// isScriptModule is false for declaration files such as api.d.ts.
func isScriptModule(file string) bool { return !strings.Contains(path.Base(file), ".d.") }

func scriptDefinitions(file source) []definition {
	// Skip declaration files, which also export names that are not marked "export".
	if !strings.Contains(file.text, "export") || !isScriptModule(file.path) {
		return nil
	}
	t, ok := parseTree(file)
	if !ok {
		return nil
	}
	all, _ := exports(t)
	return all
}

func scriptOffer(file source) offer {
	t, ok := parseTree(file)
	if !ok || scriptDynamic.MatchString(file.text) {
		return offerOfAnything
	}
	all, isComplete := exports(t)
	if !isComplete || t.has("ERROR") {
		return offerOfMentioned(file.text)
	}
	exported := newOffer()
	for _, d := range all {
		exported.add("", d.name)
	}
	return exported
}

// scriptLosses is what a project's ES modules have lost.
type scriptLosses struct {
	imports *imports.Resolver
	modules map[string]lostModule
}

func scriptSearch(head *project, losses []*loss) search {
	s := scriptLosses{imports: head.imports, modules: modulesOf(losses)}
	isLoser := func(file string) bool { return s.modules[file] != nil }
	return search{users: head.importers("javascript", isLoser), referencesIn: s.referencesIn}
}

func (s scriptLosses) referencesIn(user source) []reference {
	t, ok := parseTree(user)
	if !ok {
		return nil
	}
	var references []reference
	var names []moduleName
	namespaces := map[string]lostModule{}
	for statement := range t.Children(root) {
		from := t.Field(statement, "source")
		if from == parse.None {
			continue
		}
		imported := strings.Trim(t.Text(from), `"'`)
		module := s.modules[s.imports.FindCertain(user.path, imported)]
		if module == nil {
			continue
		}
		references = append(references, reference{module: module, name: moduleItself, line: t.line(statement)})
		for _, item := range importedItems(t, statement) {
			switch t.Kind(item) {
			case "import_specifier", "export_specifier":
				names = append(names, moduleName{module, t.Field(item, "name")})
			case "identifier":
				references = append(references, reference{module: module, name: parse.DefaultExport, line: t.line(statement)})
			case "namespace_import":
				for local := range t.Children(item) {
					namespaces[t.Text(local)] = module
				}
			}
		}
	}
	names = append(names, t.membersOf(namespaces, "import_statement")...)
	references = append(references, t.references(names)...)

	// A comment such as @ts-expect-error says that the line below it is known to be wrong.
	lines := strings.Split(user.text, "\n")
	return slices.DeleteFunc(references, func(ref reference) bool {
		return ref.line > 1 && strings.Contains(lines[ref.line-2], "@ts-")
	})
}

// importedItems lists the parts of an import or export statement, with nested clauses flattened.
func importedItems(t tree, holder parse.Node) []parse.Node {
	var items []parse.Node
	for child := range t.Children(holder) {
		switch t.Kind(child) {
		case "import_clause", "named_imports", "export_clause":
			items = append(items, importedItems(t, child)...)
		default:
			items = append(items, child)
		}
	}
	return items
}
