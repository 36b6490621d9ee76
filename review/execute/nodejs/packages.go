package nodejs

import (
	"fmt"
	"path"
	"slices"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/execute"
)

// Packages are the project's own packages, in one version of the project.
type Packages struct {
	in *execute.Workspace
	// ByFolder maps each package's folder to its manifest.
	ByFolder map[string]Manifest
	// foldersOf maps a package name to its folders. Fixtures are left out, since they often reuse a third-party
	// package's name.
	foldersOf map[string][]string
}

// ReadPackages reads a workspace's manifests.
func ReadPackages(in *execute.Workspace) *Packages {
	p := &Packages{in: in, ByFolder: map[string]Manifest{}, foldersOf: map[string][]string{}}
	for _, file := range in.Paths {
		if path.Base(file) != ManifestName || IsInstalled(file) {
			continue
		}
		content, _ := in.Read(file) // an unreadable manifest counts as empty
		folder, own := path.Dir(file), ParseManifest(bom.Decode(content))
		p.ByFolder[folder] = own
		if !testpath.IsFixture(file) {
			p.foldersOf[own.Name] = append(p.foldersOf[own.Name], folder)
		}
	}
	return p
}

// Named returns the folder of the project's package with the name. isOwn is false unless there is exactly one.
func (p *Packages) Named(name string) (folder string, isOwn bool) {
	if found := p.foldersOf[name]; name != "" && len(found) == 1 {
		return found[0], true
	}
	return "", false
}

// Holding returns the folder of the innermost package that contains a file, or the top of the project.
func (p *Packages) Holding(file string) string {
	for _, folder := range execute.FoldersAbove(file) {
		if _, isPackage := p.ByFolder[folder]; isPackage {
			return folder
		}
	}
	return "."
}

// Declared returns the version range for a dependency from the nearest package.json above the file that lists it.
func (p *Packages) Declared(file, name string) (versions string, isDeclared bool) {
	for _, folder := range execute.FoldersAbove(file) {
		own := p.ByFolder[folder]
		for _, some := range []map[string]string{own.Dependencies, own.DevDependencies, own.OptionalDependencies, own.PeerDependencies} {
			if versions, isDeclared = some[name]; isDeclared {
				return versions, true
			}
		}
	}
	return "", false
}

// managers maps lock files to the package managers that write them.
var managers = []struct{ lock, name string }{
	{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"},
	{"package-lock.json", "npm"}, {"npm-shrinkwrap.json", "npm"},
}

// IsLock reports whether a file's name is that of a lock file.
func IsLock(name string) bool {
	return slices.ContainsFunc(managers, func(manager struct{ lock, name string }) bool { return manager.lock == name })
}

// NotInstalled returns the error for a missing dependency of a file, with the command that installs it.
func (p *Packages) NotInstalled(file, dependency string) execute.Missing {
	manager, folder := p.managerOf(file)
	sentence := fmt.Sprintf("%s is not installed in node_modules, or not at the version that package.json asks for. Run `%s`.",
		dependency, execute.CommandLine(folder, manager, "install"))
	if p.in.Has(path.Join(folder, ".yarnrc.yml")) {
		sentence += " Plug'n'Play is not read, so Yarn needs `nodeLinker: node-modules`."
	}
	return execute.Missing(sentence)
}

func (p *Packages) managerOf(file string) (name, folder string) {
	for _, folder := range execute.FoldersAbove(file) {
		for _, manager := range managers {
			if p.in.Has(path.Join(folder, manager.lock)) {
				return manager.name, folder
			}
		}
	}
	return "npm", p.Holding(file)
}
