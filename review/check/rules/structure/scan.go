package structure

import (
	"cmp"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/orangu/orangu/graph/parse"
)

// This file finds an expression in a part of a text. A rule asks about the rest of a function or of the file
// once for each match, so reading all of that each time would take quadratic time.
// A short part is simply read. In a long one, each branch (top-level alternative) of the expression is searched for
// separately:
//
//   - A branch that includes a capture's text is tried only around the places where that text occurs.
//   - A stretch that is known not to match is not read again.
//   - A branch that can span any number of lines is read in full, but only once for each part.

// shortBytes is the length up to which a part is searched directly, with no optimization.
const shortBytes = 512

// notFound is the offset returned when there is no match.
const notFound = -1

// scanner looks for one branch, with its captures filled in, in one text.
type scanner struct {
	source *source
	regexp *regexp.Regexp
	// cleared is a span that has already been searched without a match.
	cleared span
	answers map[span]int
}

// find returns the offset of an expression's first match in a part of the code, or notFound. The expression sees only
// that part, so its anchors match at the part's ends.
func (m *match) find(e *expression, part span) int {
	if e.fixed != nil && part.length() <= shortBytes {
		return m.source.read(e.fixed, part)
	}
	first := notFound
	for _, b := range e.branches() {
		at := m.findBranch(b, part)
		if at != notFound && (first == notFound || at < first) {
			first = at
		}
	}
	return first
}

// has reports whether an expression matches in a part of the code.
func (m *match) has(e *expression, part span) bool { return m.find(e, part) != notFound }

// nodeHas reports whether an expression matches in a node. A nil expression matches nothing.
func (m *match) nodeHas(e *expression, n parse.Node) bool {
	return e != nil && m.has(e, m.source.spanOf(n))
}

func (m *match) findBranch(b branch, part span) int {
	s := m.source
	var quoted string
	if capture, found := m.capture(b.quoted); found {
		quoted = m.text(capture)
	}
	if part.length() <= shortBytes {
		if !strings.Contains(s.code[part.start:part.end], quoted) {
			return notFound
		}
		return s.read(m.scannerFor(b).regexp, part)
	}
	places, isQuoting := s.placesOf(quoted, part)
	if isQuoting && len(places) == 0 {
		return notFound
	}
	scan := m.scannerFor(b)
	if at, known := scan.answers[part]; known {
		return at
	}
	// The text of a capture may span several lines, which adds to the reach.
	reach := b.reach + strings.Count(scan.regexp.String(), "\n")
	if reach >= unbounded {
		scan.answers[part] = scan.inFull(part)
	} else {
		scan.answers[part] = scan.inPieces(part, reach, places)
	}
	return scan.answers[part]
}

func (m *match) scannerFor(b branch) *scanner {
	s := m.source
	text, compiled := b.template, b.fixed
	if compiled == nil {
		text = m.fill(text)
		s.work.steps += len(text)
	}
	if known, exists := s.scanners[text]; exists {
		return known
	}
	if compiled == nil {
		s.work.steps += compileSteps
		compiled = compileOrMatchNothing(text)
	}
	// Limit the cache: a compiled expression takes kilobytes, and a large file has many names.
	const maxScanners = 20_000
	if len(s.scanners) == maxScanners {
		clear(s.scanners)
	}
	s.scanners[text] = &scanner{source: s, regexp: compiled, answers: map[span]int{}}
	return s.scanners[text]
}

// read runs a regular expression over a part, and counts that as work.
func (s *source) read(wanted *regexp.Regexp, part span) int {
	s.work.steps += part.length() + 1
	if s.work.isExhausted() {
		return notFound
	}
	return placeOf(wanted.FindStringIndex(s.code[part.start:part.end]), part)
}

func placeOf(found []int, part span) int {
	if found == nil {
		return notFound
	}
	return part.start + found[0]
}

// inFull searches the entire part. It uses a reader so that only the bytes actually read count as work: a branch that
// starts with ^ stops early.
func (scan *scanner) inFull(part span) int {
	s := scan.source
	if s.work.isExhausted() {
		return notFound
	}
	text := strings.NewReader(s.code[part.start:part.end])
	at := placeOf(scan.regexp.FindReaderIndex(text), part)
	s.work.steps += part.length() - text.Len()
	return at
}

// inPieces searches the lines around each offset in places, or all the lines if places is nil.
func (scan *scanner) inPieces(part span, reach int, places []int) int {
	s := scan.source
	// ^, $ and \b treat the ends of the part as the ends of the text, so scan.cleared does not apply there. Always
	// search the head and the tail.
	head := s.linesAround(span{part.start, part.start}, reach, part)
	tail := s.linesAround(span{part.end, part.end}, reach, part)
	if at := s.read(scan.regexp, head); at == part.start {
		return at
	}
	if part.start < scan.cleared.start || part.start > scan.cleared.end {
		scan.cleared = span{part.start, part.start}
	}
	for from := scan.cleared.end; from < part.end && !s.work.isExhausted(); {
		piece := span{from, min(from+shortBytes, part.end)}
		if places != nil {
			next, _ := slices.BinarySearch(places, from)
			if next == len(places) {
				break
			}
			piece = span{places[next], places[next] + 1}
		}
		lines := s.linesAround(piece, reach, part)
		if at := s.read(scan.regexp, lines); at != notFound {
			// Search again around the match, in case an earlier match was missed because it ran past the end of these
			// lines.
			if earliest := s.read(scan.regexp, s.linesAround(span{at, at}, reach, part)); earliest != notFound {
				return earliest
			}
		}
		from = piece.end
		if lines.end < part.end {
			scan.cleared.end = from
		}
	}
	return s.read(scan.regexp, tail)
}

// linesAround extends a piece to full lines, and then by count non-blank lines on each side, staying within part.
func (s *source) linesAround(piece span, count int, part span) span {
	lineStart := func(offset int) int { return max(s.lineNear(offset).start, part.start) }
	lineEnd := func(offset int) int { return min(s.lineNear(offset).end, part.end) }
	wide := span{lineStart(piece.start), lineEnd(piece.end)}
	for range count {
		before := strings.TrimRightFunc(s.code[part.start:wide.start], unicode.IsSpace)
		after := strings.TrimLeftFunc(s.code[wide.end:part.end], unicode.IsSpace)
		wide = span{lineStart(part.start + len(before)), lineEnd(part.end - len(after))}
	}
	return wide
}

// lineNear returns the line that contains a byte, without its line feed. For a very long line, as in minified code, it
// returns only the bytes near the offset, since every match would otherwise read the full line.
func (s *source) lineNear(offset int) span {
	const longLineBytes, nearBytes = 2000, 100
	line := s.line(s.lineAt(offset))
	line.end = max(offset, line.start+len(strings.TrimSuffix(s.code[line.start:line.end], "\n")))
	if line.length() > longLineBytes {
		return span{max(line.start, offset-nearBytes), min(line.end, offset+nearBytes)}
	}
	return line
}

// placesOf returns the sorted offsets, within a part, of whichever word of text is rarest there. hasWord is false if
// text contains no word.
func (s *source) placesOf(text string, part span) (places []int, hasWord bool) {
	s.work.visits += len(text)
	var candidates [][]int
	for _, word := range wordsIn(text) {
		all := s.words()[word]
		first, _ := slices.BinarySearch(all, part.start)
		last, _ := slices.BinarySearch(all, part.end)
		candidates = append(candidates, all[first:last])
	}
	if candidates == nil {
		return nil, false
	}
	return slices.MinFunc(candidates, func(a, b []int) int { return cmp.Compare(len(a), len(b)) }), true
}

// words returns the offsets of each word in the code.
func (s *source) words() map[string][]int {
	if s.wordPlaces == nil {
		s.wordPlaces = map[string][]int{}
		for place, word := range wordsIn(s.code) {
			s.wordPlaces[word] = append(s.wordPlaces[word], place)
		}
	}
	return s.wordPlaces
}

// wordsIn yields each run of \w characters, with its offset.
func wordsIn(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := 0
		for end := range len(text) + 1 {
			if end < len(text) && syntax.IsWordChar(rune(text[end])) {
				continue
			}
			if end > start && !yield(start, text[start:end]) {
				return
			}
			start = end + 1
		}
	}
}
