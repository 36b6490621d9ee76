package javascript

// This file creates the copy's node_modules.

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/nodejs"
)

// packages is what a project's manifests say.
type packages struct {
	in *tool.Workspace
	// checkout is the working tree's path with symbolic links resolved, or "".
	checkout string
	byFolder map[string]nodejs.Manifest
	// foldersOf maps the name of each of the project's own packages to its folders.
	foldersOf map[string][]string
	// wantedIn caches the results of wantedBy, by folder.
	wantedIn map[string]map[string]string
}

func readPackages(in *tool.Workspace) *packages {
	p := &packages{in: in, byFolder: map[string]nodejs.Manifest{}, foldersOf: map[string][]string{}, wantedIn: map[string]map[string]string{}}
	if in.Checkout != "" {
		p.checkout, _ = filepath.EvalSymlinks(in.Checkout) // a missing checkout has nothing installed
	}
	for _, file := range in.Files {
		if path.Base(file) != nodejs.ManifestName {
			continue
		}
		folder, own := path.Dir(file), nodejs.ParseManifest(in.Text(file))
		p.byFolder[folder] = own
		if !testpath.IsFixture(file) {
			p.foldersOf[own.Name] = append(p.foldersOf[own.Name], folder)
		}
	}
	return p
}

// wantedBy returns the dependencies of every package.json above a file, with their version ranges. The nearest range wins.
func (p *packages) wantedBy(file string) map[string]string {
	all, isKnown := p.wantedIn[path.Dir(file)]
	if isKnown {
		return all
	}
	all = map[string]string{}
	for _, folder := range slices.Backward(execute.FoldersAbove(file)) {
		maps.Copy(all, p.byFolder[folder].Wanted())
	}
	p.wantedIn[path.Dir(file)] = all
	return all
}

// isDependency reports whether a path, with symbolic links already resolved, is in one of the working tree's node_modules.
func (p *packages) isDependency(file string) bool {
	inside, isInside := strings.CutPrefix(file, p.checkout+"/")
	return p.checkout != "" && isInside && nodejs.IsInstalled(inside)
}

// install links each package's dependencies into the copy.
func (p *packages) install(root *os.Root) error {
	for _, folder := range slices.Sorted(maps.Keys(p.byFolder)) {
		file := path.Join(folder, nodejs.ManifestName)
		if err := root.WriteFile(file, []byte(withSourceEntries(p.in, file)), 0o600); err != nil {
			return err
		}
		for name, target := range p.linksFor(folder) {
			link := path.Join(folder, nodejs.ModulesName, name)
			// The project may have a link of its own in the way. The package is then missing, which causes no finding.
			if root.MkdirAll(path.Dir(link), 0o700) != nil {
				continue
			}
			if err := root.Symlink(target, link); err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	}
	return nil
}

// linksFor returns the folder of each package that belongs in a folder's node_modules.
func (p *packages) linksFor(folder string) map[string]string {
	links := map[string]string{}
	wanted := p.wantedBy(path.Join(folder, nodejs.ManifestName))
	for name, target := range p.installedIn(folder) {
		inside, err := filepath.Rel(p.checkout, target)
		switch _, isOwn := p.byFolder[inside]; {
		case err == nil && isOwn:
			// Link a workspace package to the copy, since the working tree's version may not be the side being analysed.
			links[name] = filepath.Join(p.in.Dir, inside)
		case p.isDependency(target) && !isGenerated(name) && nodejs.IsCurrent(target, wanted[name]):
			links[name] = target
		}
	}
	for name, versions := range p.byFolder[folder].Wanted() {
		if own := p.foldersOf[name]; links[name] == "" && len(own) == 1 && namesOwnPackage(versions, p.byFolder[own[0]]) {
			links[name] = filepath.Join(p.in.Dir, own[0])
		}
	}
	maps.DeleteFunc(links, func(name, _ string) bool { return !nodejs.IsPackageName(name) })
	return links
}

// installedIn returns the real folder of each package in one of the working tree's node_modules.
func (p *packages) installedIn(folder string) map[string]string {
	if p.checkout == "" {
		return nil
	}
	modules := filepath.Join(p.checkout, folder, nodejs.ModulesName)
	plain, _ := fs.Glob(os.DirFS(modules), "[^@.]*") // the patterns are valid
	scoped, _ := fs.Glob(os.DirFS(modules), "@*/*")
	installed := map[string]string{}
	for _, name := range slices.Concat(plain, scoped) {
		if target, err := filepath.EvalSymlinks(filepath.Join(modules, name)); err == nil {
			installed[name] = target
		}
	}
	return installed
}

// isGenerated reports whether a package's types are generated from a file of the project, and so may be out of date.
func isGenerated(name string) bool { return name == "@prisma/client" }

// namesOwnPackage reports whether a range means the project's package of that name, and not a published one.
func namesOwnPackage(versions string, own nodejs.Manifest) bool {
	protocol, _, _ := strings.Cut(versions, ":")
	return slices.Contains([]string{"workspace", "file", "link", "*"}, protocol) || strings.TrimLeft(versions, "~^") == own.Version
}

var builtEntry = regexp.MustCompile(`"(?:\./)?(?:dist|build|lib|out)/(?:(?:esm?|cjs|types)/)?([^"\\]+?)\.(?:d\.[cm]?ts|[cm]?js)"`)

// withSourceEntries returns a package.json whose entry points name sources in place of the files that are built from
// them. A fresh checkout has no built files, and those of a working tree are of an unknown commit.
func withSourceEntries(in *tool.Workspace, file string) string {
	has := func(entry string) bool {
		start, _, hasStar := strings.Cut(path.Join(path.Dir(file), entry), "*")
		at, isThere := slices.BinarySearch(in.Paths, start)
		return isThere || hasStar && at < len(in.Paths) && strings.HasPrefix(in.Paths[at], start)
	}
	return builtEntry.ReplaceAllStringFunc(in.Text(file), func(quoted string) string {
		if has(strings.Trim(quoted, `"`)) {
			return quoted
		}
		stem := builtEntry.FindStringSubmatch(quoted)[1]
		for _, source := range []string{"src/" + stem + ".ts", "src/" + stem + ".tsx", stem + ".ts"} {
			if has(source) {
				return `"./` + source + `"`
			}
		}
		return quoted
	})
}
