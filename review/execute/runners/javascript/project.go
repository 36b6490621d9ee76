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

// project is one version of the project, as one framework sees it.
type project struct {
	*nodejs.Packages
	in        *execute.Workspace
	framework *framework
	// isUntouched is set if no project code runs in the workspace while this value is in use, so files can be read
	// directly.
	isUntouched bool
	// settings maps a folder to its configuration files, which affect every test below that folder.
	settings map[string][]string
	// scripts lists the package.json scripts that start the framework, by the package's folder.
	scripts map[string][]script
	// homes are the folders from which tests are run: those with such a script or the framework's configuration.
	homes map[string]bool
	// users has an entry for each package whose framework is known. The value is true if it is this framework.
	users map[string]bool
	// outdatedFor caches the results of [project.outdated]. It is computed at the first failure.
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
		// vite.config does not count, since a package may use Vite only to build.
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

// frameworkOf returns the name of the framework that runs a package's tests, or "" if the manifest does not show it.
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

// mayBeTest reports whether a file could be a test, judging only by its path.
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

// isDeclarations matches the files that contain only types, or tests of types.
func isDeclarations(file string) bool {
	stem := strings.TrimSuffix(file, path.Ext(file))
	return strings.HasSuffix(stem, ".d") || strings.HasSuffix(stem, "-d")
}

// testModules are the modules whose import shows which framework a test file is written for.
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

// isOwnTest reports whether a file may be one of the framework's tests. The file need not exist.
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
	// Exclude helper files: node:test would run any file that it is given, and report it as a passing test.
	if p.framework.dependency == "" && !isNamedAsTest(file) && !callsTest.MatchString(text) {
		return false
	}
	return p.isUsedAround(file)
}

// isUsedAround reports whether the nearest enclosing package with a known framework uses this framework.
func (p *project) isUsedAround(file string) bool {
	for _, folder := range execute.FoldersAbove(file) {
		if isOwn, isKnown := p.users[folder]; isKnown {
			return isOwn
		}
	}
	return false
}

var callsTest = regexp.MustCompile(`(?m)^\s*(?:test|it|describe|suite|assert)[.(]`)

// text returns a file's content, or "" if the file does not exist.
func (p *project) text(file string) string {
	read := p.in.Read
	if p.isUntouched {
		// Until project code has run, the copy has no named pipe and no link that leads out. A direct read is then
		// safe, and several times quicker.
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

// homeOf returns the folder in which a test file is run.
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

// batches groups test files by the command that runs them. It leaves out a file that none of its package's scripts
// would run.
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
