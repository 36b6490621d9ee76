package review

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// nearbyLines is how many non-blank lines on each side form the surroundings of a line that is outside any definition.
const nearbyLines = 5

// Definitions returns the line ranges of a text's outermost functions, in order and without overlaps.
type Definitions func(lines []string) []change.LineRange

// A site identifies a line by the code around it instead of by its number.
// It stays the same when that code moves, and changes when that code is edited.
type site struct {
	surroundings
	// offset counts the lines from the start of the surroundings.
	offset int
}

// surroundings are the definition around a line or, outside any, the lines nearby.
type surroundings struct {
	text [sha256.Size]byte
	// copy numbers identical surroundings within one file, to tell them apart.
	copy int
}

// sites contains the site of every line of a file.
type sites struct {
	lines       []site
	definitions []change.LineRange
	known       map[surroundings]bool
}

// sitesOf computes the site of each line. The added argument lists the line numbers that the change added, in order.
func sitesOf(lines []string, definitions []change.LineRange, added []int) sites {
	var stretches []stretch
	next := 1
	for _, definition := range definitions {
		stretches = append(stretches, looseStretches(lines, next, definition.Start-1)...)
		stretches = append(stretches, stretch{definition, hashLines(lines[definition.Start-1:definition.End], 0)})
		next = definition.End + 1
	}
	stretches = append(stretches, looseStretches(lines, next, len(lines))...)

	// Existing code gets its copy numbers first. Otherwise a new copy pasted above the original would take over the
	// original's site, and with it the original's waivers.
	var old, fresh []stretch
	for _, s := range stretches {
		if at, _ := slices.BinarySearch(added, s.lines.Start); at < len(added) && added[at] <= s.lines.End {
			fresh = append(fresh, s)
		} else {
			old = append(old, s)
		}
	}
	all := sites{lines: make([]site, len(lines)), definitions: definitions, known: map[surroundings]bool{}}
	copies := map[[sha256.Size]byte]int{}
	for _, s := range slices.Concat(old, fresh) {
		around := surroundings{text: s.text, copy: copies[s.text]}
		copies[s.text]++
		all.known[around] = true
		for line := s.lines.Start; line <= s.lines.End; line++ {
			all.lines[line-1] = site{around, line - s.lines.Start}
		}
	}
	return all
}

// A stretch is a run of lines that have the same surroundings.
type stretch struct {
	lines change.LineRange
	text  [sha256.Size]byte
}

// looseStretches splits lines that are outside any definition into stretches.
// Each non-blank line, with the blank lines below it, is one stretch.
func looseStretches(lines []string, first, last int) []stretch {
	var stretches []stretch
	var texts []string
	for line := first; line <= last; line++ {
		if len(stretches) == 0 || strings.TrimSpace(lines[line-1]) != "" {
			stretches = append(stretches, stretch{lines: change.LineRange{Start: line}})
			texts = append(texts, lines[line-1])
		}
		stretches[len(stretches)-1].lines.End = line
	}
	for i := range stretches {
		from := max(i-nearbyLines, 0)
		stretches[i].text = hashLines(texts[from:min(i+nearbyLines+1, len(texts))], i-from)
	}
	return stretches
}

// hashLines hashes lines, ignoring trailing whitespace, together with centre: the index of the line
// that the others surround.
func hashLines(lines []string, centre int) [sha256.Size]byte {
	text := fmt.Appendln(nil, centre)
	for _, line := range lines {
		text = append(text, strings.TrimRight(line, " \t")...)
		text = append(text, '\n')
	}
	return sha256.Sum256(text)
}

// id computes [Finding.ID] for a range of lines. Waivers store it, so the hash's inputs must not change.
func (s sites) id(path string, origin Origin, severity Severity, line, endLine int) string {
	text := []byte(strings.Join([]string{path, string(origin.Category), origin.kind(), string(severity), ""}, "\x00"))
	spanned := s.lines[line-1 : endLine]
	text = binary.BigEndian.AppendUint32(text, uint32(spanned[0].offset))
	text = binary.BigEndian.AppendUint32(text, uint32(len(spanned)))
	for i, own := range spanned {
		if i == 0 || own.surroundings != spanned[i-1].surroundings {
			text = append(text, own.text[:]...)
			text = binary.BigEndian.AppendUint32(text, uint32(own.copy))
		}
	}
	sum := sha256.Sum256(append(text, origin.Key...))
	return hex.EncodeToString(sum[:idLength/2])
}

// definitionAt returns the definition that contains a line, or the zero range.
func (s sites) definitionAt(line int) change.LineRange {
	at, _ := slices.BinarySearchFunc(s.definitions, line, func(d change.LineRange, line int) int { return d.End - line })
	if at < len(s.definitions) && s.definitions[at].Start <= line {
		return s.definitions[at]
	}
	return change.LineRange{}
}
