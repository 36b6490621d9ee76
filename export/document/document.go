// Package document describes pages without saying how they look.
//
// A report is turned into a [Document] of blocks, such as paragraphs, tables and code, by the package that has its data:
// export for a review, forge for open pull requests, graph/duplicates for duplicates. A renderer then formats the blocks:
// [Document.Markdown] and [WriteText] here, and export/pdf. [Prose] parses a model's or a person's Markdown into blocks.
//
// All text in a document is plain and may be untrusted. Each renderer escapes it, so code that builds a document must
// not. The package knows nothing of reviews, so that graph may import it.
package document

import (
	"strconv"
	"strings"
	"time"
)

// Document is a title, some opening blocks (Front) and sections. In a PDF, many sections get a table of contents.
type Document struct {
	// Header and Footer are repeated on every page.
	Header, Footer string
	Title          string
	Front          []Block
	Sections       []Section
}

// Section has a bookmark and a line in the contents.
type Section struct {
	Title string
	// Nested makes this a subsection of the last section that is not nested.
	Nested bool
	// Link is the URL that the title links to. Icon is shown after the title in the table of contents.
	Link   string
	Icon   Icon
	Blocks []Block
}

// Colour is 0xRRGGBB. Zero means the default text colour.
type Colour uint32

// The palette.
const (
	Brand Colour = 0x8A4A1F
	Green Colour = 0x1A7F37
	Red   Colour = 0xC62828
	Amber Colour = 0xA86400
	Grey  Colour = 0x6B6F76
)

// Icon is a small mark.
type Icon int

// The icons.
const (
	NoIcon Icon = iota
	Tick
	Cross
	Query
)

var iconMarks = map[Icon]string{Tick: "✓", Cross: "✗", Query: "?"}

// Span is a run of text in one style, or an icon.
type Span struct {
	Text               string
	Bold, Italic, Mono bool
	Colour             Colour
	// Link is followed only if it is http or https.
	Link string
	Icon Icon
}

// Text is spans that flow together.
type Text []Span

// String is the words without their styles.
func (t Text) String() string {
	var all strings.Builder
	for _, span := range t {
		all.WriteString(span.Text)
	}
	return all.String()
}

// Block is one of the types below.
type Block interface{ block() }

// Paragraph is prose.
type Paragraph struct{ Text Text }

// Heading is a heading within a section.
type Heading struct {
	Text  Text
	Minor bool
}

// Banner is a verdict across the page.
type Banner struct {
	Text   string
	Colour Colour
}

// List is numbered from Start, or has bullets if Start is 0.
type List struct {
	Start int
	Items [][]Block
}

// mark returns an item's bullet or number, for Markdown and plain text.
func (l List) mark(index int) string {
	if l.Start > 0 {
		return strconv.Itoa(l.Start+index) + ". "
	}
	return "- "
}

// Quote is a block quotation.
type Quote struct{ Blocks []Block }

// Group is blocks that belong on one page.
type Group struct{ Blocks []Block }

// Code is lines whose whitespace is kept. They are numbered from Start, unless Start is 0.
type Code struct {
	Start int
	Lines []Text
	// Marked contains the indexes of the lines to highlight.
	Marked map[int]bool
	// Language is the language named after a Markdown code fence.
	Language string
	// File, when set, names the file that the lines are from, so that a renderer can colour their syntax.
	File string
	// Bare leaves out the background.
	Bare bool
}

// Align is where text sits in a column.
type Align int

// The alignments.
const (
	Left Align = iota
	Centre
	Right
)

// Column describes a table's column. Share is its width relative to the other columns.
type Column struct {
	Title string
	Share float64
	Align Align
}

// Table has a heading row if any column has a title.
type Table struct {
	Columns    []Column
	Rows       [][]Text
	Borderless bool
}

// HasTitles reports whether the table has a heading row.
func (t Table) HasTitles() bool { return strings.Join(t.titles(), "") != "" }

func (t Table) titles() []string {
	titles := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		titles[i] = column.Title
	}
	return titles
}

// Heatmap is a calendar of activity, in weeks from Monday to Sunday. Levels has a value from 0 to 4 for each day,
// starting at First.
type Heatmap struct {
	First  time.Time
	Levels []int
}

// Bars is a bar chart.
type Bars struct {
	Labels []string
	Values []int
}

func (Paragraph) block() {}
func (Heading) block()   {}
func (Banner) block()    {}
func (List) block()      {}
func (Quote) block()     {}
func (Group) block()     {}
func (Code) block()      {}
func (Table) block()     {}
func (Heatmap) block()   {}
func (Bars) block()      {}

// Offset is the number of days between the Monday of the first week and First.
func (h Heatmap) Offset() int { return (int(h.First.Weekday()) + 6) % 7 }

var shades = [...]string{"· ", "░░", "▒▒", "▓▓", "██"}

// rows draws the heatmap in characters, a row for each weekday.
func (h Heatmap) rows() []string {
	rows := []string{"M ", "T ", "W ", "T ", "F ", "S ", "S "}
	for day := range h.Offset() {
		rows[day] += "  "
	}
	for i, level := range h.Levels {
		rows[(h.Offset()+i)%7] += shades[level]
	}
	return rows
}
