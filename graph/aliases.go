package graph

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/testpath"
)

// maxExtends bounds a chain of settings that extend each other, which may be a cycle.
const maxExtends = 10

// aliases says where a JavaScript import that is no relative path may lead, by the project's manifests.
type aliases struct {
	index *Index
	// packages holds each package.json by its name, and local those and the compiler's settings by their folder.
	packages, local map[string][]*File
}

func newAliases(index *Index) *aliases {
	a := &aliases{index: index, packages: map[string][]*File{}, local: map[string][]*File{}}
	for _, file := range index.Files {
		if !isManifest(file.Path) || path.Base(file.Path) == goManifest {
			continue
		}
		folder := path.Dir(file.Path)
		a.local[folder] = append(a.local[folder], file)
		// A fixture often takes the name of someone else's package.
		if file.Package != "" && !testpath.IsFixture(file.Path) && !strings.Contains(file.Path, "node_modules/") {
			a.packages[file.Package] = append(a.packages[file.Package], file)
		}
	}
	return a
}

// targets gives the paths to try, in order: by the manifests above the file, the nearest first, and then in the workspace.
func (a *aliases) targets(from, name string) (paths []string) {
	for folder := from; folder != "."; {
		folder = path.Dir(folder)
		for _, manifest := range a.local[folder] {
			paths = append(paths, a.byLocal(manifest, name)...)
		}
	}
	if found := a.packages[packageOf(name)]; len(found) == 1 {
		paths = append(paths, expand(found[0].Aliases, path.Dir(found[0].Path), name)...)
	}
	return paths
}

// packageOf cuts a name such as "@shop/pay/refund" to its package's.
func packageOf(name string) string {
	parts := strings.SplitN(name, "/", 3)
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

func (a *aliases) byLocal(manifest *File, name string) []string {
	if path.Base(manifest.Path) == nodeManifest {
		if !strings.HasPrefix(name, "#") {
			return nil
		}
		return expand(manifest.Aliases, path.Dir(manifest.Path), name)
	}
	// Each of the two settings comes from the nearest file that has it, and is relative to that file.
	var base string
	if holder := a.inherited(manifest, func(f *File) bool { return f.BaseFolder != "" }); holder != nil {
		base = path.Join(path.Dir(holder.Path), holder.BaseFolder)
	}
	var paths []string
	if holder := a.inherited(manifest, func(f *File) bool { return len(f.Aliases) > 0 }); holder != nil {
		paths = expand(holder.Aliases, cmp.Or(base, path.Dir(holder.Path)), name)
	}
	if base != "" {
		paths = append(paths, path.Join(base, name))
	}
	// This stands for the folder of the settings that are in use, whichever of their bases it is written in.
	for i, target := range paths {
		if _, rest, found := strings.Cut(target, "${configDir}"); found {
			paths[i] = path.Join(path.Dir(manifest.Path), rest)
		}
	}
	return paths
}

// inherited finds the settings, or those that they extend, that have something. Of several bases the last counts.
func (a *aliases) inherited(settings *File, has func(*File) bool) *File {
	pending := []*File{settings}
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
func (a *aliases) settingsNamed(name string, from *File) *File {
	place := path.Join(path.Dir(from.Path), name)
	if found := a.packages[packageOf(name)]; len(found) == 1 {
		place = path.Join(path.Dir(found[0].Path), strings.TrimPrefix(name, packageOf(name)))
	}
	return cmp.Or(a.index.File(place), a.index.File(place+".json"), a.index.File(path.Join(place, "tsconfig.json")))
}

// expand gives the targets of the aliases that match a name. One with no star comes first, and then the longest start.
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

// starIn gives the part of a name that a pattern's star stands for.
func starIn(pattern, name string) (star string, matches bool) {
	start, end, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return "", pattern == name
	}
	rest, hasStart := strings.CutPrefix(name, start)
	star, hasEnd := strings.CutSuffix(rest, end)
	return star, hasStart && hasEnd
}
