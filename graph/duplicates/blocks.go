package duplicates

// This file finds runs of equal lines, wherever they begin and end.
//
// A window is the shortest run from a line on that is long enough to report. Each window is hashed, and one that has been
// seen before is the start of a copy, which is then extended as far as it goes. So the time is linear, and each
// later occurrence is reported against the first.

import (
	"context"
	"hash/crc32"
	"iter"
	"slices"

	"github.com/orangu/orangu/graph"
)

// A block needs this many lines of code and tokens, and with its blank lines and comments this many lines.
const blockCodeLines, blockTokens, blockLines = 5, 40, 8

// run is some of a file's lines of code, by their indexes.
type run struct {
	file       *graph.File
	start, end int
}

func (r run) firstLine() int { return int(r.file.Code.Numbers[r.start]) }
func (r run) lastLine() int  { return int(r.file.Code.Numbers[r.end-1]) }
func (r run) lines() int     { return r.lastLine() - r.firstLine() + 1 }

// public is named after the innermost symbol that holds all of the run, if there is one.
func (r run) public() Function {
	place := Function{Path: r.file.Path, StartLine: r.firstLine(), EndLine: r.lastLine()}
	for _, symbol := range slices.Backward(r.file.Symbols) {
		if symbol.Line <= place.StartLine && place.EndLine <= symbol.EndLine {
			place.Name, place.Owner = symbol.Name, symbol.Owner
			break
		}
	}
	return place
}

// origin is where a window was first seen.
type origin struct{ file, start int32 }

// sightings holds the origins of the windows so far.
type sightings struct {
	worthKeeping sieve
	first        map[uint64]origin
}

// sieve is a set of hashes that may hold more than was added, and takes a bit for each.
type sieve []uint64

func newSieve(hashes int) sieve { return make(sieve, hashes/4+1) } // 16 bits for each keep it mostly empty

func (s sieve) place(hash uint64) (word *uint64, bit uint64) {
	// The high bits of a hash are the well-mixed ones.
	return &s[(hash>>32)*uint64(len(s))>>32], 1 << (hash >> 26 & 63)
}

func (s sieve) add(hash uint64) {
	word, bit := s.place(hash)
	*word |= bit
}

func (s sieve) mayHold(hash uint64) bool {
	word, bit := s.place(hash)
	return *word&bit != 0
}

// worthKeeping gives the windows that occur twice or, on a branch, in a file that it changes. Most do neither,
// and to remember those would take most of the time and the memory.
func (s Search) worthKeeping(files []*graph.File) sieve {
	if s.Branch != nil {
		files = slices.DeleteFunc(slices.Clone(files), func(file *graph.File) bool { return len(s.touched(file)) == 0 })
	}
	lines := 0
	for _, file := range files {
		lines += len(file.Code.Hashes)
	}
	once, twice := newSieve(lines), newSieve(lines)
	for _, file := range files {
		for _, hash := range windows(file) {
			if once.mayHold(hash) {
				twice.add(hash)
			}
			once.add(hash)
		}
	}
	if s.Branch != nil {
		return once
	}
	return twice
}

// blocks gives a group for each run that has copies.
func (s Search) blocks(ctx context.Context) (groups []Group) {
	files := slices.DeleteFunc(slices.Clone(s.Index.Files), func(file *graph.File) bool {
		return len(file.Code.Hashes) == 0 || s.isGenerated(file) || s.leavesOut(file)
	})
	// What a branch has changed comes last, so that it is reported against each thing that it copies.
	slices.SortStableFunc(files, func(a, b *graph.File) int { return min(len(s.touched(a)), 1) - min(len(s.touched(b)), 1) })
	seen, groupOf := sightings{worthKeeping: s.worthKeeping(files), first: map[uint64]origin{}}, map[run]int{}
	for number := range files {
		if ctx.Err() != nil {
			return nil
		}
		for original, other := range copiesIn(files, int32(number), seen) {
			if s.touches(other) {
				original, other = other, original
			}
			if s.Branch != nil && !s.touches(original) {
				continue
			}
			if _, known := groupOf[original]; !known {
				groupOf[original] = len(groups)
				groups = append(groups, Group{Kind: Blocks, Representative: original.public()})
			}
			group := &groups[groupOf[original]]
			exact := Copy{Function: other.public(), Likeness: Likeness{1, 1}, saves: float64(other.end - other.start)}
			group.Copies = append(group.Copies, exact)
		}
	}
	return groups
}

func (s Search) touched(file *graph.File) []int {
	if s.Branch == nil {
		return nil
	}
	return s.Branch.Touched[file.Path]
}

func (s Search) touches(r run) bool { return anyWithin(s.touched(r.file), r.firstLine(), r.lastLine()) }

// copiesIn yields each run of one file that has been seen before, after that earlier one. It adds the file's windows to seen.
func copiesIn(files []*graph.File, number int32, seen sightings) iter.Seq2[run, run] {
	return func(yield func(original, other run) bool) {
		file, reported := files[number], 0
		for start, hash := range windows(file) {
			if !seen.worthKeeping.mayHold(hash) {
				continue
			}
			first, isKnown := seen.first[hash]
			if !isKnown {
				seen.first[hash] = origin{number, int32(start)}
			}
			if !isKnown || start < reported {
				continue
			}
			original, other := extend(run{file: files[first.file], start: int(first.start)}, run{file: file, start: start})
			if other.end-other.start < blockCodeLines || max(original.lines(), other.lines()) < blockLines {
				continue
			}
			reported = other.end
			if !yield(original, other) {
				return
			}
		}
	}
}

// extend ends two runs where they differ, or where the first would reach the second.
func extend(a, b run) (original, other run) {
	ours, theirs := a.file.Code.Hashes, b.file.Code.Hashes
	if a.file == b.file {
		ours = ours[:b.start]
	}
	a.end, b.end = a.start, b.start
	for a.end < len(ours) && b.end < len(theirs) && ours[a.end] == theirs[b.end] {
		a.end++
		b.end++
	}
	return a, b
}

// windows yields the index of each line that a window starts at, with the window's hash.
func windows(file *graph.File) iter.Seq2[int, uint64] {
	const prime = 0x9E3779B97F4A7C15
	// A line means something else in another language.
	code, family := file.Code, uint64(crc32.ChecksumIEEE([]byte(file.Language().Family)))
	return func(yield func(int, uint64) bool) {
		for start := range code.Hashes {
			hash, end, tokens := family, start, 0
			// Each line has a token, so a window has no more lines than it needs tokens.
			for ; end < len(code.Hashes) && (end-start < blockCodeLines || tokens < blockTokens); end++ {
				hash = (hash + uint64(code.Hashes[end])) * prime
				tokens += int(code.Tokens[end])
			}
			if end-start < blockCodeLines || tokens < blockTokens || !yield(start, hash) {
				return
			}
		}
	}
}
