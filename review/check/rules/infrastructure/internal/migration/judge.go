package migration

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

// column identifies a column of a table or, if name is empty, the table itself.
type column struct{ table, name string }

// judgement is the state kept while the rules are applied to a plan's steps in order.
type judgement struct {
	faults format.Faults
	plan   *plan

	// added and dropped list columns by table. Like the next two fields, they describe the entire plan.

	added, dropped map[string][]string
	// restructured contains the tables that get new rows or a new shape. Deleting all their rows may be part of that.
	restructured map[string]bool
	// redefined contains the columns whose definition changes. An UPDATE of every row may be a backfill for that.
	redefined map[column]bool

	// The remaining fields describe only the steps so far.

	// isEmpty contains the tables and columns that have no user data, because they are new or were emptied.
	isEmpty       map[column]bool
	hasMovedData  bool
	inTransaction bool
}

func judge(p *plan) []format.Fault {
	j := &judgement{
		plan: p, added: map[string][]string{}, dropped: map[string][]string{}, restructured: map[string]bool{},
		redefined: map[column]bool{}, isEmpty: map[column]bool{}, inTransaction: p.inTransaction,
	}
	for _, s := range p.steps {
		j.survey(s)
	}
	for _, s := range p.steps {
		j.check(s)
		j.apply(s)
	}
	return append(j.faults, missingColumns(p)...)
}

func (j *judgement) survey(s step) {
	switch s.action {
	case addsColumn, addsRequiredColumn:
		j.added[s.table] = append(j.added[s.table], s.column)
	case dropsColumn:
		j.dropped[s.table] = append(j.dropped[s.table], s.column)
	case tightensColumn, redefinesColumn, rewritesTable:
		j.redefined[column{s.table, s.column}] = true
	}
	if slices.Contains([]action{insertsRows, dropsTable, addsColumn, addsRequiredColumn, tightensColumn, rewritesTable}, s.action) {
		j.restructured[s.table] = true
	}
}

func (j *judgement) apply(s step) {
	switch s.action {
	case createsTable, deletesRows:
		j.isEmpty[column{table: s.table}] = true
	case addsColumn, addsRequiredColumn:
		j.isEmpty[column{s.table, s.column}] = true
	case renamesTable:
		j.isEmpty[column{table: s.newTable}] = j.isEmpty[column{table: s.table}]
	case movesData:
		j.hasMovedData = true
	case beginsTransaction, endsTransaction:
		j.inTransaction = s.action == beginsTransaction
	}
}

func (j *judgement) check(s step) {
	if s.action == worksConcurrently && j.inTransaction {
		j.faults.Add(concurrentInTransaction, s.line, "Index")
	}
	if s.table == "" || j.isEmpty[column{table: s.table}] {
		return
	}
	isNewColumn := j.isEmpty[column{s.table, s.column}]
	switch s.action {
	case dropsTable:
		j.report(dropTable, s, false)
	case dropsColumn:
		if !isNewColumn {
			j.checkDrop(s)
		}
	case renamesTable, renamesColumn:
		if !isNewColumn {
			j.report(rename, s, false)
		}
	case addsRequiredColumn:
		// MySQL fills such a column with its type's zero.
		j.report(requiredColumn, s, j.plan.isOtherDatabase)
	case overwritesColumn:
		if !isNewColumn {
			j.report(updateAll, s, j.hasMovedData || j.redefined[column{s.table, s.column}] || isBookkeeping(s.table))
		}
	case deletesRows:
		j.report(deleteAll, s, j.hasMovedData || j.restructured[s.table] || isDisposable(s.table))
	case buildsIndex:
		if !j.plan.isOtherDatabase {
			j.report(blockingIndex, s, false)
		}
	case tightensColumn, rewritesTable:
		if !j.plan.isOtherDatabase {
			j.report(tableLock, s, false)
		}
	}
}

// isBookkeeping reports whether a table is named like one whose single row describes the database.
func isBookkeeping(table string) bool {
	return format.HasWord(table, "schema", "version", "meta")
}

// isDisposable reports whether a table is named like one that the application fills again by itself.
func isDisposable(table string) bool {
	return format.HasWord(table, "cache", "caches", "cached", "session", "sessions", "tmp", "temp")
}

// checkDrop reports a dropped column. It calls the drop a lossy rename only if the table loses exactly one column and
// gains exactly one with a similar name, since migration generators put unrelated changes side by side.
func (j *judgement) checkDrop(s step) {
	added := j.added[s.table]
	if !j.hasMovedData && len(j.dropped[s.table]) == 1 && len(added) == 1 && areAlike(s.column, added[0]) {
		j.report(lossyRename, s, false)
		return
	}
	j.report(dropColumn, s, false)
}

// areAlike reports whether one name contains every word of the other, as phoneNumber contains phone. Sharing a single
// word, as fax_number and vat_number do, is not enough. Names as short as "id" are ignored.
func areAlike(a, b string) bool {
	isWithin := func(name, other string) bool {
		isMissing := func(word string) bool { return !strings.Contains(strings.ToLower(other), word) }
		return len(name) > 2 && !slices.ContainsFunc(format.Words(name), isMissing)
	}
	return isWithin(a, b) || isWithin(b, a)
}

func (j *judgement) report(rule *check.Rule, s step, mayBeMeant bool) {
	j.faults.AddMeant(rule, s.line, subjectOf(s), mayBeMeant)
}

func subjectOf(s step) string {
	subject := format.Named("Table", s.table)
	if s.column != "" {
		subject += ", " + format.Named("column", s.column)
	}
	return subject
}
