package tool

import (
	"strings"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// place is where a line lies, by the base's paths and numbers.
type place struct {
	// oldPath is "" in a file that the change adds. oldLine is valid only if the line is not edited.
	oldPath string
	oldLine int
	// isEdited is set for a line that the change adds or removes.
	isEdited bool
	// code is the line without its spaces. It is known only in a changed file.
	code string
}

// edits follows lines through a change.
type edits struct {
	tool                 Tool
	diffs                *change.Diffs
	byOldPath, byNewPath map[string]change.Entry
	// lines caches the rows of each file's diff.
	lines map[change.Entry]rowsByLine
}

// rowsByLine indexes a diff's rows by line number, before and after the change.
type rowsByLine struct{ before, after map[int]change.Row }

func newEdits(entireChange *check.Change, of Tool) *edits {
	e := &edits{
		tool: of, diffs: entireChange.Diffs, byOldPath: map[string]change.Entry{}, byNewPath: map[string]change.Entry{},
		lines: map[change.Entry]rowsByLine{},
	}
	for _, item := range entireChange.Items {
		if item.Old.Exists() {
			e.byOldPath[of.onBase(item.Entry).Path] = item.Entry
		}
		if item.New.Exists() {
			e.byNewPath[item.New.Path] = item.Entry
		}
	}
	return e
}

func (e *edits) rowsOf(entry change.Entry) rowsByLine {
	rows, isKnown := e.lines[entry]
	if isKnown {
		return rows
	}
	rows = rowsByLine{before: map[int]change.Row{}, after: map[int]change.Row{}}
	// A file with no diff, such as one that is only renamed, keeps its line numbers.
	if diff, _, _ := e.diffs.Of(entry); diff != nil {
		for _, row := range diff.Rows {
			rows.before[row.Old], rows.after[row.New] = row, row
		}
		delete(rows.before, 0)
		delete(rows.after, 0)
	}
	e.lines[entry] = rows
	return rows
}

func (e *edits) beforeChange(path string, line int) place {
	entry, isChanged := e.byOldPath[path]
	if !isChanged {
		return place{oldPath: path, oldLine: line}
	}
	return e.placeIn(entry, e.rowsOf(entry).before, line)
}

func (e *edits) afterChange(path string, line int) place {
	entry, isChanged := e.byNewPath[path]
	if !isChanged {
		return place{oldPath: path, oldLine: line}
	}
	return e.placeIn(entry, e.rowsOf(entry).after, line)
}

func (e *edits) placeIn(entry change.Entry, rows map[int]change.Row, line int) place {
	oldPath := e.tool.onBase(entry).Path
	row, exists := rows[line]
	if !exists {
		return place{oldPath: oldPath, oldLine: line, isEdited: !entry.Old.Exists() || !entry.New.Exists()}
	}
	// A line that only has a new ending or encoding is on both sides.
	return place{oldPath: oldPath, oldLine: row.Old, isEdited: row.Old == 0 || row.New == 0, code: withoutSpaces(row.Text)}
}

func withoutSpaces(line string) string { return strings.Join(strings.Fields(line), "") }
