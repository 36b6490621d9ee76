package imports

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/testpath"
)

// maxExtends bounds a chain of settings that extend each other, which may be a cycle.
const maxExtends = 10

// manifest is a package.json, or a compiler's settings.
type manifest struct {
	path string
	parse.Links
}

func (m *manifest) folder() string { return path.Dir(m.path) }

// aliases says where a JavaScript import may lead, by the project's manifests.
type aliases struct {
	byPath map[string]*manifest
	// packages indexes each package.json by its package name. local indexes those and the compiler settings by folder.
	packages, local map[string][]*manifest
}

func newAliases(layout Layout) *aliases {
	a := &aliases{byPath: map[string]*manifest{}, packages: map[string][]*manifest{}, local: map[string][]*manifest{}}
	for _, file := range slices.Sorted(maps.Keys(layout.Manifests)) {
		if path.Base(file) == goManifest {
			continue
		}
		m := &manifest{path: file, Links: layout.Manifests[file]}
		a.byPath[file] = m
		a.local[m.folder()] = append(a.local[m.folder()], m)
		// A fixture often takes the name of someone else's package.
		if m.Package != "" && !testpath.IsFixture(file) && !strings.Contains(file, "node_modules/") {
			a.packages[m.Package] = append(a.packages[m.Package], m)
		}
	}
	return a
}

// entriesOf returns the entry points that a folder's own package.json declares, in order of preference.
func (a *aliases) entriesOf(folder string) []string {
	own := a.byPath[path.Join(folder, nodeManifest)]
	if own == nil {
		return nil
	}
	return expand(own.Aliases, folder, own.Package)
}

// targets returns the paths to try for a non-relative import, in order: first from the manifests in the file's parent
// folders, nearest first, and then from the workspace's packages.
func (a *aliases) targets(from, name string) (paths []string) {
	for folder := from; folder != "."; {
		folder = path.Dir(folder)
		for _, near := range a.local[folder] {
			paths = append(paths, a.byLocal(near, name)...)
		}
	}
	if found := a.packages[PackageOf(name)]; len(found) == 1 {
		paths = append(paths, expand(found[0].Aliases, found[0].folder(), name)...)
	}
	return paths
}

// PackageOf returns the package part of an import, such as "@shop/pay" for "@shop/pay/refund".
func PackageOf(name string) string {
	parts := strings.SplitN(name, "/", 3)
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

func (a *aliases) byLocal(near *manifest, name string) []string {
	if path.Base(near.path) == nodeManifest {
		if !strings.HasPrefix(name, "#") {
			return nil
		}
		return expand(near.Aliases, near.folder(), name)
	}
	// Each of the two settings comes from the nearest file that has it, and is relative to that file.
	var base string
	if holder := a.inherited(near, func(m *manifest) bool { return m.BaseFolder != "" }); holder != nil {
		base = path.Join(holder.folder(), holder.BaseFolder)
	}
	var paths []string
	if holder := a.inherited(near, func(m *manifest) bool { return len(m.Aliases) > 0 }); holder != nil {
		paths = expand(holder.Aliases, cmp.Or(base, holder.folder()), name)
	}
	if base != "" {
		paths = append(paths, path.Join(base, name))
	}
	// ${configDir} means the folder of the tsconfig.json in use, even when it is written in a file that it extends.
	for i, target := range paths {
		if _, rest, found := strings.Cut(target, "${configDir}"); found {
			paths[i] = path.Join(near.folder(), rest)
		}
	}
	return paths
}

// inherited returns the first manifest that satisfies has, searching settings and then the files that it extends. If it
// extends several files, the last takes precedence.
func (a *aliases) inherited(settings *manifest, has func(*manifest) bool) *manifest {
	pending := []*manifest{settings}
	for range maxExtends {
		if len(pending) == 0 {
			break
		}
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if has(next) {
			return next
		}
		for _, base := range next.Extends {
			if file := a.settingsNamed(base, next); file != nil {
				pending = append(pending, file)
			}
		}
	}
	return nil
}

// settingsNamed finds what some settings extend: a file by its relative path, or one in a package of the workspace.
func (a *aliases) settingsNamed(name string, from *manifest) *manifest {
	place := path.Join(from.folder(), name)
	if found := a.packages[PackageOf(name)]; len(found) == 1 {
		place = path.Join(found[0].folder(), strings.TrimPrefix(name, PackageOf(name)))
	}
	return cmp.Or(a.byPath[place], a.byPath[place+".json"], a.byPath[path.Join(place, "tsconfig.json")])
}

// expand returns the targets of the aliases that match name. An exact alias comes first, then the wildcard aliases by
// longest prefix.
func expand(all []parse.Alias, folder, name string) (paths []string) {
	rank := func(alias parse.Alias) int {
		if star := strings.IndexByte(alias.Pattern, '*'); star >= 0 {
			return len(name) - star
		}
		return -1
	}
	matching := slices.DeleteFunc(slices.Clone(all), func(alias parse.Alias) bool {
		_, matches := starIn(alias.Pattern, name)
		return !matches
	})
	slices.SortStableFunc(matching, func(a, b parse.Alias) int { return rank(a) - rank(b) })
	for _, alias := range matching {
		star, _ := starIn(alias.Pattern, name)
		for _, target := range alias.Targets {
			paths = append(paths, path.Join(folder, strings.ReplaceAll(target, "*", star)))
		}
	}
	return paths
}

// starIn returns the part of a name that a pattern's star stands for.
func starIn(pattern, name string) (star string, matches bool) {
	start, end, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return "", pattern == name
	}
	rest, hasStart := strings.CutPrefix(name, start)
	star, hasEnd := strings.CutSuffix(rest, end)
	return star, hasStart && hasEnd
}
