package graph

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// maxHops bounds the declarations that are followed for one call, which may form a cycle.
const maxHops = 200

// declared is a symbol, or with index -1 a binding.
type declared struct {
	file    *File
	index   int
	binding parse.Expression
}

func (d declared) isSymbol() bool       { return d.file != nil && d.binding == "" }
func (d declared) symbol() parse.Symbol { return d.file.Symbols[d.index] }
func (d declared) isType() bool         { return d.isSymbol() && d.symbol().Kind == parse.Type }

// value is what an expression resolves to. The zero value is something outside the project.
type value struct {
	declared
	module []*File
	// wraps counts the collections around it.
	wraps int
	// doubt is set if it may be one of several things.
	doubt bool
}

// scopeKey is the key for looking up declarations. within is a file's path, a folder and package, or a language family.
type scopeKey struct{ within, owner, name string }

type resolver struct {
	modules *modules
	names   map[scopeKey][]declared
	// methods holds the name of every method, by family.
	methods map[scopeKey]bool
	// imports holds the imported names that a file can use. offers holds those plus the names that it only re-exports.
	imports, offers map[*File]map[string]imported
	// passed caches the results of passedOn.
	passed map[scopeKey]value
	opened map[*File][]*File
	// targets holds what each of a file's import statements resolves to.
	targets map[*File][]imported
	hops    int
}

// home returns the scope in which a file's names are visible without an import, for use as scopeKey.within.
func home(file *File) string {
	switch language := file.Language(); language.Reach {
	case parse.InFolder:
		return path.Dir(file.Path) + "\x00" + language.Family + file.Package
	case parse.Everywhere:
		return "\x00" + language.Family
	default:
		return file.Path
	}
}

func newResolver(index *Index) *resolver {
	r := &resolver{
		modules: newModules(index), names: map[scopeKey][]declared{}, methods: map[scopeKey]bool{},
		imports: map[*File]map[string]imported{}, opened: map[*File][]*File{},
		offers: map[*File]map[string]imported{}, passed: map[scopeKey]value{}, targets: map[*File][]imported{},
	}
	for _, file := range index.Files {
		if file.Language() != nil {
			r.declareAll(file)
			r.importAll(file)
		}
	}
	return r
}

func (r *resolver) declareAll(file *File) {
	within := home(file)
	add := func(key scopeKey, d declared) { r.names[key] = append(r.names[key], d) }
	for i, symbol := range file.Symbols {
		if symbol.Overload {
			continue
		}
		key := scopeKey{within, symbol.Owner, symbol.Name}
		if symbol.Parent != parse.Outside && file.Symbols[symbol.Parent].Kind != parse.Type && symbol.Owner == "" {
			key = localKey(file, symbol.Parent, symbol.Name)
		}
		add(key, declared{file: file, index: i})
		if symbol.Kind == parse.Method {
			r.methods[scopeKey{within: file.Language().Family, name: symbol.Name}] = true
		}
	}
	for _, binding := range file.Bindings {
		key, d := scopeKey{within, binding.Owner, binding.Name}, declared{file, parse.Outside, binding.Type}
		// A prototype or a repeated assignment says nothing new.
		if known := r.names[key]; !slices.Contains(known, d) && (binding.Name == "" || len(known) == 0 && file.Language().Family != "c" || binding.Owner != "" && len(known) == 0) {
			add(key, d)
		}
	}
}

func localKey(file *File, function int, name string) scopeKey {
	return scopeKey{file.Path, "\x00" + strconv.Itoa(function), name}
}

func (r *resolver) importAll(file *File) {
	r.imports[file], r.offers[file] = map[string]imported{}, map[string]imported{}
	for _, statement := range file.Imports {
		target, name := r.modules.resolve(file, statement), statement.Name
		r.targets[file] = append(r.targets[file], target)
		if name == "" && file.Language().Name == "go" {
			if name = path.Base(statement.Path); len(target.files) > 0 {
				name = target.files[0].Package
			}
		}
		if name == parse.Wildcard && len(target.files) > 0 {
			r.opened[file] = append(r.opened[file], target.files[0])
		} else if name != "" {
			r.offers[file][name] = target
			if !statement.IsPassedOn {
				r.imports[file][name] = target
			}
		}
	}
}

// importedFiles returns the files that file imports. For a Go package, these are its files that appear in used, or else
// its first file.
func (r *resolver) importedFiles(file *File, used map[string]bool) (all []string) {
	usedIn := map[string][]string{}
	for other := range used {
		if isImportableGo(r.modules.index.File(other)) {
			usedIn[path.Dir(other)] = append(usedIn[path.Dir(other)], other)
		}
	}
	for _, target := range r.targets[file] {
		if len(target.files) == 0 {
			continue
		}
		first := target.files[0].Path
		if inUse := usedIn[path.Dir(first)]; len(inUse) > 0 {
			all = append(all, inUse...)
		} else {
			all = append(all, first)
		}
	}
	return all
}

// callee resolves a call. It sets doubt if the call is unresolved but may refer to something in the project.
func (r *resolver) callee(file *File, call parse.Call) (callee declared, doubt bool) {
	r.hops = 0
	found := r.evaluate(file, call.From, call.Callee)
	switch last := string(call.Callee[strings.LastIndexByte(string(call.Callee), ' ')+1:]); {
	case last[0] == parse.ResultStep || last[0] == parse.ElementStep:
		return declared{}, false
	case found.doubt:
		return declared{}, last[0] != parse.MemberStep || r.methods[scopeKey{within: file.Language().Family, name: last[1:]}] || found.file != nil
	// In Go, calling a type converts a value, and calling a variable of a named function type is not a static call.
	case !found.isSymbol() || found.isType() && file.Language().Name == "go":
		return declared{}, false
	}
	return found.declared, false
}

func (r *resolver) evaluate(file *File, from int, expression parse.Expression) value {
	name, steps := expression.Parts()
	r.hops++
	if name == string(parse.Unknown) || r.hops > maxHops {
		return value{doubt: true}
	}
	current := r.name(file, from, name)
	for step := range steps {
		// Python's "import a.b" is known by both its names together.
		name += step
		if r.imports[file][name].files != nil {
			current = r.name(file, from, name)
			continue
		}
		switch step[0] {
		case parse.MemberStep:
			current = r.member(file, current, step[1:])
		case parse.ResultStep:
			current = r.result(current, step[1:])
		case parse.WrapStep:
			current.wraps++
		case parse.ElementStep:
			current = r.element(current)
		}
	}
	return current
}

// pick chooses among the declarations of one name, as seen from a file.
func (r *resolver) pick(from *File, key scopeKey) (value, bool) {
	candidates := r.names[key]
	for _, rule := range []func(declared) bool{
		func(d declared) bool { return d.file == from },
		func(d declared) bool { return !isGoTest(d.file) },
		declared.isSymbol,
	} {
		if len(candidates) > 1 && slices.ContainsFunc(candidates, rule) {
			candidates = slices.DeleteFunc(slices.Clone(candidates), func(d declared) bool { return !rule(d) })
		}
	}
	switch {
	case len(candidates) == 0:
		return value{}, false
	// A type that is declared in parts, or once for each platform, still has one set of members.
	case len(candidates) > 1 && (!candidates[0].isType() || !candidates[1].isType() || path.Dir(candidates[0].file.Path) != path.Dir(candidates[1].file.Path)):
		return value{declared: candidates[0], doubt: true}, true
	case candidates[0].binding != "":
		bound := r.evaluate(candidates[0].file, parse.Outside, candidates[0].binding)
		if bound.isSymbol() && !bound.isType() && from.Language().Name == "go" {
			return value{}, true // a variable, which may be set to another function
		}
		return bound, true
	}
	return value{declared: candidates[0]}, true
}

func (r *resolver) name(file *File, from int, name string) value {
	for at := from; at != parse.Outside; at = file.Symbols[at].Parent {
		if found, ok := r.pick(file, localKey(file, at, name)); ok {
			return found
		}
		// Within a class, its own name means the class and not its constructor.
		if owner := file.Symbols[at].Owner; owner != "" && owner != name && file.Language().ImplicitSelf {
			if found, ok := r.memberOf(file, file, owner, name); ok {
				return found
			}
		}
	}
	target, isImported := r.imports[file][name]
	if len(target.files) > 0 {
		return r.fromImport(file, target, name)
	}
	if isImported && file.Language().Reach != parse.Everywhere {
		return value{}
	}
	sources := []*File{file}
	// Names that a script re-exports with "export *" are not visible in the script itself.
	if file.Language().Family != "javascript" {
		sources = append(sources, r.opened[file]...)
	}
	for _, source := range sources {
		if found, ok := r.pick(file, scopeKey{within: home(source), name: name}); ok {
			return found
		}
	}
	// Rust, OCaml and Lua name a file without importing it.
	if language := file.Language().Name; language == "rust" || language == "ocaml" {
		return value{module: r.modules.find(file, strings.ToLower(name))}
	}
	if len(r.names[scopeKey{home(file), name, ""}]) == 0 && file.Language().Name == "lua" {
		return value{module: []*File{file}, declared: declared{binding: parse.Expression(name)}}
	}
	return value{}
}

func (r *resolver) fromImport(file *File, target imported, name string) value {
	module := value{module: target.files}
	// Where the default export is not known, as in CommonJS, it is taken to be named as it is imported.
	if target.isDefault {
		if found := r.member(file, module, parse.DefaultExport); found.isSymbol() {
			return found
		}
	}
	if target.member != "" {
		return r.member(file, module, target.member)
	}
	// A file that is named after its class is imported as that class.
	if class, ok := r.pick(target.files[0], scopeKey{within: home(target.files[0]), name: name}); ok && class.isType() && file.Language().Name != "go" && file.Language().Name != "python" {
		return class
	}
	return module
}

func (r *resolver) member(from *File, of value, name string) value {
	switch {
	case of.doubt:
		return value{doubt: true}
	case len(of.module) > 0:
		return r.inModule(from, of, name)
	case !of.isType() || of.wraps > 0:
		return value{}
	}
	found, ok := r.memberOf(from, of.file, of.symbol().Name, name)
	if !ok && name == "new" { // Ruby
		return of
	}
	return found
}

func (r *resolver) inModule(from *File, of value, name string) value {
	module := of.module[0]
	if found, ok := r.pick(module, scopeKey{home(module), string(of.binding), name}); ok {
		if len(r.names[scopeKey{home(module), string(of.binding), name}]) > 1 && len(of.module) > 1 && !found.isType() {
			found.doubt = true // one for each platform
		}
		return found
	}
	// A Lua module's functions belong to a table of any name.
	for i, symbol := range module.Symbols {
		if symbol.Name == name && of.binding == "" && module.Language().Name == "lua" {
			return value{declared: declared{file: module, index: i}}
		}
	}
	if target := r.offers[module][name]; len(target.files) > 0 && module != from && r.hops < maxHops && from.Language().Name != "go" {
		r.hops++
		return r.fromImport(module, target, name)
	}
	return r.passedOn(from, module, name)
}

// passedOn looks for a name in the files that a module re-exports, as with "export * from".
func (r *resolver) passedOn(from, module *File, name string) value {
	if family := module.Language().Family; family != "javascript" && family != "python" || len(r.opened[module]) == 0 {
		return value{}
	}
	key := scopeKey{within: module.Path, name: name}
	if known, isKnown := r.passed[key]; isKnown {
		return known
	}
	r.passed[key] = value{} // stops the recursion if the re-exports form a cycle
	for _, source := range r.opened[module] {
		if found := r.inModule(from, value{module: []*File{source}}, name); found.file != nil || found.module != nil {
			r.passed[key] = found
			break
		}
	}
	return r.passed[key]
}

// memberOf looks in a type, and then in those that it embeds or extends.
func (r *resolver) memberOf(from, file *File, owner, name string) (value, bool) {
	for _, within := range []string{home(file), home(from)}[:1+boolInt(from.Language().Name == "rust")] {
		if found, ok := r.pick(from, scopeKey{within, owner, name}); ok {
			return found, true
		}
	}
	for _, base := range r.names[scopeKey{home(file), owner, ""}] {
		if parent := r.evaluate(base.file, parse.Outside, base.binding); parent.isType() && parent.wraps == 0 && !parent.doubt {
			if found, ok := r.memberOf(from, parent.file, parent.symbol().Name, name); ok {
				return found, true
			}
		}
	}
	return value{}, false
}

func boolInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (r *resolver) result(of value, position string) value {
	index, _ := strconv.Atoi(position) // package parse always writes a number
	switch {
	case of.doubt || !of.isSymbol():
		return value{doubt: of.doubt}
	case of.isType():
		return of
	case index >= len(of.file.Results[of.index]):
		return value{doubt: true}
	}
	return r.evaluate(of.file, parse.Outside, of.file.Results[of.index][index])
}

func (r *resolver) element(of value) value {
	if of.wraps == 0 && of.isType() && !of.doubt {
		if underlying := r.names[scopeKey{home(of.file), of.symbol().Name, ""}]; len(underlying) == 1 {
			of = r.evaluate(underlying[0].file, parse.Outside, underlying[0].binding)
		}
	}
	of.wraps--
	if of.wraps < 0 {
		return value{doubt: of.doubt}
	}
	return of
}
