package javascript

// This file follows imports from a changed file to the tests that it can affect. A file with an import that cannot be
// resolved is assumed to depend on its entire package.

import (
	"context"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/imports"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/parallel"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/nodejs"
)

// importGraph is the graph of the files that a set of tests load, directly or indirectly.
type importGraph struct {
	*project
	// paths also has the files that the change removes, since imports may still name them.
	paths    []string
	resolver *imports.Resolver
	// sources lists each package's non-test scripts, by the package's folder.
	sources map[string][]string
	// importers maps each node to the nodes that load it. A node is a file, or an entire package (see [packageNode]).
	importers map[string][]string
	isLoaded  map[string]bool
	// dependencies maps each file to the installed packages that it imports.
	dependencies map[string][]string
}

// packageNode returns the node that represents all the source files of the package in a folder.
func packageNode(folder string) string { return folder + "/" }

func (p *project) readImports(tests []string) *importGraph {
	g := &importGraph{
		project: p, paths: slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.in.Paths, p.in.Changed)))),
		sources: map[string][]string{}, importers: map[string][]string{}, isLoaded: map[string]bool{}, dependencies: map[string][]string{},
	}
	layout := imports.Layout{Manifests: map[string]parse.Links{}}
	for _, file := range g.paths {
		switch {
		case nodejs.IsInstalled(file):
		case imports.IsManifest(file):
			layout.Manifests[file], _ = imports.ReadManifest(file, p.text(file)) // a bad manifest only leaves its aliases unresolved
		case isModule(file):
			layout.Paths = append(layout.Paths, file)
			if folder := p.Holding(file); !isNamedAsTest(file) {
				g.sources[folder] = append(g.sources[folder], file)
			}
		}
	}
	g.resolver = imports.NewResolver(layout)
	for _, test := range tests {
		g.isLoaded[test] = true
	}
	waiting := slices.Clone(tests)
	for _, test := range tests {
		for _, folder := range execute.FoldersAbove(test) {
			waiting = append(waiting, g.connect(test, p.settings[folder])...)
		}
	}
	for len(waiting) > 0 {
		waiting = g.follow(waiting)
	}
	return g
}

// isModule matches the files that can import others.
func isModule(file string) bool {
	return isScript(file) || slices.Contains([]string{".vue", ".svelte", ".astro"}, path.Ext(file))
}

// connect records what a node loads, and returns those of the targets that are new to the graph.
func (g *importGraph) connect(node string, targets []string) (added []string) {
	for _, target := range targets {
		g.importers[target] = append(g.importers[target], node)
		if !g.isLoaded[target] {
			g.isLoaded[target], added = true, append(added, target)
		}
	}
	return added
}

// follow reads the imports of the nodes, and returns the newly found nodes to read next.
func (g *importGraph) follow(nodes []string) (next []string) {
	targets, dependencies := make([][]string, len(nodes)), make([][]string, len(nodes))
	parallel.Each(len(nodes), runtime.GOMAXPROCS(0), func(i int) { targets[i], dependencies[i] = g.loadedBy(nodes[i]) })
	for i, node := range nodes {
		g.dependencies[node] = dependencies[i]
		next = append(next, g.connect(node, targets[i])...)
	}
	return next
}

func (g *importGraph) loadedBy(node string) (targets, dependencies []string) {
	if folder, isPackageNode := strings.CutSuffix(node, "/"); isPackageNode {
		return g.sources[folder], nil
	}
	isSettings := slices.Contains(g.settings[path.Dir(node)], node)
	if !isModule(node) && (!isSettings || path.Ext(node) != ".json") {
		return nil, nil
	}
	text := g.text(node)
	if isSettings {
		targets = g.setUpFilesIn(node, text)
	}
	if !isModule(node) {
		return targets, nil
	}
	found := scan(text)
	for _, name := range found.names {
		files, packageName := g.resolve(node, name), imports.PackageOf(name)
		own, isOwn := g.Named(packageName)
		_, isDeclared := g.Declared(node, packageName)
		switch {
		case len(files) > 0:
			targets = append(targets, files...)
		case isOwn:
			targets = append(targets, packageNode(own))
		case isDeclared:
			dependencies = append(dependencies, packageName)
		case !isBuiltIn(name) && !slices.Contains(testModules, name) && !strings.HasPrefix(name, "."):
			// The name may be an alias that is defined only in a bundler's settings.
			found.isOpen = true
		}
	}
	// Configuration files often load modules dynamically, which would make each test depend on everything.
	if found.isOpen && !isSettings {
		targets = append(targets, packageNode(g.Holding(node)))
	}
	return targets, dependencies
}

// resolve returns the files of the project that a name may mean.
func (g *importGraph) resolve(from, name string) []string {
	files := g.resolver.FindAll(from, name)
	if strings.HasPrefix(name, ".") {
		for _, data := range []string{name, name + ".json"} {
			if _, isThere := slices.BinarySearch(g.paths, path.Join(path.Dir(from), data)); isThere {
				files = append(files, path.Join(path.Dir(from), data))
			}
		}
	}
	return files
}

var builtIns = strings.Fields(`assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns
	events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream
	string_decoder timers tls tty url util v8 vm worker_threads zlib`)

func isBuiltIn(name string) bool {
	return strings.HasPrefix(name, "node:") || slices.Contains(builtIns, imports.PackageOf(name))
}

var (
	setUpOption = regexp.MustCompile(`(?:setupFiles\w*|globalSetup|globalTeardown|"extends")"?\s*:\s*(?:\[[^\]]*|.*)|(?:--import|--require|-r)[ =]\S+`)
	pathInText  = regexp.MustCompile(`[\w@./-]+`)
)

// setUpFilesIn returns the files that a configuration file tells the framework to load before tests.
func (g *importGraph) setUpFilesIn(settings, text string) (files []string) {
	script := path.Join(path.Dir(settings), "settings.js")
	for _, option := range setUpOption.FindAllString(text, -1) {
		for _, word := range pathInText.FindAllString(option, -1) {
			if strings.Trim(word, "./") != "" {
				files = append(files, g.resolve(script, "./"+word)...)
			}
		}
	}
	return files
}

// above returns the nodes, plus every node that loads them directly or indirectly.
func (g *importGraph) above(nodes ...string) []string {
	return execute.Reachable(func(node string) []string { return g.importers[node] }, nodes...)
}

func (f *framework) affected(_ context.Context, head *execute.Workspace) (map[string][]execute.Unit, error) {
	changed := slices.DeleteFunc(slices.Clone(head.Changed), isForeign)
	if len(changed) == 0 || !slices.ContainsFunc(head.Paths, isScript) {
		return nil, nil
	}
	p := newProject(head, nodejs.ReadPackages(head), f)
	if !p.mayBeUsed() {
		return nil, nil
	}
	p.isUntouched = true
	tests := p.tests()
	if len(tests) == 0 {
		return nil, nil
	}
	g := p.readImports(tests)
	testsAbove := func(nodes ...string) (units []execute.Unit) {
		reached := slices.Sorted(slices.Values(g.above(nodes...)))
		for _, test := range tests {
			if _, isReached := slices.BinarySearch(reached, test); isReached {
				units = append(units, execute.Unit(test))
			}
		}
		return units
	}
	units, byPackage := map[string][]execute.Unit{}, map[string][]execute.Unit{}
	for _, file := range changed {
		snapshotOf := path.Join(path.Dir(path.Dir(file)), strings.TrimSuffix(path.Base(file), ".snap"))
		switch folder := p.Holding(file); {
		case path.Ext(file) == ".snap" && slices.Contains(tests, snapshotOf):
			units[file] = testsAbove(snapshotOf)
		case g.isLoaded[file] && path.Base(file) != nodejs.ManifestName:
			units[file] = testsAbove(file)
		case g.isLoaded[file] || mayBeRead(file, folder):
			if _, isKnown := byPackage[folder]; !isKnown {
				byPackage[folder] = testsAbove(g.nodesOf(folder)...)
			}
			units[file] = byPackage[folder]
		}
	}
	return units, nil
}

// tests returns the framework's sorted test files, including those that the change removes.
func (p *project) tests() []string {
	files := slices.DeleteFunc(slices.Concat(p.in.Paths, p.in.Changed), func(file string) bool { return !isScript(file) })
	files = slices.Compact(slices.Sorted(slices.Values(files)))
	parallel.Each(len(files), runtime.GOMAXPROCS(0), func(i int) {
		if !p.isOwnTest(files[i]) {
			files[i] = ""
		}
	})
	return slices.DeleteFunc(files, func(file string) bool { return file == "" })
}

// nodesOf lists the graph's nodes that belong to the package in a folder.
func (g *importGraph) nodesOf(folder string) (nodes []string) {
	for node := range g.isLoaded {
		if g.Holding(node) == folder {
			nodes = append(nodes, node)
		}
	}
	return append(nodes, packageNode(folder))
}

// isForeign reports whether a file is a document or another language's source. These tests do not cover such a file,
// unless it is test data.
func isForeign(file string) bool {
	if change.IsDocument(file) {
		return !isTest(file)
	}
	return parse.LanguageIn(file) != nil && !isModule(file) && !testpath.IsFixture(file)
}

// mayBeRead reports whether tests may use a file in their package without importing it, as with a mock or a data file.
func mayBeRead(file, folder string) bool {
	isHidden := strings.HasPrefix(strings.TrimPrefix(file, folder+"/"), ".")
	return !isHidden && !isNamedAsTest(file) && !isDeclarations(file)
}
