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
}

// A file of one of these names stands for its folder.
var folderFiles = []string{"index", "__init__", "mod", "init"}

func stemOf(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

func newModules(index *Index) *modules {
	m := &modules{byStem: map[[2]string][]*File{}, byTail: map[[2]string][]*File{}, byFolder: map[string][]*File{}, goModules: map[string]string{}}
	for _, file := range index.Files {
		language, folder := file.Language(), path.Dir(file.Path)
		if language == nil {
			m.goModules[file.Package] = folder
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
	beside := path.Join(path.Dir(from.Path), name)
	candidates := [][]*File{m.byStem[[2]string{language.Family, beside}]}
	switch {
	case strings.HasPrefix(name, "."):
		// TypeScript imports a.ts as "./a.js".
		candidates = append(candidates, m.byStem[[2]string{language.Family, stemOf(beside)}])
	case language.Family == "javascript":
		return nil // a bare name is someone else's package
	default:
		key := [2]string{language.Family, name}
		candidates = append(candidates, m.byStem[key], m.byTail[key])
	}
	for _, files := range candidates {
		if len(files) == 1 {
			return files
		}
	}
	return nil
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
}

func (m *modules) resolve(from *File, statement parse.Import) imported {
	// The last name may be a file's or a symbol's.
	if files := m.find(from, statement.Path+"/"+statement.Member); files != nil && statement.Member != "" && from.Language().Name == "python" {
		return imported{files: files}
	}
	if files := m.find(from, statement.Path); files != nil || from.Language().Name == "go" || statement.Member != "" {
		return imported{files, statement.Member}
	}
	if !strings.Contains(statement.Path, "/") || strings.HasPrefix(statement.Path, ".") {
		return imported{}
	}
	return imported{m.find(from, path.Dir(statement.Path)), path.Base(statement.Path)}
}
