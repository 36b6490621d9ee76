package graph

import (
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// modules finds the files that an import names.
type modules struct {
	// byStem is keyed by family and path without extension, and by each tail of that.
	byStem, byTail map[[2]string][]*File
	byFolder       map[string][]*File
	// goModules holds the folder of each module path.
	goModules map[string]string
	aliases   *aliases
}

// A file of one of these names stands for its folder.
var folderFiles = []string{"index", "__init__", "mod", "init"}

func stemOf(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

func newModules(index *Index) *modules {
	m := &modules{byStem: map[[2]string][]*File{}, byTail: map[[2]string][]*File{}, byFolder: map[string][]*File{}, goModules: map[string]string{}}
	m.aliases = newAliases(index)
	for _, file := range index.Files {
		language, folder := file.Language(), path.Dir(file.Path)
		if path.Base(file.Path) == goManifest {
			m.goModules[file.Package] = folder
		}
		if language == nil {
			continue
		}
		m.byFolder[folder] = append(m.byFolder[folder], file)
		if language.Name == "go" {
			continue
		}
		stems := []string{stemOf(file.Path), file.Path}
		if slices.Contains(folderFiles, path.Base(stems[0])) {
			stems = append(stems, folder)
		}
		for _, stem := range stems {
			key := [2]string{language.Family, stem}
			m.byStem[key] = append(m.byStem[key], file)
			for more := true; more; _, key[1], more = strings.Cut(key[1], "/") {
				m.byTail[key] = append(m.byTail[key], file)
			}
		}
	}
	return m
}

// find gives the one file, or for Go the package, that a path means from a file.
func (m *modules) find(from *File, name string) []*File {
	language := from.Language()
	if language.Name == "go" {
		return m.goPackage(name)
	}
	var places []string
	isScript, isRelative := language.Family == "javascript", strings.HasPrefix(name, ".")
	if isScript && !isRelative {
		places = m.aliases.targets(from.Path, name)
	} else {
		places = []string{path.Join(path.Dir(from.Path), name)}
	}
	var candidates [][]*File
	for _, place := range places {
		candidates = append(candidates, m.byStem[[2]string{language.Family, place}])
		if isScript && parse.LanguageOf(place) != nil || !isScript && isRelative {
			// TypeScript imports a.ts as "./a.js".
			candidates = append(candidates, m.byStem[[2]string{language.Family, stemOf(place)}])
		}
	}
	if key := [2]string{language.Family, name}; !isScript && !isRelative {
		candidates = append(candidates, m.byStem[key], m.byTail[key])
	}
	for _, files := range candidates {
		if language.Name == "python" && !isRelative {
			files = slices.DeleteFunc(slices.Clone(files), func(file *File) bool { return m.isWithinPackage(file, name) })
		}
		if len(files) == 1 {
			return files
		}
	}
	return nil
}

// isWithinPackage reports whether a Python file's full name is longer than this one. So "import json" in a package
// that has a json of its own means the standard library's.
func (m *modules) isWithinPackage(file *File, name string) bool {
	module := strings.TrimSuffix(stemOf(file.Path), "/__init__")
	above := strings.TrimSuffix(module, strings.TrimSuffix(name, "/"))
	return above != "" && len(m.byStem[[2]string{"python", above + "__init__"}]) > 0
}

func (m *modules) goPackage(name string) []*File {
	folder := path.Join("vendor", name)
	if root, ok := m.goModules["std"]; ok && m.byFolder[folder] == nil {
		folder = path.Join(root, name)
	}
	for module := name; module != "." && module != "/"; module = path.Dir(module) {
		if root, ok := m.goModules[module]; ok {
			folder = path.Join(root, name[len(module):])
			break
		}
	}
	return slices.DeleteFunc(slices.Clone(m.byFolder[folder]), func(file *File) bool {
		return file.Language().Name != "go" || isGoTest(file) || file.Package == "main" || file.Omitted != ""
	})
}

func isGoTest(file *File) bool { return strings.HasSuffix(file.Path, "_test.go") }

// imported is what an import comes to: some files, and perhaps one name in them.
type imported struct {
	files  []*File
	member string
	// isDefault is as in [parse.Import].
	isDefault bool
}

func (m *modules) resolve(from *File, statement parse.Import) imported {
	// The last name may be a file's or a symbol's.
	if files := m.find(from, statement.Path+"/"+statement.Member); files != nil && statement.Member != "" && from.Language().Name == "python" {
		return imported{files: files}
	}
	if files := m.find(from, statement.Path); files != nil || from.Language().Name == "go" || statement.Member != "" {
		return imported{files, statement.Member, statement.IsDefault}
	}
	if !strings.Contains(statement.Path, "/") || strings.HasPrefix(statement.Path, ".") || from.Language().Family == "javascript" {
		return imported{}
	}
	return imported{files: m.find(from, path.Dir(statement.Path)), member: path.Base(statement.Path)}
}
