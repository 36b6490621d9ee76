package secrets

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// heading matches the first row of a table whose cells are divided by commas, semicolons or tabs.
	heading = regexp.MustCompile(`^"?[A-Za-z][\w .-]*"?(?:([,;\t])"?[A-Za-z][\w .()-]*"?)+$`)
	// tableExtensions are the files in which a row may have fewer or more cells than the heading.
	tableExtensions = []string{".csv", ".tsv"}
)

// findColumns finds the cells of a CSV file whose column heading is a secret's name.
func (d *document) findColumns() {
	if d.syntax != unknown {
		return
	}
	isTable := slices.Contains(tableExtensions, fold(path.Ext(d.path)))
	var divider byte
	var roles []role
	for _, line := range d.lines {
		line = d.trimmed(line)
		if roles == nil {
			divider, roles = d.columnsOf(line)
			continue
		}
		cells := d.cellsOf(line, divider)
		if len(cells) != len(roles) && !isTable {
			divider, roles = d.columnsOf(line)
			continue
		}
		for i, cell := range cells[:min(len(cells), len(roles))] {
			if roles[i] != noRole {
				d.bind(roles[i], cell)
			}
		}
	}
}

// columnsOf returns the role of each column, if the line is a heading that names a secret.
func (d *document) columnsOf(line Span) (divider byte, roles []role) {
	if !hasStem(d.folded[line.Start:line.End]) {
		return 0, nil
	}
	groups := heading.FindStringSubmatch(d.at(line))
	if groups == nil {
		return 0, nil
	}
	divider = groups[1][0]
	for _, cell := range d.cellsOf(line, divider) {
		roles = append(roles, roleOf(d.at(cell)))
	}
	return divider, roles
}

// cellsOf returns the cells of a row without their quotes. encoding/csv cannot be used, as it does not report where a
// cell ends.
func (d *document) cellsOf(line Span, divider byte) []Span {
	var cells []Span
	start, isQuoted := line.Start, false
	for at := line.Start; at <= line.End; at++ {
		if at < line.End && d.text[at] == '"' {
			isQuoted = !isQuoted
		}
		if at < line.End && (isQuoted || d.text[at] != divider) {
			continue
		}
		cell := d.trimmed(Span{Start: start, End: at})
		if text := d.at(cell); len(text) > 1 && strings.HasPrefix(text, `"`) && strings.HasSuffix(text, `"`) {
			cell = Span{Start: cell.Start + 1, End: cell.End - 1}
		}
		cells, start = append(cells, cell), at+1
	}
	return cells
}
