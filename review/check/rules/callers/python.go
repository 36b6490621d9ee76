package callers

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/imports"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/check/internal/requirements"
)

var (
	// With any of these, a module can have names that it does not spell.
	pythonDynamic = regexp.MustCompile(`(?m)^(def )?__getattr__\b|^\S.*\b__getattr__\b.*=|\bglobals\(|` +
		`\bexec\([^,\n]*$|^(exec|locals|vars)\(|sys\.modules.{1,5}__name__|\bimport\s*\*`)

	// Within these, code may expect a name to be missing.
	pythonGuards  = []string{"try_statement", "if_statement", "with_statement", "conditional_expression", "ERROR"}
	pythonImports = []string{"import_statement", "import_from_statement"}
)

// isPythonModule leaves out stubs, which no import needs.
func isPythonModule(file string) bool { return path.Ext(file) == ".py" }

func pythonDefinitions(file source) []definition {
	t, ok := parseTree(file)
	if !ok || !isPythonModule(file.path) {
		return nil
	}
	var all []definition
	for statement := range t.Children(root) {
		name := parse.None
		switch t.Kind(statement) {
		case "function_definition", "class_definition":
			name = t.Field(statement, "name")
		case "decorated_definition":
			name = t.Field(t.Field(statement, "definition"), "name")
		case "expression_statement":
			for child := range t.Children(statement) {
				if t.Kind(child) == "assignment" {
					name = t.Field(child, "left")
				}
			}
		}
		// Python itself gives a module names such as __doc__.
		if t.Kind(name) == "identifier" && !strings.HasPrefix(t.Text(name), "__") {
			all = append(all, t.definition(name))
		}
	}
	return all
}

// pythonOffer takes any name outside functions and classes for a binding, unless it is plainly none.
func pythonOffer(file source) offer {
	t, ok := parseTree(file)
	if !ok || pythonDynamic.MatchString(file.text) {
		return offerOfAnything
	}
	if t.has("ERROR") {
		return offerOfSpelled(file.text)
	}
	bound := newOffer()
	for n := range t.all("identifier") {
		holder := t.Parent(n)
		if !t.IsField(n, "name") || !strings.HasSuffix(t.Kind(holder), "_definition") {
			holder = n
		}
		isLocal := t.isWithin(holder, "function_definition", "class_definition")
		isRead := t.IsField(n, "function") || t.Kind(t.Parent(n)) == "attribute"
		if !isLocal && !isRead || t.Kind(t.Parent(n)) == "global_statement" {
			bound.add("", t.Text(n))
		}
	}
	return bound
}

// pythonLosses is what a project's Python modules have lost.
type pythonLosses struct {
	imports *imports.Resolver
	modules map[string]lostModule
	// changesDependencies is set if the change may install a package from elsewhere.
	changesDependencies bool
}

func pythonSearch(head *project, losses []*loss) search {
	others := newStandIns(head)
	for _, lost := range losses {
		lost.definitions = slices.DeleteFunc(lost.definitions, func(d definition) bool {
			if d.name == wholeModule {
				return others.mayReplace(lost.before.path)
			}
			return head.imports.MayHaveSubmodule(lost.before.path, d.name)
		})
	}
	p := pythonLosses{
		imports: head.imports, modules: modulesOf(losses), changesDependencies: head.changes(requirements.IsManifest),
	}
	isLoser := func(file string) bool { return p.modules[file] != nil }
	return search{users: head.importers("python", isLoser), referencesIn: p.referencesIn}
}

// fileOf gives the file that an import's text, such as "a.b" or "..b", certainly means in another, or "".
func (p pythonLosses) fileOf(imported, from string) string {
	name := parse.PythonPath(imported)
	file := p.imports.FindCertain(from, name)
	if file == "" || p.changesDependencies && p.imports.MayBeInstalled(file, name) {
		return ""
	}
	return file
}

func (p pythonLosses) referencesIn(user source) []reference {
	t, ok := parseTree(user)
	if !ok {
		return nil
	}
	var names []moduleName
	var references []reference
	needModule := func(file string, statement parse.Node) {
		if !isGuarded(t, statement) {
			references = append(references, reference{module: p.modules[file], name: wholeModule, line: t.line(statement)})
		}
	}
	// bound holds the file that each imported name stands for, and "" unless that is always the same one.
	bound := map[string]string{}
	for statement := range t.all(pythonImports...) {
		from := t.Field(statement, "module_name")
		prefix := t.Text(from)
		var fromModule lostModule
		if from != parse.None {
			file := p.fileOf(prefix, t.path)
			fromModule = p.modules[file]
			needModule(file, statement)
		}
		if strings.Trim(prefix, ".") != "" {
			prefix += "."
		}
		for item := range t.Children(statement) {
			if item == from {
				continue
			}
			name, local := item, item
			if t.Kind(item) == "aliased_import" {
				name, local = t.Field(item, "name"), t.Field(item, "alias")
			}
			names = append(names, moduleName{fromModule, name})
			file := p.fileOf(prefix+t.Text(name), t.path)
			needModule(file, statement)
			if earlier, seen := bound[t.Text(local)]; seen && earlier != file || t.isWithin(statement, pythonGuards...) {
				file = ""
			}
			bound[t.Text(local)] = file
		}
	}
	locals := map[string]lostModule{}
	for local, file := range bound {
		locals[local] = p.modules[file]
	}
	names = append(names, t.membersOf(locals, pythonImports...)...)
	names = slices.DeleteFunc(names, func(name moduleName) bool { return isGuarded(t, name.node) })
	return append(references, t.references(names)...)
}

// isGuarded reports whether the code may expect the name to be missing. The test for a main program guards nothing.
func isGuarded(t tree, name parse.Node) bool {
	for above := t.Parent(name); above != parse.None; above = t.Parent(above) {
		if !slices.Contains(pythonGuards, t.Kind(above)) {
			continue
		}
		if isMain := strings.HasPrefix(t.Text(t.Field(above, "condition")), "__name__"); !isMain {
			return true
		}
	}
	return false
}
