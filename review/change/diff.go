package change

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Past this time the diff gets coarser, and more lines count as changed.
const diffTimeout = 5 * time.Second

// Op says what a change did to a line.
type Op byte

// The ops of a row.
const (
	Keep   Op = ' '
	Add    Op = '+'
	Remove Op = '-'
)

// Row is one line of a diff: kept, added or removed.
type Row struct {
	Op Op
	// Old and New are 1-based line numbers, 0 on the side that lacks the line.
	Old, New int
	Text     string
}

// Diff is a file's full text, with the removed lines in their places.
type Diff struct {
	Entry Entry
	Rows  []Row
	// Lines is the text after the change, without line endings.
	Lines []string
	// FormOnly marks a change to nothing but line endings or the encoding.
	FormOnly bool
	// NewEndings is the file's new style of line endings, if the change altered it.
	NewEndings Endings
	// GainedCRLF is the first line that ends in CRLF, in a file that is new or had no such line. Otherwise it is 0.
	GainedCRLF int

	// edits lists the index in Rows of each added or removed line.
	edits []int
}

// Compare computes a file's diff from its two sides. If there is nothing to review, it returns the skip reason instead.
// It returns an error for a file that can be neither reviewed nor skipped.
func Compare(entry Entry, before, after Content) (*Diff, Skip, error) {
	former, formerErr := readBefore(entry.Old, before)
	// Content that was skipped has never been reviewed, so making it executable must not pass as a mere mode change.
	becomesProgram := former.skip != "" && entry.Old.Kind != Executable && entry.New.Kind == Executable
	if sameContent(entry, before, after) && !becomesProgram {
		return nil, unchangedReason(entry), nil
	}
	updated, err := readAfter(entry.New, after)
	if err := cmp.Or(err, formerErr); err != nil {
		return nil, "", err
	}
	if updated.skip != "" {
		// A text file that turns binary may have been code that something still runs.
		// Skip it only if it has a binary type's name.
		if len(former.lines) > 0 && !entry.LooksBinary() {
			return nil, "", ErrWasText
		}
		return nil, updated.skip, nil
	}
	if (entry.Old.Kind == Symlink) != (entry.New.Kind == Symlink) && slices.Equal(former.lines, updated.lines) {
		former.lines = nil // the same bytes mean something else in a link
	}

	d := newDiff(entry, former.lines, updated.lines)
	switch {
	case len(d.edits) == 0 && len(d.Lines) > 0 && isNotebook(entry.Path()):
		return nil, SkipOutputs, nil
	case len(d.edits) == 0 && len(d.Lines) > 0:
		d.markFormOnly(former.lines, updated.lines)
	case len(d.edits) == 0:
		return nil, cmp.Or(former.skip, SkipEmpty), nil
	}
	if err := d.requireText(updated.decoded); err != nil {
		return nil, "", err
	}
	return d, "", nil
}

func unchangedReason(entry Entry) Skip {
	switch {
	case entry.Status() == Renamed:
		return SkipRename
	case entry.Old.Kind != entry.New.Kind:
		return SkipMode
	default:
		return SkipEmpty
	}
}

// CompareLines diffs two lists of lines. It returns nil if they are equal, or are not text.
func CompareLines(before, after []string) *Diff {
	// Use a neutral name, since a file's real name could make Compare treat it as a notebook or an image.
	side := Side{Path: "lines.txt", Kind: Regular}
	content := func(lines []string) Content { return Content{Data: []byte(JoinLines(lines))} }
	diff, _, err := Compare(Entry{Old: side, New: side}, content(before), content(after))
	if err != nil {
		return nil
	}
	return diff
}

// newDiff takes lines with their endings, and compares them without.
func newDiff(entry Entry, before, after []string) *Diff {
	d := &Diff{Entry: entry, Lines: mapLines(after, trimEnding)}
	former := mapLines(before, trimEnding)
	d.setRows(align(JoinLines(former), JoinLines(d.Lines), diffTimeout), former, d.Lines)
	if was, now := endingsOf(before), endingsOf(after); was != "" && was != now {
		d.NewEndings = now
	}
	if !slices.ContainsFunc(before, endsInCRLF) {
		d.GainedCRLF = slices.IndexFunc(after, endsInCRLF) + 1
	}
	return d
}

// requireText refuses added lines that a reviewer could not read. Other lines need not be text,
// so an old file with one stray byte can still be edited, or converted.
func (d *Diff) requireText(text decoded) error {
	unreadable := func(row Row) bool { return row.Op == Add && !text.isText(row.Text) }
	switch {
	case !slices.ContainsFunc(d.Rows, unreadable):
		return nil
	case d.Entry.New.Kind == Executable:
		return ErrExecutable
	default:
		return ErrNotText
	}
}

// Edits counts the added and removed lines.
// A [Window] and a checker's coverage refer to changed lines by their position in this sequence, counting from 0.
func (d *Diff) Edits() int { return len(d.edits) }

// Before is the text before the change, without line endings.
func (d *Diff) Before() (lines []string) {
	for _, row := range d.Rows {
		if row.Old > 0 {
			lines = append(lines, row.Text)
		}
	}
	return lines
}

// Added returns, in order, the lines that were added.
func (d *Diff) Added() (lines []int) {
	for _, row := range d.Rows {
		if row.Op == Add {
			lines = append(lines, row.New)
		}
	}
	return lines
}

// WithLines returns a copy of the diff with each side's text replaced. Each side must keep its number of lines.
func (d *Diff) WithLines(before, after []string) *Diff {
	other := *d
	other.Rows, other.Lines = slices.Clone(d.Rows), after
	for i, row := range d.Rows {
		if row.New > 0 {
			other.Rows[i].Text = after[row.New-1]
		} else {
			other.Rows[i].Text = before[row.Old-1]
		}
	}
	return &other
}

// Text joins the text of every row, including removed rows, with line feeds.
func (d *Diff) Text() string {
	texts := make([]string, len(d.Rows))
	for i, row := range d.Rows {
		texts[i] = row.Text
	}
	return strings.Join(texts, "\n")
}

// setRows makes a row for each op, and records which rows are edits.
func (d *Diff) setRows(ops []Op, before, after []string) {
	d.Rows = rowsOf(ops, before, after)
	for i, op := range ops {
		if op != Keep {
			d.edits = append(d.edits, i)
		}
	}
}

// markFormOnly marks as changed the lines whose endings differ, or every line if only the encoding differs.
func (d *Diff) markFormOnly(before, after []string) {
	d.FormOnly = true
	reencoded := slices.Equal(before, after)
	for i := range d.Rows {
		if reencoded || before[i] != after[i] {
			d.Rows[i].Op = Add
			d.edits = append(d.edits, i)
		}
	}
}

func mapLines(lines []string, f func(string) string) []string {
	mapped := make([]string, len(lines))
	for i, line := range lines {
		mapped[i] = f(line)
	}
	return mapped
}
