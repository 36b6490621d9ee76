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
	// pythonDynamic matches constructs that let a module define names which do not appear in its text.
	pythonDynamic = regexp.MustCompile(`(?m)^(def )?__getattr__\b|^\S.*\b__getattr__\b.*=|\bglobals\(|` +
		`\bexec\([^,\n]*$|^(exec|locals|vars)\(|sys\.modules.{1,5}__name__|\bimport\s*\*`)

	// pythonGuards are the kinds of node inside which code may expect a name to be missing, as in a try around an
	// import.
	pythonGuards  = []string{"try_statement", "if_statement", "with_statement", "conditional_expression", "ERROR"}
	pythonImports = []string{"import_statement", "import_from_statement"}
)

// isPythonModule is false for .pyi stubs, which no import needs at run time.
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
		// Skip names such as __doc__, which Python itself defines in every module.
		if t.Kind(name) == "identifier" && !strings.HasPrefix(t.Text(name), "__") {
			all = append(all, t.definition(name))
		}
	}
	return all
}

// pythonOffer assumes that the module defines every identifier outside its functions and classes, unless the identifier
// is clearly only read.
func pythonOffer(file source) offer {
	t, ok := parseTree(file)
	if !ok || pythonDynamic.MatchString(file.text) {
		return offerOfAnything
	}
	if t.has("ERROR") {
		return offerOfMentioned(file.text)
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
			if d.name == moduleItself {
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

// fileOf resolves an import such as "a.b" or "..b", written in the file from, to a project file. It returns "" if the
// answer is not certain.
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
			references = append(references, reference{module: p.modules[file], name: moduleItself, line: t.line(statement)})
		}
	}
	// bound maps each imported name to its file, or to "" if the name does not always refer to the same file.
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

// isGuarded reports whether the code may expect the name to be missing. `if __name__ == "__main__"` does not count as a
// guard.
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
