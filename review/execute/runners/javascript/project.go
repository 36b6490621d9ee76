package javascript

// This file says which files are a framework's tests, and where and how they are run.

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/nodejs"
)

// project is one version, as one framework sees it.
type project struct {
	*nodejs.Packages
	in        *execute.Workspace
	framework *framework
	// isUntouched is set if no code runs in the workspace while this is in use.
	isUntouched bool
	// settings holds the files that bear on all the tests below a folder, by that folder.
	settings map[string][]string
	// scripts holds those that start the framework, by their package's folder.
	scripts map[string][]script
	// homes are the folders that have such a script or the framework's settings.
	homes map[string]bool
	// users holds the folders that show which framework they use, and whether it is this one.
	users map[string]bool
	// outdatedFor is worked out at the first failure, by [project.outdated].
	outdatedFor map[string]execute.Missing
}

func newProject(in *execute.Workspace, packages *nodejs.Packages, of *framework) *project {
	p := &project{
		Packages: packages, in: in, framework: of,
		settings: map[string][]string{}, scripts: map[string][]script{}, homes: map[string]bool{}, users: map[string]bool{},
	}
	for folder, manifest := range packages.ByFolder {
		commands := commandsOf(manifest.Scripts)
		p.scripts[folder] = of.scriptsIn(commands)
		p.homes[folder] = len(p.scripts[folder]) > 0 || of.dependency == "jest" && manifest.Jest != nil
		if used := frameworkOf(manifest, commands); used != "" {
			p.users[folder] = used == of.name
		}
	}
	for _, file := range slices.Concat(in.Paths, in.Changed) {
		folder, name := path.Dir(file), path.Base(file)
		isOwn := strings.Contains(name, ".config") && of.settings != nil && of.settings.MatchString(name)
		if isOwn || isSharedSettings(name) {
			p.settings[folder] = append(p.settings[folder], file)
		}
		// A package may have Vite's settings only to be built by it.
		if _, isPackage := p.ByFolder[folder]; isOwn && isPackage && in.Has(file) && !strings.HasPrefix(name, "vite.") {
			p.homes[folder] = true
		}
	}
	return p
}

func isSharedSettings(name string) bool {
	starts := []string{"tsconfig.", "jsconfig.", "babel.config.", ".babelrc", ".swcrc", ".env", "vitest.workspace."}
	return name == nodejs.ManifestName || name == "pnpm-workspace.yaml" || nodejs.IsLock(name) ||
		slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) })
}

// otherFrameworks have no runner here. Their tests are left alone.
var otherFrameworks = []string{"mocha", "ava", "tap", "tape", "jasmine", "uvu", "karma", "react-scripts"}

// frameworkOf names the one that runs a package's tests, or is "" if the package does not show it.
func frameworkOf(manifest nodejs.Manifest, commands []command) string {
	for _, next := range commands {
		for name, recognise := range map[string]func([]string) (script, bool){vitestName: inVitest, jestName: inJest, nodeName: inNode} {
			if _, isStarted := recognise(next.words); isStarted {
				return name
			}
		}
		if at := slices.IndexFunc(next.words, func(word string) bool { return slices.Contains(otherFrameworks, word) }); at >= 0 {
			return next.words[at]
		}
	}
	switch wanted := manifest.Wanted(); {
	case wanted["vitest"] != "":
		return vitestName
	case wanted["jest"] != "":
		return jestName
	}
	return ""
}

var testName = regexp.MustCompile(`(?:^|[._-])(?:test|spec)\.[cm]?[jt]sx?$|^test-.*\.[cm]?[jt]s$`)

// isNamedAsTest reports whether a file's name is one by which a framework finds tests.
func isNamedAsTest(file string) bool {
	name := path.Base(file)
	return (strings.Contains(name, "test") || strings.Contains(name, "spec")) && testName.MatchString(name) && !isDeclarations(name)
}

// mayBeTest goes by a file's path.
func mayBeTest(file string) bool {
	rooted := "/" + file
	liesAmongTests := slices.ContainsFunc([]string{"/test/", "/tests/", "/__tests__/", "/spec/"}, func(folder string) bool {
		return strings.Contains(rooted, folder)
	})
	return isScript(file) && (liesAmongTests || isNamedAsTest(file)) && !isDeclarations(file) &&
		!nodejs.IsInstalled(file) && !testpath.IsFixture(file)
}

func isScript(file string) bool {
	return slices.Contains([]string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"}, path.Ext(file))
}

// isDeclarations matches the files that hold only types, or tests of types.
func isDeclarations(file string) bool {
	stem := strings.TrimSuffix(file, path.Ext(file))
	return strings.HasSuffix(stem, ".d") || strings.HasSuffix(stem, "-d")
}

// testModules are those that a test imports to declare itself.
var testModules = []string{"vitest", "@jest/globals", "node:test", "bun:test", "@playwright/test", "ava", "tap", "tape", "uvu", "tstyche"}

// mayBeUsed reports whether the framework comes with Node, or any package asks for it.
func (p *project) mayBeUsed() bool {
	for folder, manifest := range p.ByFolder {
		if p.homes[folder] || manifest.Wanted()[p.framework.dependency] != "" {
			return true
		}
	}
	return p.framework.dependency == ""
}

// isOwnTest reports whether a file may be one of the framework's tests. It need not be there.
func (p *project) isOwnTest(file string) bool {
	if !mayBeTest(file) {
		return false
	}
	text := p.text(file)
	if !p.isUsedAround(file) && !strings.Contains(text, p.framework.module) {
		return false
	}
	imported := scan(text).names
	if at := slices.IndexFunc(imported, func(name string) bool { return slices.Contains(testModules, name) }); at >= 0 {
		return slices.Contains(imported, p.framework.module)
	}
	// Node would run any helper that it is given, and call that a test which passes.
	if p.framework.dependency == "" && !isNamedAsTest(file) && !callsTest.MatchString(text) {
		return false
	}
	return p.isUsedAround(file)
}

// isUsedAround reports whether the nearest package that shows its framework uses this one.
func (p *project) isUsedAround(file string) bool {
	for _, folder := range execute.FoldersAbove(file) {
		if isOwn, isKnown := p.users[folder]; isKnown {
			return isOwn
		}
	}
	return false
}

var callsTest = regexp.MustCompile(`(?m)^\s*(?:test|it|describe|suite|assert)[.(]`)

// text is "" for a file that is not there.
func (p *project) text(file string) string {
	read := p.in.Read
	if p.isUntouched {
		// Until code has run there is no pipe in the copy and no link out of it, and this is several times quicker.
		read = func(file string) ([]byte, error) { return os.ReadFile(filepath.Join(p.in.Dir, file)) }
	}
	content, _ := read(file)
	return bom.Decode(content)
}

func (p *project) texts(files []string) map[string]string {
	texts := map[string]string{}
	for _, file := range files {
		texts[file] = p.text(file)
	}
	return texts
}

// homeOf gives the folder in which a test file is run.
func (p *project) homeOf(file string) string {
	folders := execute.FoldersAbove(file)
	if at := slices.IndexFunc(folders, func(folder string) bool { return p.homes[folder] }); at >= 0 {
		return folders[at]
	}
	if at := slices.IndexFunc(folders, func(folder string) bool { return p.users[folder] }); at >= 0 {
		return folders[at]
	}
	return p.Holding(file)
}

// batches sorts test files by the command that runs them. One that no script of its package runs is left out.
func (p *project) batches(files []string) (all []batch) {
	byHome := map[string][]string{}
	for _, file := range files {
		home := p.homeOf(file)
		byHome[home] = append(byHome[home], file)
	}
	for _, home := range slices.Sorted(maps.Keys(byHome)) {
		scripts, left := p.scripts[home], byHome[home]
		if len(scripts) == 0 {
			scripts = []script{{}}
		}
		for _, how := range scripts {
			isOther := func(file string) bool { return !how.runs(strings.TrimPrefix(file, home+"/")) }
			taken := slices.DeleteFunc(slices.Clone(left), isOther)
			left = slices.DeleteFunc(left, func(file string) bool { return !isOther(file) })
			if len(taken) > 0 {
				all = append(all, batch{folder: home, script: how, files: taken})
			}
		}
		if at := slices.IndexFunc(scripts, script.namesBuiltFiles); at >= 0 && len(left) > 0 {
			all = append(all, batch{folder: home, script: scripts[at], files: left, isUnbuilt: true})
		}
	}
	return all
}
