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
	"github.com/orangu/orangu/graph/parse"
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

// blocks gives a group for each run that has copies.
func (s Search) blocks(ctx context.Context) (groups []Group) {
	files := slices.DeleteFunc(slices.Clone(s.Index.Files), func(file *graph.File) bool {
		return len(file.Code.Hashes) == 0 || isGenerated(file) || s.leavesOut(file)
	})
	// What a branch has changed comes last, so that it is reported against each thing that it copies.
	slices.SortStableFunc(files, func(a, b *graph.File) int { return min(len(s.touched(a)), 1) - min(len(s.touched(b)), 1) })
	lines := 0
	for _, file := range files {
		lines += len(file.Code.Hashes)
	}
	seen, groupOf := make(map[uint64]origin, lines), map[run]int{}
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
			group.Copies = append(group.Copies, Copy{Function: other.public(), Likeness: Likeness{1, 1}, saves: float64(other.end - other.start)})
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
func copiesIn(files []*graph.File, number int32, seen map[uint64]origin) iter.Seq2[run, run] {
	return func(yield func(original, other run) bool) {
		file, reported := files[number], 0
		// A line means something else in another language.
		family := uint64(crc32.ChecksumIEEE([]byte(file.Language().Family)))
		for start, hash := range windows(file.Code) {
			hash ^= family
			first, isKnown := seen[hash]
			if !isKnown {
				seen[hash] = origin{number, int32(start)}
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
func windows(code parse.CodeLines) iter.Seq2[int, uint64] {
	const prime = 0x9E3779B97F4A7C15
	return func(yield func(int, uint64) bool) {
		for start := range code.Hashes {
			var hash uint64
			end, tokens := start, 0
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
