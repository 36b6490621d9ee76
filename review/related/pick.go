package related

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

const (
	maxPieces = 24
	// maxUsesInFile stops a file with many uses from crowding out the other files.
	maxUsesInFile = 2
	// A name that appears in at most rareName files usually means the same thing in all of them.
	rareName = 8
	// A name of at least distinctiveLength bytes usually means the same thing in linked files (see linkedTo).
	distinctiveLength = 8
	// Words up to longestKeyword bytes may be keywords, which also count as rare in a small project.
	longestKeyword = 5
)

// A piece is an excerpt with the reason to show it.
type piece struct {
	excerpt
	relation review.Relation
	// uses is the name whose use the excerpt shows, if any.
	uses string
}

// To returns the code related to a changed file, the most relevant first. Some of it may be in the file itself, for a
// model that sees only part of the file. If coupled is set, the result ends with outlines of the files that share the
// most calls with this file.
func (f *Finder) To(file string, coupled bool) []check.Related {
	if f == nil || f.needs[file] == nil {
		return nil
	}
	p := picker{f, f.needs[file], f.relatives.Of(file, f.needs[file].touched), f.scan.linkedTo(f.needs[file])}
	called, alsoCalled := p.definitions()
	callers, tests := p.users()
	var all []check.Related
	var shown []excerpt
	for _, next := range slices.Concat(inTurns(p.leftBehind(), called, callers, tests), alsoCalled, p.ownDefinitions()) {
		if len(all) == maxPieces || slices.ContainsFunc(shown, next.overlaps) {
			continue
		}
		related := f.related(next)
		related.MayBreak = next.relation == review.UsesRemoved || p.needs.redeclared[next.uses]
		all, shown = append(all, related), append(shown, next.excerpt)
	}
	if test := p.namesakeTest(); test != nil && len(tests) == 0 {
		all = append(all, f.outline(test, review.Test))
	}
	for _, relative := range p.relatives {
		if coupled && relative.Relation == graph.Coupled && f.sources[relative.Path] != nil {
			all = append(all, f.outline(f.sources[relative.Path], review.Coupled))
		}
	}
	return all
}

func (f *Finder) related(p piece) check.Related {
	name := cmp.Or(p.name, path.Base(p.of.path))
	return check.Related{
		Context: review.Context{Relation: p.relation, Path: p.of.path, Name: name, Line: p.first},
		Lines:   p.cutFrom(f.maskedLines(p.of)),
	}
}

func (f *Finder) outline(of *source, relation review.Relation) check.Related {
	return check.Related{
		Context: review.Context{Relation: relation, Path: of.path, Name: path.Base(of.path), Line: 1},
		Lines:   of.outlineFrom(f.maskedLines(of)),
	}
}

// inTurns takes one from each list, then a second from each, and so on.
func inTurns(lists ...[]piece) (all []piece) {
	for turn := range maxPieces {
		for _, list := range lists {
			if turn < len(list) {
				all = append(all, list[turn])
			}
		}
	}
	return all
}

// picker chooses the pieces for one changed file.
type picker struct {
	finder    *Finder
	needs     *needs
	relatives []graph.Relative
	isLinked  func(other string) bool
}

// others returns the changed file's candidates that were parsed.
func (p picker) others() (sources []*source) {
	for _, file := range p.finder.candidates[p.needs.path] {
		if parsed := p.finder.sources[file]; parsed != nil {
			sources = append(sources, parsed)
		}
	}
	return sources
}

// meansTheSame reports whether a name in another file probably refers to the same thing as in the changed file. A short
// name that appears in many files, such as Get, could just as well be a library's.
func (p picker) meansTheSame(name string, other *source) bool {
	return len(p.finder.scan.filesWith[name]) <= rareName || len(name) >= distinctiveLength && p.isLinked(other.path)
}

// definitions returns the definitions that the added lines name, and then the others that the changed functions call.
func (p picker) definitions() (named, alsoCalled []piece) {
	resolved := map[string]bool{}
	for _, relative := range p.relatives {
		in := p.finder.sources[relative.Path]
		if relative.Relation != graph.Callee || in == nil {
			continue
		}
		for _, d := range in.definitions {
			switch {
			case d.name != relative.Name || d.line != relative.Line:
			case slices.Contains(p.needs.used, d.name):
				named, resolved[d.name] = append(named, piece{excerpt: in.excerptOf(d), relation: review.Callee}), true
			default:
				alsoCalled = append(alsoCalled, piece{excerpt: in.excerptOf(d), relation: review.Callee})
			}
		}
	}
	for _, name := range p.needs.used {
		definers := p.finder.definers[name]
		if resolved[name] || len(definers) != 1 || !slices.Contains(p.others(), definers[0]) {
			continue
		}
		// Non-test code cannot use a definition from a test file.
		in := definers[0]
		if p.meansTheSame(name, in) && (testpath.IsTest(p.needs.path) || !testpath.IsTest(in.path)) {
			named = append(named, definitionsOf(name, in, review.Definition)...)
		}
	}
	return named, alsoCalled
}

func definitionsOf(name string, in *source, relation review.Relation) (pieces []piece) {
	for _, d := range in.definitions {
		if d.name == name && len(pieces) < maxUsesInFile {
			pieces = append(pieces, piece{excerpt: in.excerptOf(d), relation: relation})
		}
	}
	return pieces
}

// ownDefinitions returns the unchanged definitions in the changed file itself that the added lines name.
func (p picker) ownDefinitions() (pieces []piece) {
	own := p.finder.sources[p.needs.path]
	for _, name := range p.needs.used {
		if own != nil && own.defines(name) {
			pieces = append(pieces, definitionsOf(name, own, review.Definition)...)
		}
	}
	return slices.DeleteFunc(pieces, func(next piece) bool {
		at, _ := slices.BinarySearch(p.needs.touched, next.first)
		return at < len(p.needs.touched) && p.needs.touched[at] <= next.last
	})
}

// users returns the code that uses the changed definitions, with uses in tests listed separately.
func (p picker) users() (callers, tests []piece) {
	for _, other := range p.others() {
		var found []piece
		for _, name := range p.needs.changed {
			isOnlyOurs := len(p.finder.definers[name]) == 1 && p.meansTheSame(name, other)
			for _, line := range other.usesOf(name) {
				if !notAUse.MatchString(other.lines[line-1]) && (isOnlyOurs || p.calls(other, line)) {
					found = withUse(found, other, name, line, review.Caller)
				}
			}
		}
		if !testpath.IsTest(other.path) {
			callers = append(callers, found...)
			continue
		}
		for _, use := range found {
			tests = append(tests, piece{use.excerpt, review.Test, use.uses})
		}
	}
	return callers, tests
}

// calls reports whether the call graph shows that the function around a line calls a changed function.
func (p picker) calls(other *source, line int) bool {
	return slices.ContainsFunc(p.relatives, func(r graph.Relative) bool {
		return r.Relation == graph.Caller && r.Path == other.path && r.Line <= line && line <= r.EndLine
	})
}

// leftBehind returns the code that still names what the change has removed or renamed.
func (p picker) leftBehind() (pieces []piece) {
	// Skip a removed word that is short, common or defined elsewhere: the changed file was probably not its owner.
	ownWords := slices.DeleteFunc(slices.Clone(p.needs.vanished), func(word string) bool {
		return len(word) <= longestKeyword || len(p.finder.scan.filesWith[word]) > rareName || len(p.finder.definers[word]) > 0
	})
	for _, other := range p.others() {
		var found []piece
		for _, name := range slices.Concat(p.needs.lost, ownWords) {
			if other.defines(name) || !p.meansTheSame(name, other) && !p.isLinked(other.path) {
				continue
			}
			for _, line := range other.usesOf(name) {
				found = withUse(found, other, name, line, review.UsesRemoved)
			}
		}
		pieces = append(pieces, found...)
	}
	return pieces
}

// withUse adds the lines around a use to those that have been found in one file.
func withUse(found []piece, in *source, name string, line int, relation review.Relation) []piece {
	if len(found) == maxUsesInFile {
		return found
	}
	use := piece{in.around(line), relation, name}
	if slices.ContainsFunc(found, func(known piece) bool { return known.overlaps(use.excerpt) }) {
		return found
	}
	return append(found, use)
}

// namesakeTest returns the test that is named after the file, or nil.
func (p picker) namesakeTest() *source {
	for _, other := range p.others() {
		if testpath.IsTest(other.path) && testedStem(other.path) == strings.ToLower(stemOf(p.needs.path)) {
			return other
		}
	}
	return nil
}
