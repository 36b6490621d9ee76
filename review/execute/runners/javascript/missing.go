package javascript

// This file recognises failures that come from the environment and not from the change: a dependency that is missing or
// was installed for another commit, and a file that only a build creates.

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/orangu/orangu/graph/imports"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/nodejs"
)

// explain sets the location of a test file's breakage. If a missing dependency or build may have caused the file's
// failures, it replaces them with a Breakage that says what is missing.
func (p *project) explain(linked *nodejs.Project, test string, results execute.Results) execute.Results {
	var outputs []string
	if results.Broken != nil {
		results.Broken.Place = p.placeIn(results.Broken.Output, test)
		outputs = append(outputs, results.Broken.Output)
	}
	for _, next := range results.Cases {
		if next.HasFailed() {
			outputs = append(outputs, next.Output)
		}
	}
	if len(outputs) == 0 || results.Broken != nil && results.Broken.Missing != "" {
		return results
	}
	output := strings.Join(outputs, "\n")
	missing := p.notFound(linked, test, output)
	if missing == "" {
		missing = p.outdated(linked, test)
	}
	if missing != "" {
		results.Cases, results.Broken = slices.DeleteFunc(results.Cases, execute.Case.HasFailed), &execute.Breakage{Output: output, Missing: missing}
	}
	return results
}

// unresolved matches how Node, Jest and Vite name an import that they cannot find, and the file that contains it.
var unresolved = regexp.MustCompile(`(?i)(?:Cannot find (?:module|package|dependency)|Could not locate module|Failed to (?:resolve (?:import|entry for package)|load url))` +
	` ['"]?([^\s'"]+)['"]?(?:(?: imported)? from ['"]?([^\s'"]+)|\s+Require stack:\s+- (\S+))?`)

func (p *project) notFound(linked *nodejs.Project, test, output string) execute.Missing {
	match := unresolved.FindStringSubmatch(output)
	if match == nil {
		return ""
	}
	name, importer := match[1], test
	if printed := match[2] + match[3]; nodejs.IsInstalled(printed) {
		return p.NotInstalled(test, quoted(name))
	} else if file := p.inProject(strings.TrimSuffix(printed, "."), test); p.in.Has(file) {
		importer = file
	}
	if strings.HasPrefix(name, ".") {
		return p.ifBuilt(path.Join(path.Dir(importer), name))
	}
	if file := p.in.Relative(name); path.IsAbs(name) && !nodejs.IsInstalled(file) {
		return p.ifBuilt(file)
	} else if path.IsAbs(name) {
		name = file[strings.LastIndex(file, nodejs.ModulesName)+len(nodejs.ModulesName):]
		name = strings.TrimPrefix(name, "/")
	}
	dependency := imports.PackageOf(name)
	own, isOwn := p.Named(dependency)
	_, isDeclared := p.Declared(importer, dependency)
	switch {
	case isOwn && p.isBuilt(own):
		return notBuilt(dependency)
	case (isDeclared || isOwn) && linked.Find(importer, dependency) == "":
		return p.NotInstalled(importer, quoted(dependency))
	}
	return ""
}

var entryPoint = regexp.MustCompile(`"(?:main|module|import|require|default|exports|\.)"\s*:\s*"([^"*]+\.[cm]?js)"`)

// isBuilt reports whether a package names an entry point that only a build makes.
func (p *project) isBuilt(folder string) bool {
	return slices.ContainsFunc(entryPoint.FindAllStringSubmatch(p.text(path.Join(folder, nodejs.ManifestName)), -1), func(match []string) bool {
		file := path.Join(folder, match[1])
		return !p.in.Has(file) && !slices.Contains(p.in.Changed, file)
	})
}

// ifBuilt returns a notBuilt error for an untracked file that looks like build output: it is in a folder such as dist,
// or the checkout has it and git ignores it. Otherwise it returns "".
func (p *project) ifBuilt(file string) execute.Missing {
	isMeant := func(other string) bool {
		return other == file || strings.HasPrefix(other, file+".") || strings.HasPrefix(other, file+"/")
	}
	if !filepath.IsLocal(file) || slices.ContainsFunc(p.in.Changed, isMeant) || slices.ContainsFunc(p.in.Paths, isMeant) {
		return ""
	}
	isInCheckout := slices.ContainsFunc([]string{"", ".js", ".ts", ".json"}, func(ext string) bool {
		_, err := os.Lstat(filepath.Join(p.in.Checkout, file+ext))
		return p.in.Checkout != "" && err == nil
	})
	if builtPath.MatchString(file) && len(p.in.Below(path.Dir(file))) == 0 || isInCheckout && p.isIgnored(file) {
		return notBuilt(file)
	}
	return ""
}

// isIgnored reports whether a .gitignore above a file names it or one of its folders. A file that the user has only
// forgotten to add is a fault of the change.
func (p *project) isIgnored(file string) bool {
	for _, folder := range execute.FoldersAbove(file) {
		for line := range strings.Lines(p.text(path.Join(folder, ".gitignore"))) {
			pattern := "**/" + strings.Trim(strings.TrimSpace(line), "/") + "{,/**}"
			for _, ext := range []string{"", ".js", ".ts", ".json"} {
				if doublestar.MatchUnvalidated(pattern, file+ext) {
					return true
				}
			}
		}
	}
	return false
}

func notBuilt(name string) execute.Missing {
	return execute.Missing(fmt.Sprintf("Some tests need %s, which is build output. "+
		"To run them, name a command in the policy that builds the project first and writes JUnit.", quoted(name)))
}

// outdated returns an error if a test loads a package whose installed version is not the one that the project asks for.
func (p *project) outdated(linked *nodejs.Project, test string) execute.Missing {
	if p.outdatedFor == nil {
		p.outdatedFor = p.readImports(p.tests()).outdatedByNode(linked)
	}
	return p.outdatedFor[test]
}

// outdatedByNode returns a NotInstalled error for each file that loads an outdated package, directly or indirectly.
func (g *importGraph) outdatedByNode(linked *nodejs.Project) map[string]execute.Missing {
	type installation struct{ folder, versions string }
	isCurrent, importers := map[installation]bool{}, map[execute.Missing][]string{}
	for file, names := range g.dependencies {
		for _, name := range names {
			versions, _ := g.Declared(file, name)
			found := installation{linked.Find(file, name), versions}
			if _, isKnown := isCurrent[found]; !isKnown {
				isCurrent[found] = found.folder == "" || nodejs.IsCurrent(found.folder, versions)
			}
			if !isCurrent[found] {
				missing := g.NotInstalled(file, quoted(name))
				importers[missing] = append(importers[missing], file)
			}
		}
	}
	byNode := map[string]execute.Missing{}
	for missing, files := range importers {
		for _, node := range g.above(files...) {
			byNode[node] = max(byNode[node], missing) // max just makes the choice deterministic
		}
	}
	return byNode
}

func quoted(name string) string {
	const longest = 100
	return "`" + safe.Clip(safe.Line(name), longest) + "`"
}
