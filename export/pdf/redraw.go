package pdf

// The PDF library can embed only a single-font file with TrueType outlines, but most system fonts for Chinese, Japanese
// and Korean are collections with PostScript outlines. This file copies the characters in use into a new TrueType font.
// The tables follow the OpenType specification.

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

const (
	unitsPerEm      = 1000
	ascent, descent = 880, -120
)

// point is a point on a glyph's outline, or the control point of the curve between its neighbours.
type point struct {
	x, y      float64
	onOutline bool
}

// towards interpolates between p (share 0) and other (share 1).
func (p point) towards(other point, share float64) point {
	return point{x: p.x + (other.x-p.x)*share, y: p.y + (other.y-p.y)*share}
}

// contoursOf converts a glyph's segments to TrueType contours. A cubic curve is approximated by two quadratic curves;
// the error is too small to see in print.
func contoursOf(segments sfnt.Segments) (contours [][]point) {
	for _, segment := range segments {
		var p [3]point
		for i, argument := range segment.Args {
			// The font's y grows upwards.
			p[i] = point{x: float64(argument.X) / 64, y: -float64(argument.Y) / 64}
		}
		if segment.Op == sfnt.SegmentOpMoveTo {
			contours = append(contours, nil)
		}
		contour := &contours[len(contours)-1]
		end := p[0]
		switch segment.Op {
		case sfnt.SegmentOpQuadTo:
			*contour = append(*contour, p[0])
			end = p[1]
		case sfnt.SegmentOpCubeTo:
			start := (*contour)[len(*contour)-1]
			*contour = append(*contour, start.towards(p[0], 0.75), p[2].towards(p[1], 0.75))
			end = p[2]
		}
		end.onOutline = true
		*contour = append(*contour, end)
	}
	return contours
}

// words encodes numbers of 16 bits, signed or not.
func words(numbers ...int) (data []byte) {
	for _, number := range numbers {
		data = binary.BigEndian.AppendUint16(data, uint16(number))
	}
	return data
}

// encodeGlyph returns a glyph's entry in the table glyf, and its left edge.
func encodeGlyph(contours [][]point) (data []byte, left int) {
	var (
		ends, xs, ys []int
		flags        []byte
	)
	for _, contour := range contours {
		for _, p := range contour {
			xs = append(xs, int(math.Round(p.x)))
			ys = append(ys, int(math.Round(p.y)))
			flags = append(flags, 0)
			if p.onOutline {
				flags[len(flags)-1] = 1
			}
		}
		ends = append(ends, len(xs)-1)
	}
	if len(xs) == 0 {
		return nil, 0
	}
	const noInstructions = 0
	data = words(len(contours), slices.Min(xs), slices.Min(ys), slices.Max(xs), slices.Max(ys))
	data = slices.Concat(data, words(ends...), words(noInstructions), flags, differences(xs), differences(ys))
	return padded(data), slices.Min(xs)
}

func differences(coordinates []int) (data []byte) {
	previous := 0
	for _, coordinate := range coordinates {
		data = append(data, words(coordinate-previous)...)
		previous = coordinate
	}
	return data
}

func padded(data []byte) []byte { return append(data, make([]byte, -len(data)&3)...) }

// redraw builds a TrueType font with only the given characters, which must be sorted and fit in 16 bits.
func redraw(source *sfnt.Font, characters []rune) ([]byte, error) {
	// Glyph 0 is the glyph for missing characters, and is left blank.
	var (
		outlines        []byte
		metrics, starts = words(unitsPerEm, 0), make([]byte, 8)
		mostPoints      int
		mostContours    int
		buffer          sfnt.Buffer
	)
	for _, r := range characters {
		index, _ := source.GlyphIndex(&buffer, r) // face.measure has already found this character
		advance, _ := source.GlyphAdvance(&buffer, index, fixed.I(unitsPerEm), font.HintingNone)
		segments, err := source.LoadGlyph(&buffer, index, fixed.I(unitsPerEm), nil)
		if err != nil {
			return nil, err
		}
		contours := contoursOf(segments)
		glyph, left := encodeGlyph(contours)
		outlines = append(outlines, glyph...)
		metrics = append(metrics, words(advance.Round(), left)...)
		starts = binary.BigEndian.AppendUint32(starts, uint32(len(outlines)))
		mostPoints, mostContours = max(mostPoints, len(slices.Concat(contours...))), max(mostContours, len(contours))
	}
	const longStarts = 1
	glyphs, bounds := len(characters)+1, words(-unitsPerEm, -unitsPerEm, 2*unitsPerEm, 2*unitsPerEm)
	return assemble(map[string][]byte{
		"cmap": characterMap(characters),
		"glyf": outlines,
		"head": slices.Concat(words(1, 0, 1, 0, 0, 0, 0x5F0F, 0x3CF5, 0, unitsPerEm),
			make([]byte, 16), bounds, words(0, 8, 2, longStarts, 0)),
		"hhea": slices.Concat(words(1, 0, ascent, descent, 0, 2*unitsPerEm, 0, 0, 2*unitsPerEm, 1), make([]byte, 14), words(glyphs)),
		"hmtx": metrics,
		"loca": starts,
		"maxp": slices.Concat(words(1, 0, glyphs, mostPoints, mostContours, 0, 0, 1), make([]byte, 16)),
		"name": words(0, 0, 6),
		"post": slices.Concat(words(3, 0), make([]byte, 28)),
	}), nil
}

// characterMap builds a format 4 cmap table, with one range for each character plus the required final range at 0xFFFF.
func characterMap(characters []rune) []byte {
	const windows, unicode16, format, last = 3, 1, 4, 0xFFFF
	var codes, shifts []int
	for i, r := range characters {
		codes = append(codes, int(r))
		shifts = append(shifts, i+1-int(r))
	}
	codes = append(codes, last)
	shifts = append(shifts, 1)
	ranges := slices.Concat(words(codes...), words(0), words(codes...), words(shifts...), make([]byte, 2*len(codes)))
	return slices.Concat(words(0, 1, windows, unicode16, 0, 12), words(format, 14+len(ranges), 0, 2*len(codes), 0, 0, 0), ranges)
}

func assemble(tables map[string][]byte) []byte {
	const entryBytes = 16
	directory := words(1, 0, len(tables), 8*entryBytes, 3, (len(tables)-8)*entryBytes)
	start := len(directory) + len(tables)*entryBytes
	var body []byte
	for _, tag := range slices.Sorted(maps.Keys(tables)) {
		// The PDF library works out the checksums when it embeds the font.
		directory = append(directory, tag...)
		for _, field := range []int{0, start + len(body), len(tables[tag])} {
			directory = binary.BigEndian.AppendUint32(directory, uint32(field))
		}
		body = append(body, padded(tables[tag])...)
	}
	return append(directory, body...)
}
