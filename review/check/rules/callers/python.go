package callers

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

const packageFile = "__init__"

var (
	// With any of these, a module can have names that it does not spell.
	pythonDynamic = regexp.MustCompile(`(?m)^(def )?__getattr__\b|^\S.*\b__getattr__\b.*=|\bglobals\(|` +
		`\bexec\([^,\n]*$|^(exec|locals|vars)\(|sys\.modules.{1,5}__name__|\bimport\s*\*`)
	pythonManifest = regexp.MustCompile(`^(requirements.*|pyproject\.toml|setup\.(py|cfg)|Pipfile|.*\.lock)$`)

	// Within these, code may expect a name to be missing.
	pythonGuards  = []string{"try_statement", "if_statement", "with_statement", "conditional_expression", "ERROR"}
	pythonImports = []string{"import_statement", "import_from_statement"}
)

func pythonDefinitions(file source) []definition {
	t, ok := parseTree(file)
	if !ok || path.Ext(file.path) != ".py" {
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

// pythonMayDefine takes any name outside functions and classes for a binding, unless it is plainly none.
func pythonMayDefine(file source) func(definition) bool {
	t, ok := parseTree(file)
	if !ok || pythonDynamic.MatchString(file.text) {
		return anyDefinition
	}
	if t.has("ERROR") {
		return spelledIn(file.text)
	}
	bound := map[string]bool{}
	for n := range t.all("identifier") {
		holder := t.Parent(n)
		if !t.isField(n, "name") || !strings.HasSuffix(t.Kind(holder), "_definition") {
			holder = n
		}
		isLocal := t.isWithin(holder, "function_definition", "class_definition")
		isRead := t.isField(n, "function") || t.Kind(t.Parent(n)) == "attribute"
		if !isLocal && !isRead || t.Kind(t.Parent(n)) == "global_statement" {
			bound[t.Text(n)] = true
		}
	}
	return func(d definition) bool { return bound[d.name] }
}

// pythonModule is a module that has lost definitions.
type pythonModule struct {
	// path has no extension, and is the folder for an __init__.py.
	path string
	// starts holds each absolute name that can only mean this module, with the folder that the name starts at.
	starts map[string]string
}

func pythonUses(head *project, lost *loss) []use {
	module := pythonModule{path: stem(lost.before.path)}
	if path.Base(module.path) == packageFile {
		module.path = path.Dir(module.path)
		// What a package lacks, Python looks for among its modules.
		lost.definitions = slices.DeleteFunc(lost.definitions, func(d definition) bool {
			member := path.Join(module.path, d.name)
			return len(head.startingWith(member+"."))+len(head.startingWith(member+"/")) > 0
		})
	}
	if module.hasSuccessor(head, lost) {
		return nil
	}
	module.starts = absoluteNames(head, lost, module.path)
	var uses []use
	for _, user := range head.users(lost, head.mayImport(path.Base(module.path))) {
		if t, ok := parseTree(user); ok {
			uses = append(uses, t.uses(lost, module.namesIn(t))...)
		}
	}
	return uses
}

// hasSuccessor reports whether another file may be the module: a package, an extension or a template of one.
func (m pythonModule) hasSuccessor(head *project, lost *loss) bool {
	files := slices.Concat(head.startingWith(m.path+"."), head.startingWith(path.Join(m.path, packageFile)+"."))
	return slices.ContainsFunc(files, func(file string) bool { return file != lost.before.path })
}

func absoluteNames(head *project, lost *loss, module string) map[string]string {
	top := path.Dir(module)
	for top != "." && head.has(path.Join(top, packageFile+".py")) {
		top = path.Dir(top)
	}
	starts := map[string]string{}
	// A folder needs no __init__.py to be imported, so a name may also start at the usual roots.
	for _, start := range []string{top, "src", "."} {
		name, isBelow := strings.CutPrefix(module, start+"/")
		if !isBelow && start != "." || start == "src" && head.has("src/"+packageFile+".py") {
			continue
		}
		isRival := func(file string) bool {
			return file != lost.before.path && strings.Contains(file, name) && mayBeModule(head, file, name)
		}
		// What goes as the dependencies change, and leaves no package behind, may be installed from elsewhere.
		first, _, _ := strings.Cut(name, "/")
		isGone := !head.has(lost.before.path) && len(head.startingWith(path.Join(start, first)+"/")) == 0
		if isGone && head.changes(pythonManifest.MatchString) || slices.ContainsFunc(head.paths, isRival) {
			continue
		}
		starts[strings.ReplaceAll(name, "/", ".")] = start
	}
	return starts
}

// mayBeModule reports whether an absolute import of a name, written with slashes, could mean the file.
func mayBeModule(head *project, file, name string) bool {
	start, matches := strings.CutSuffix("/"+strings.TrimSuffix(stem(file), "/"+packageFile), "/"+name)
	isInPackage := start != "" && head.has(start[1:]+"/"+packageFile+".py")
	return matches && familyOf(file) == "python" && !isInPackage
}

// isNamed reports whether an import's text, such as "a.b" or "..b", means the module from a file.
func (m pythonModule) isNamed(imported, from string) bool {
	name := strings.TrimLeft(imported, ".")
	if dots := len(imported) - len(name); dots > 0 {
		return m.path == path.Join(path.Dir(from), strings.Repeat("../", dots-1), strings.ReplaceAll(name, ".", "/"))
	}
	start, known := m.starts[imported]
	// Far from a lone script, its name more likely means something that is installed.
	return known && (start == "." || start == "src" || start == path.Dir(from) || strings.Contains(imported, "."))
}

// namesIn lists the names that a file needs the module to have.
func (m pythonModule) namesIn(t tree) []parse.Node {
	var names []parse.Node
	// isModule says, for each name that an import binds, whether it can only be the module.
	isModule := map[string]bool{}
	for statement := range t.all(pythonImports...) {
		from := t.Field(statement, "module_name")
		prefix := t.Text(from)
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
			if from != parse.None && m.isNamed(t.Text(from), t.path) {
				names = append(names, name)
			}
			soFar, seen := isModule[t.Text(local)]
			isModule[t.Text(local)] = (soFar || !seen) && m.isNamed(prefix+t.Text(name), t.path) &&
				!t.isWithin(statement, pythonGuards...)
		}
	}
	for local, only := range isModule {
		if only {
			names = append(names, t.membersOf(local, pythonImports...)...)
		}
	}
	return slices.DeleteFunc(names, func(name parse.Node) bool { return isGuarded(t, name) })
}

// isGuarded reports whether the code may expect the name to be missing. The test for a main program guards nothing.
func isGuarded(t tree, name parse.Node) bool {
	for above := t.Parent(name); above != parse.None; above = t.Parent(above) {
		isMain := strings.HasPrefix(t.Text(t.Field(above, "condition")), "__name__")
		if slices.Contains(pythonGuards, t.Kind(above)) && !isMain {
			return true
		}
	}
	return false
}
