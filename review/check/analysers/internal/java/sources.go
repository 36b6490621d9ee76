package java

// This file finds the source roots from the packages that files declare, so that no build file has to be understood.

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// source is one Java file.
type source struct {
	path, text string
	// root is the source root: the folder in which the package's folders start, or the file's own folder if its path
	// does not match its package.
	root, pkg string
	isUTF8    bool
}

// packageClause skips the comments before it, and the annotations of a package-info.java.
var packageClause = regexp.MustCompile(`^(?:\s|//.*|/\*(?s:.*?)\*/|@.*)*package\s+([^\s;]+)\s*;`)

func newSource(file string, data []byte) *source {
	s := &source{path: file, text: string(data), root: path.Dir(file), isUTF8: utf8.Valid(data)}
	if match := packageClause.FindStringSubmatch(strings.TrimPrefix(s.text, byteOrderMark)); match != nil {
		s.pkg = match[1]
	}
	if root, fits := strings.CutSuffix("/"+s.root, "/"+strings.ReplaceAll(s.pkg, ".", "/")); fits {
		s.root = path.Clean("." + root)
	}
	return s
}

// name is the simple name of the file's class.
func (s *source) name() string { return strings.TrimSuffix(path.Base(s.path), ".java") }

func (s *source) fullName() string { return qualify(s.pkg, s.name()) }

func qualify(pkg, name string) string { return strings.TrimPrefix(pkg+"."+name, ".") }

// sources are the Java files of the base or the head.
type sources struct {
	list   []*source
	byPath map[string]*source
	roots  []string
	// byFullName has several files for a class that more than one root declares.
	byFullName map[string][]*source
}

const byteOrderMark = "\uFEFF"

// readSources also takes the byte order mark off each file in the copy. Eclipse's compiler accepts one, and javac does not.
func readSources(in *tool.Workspace) (*sources, error) {
	all := &sources{byPath: map[string]*source{}, byFullName: map[string][]*source{}}
	for _, file := range in.Files {
		if path.Ext(file) != ".java" {
			continue
		}
		data, err := in.Read(file)
		if err != nil {
			return nil, err
		}
		if rest, hasMark := bytes.CutPrefix(data, []byte(byteOrderMark)); hasMark {
			if err := os.WriteFile(filepath.Join(in.Dir, file), rest, 0o600); err != nil {
				return nil, err
			}
		}
		next := newSource(file, data)
		all.list, all.roots = append(all.list, next), append(all.roots, next.root)
		all.byPath[file] = next
		all.byFullName[next.fullName()] = append(all.byFullName[next.fullName()], next)
	}
	slices.Sort(all.roots)
	all.roots = slices.Compact(all.roots)
	return all, nil
}

// changedSources returns the Java files that the change edits or removes, as they were before it.
func changedSources(in *tool.Workspace) (olds []*source, _ error) {
	for _, file := range in.Changed {
		if path.Ext(file) != ".java" {
			continue
		}
		data, err := in.Before(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		olds = append(olds, newSource(file, data))
	}
	return olds, nil
}

// nearness ranks the roots in which the code of one root looks for a class.
type nearness int

const (
	sameRoot nearness = iota
	// sameModule is the main code of the module that the root is in.
	sameModule
	elsewhere
	// hidden is the test code of any other root. It is not searched, since it may contain fakes with the names of real
	// classes.
	hidden
)

func nearnessOf(root, from string) nearness {
	module, _, isInModule := strings.Cut("/"+from, "/src/")
	switch {
	case root == from:
		return sameRoot
	case isInModule && "/"+root == module+"/src/main/java":
		return sameModule
	case testpath.IsTest(root + "/"):
		return hidden
	default:
		return elsewhere
	}
}

// searchPath lists the roots that one root sees, the nearest first.
func (s *sources) searchPath(from string) []string {
	roots := slices.DeleteFunc(slices.Clone(s.roots), func(root string) bool { return nearnessOf(root, from) == hidden })
	slices.SortStableFunc(roots, func(a, b string) int { return cmp.Compare(nearnessOf(a, from), nearnessOf(b, from)) })
	return roots
}

// ambiguous lists the files of other modules whose class is declared more than once. Only the build knows which is meant.
func (s *sources) ambiguous(from string) (files []string) {
	for _, next := range s.list {
		if len(s.byFullName[next.fullName()]) > 1 && nearnessOf(next.root, from) == elsewhere {
			files = append(files, next.path)
		}
	}
	return files
}
