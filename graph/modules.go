package graph

import (
	"path"
	"strings"

	"github.com/orangu/orangu/graph/imports"
	"github.com/orangu/orangu/graph/parse"
)

// modules turns the paths that package imports finds into the index's files.
type modules struct {
	index    *Index
	resolver *imports.Resolver
	// goPackages holds, by folder, the files that an import of it brings in.
	goPackages map[string][]*File
}

func newModules(index *Index) *modules {
	m := &modules{index: index, resolver: imports.NewResolver(index.Layout()), goPackages: map[string][]*File{}}
	for _, file := range index.Files {
		if isImportableGo(file) {
			folder := path.Dir(file.Path)
			m.goPackages[folder] = append(m.goPackages[folder], file)
		}
	}
	return m
}

func isGo(file *File) bool { return file.Language() != nil && file.Language().Name == "go" }

func isGoTest(file *File) bool { return strings.HasSuffix(file.Path, "_test.go") }

func isImportableGo(file *File) bool {
	return isGo(file) && !isGoTest(file) && file.Package != "main" && file.Omitted == ""
}

// imported is what an import resolves to: some files, and perhaps one name in them.
type imported struct {
	files  []*File
	member string
	// isDefault is as in [parse.Import].
	isDefault bool
}

func (m *modules) resolve(from *File, statement parse.Import) imported {
	target := m.resolver.Resolve(from.Path, statement)
	return imported{files: m.filesAt(from, target.Path), member: target.Member, isDefault: statement.IsDefault}
}

// find returns the one file, or for Go the package, that a name means in a file.
func (m *modules) find(from *File, name string) []*File {
	return m.filesAt(from, m.resolver.Find(from.Path, name))
}

func (m *modules) filesAt(from *File, found string) []*File {
	if isGo(from) {
		return m.goPackages[found]
	}
	if file := m.index.File(found); file != nil {
		return []*File{file}
	}
	return nil
}
