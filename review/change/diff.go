package change

import (
	"bytes"
	"errors"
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

// Row is one line of a file with its diff laid over it.
type Row struct {
	Op Op
	// Old and New are 1-based line numbers, 0 on the side that lacks the line.
	Old, New int
	Text     string
}

// Diff is a file's whole text, with the removed lines in their places.
type Diff struct {
	Entry Entry
	Rows  []Row
	// Lines is the text after the change, without line endings.
	Lines []string
	// FormOnly marks a change to nothing but line endings or the encoding.
	FormOnly bool

	// edits holds the index in Rows of each added or removed line.
	edits []int
}

// Compare lays the change from before to after over the file. When there is
// nothing to review it gives the reason instead.
func Compare(entry Entry, before, after Content) (*Diff, Skip, error) {
	newLines, newSkip, err := readSide(entry.New, after)
	if err != nil {
		return nil, "", err
	}
	oldLines, oldSkip, err := readSide(entry.Old, before)
	// A file that was not text and now is gets read in full.
	if errors.Is(err, ErrTooLarge) || err != nil && len(newLines) == 0 {
		return nil, "", err
	}
	// A review of the removed lines alone would pass content that nobody saw.
	if len(oldLines) > 0 && newSkip == SkipBinary {
		return nil, "", ErrNotText
	}
	if len(oldLines) > 0 && newSkip == SkipLFS {
		newLines = slices.Collect(strings.Lines(Decode(after.Data)))
	}
	if (entry.Old.Kind == Symlink) != (entry.New.Kind == Symlink) && slices.Equal(oldLines, newLines) {
		oldLines = nil // the same bytes mean something else in a link
	}

	d := &Diff{Entry: entry, Lines: mapLines(newLines, trimEnding)}
	d.lay(mapLines(oldLines, trimEnding), d.Lines)
	if len(d.edits) == 0 && len(newLines) > 0 && !bytes.Equal(before.Data, after.Data) {
		d.markForm(oldLines, newLines)
	}
	switch {
	case len(d.edits) > 0:
		return d, "", nil
	case newSkip != "":
		return nil, newSkip, nil
	case oldSkip != "":
		return nil, oldSkip, nil
	case entry.Status() == Renamed:
		return nil, SkipRename, nil
	case entry.Status() == Modified && entry.Old.Kind != entry.New.Kind:
		return nil, SkipMode, nil
	default:
		return nil, SkipEmpty, nil
	}
}

// Edits counts the added and removed lines. Windows refer to them by their
// position in this count.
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

// Added gives, in order, the lines that were added.
func (d *Diff) Added() (lines []int) {
	for _, row := range d.Rows {
		if row.Op == Add {
			lines = append(lines, row.New)
		}
	}
	return lines
}

// Touched gives, in order, the lines that were added or that follow a removal.
func (d *Diff) Touched() (lines []int) {
	for i, row := range d.Rows {
		if row.Op == Add || row.Op == Keep && i > 0 && d.Rows[i-1].Op == Remove {
			lines = append(lines, row.New)
		}
	}
	return lines
}

func (d *Diff) lay(before, after []string) {
	ops := align(joinLines(before), joinLines(after), diffTimeout)
	d.Rows = rowsOf(ops, before, after)
	for i, op := range ops {
		if op != Keep {
			d.edits = append(d.edits, i)
		}
	}
}

// markForm counts as changed the lines whose endings differ, or all of them
// when the encoding does.
func (d *Diff) markForm(before, after []string) {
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

func joinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}
