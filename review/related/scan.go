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

// A scan says which files hold each of some words.
type scan struct {
	// holders lists paths, the nearest first.
	holders map[string][]string
	sizes   map[string]int
	// partial is set if some files were not read.
	partial bool
}

// scanFor reads the files in their order.
func scanFor(ctx context.Context, source graph.Source, paths, words []string) (*scan, error) {
	found := &scan{holders: map[string][]string{}, sizes: map[string]int{}}
	// The word is looked up here, so that no key of holders keeps a file's text in memory.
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
			if known := found.holders[word]; len(known) == 0 || known[len(known)-1] != file {
				found.holders[word] = append(known, file)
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

// readAhead reads files in order, up to the limit of a scan, while the earlier ones are scanned. The caller takes all.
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

// nearestFirst orders paths by how many folders they have in common with any of some others.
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

// linkedTo gives a test for the files that lie beside this one, or may import it, or be imported by it.
func (s *scan) linkedTo(n *needs) func(other string) bool {
	importers := map[string]bool{}
	for _, name := range importNames(n.path) {
		for _, file := range s.holders[name] {
			importers[file] = true
		}
	}
	isNamed := func(name string) bool { return n.words[strings.ToLower(name)] }
	return func(other string) bool {
		return importers[other] || path.Dir(other) == path.Dir(n.path) || slices.ContainsFunc(importNames(other), isNamed)
	}
}

// candidates orders the files that may bear on a changed one, the likeliest first.
// A word counts for less the more files hold it.
func (s *scan) candidates(n *needs) []string {
	const (
		// A file that uses what the change defines is worth more than one that uses the same things as the change.
		definedWeight = 3
		linkedWeight  = 10
	)
	scores := map[string]float64{}
	add := func(words []string, weight float64) {
		for _, word := range words {
			for _, file := range s.holders[word] {
				scores[file] += weight / float64(len(s.holders[word]))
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
