package related

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
)

// maxScannedBytes bounds what one search reads. In a larger project, the furthest files are left out.
const maxScannedBytes = 64 << 20

// A scan records which files contain each of a set of words.
type scan struct {
	// filesWith maps a word to the files that contain it, the nearest first.
	filesWith map[string][]string
	sizes     map[string]int
	// partial is set if some files were not read.
	partial bool
}

// scanFor searches paths, in order, for the words.
func scanFor(ctx context.Context, source graph.Source, paths, words []string) (*scan, error) {
	found := &scan{filesWith: map[string][]string{}, sizes: map[string]int{}}
	// wanted maps each word to itself. Its values become the keys of filesWith, because a key that was a substring of a
	// file's text would keep the full text in memory.
	wanted := map[string]string{}
	for _, word := range words {
		wanted[word] = word
	}
	for next := range readAhead(ctx, source, paths) {
		file := next.path
		found.sizes[file] = len(next.text)
		found.partial = found.partial || next.omitted == parse.Unreadable
		for word := range wordsIn(next.text) {
			word, isWanted := wanted[word]
			if !isWanted {
				continue
			}
			if known := found.filesWith[word]; len(known) == 0 || known[len(known)-1] != file {
				found.filesWith[word] = append(known, file)
			}
		}
	}
	found.partial = found.partial || len(found.sizes) < len(paths)
	return found, ctx.Err()
}

type fileText struct {
	path, text string
	omitted    parse.Omission
}

// readAhead reads files in order, up to maxScannedBytes, while the caller scans the earlier ones. The caller must drain
// the channel, or the goroutine leaks.
func readAhead(ctx context.Context, source graph.Source, paths []string) <-chan fileText {
	const ahead = 16
	texts := make(chan fileText, ahead)
	go func() {
		defer close(texts)
		read := 0
		for _, file := range paths {
			if ctx.Err() != nil || read > maxScannedBytes {
				return
			}
			text, omitted := source.Text(file)
			read += len(text)
			texts <- fileText{file, text, omitted}
		}
	}()
	return texts
}

// nearestFirst sorts paths by the depth of the deepest folder that they share with any of others, deepest first.
func nearestFirst(paths, others []string) []string {
	depths := map[string]int{}
	for _, other := range others {
		for dir := path.Dir(other); dir != "."; dir = path.Dir(dir) {
			depths[dir] = strings.Count(dir, "/") + 1
		}
	}
	shared := map[string]int{}
	for _, file := range paths {
		for dir := path.Dir(file); dir != "." && shared[file] == 0; dir = path.Dir(dir) {
			shared[file] = depths[dir]
		}
	}
	return slices.SortedFunc(slices.Values(paths), func(a, b string) int {
		return cmp.Or(shared[b]-shared[a], cmp.Compare(a, b))
	})
}

// sought lists the words to scan for on behalf of one file.
func (n *needs) sought() []string {
	return slices.Concat(n.changed, n.lost, n.vanished, n.used, importNames(n.path))
}

// linkedTo returns a function that reports whether another file is linked to the changed file: it is in the same
// folder, or either file may import the other.
func (s *scan) linkedTo(n *needs) func(other string) bool {
	importers := map[string]bool{}
	for _, name := range importNames(n.path) {
		for _, file := range s.filesWith[name] {
			importers[file] = true
		}
	}
	isNamed := func(name string) bool { return n.words[strings.ToLower(name)] }
	return func(other string) bool {
		return importers[other] || path.Dir(other) == path.Dir(n.path) || slices.ContainsFunc(importNames(other), isNamed)
	}
}

// candidates ranks the files that may be related to a changed file, the most likely first. The more files contain a
// word, the less it counts.
func (s *scan) candidates(n *needs) []string {
	const (
		// A file that uses what the change defines is worth more than one that uses the same things as the change.
		definedWeight = 3
		linkedWeight  = 10
	)
	scores := map[string]float64{}
	add := func(words []string, weight float64) {
		for _, word := range words {
			for _, file := range s.filesWith[word] {
				scores[file] += weight / float64(len(s.filesWith[word]))
			}
		}
	}
	add(n.used, 1)
	add(slices.Concat(n.changed, n.lost, n.vanished), definedWeight)
	isLinked := s.linkedTo(n)
	for file := range scores {
		switch {
		case file == n.path || familyOf(file) != n.family:
			delete(scores, file)
		case isLinked(file):
			scores[file] *= linkedWeight
		}
	}
	return slices.SortedFunc(maps.Keys(scores), func(a, b string) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b))
	})
}
