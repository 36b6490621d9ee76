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

// With any of these, a module can have exports that no export statement names.
var scriptDynamic = regexp.MustCompile(`\bexport\s+(type\s+)?\*\s*from\b|\bexport\s*=|\bmodule\.exports\b|\bexports[.\[,]`)

// exports lists a module's exports, and says whether they are surely all.
func exports(t tree) (all []definition, whole bool) {
	whole = true
	for statement := range t.Children(root) {
		if t.Kind(statement) != "export_statement" {
			continue
		}
		if isDefaultExport(t, statement) {
			all = append(all, definition{name: parse.DefaultExport, line: t.line(statement)})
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
			if !t.IsField(child, "source") {
				names = append(names, t.Field(child, "alias", "name"))
			}
		}
	}
	return names
}

// isScriptModule leaves out declaration files.
func isScriptModule(file string) bool { return !strings.Contains(path.Base(file), ".d.") }

func scriptDefinitions(file source) []definition {
	// A declaration file exports even what it does not mark.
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
	all, whole := exports(t)
	if !whole || t.has("ERROR") {
		return offerOfSpelled(file.text)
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
		references = append(references, reference{module: module, name: wholeModule, line: t.line(statement)})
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

// importedItems lists the parts of an import or export statement, with its clauses opened up.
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
