package document

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Plain is text in the usual style.
func Plain(text string) Text { return Text{{Text: text}} }

// Bold is text in bold.
func Bold(text string) Text { return Text{{Text: text, Bold: true}} }

// Muted is grey text.
func Muted(text string) Text { return Text{{Text: text, Colour: Grey}} }

// Added is a count of added lines, such as "+12".
func Added(lines int) Text { return Text{{Text: "+" + humanize.Comma(int64(lines)), Colour: Green}} }

// Removed is a count of removed lines, such as "-3".
func Removed(lines int) Text { return Text{{Text: "-" + humanize.Comma(int64(lines)), Colour: Red}} }

// Head is a heading of plain text.
func Head(text string) Heading { return Heading{Text: Plain(text)} }

// Notice is a paragraph in bold.
func Notice(text string) Paragraph { return Paragraph{Bold(text)} }

// Aside is a grey paragraph.
func Aside(text string) Paragraph { return Paragraph{Muted(text)} }

// Row is a table's row of plain cells.
func Row(cells ...string) []Text {
	row := make([]Text, len(cells))
	for i, cell := range cells {
		row[i] = Plain(cell)
	}
	return row
}

// Verbatim returns source as a code block, with its line breaks and spacing kept.
func Verbatim(source string) Code {
	var code Code
	for line := range strings.Lines(source) {
		code.Lines = append(code.Lines, Plain(strings.TrimRight(line, "\r\n")))
	}
	return code
}

// SomeOf joins up to 20 names with commas, and adds a count of the rest.
func SomeOf(names []string) string {
	const most = 20
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Moment formats a time to the minute. It uses UTC, so that a document reads the same wherever it is generated.
func Moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// Facts is a table of names and values, which is filled in row by row.
type Facts struct{ rows [][]Text }

// Add adds a plain value.
func (f *Facts) Add(name, value string) { f.AddText(name, Plain(value)) }

// AddText adds a styled value.
func (f *Facts) AddText(name string, value Text) { f.rows = append(f.rows, []Text{Muted(name), value}) }

// Table returns the facts as a block.
func (f *Facts) Table() Table { return Table{Columns: []Column{{Share: 1}, {Share: 3}}, Rows: f.rows} }

// Stamp says where, when and by which version a document was generated.
type Stamp struct {
	Repository string
	Branch     string
	// Version is orangu's.
	Version string
	Time    time.Time
}

// OfRepository begins a document whose header names the repository and a subject.
func (s Stamp) OfRepository(title, subject string) *Document {
	return &Document{Title: title, Header: s.Repository + "-" + subject, Footer: "orangu " + s.Version}
}

// OfBranch begins a document whose header names the repository and the branch.
func (s Stamp) OfBranch(title string) *Document {
	return s.OfRepository(title, cmp.Or(s.Branch, "nobranch"))
}

// Facts returns the first rows of the front page's table: the repository, the branch and the time.
func (s Stamp) Facts() Facts {
	var facts Facts
	facts.Add("Repository", s.Repository)
	if s.Branch != "" {
		facts.Add("Branch", s.Branch)
	}
	facts.Add("Generated", Moment(s.Time))
	return facts
}
