package imports

import (
	"iter"
	"path"
	"slices"
	"sort"
	"strings"
)

// pathSet is a project's paths, sorted.
type pathSet []string

func (s pathSet) has(file string) bool {
	_, found := slices.BinarySearch(s, file)
	return found
}

func (s pathSet) startingWith(prefix string) []string {
	first, _ := slices.BinarySearch(s, prefix)
	rest := s[first:]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i], prefix) })]
}

func (s pathSet) hasFolder(folder string) bool { return len(s.startingWith(folder+"/")) > 0 }

// withStem lists the files that have this path, followed by any extensions.
func (s pathSet) withStem(stem string) []string { return s.startingWith(stem + ".") }

// stemOf is a path without its last extension.
func stemOf(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// namesOf returns the paths by which a file is imported: its stem and, for a file such as __init__.py, its folder.
func namesOf(file, folderFile string) []string {
	stem := stemOf(file)
	if path.Base(stem) == folderFile {
		return []string{stem, path.Dir(file)}
	}
	return []string{stem}
}

// tailsOf yields each way to cut a path in two, the folder first: "a/b" yields "." and "a/b", then "a" and "b".
func tailsOf(full string) iter.Seq2[string, string] {
	return func(yield func(start, tail string) bool) {
		if !yield(".", full) {
			return
		}
		for i := range len(full) {
			if full[i] == '/' && !yield(full[:i], full[i+1:]) {
				return
			}
		}
	}
}
