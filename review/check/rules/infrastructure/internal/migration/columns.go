package migration

import (
	"regexp"
	"strings"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

var plainName = regexp.MustCompile(`^\w+$`)

// missingColumns finds the indexes and keys on a column that a table, which the same plan creates, does not have.
// It forgets a table's columns at the first step that may change them.
func missingColumns(p *plan) []format.Fault {
	var faults format.Faults
	// known is by the name without its schema, which is all that the other steps have.
	known := map[string]newColumns{}
	for _, s := range p.steps {
		switch s.action {
		case listsColumns:
			columns := newColumns{table: s.table, has: map[string]bool{}}
			for _, name := range s.columns {
				columns.has[name] = true
			}
			known[withoutSchema(s.table)] = columns
		case needsColumn:
			if columns, isKnown := known[withoutSchema(s.table)]; isKnown && columns.table == s.table && !columns.has[s.column] {
				faults.Add(unknownColumn, s.line, subjectOf(s))
			}
		case createsTable, dropsTable, renamesTable, addsColumn, addsRequiredColumn, renamesColumn, redefinesColumn, isUnread, movesData:
			if s.table == "" {
				known = map[string]newColumns{}
			}
			delete(known, s.table)
		}
	}
	return faults
}

// newColumns are those of a table, whose name is as it was written: users and auth.users may be two tables.
type newColumns struct {
	table string
	has   map[string]bool
}

func withoutSchema(table string) string {
	return strings.Trim(table[strings.LastIndex(table, ".")+1:], "[]")
}

// newTable is what a reader has learnt from the definition of a table.
type newTable struct {
	name    string
	columns []string
	// needs are the steps for its indexes and keys, which may stand before the columns that they name.
	needs []step
	// isOpen is set if it may have columns that are not listed.
	isOpen bool
}

func (t *newTable) define(columns ...string) {
	for _, column := range columns {
		t.isOpen = t.isOpen || column == ""
		t.columns = append(t.columns, column)
	}
}

func (t *newTable) need(columns []string, line int) {
	t.needs = append(t.needs, needsOf(t.name, columns, line)...)
}

// addDefinition follows the step that creates the table.
func (p *plan) addDefinition(t *newTable) {
	if t.name != "" && !t.isOpen {
		p.add(step{action: listsColumns, table: t.name, columns: t.columns})
	}
	p.steps = append(p.steps, t.needs...)
}

func (p *plan) addNeeds(table string, columns []string, line int) {
	p.steps = append(p.steps, needsOf(table, columns, line)...)
}

// needsOf leaves out expressions, and the column that SQLite gives every table.
func needsOf(table string, columns []string, line int) []step {
	var needs []step
	for _, column := range columns {
		if plainName.MatchString(column) && column != "rowid" {
			needs = append(needs, step{action: needsColumn, table: table, column: column, line: line})
		}
	}
	return needs
}
