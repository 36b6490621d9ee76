package imports

import "path"

// folderFiles holds, by family, the stem of the file that stands for its folder.
var folderFiles = map[string]string{"rust": "mod", "lua": "init"}

// otherFinder serves the languages whose search paths lie in build files that we do not read. It matches an import's
// name against the ends of paths.
type otherFinder struct {
	folderFile string
	// byPath indexes the files by path, with and without the extension. byTail indexes them by each suffix of those paths.
	byPath, byTail map[string][]string
}

func newOtherFinder(family string) *otherFinder {
	return &otherFinder{folderFile: folderFiles[family], byPath: map[string][]string{}, byTail: map[string][]string{}}
}

func (f *otherFinder) add(file string) {
	for _, full := range append(namesOf(file, f.folderFile), file) {
		f.byPath[full] = append(f.byPath[full], file)
		for _, tail := range tailsOf(full) {
			f.byTail[tail] = append(f.byTail[tail], file)
		}
	}
}

// candidates looks beside the importer, then at the top, and then anywhere.
func (f *otherFinder) candidates(from, name string) [][]string {
	beside := path.Join(path.Dir(from), name)
	if isRelative(name) {
		return [][]string{f.byPath[beside], f.byPath[stemOf(beside)]}
	}
	return [][]string{f.byPath[beside], f.byPath[name], f.byTail[name]}
}

func (*otherFinder) isCertain(_, _, _ string) bool { return false }
