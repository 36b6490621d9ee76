package rust

// This file reads the project's manifests, and follows dependencies from a changed file to the packages that it can
// affect. It matches dependencies by name alone, ignoring their source, platform and features. That can select extra
// packages, but never misses one.

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/execute"
)

// Manifest is the name of the file that describes a package or a workspace.
const Manifest = "Cargo.toml"

type manifest struct {
	Package *struct {
		Name     string
		Metadata map[string]any
	}
	Workspace *struct{ Dependencies map[string]any }
	dependencyTables
	Target map[string]dependencyTables
}

type dependencyTables struct {
	Dependencies map[string]any
	Build        map[string]any `toml:"build-dependencies"`
	Dev          map[string]any `toml:"dev-dependencies"`
}

// Packages are the Cargo packages in one version of a project. Each is identified by its folder.
type Packages struct {
	in        *execute.Workspace
	manifests map[string]manifest
	// users and testUsers map a package's name to the packages whose source, or whose tests, depend on it.
	users, testUsers map[string][]string
}

// PackagesIn reads the manifests.
func PackagesIn(in *execute.Workspace) Packages {
	p := Packages{in: in, manifests: map[string]manifest{}, users: map[string][]string{}, testUsers: map[string][]string{}}
	for _, file := range in.Paths {
		if path.Base(file) == Manifest && !p.isInput(file) {
			var read manifest
			content, _ := in.Read(file)
			// Treat an invalid manifest as empty. Cargo will report the error when it builds the package.
			if toml.Unmarshal([]byte(bom.Decode(content)), &read) != nil {
				read = manifest{}
			}
			p.manifests[path.Dir(file)] = read
		}
	}
	for folder, read := range p.manifests {
		for _, tables := range append(slices.Collect(maps.Values(read.Target)), read.dependencyTables) {
			p.addUser(p.users, folder, tables.Dependencies)
			p.addUser(p.users, folder, tables.Build)
			p.addUser(p.testUsers, folder, tables.Dev)
		}
	}
	return p
}

// isInput reports whether a manifest is not the project's own: a test's input, a template or a vendored crate's.
func (p Packages) isInput(file string) bool {
	if testpath.IsFixture(file) || strings.Contains(file, "{{") || p.in.Has(path.Join(path.Dir(file), ".cargo-checksum.json")) {
		return true
	}
	// A project under a package's tests folder is only test input. A tests folder at the top of the project may contain
	// real workspace members.
	for _, folder := range execute.FoldersAbove(path.Dir(file)) {
		owner := path.Dir(folder)
		if path.Base(folder) == "tests" && owner != "." && p.in.Has(path.Join(owner, Manifest)) {
			return true
		}
	}
	return false
}

func (p Packages) addUser(users map[string][]string, folder string, dependencies map[string]any) {
	var inherited map[string]any
	if workspace := p.manifests[p.Root(folder)].Workspace; workspace != nil {
		inherited = workspace.Dependencies
	}
	for key, dependency := range dependencies {
		name := cmp.Or(realName(dependency), realName(inherited[key]), key)
		users[name] = append(users[name], folder)
	}
}

// realName returns the real package name of a renamed dependency (its "package" key), or "".
func realName(dependency any) string {
	table, _ := dependency.(map[string]any)
	name, _ := table["package"].(string)
	return name
}

// Has reports whether a folder contains a package to build. A cargo-fuzz package does not count, since it needs a
// toolchain of its own.
func (p Packages) Has(folder string) bool {
	read, isThere := p.manifests[folder]
	if read.Package == nil {
		return isThere && read.Workspace == nil
	}
	return read.Package.Metadata["cargo-fuzz"] == nil
}

// Holding returns the folder of the innermost manifest above a file, or "".
func (p Packages) Holding(file string) string {
	for _, folder := range execute.FoldersAbove(file) {
		if _, isThere := p.manifests[folder]; isThere {
			return folder
		}
	}
	return ""
}

// Root returns the folder of a package's Cargo workspace, or the package's own folder if it is not in one.
func (p Packages) Root(folder string) string {
	for _, above := range execute.FoldersAbove(path.Join(folder, Manifest)) {
		if p.manifests[above].Workspace != nil {
			return above
		}
	}
	return folder
}

func (p Packages) hasDependencies(folder string) bool {
	for _, users := range []map[string][]string{p.users, p.testUsers} {
		for _, folders := range users {
			if slices.Contains(folders, folder) {
				return true
			}
		}
	}
	return false
}

// AffectedBy lists, in order, the packages that a change to the file can affect.
func (p Packages) AffectedBy(file string) []string {
	holder, name := p.Holding(file), path.Base(file)
	inside := strings.TrimPrefix(file, holder+"/")
	switch {
	case name == Manifest || name == lockFile || slices.Contains(toolchainFiles, name):
		return p.withUsers(p.below(path.Dir(file))...)
	case path.Base(path.Dir(file)) == ".cargo":
		return p.withUsers(p.below(path.Dir(path.Dir(file)))...)
	case holder == "" || strings.HasPrefix(inside, "."):
		return nil
	case p.manifests[holder].Package == nil && !p.Has(holder):
		// The file is in the workspace but outside every package, so any package might include it as source or test
		// data.
		if path.Ext(file) == ".rs" || testpath.IsFixture(file) {
			return p.withUsers(p.below(holder)...)
		}
		return nil
	case strings.HasPrefix(inside, "tests/") || strings.HasPrefix(inside, "benches/") || strings.HasPrefix(inside, "examples/"):
		return slices.DeleteFunc([]string{holder}, func(folder string) bool { return !p.Has(folder) })
	case change.IsDocument(file) && !strings.HasPrefix(inside, "src/") && !p.includes(holder, name):
		return nil
	}
	return p.withUsers(holder)
}

// includes reports whether a package's lib.rs includes the named document, as with include_str!("README.md"). The
// document's examples are then doc tests.
func (p Packages) includes(folder, name string) bool {
	source, _ := p.in.Read(path.Join(folder, "src/lib.rs")) // without lib.rs, nothing is included
	return bytes.Contains(source, []byte(name+`"`))
}

func (p Packages) below(top string) (folders []string) {
	for folder := range p.manifests {
		if top == "." || strings.HasPrefix(folder+"/", top+"/") {
			folders = append(folders, folder)
		}
	}
	return folders
}

// withUsers returns the packages, plus all the packages whose source or tests depend on them.
func (p Packages) withUsers(folders ...string) (all []string) {
	usersIn := func(users map[string][]string, folder string) []string {
		if named := p.manifests[folder].Package; named != nil {
			return users[named.Name]
		}
		return nil
	}
	for _, folder := range execute.Reachable(func(used string) []string { return usersIn(p.users, used) }, folders...) {
		all = append(all, folder)
		all = append(all, usersIn(p.testUsers, folder)...)
	}
	all = slices.DeleteFunc(all, func(folder string) bool { return !p.Has(folder) })
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// Select returns the options that select a package, for a command run in its folder. Only a package at the root of a
// workspace needs any, since Cargo would otherwise use the workspace's default members.
func (p Packages) Select(folder string) []string {
	if read := p.manifests[folder]; read.Workspace != nil && read.Package != nil {
		return []string{"--package=" + read.Package.Name}
	}
	return nil
}
