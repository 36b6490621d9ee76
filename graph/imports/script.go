package imports

import (
	"path"
	"regexp"
	"slices"

	"github.com/orangu/orangu/graph/parse"
)

// indexFile is the stem of the file that stands for its folder.
const indexFile = "index"

// companion matches files such as a.test.ts and a.css, which share a module's name but are never what "./a" imports.
var companion = regexp.MustCompile(`\.(test|spec|test-d|bench|stories)\.|\.(css|scss|less|md|snap|html)$`)

// scriptFinder finds JavaScript and TypeScript modules.
type scriptFinder struct {
	paths   pathSet
	aliases *aliases
	// byPath holds the files by their paths, with and without the extension.
	byPath map[string][]string
}

func newScriptFinder(paths pathSet, aliases *aliases) *scriptFinder {
	return &scriptFinder{paths: paths, aliases: aliases, byPath: map[string][]string{}}
}

func (f *scriptFinder) add(file string) {
	for _, name := range []string{file, stemOf(file)} {
		f.byPath[name] = append(f.byPath[name], file)
	}
}

// candidates tries each place as Node does: as a file, then as a folder with a package.json, then as one with an index.
func (f *scriptFinder) candidates(from, name string) [][]string {
	places := []string{path.Join(path.Dir(from), name)}
	if !isRelative(name) {
		places = f.aliases.targets(from, name)
	}
	var groups [][]string
	for _, place := range places {
		if !namesFolder(name) {
			groups = append(groups, f.asFile(place)...)
		}
		for _, entry := range f.aliases.entriesOf(place) {
			groups = append(groups, f.asFile(entry)...)
		}
		groups = append(groups, f.byPath[path.Join(place, indexFile)])
	}
	return groups
}

// namesFolder reports whether a name is such as "..", or ends in a slash.
func namesFolder(name string) bool {
	_, last := path.Split(name)
	return last == "" || last == "." || last == ".."
}

func (f *scriptFinder) asFile(place string) [][]string {
	groups := [][]string{f.byPath[place]}
	// TypeScript imports a.ts as "./a.js".
	if language := parse.LanguageOf(place); language != nil && language.Family == scriptFamily {
		groups = append(groups, f.byPath[stemOf(place)])
	}
	return groups
}

// isCertain is true only for a relative path, since a bundler may have aliases that no manifest shows.
func (f *scriptFinder) isCertain(from, name, file string) bool {
	// A package.json may name any file for its folder, even one that is yet to be built.
	if !isRelative(name) || f.paths.has(path.Join(path.Dir(from), name, nodeManifest)) {
		return false
	}
	// A bundler may prefer another extension, such as .vue or .ios.ts.
	isRival := func(other string) bool { return other != file && !companion.MatchString(other) }
	return !slices.ContainsFunc(namesOf(file, indexFile), func(stem string) bool {
		return slices.ContainsFunc(f.paths.withStem(stem), isRival) ||
			slices.ContainsFunc(f.paths.withStem(path.Join(stem, indexFile)), isRival)
	})
}
