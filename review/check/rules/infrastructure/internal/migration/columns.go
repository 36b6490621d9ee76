package migration

import (
	"regexp"
	"strings"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

var plainName = regexp.MustCompile(`^\w+$`)

// missingColumns finds indexes and keys that name a column which their table lacks. It checks only tables that the same
// plan creates, and stops checking a table at the first step that may change its columns.
func missingColumns(p *plan) []format.Fault {
	var faults format.Faults
	// known is keyed by the table's name without its schema, because most steps record only that.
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

// newColumns are the columns of a new table. table keeps any schema prefix, since users and auth.users may be different
// tables.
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
	// needs are the needsColumn steps for the table's indexes and keys. They are kept until the definition ends,
	// because a key may be written before the column that it names.
	needs []step
	// isOpen is set if the table may have columns that are not listed.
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

// addDefinition adds the steps for a new table's columns and keys. Call it after adding the createsTable step.
func (p *plan) addDefinition(t *newTable) {
	if t.name != "" && !t.isOpen {
		p.add(step{action: listsColumns, table: t.name, columns: t.columns})
	}
	p.steps = append(p.steps, t.needs...)
}

func (p *plan) addNeeds(table string, columns []string, line int) {
	p.steps = append(p.steps, needsOf(table, columns, line)...)
}

// needsOf returns a needsColumn step for each column, except for expressions and SQLite's implicit rowid.
func needsOf(table string, columns []string, line int) []step {
	var needs []step
	for _, column := range columns {
		if plainName.MatchString(column) && column != "rowid" {
			needs = append(needs, step{action: needsColumn, table: table, column: column, line: line})
		}
	}
	return needs
}
