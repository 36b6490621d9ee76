package migration

import (
	"strings"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

// plan is the sequence of steps that a migration performs when it migrates up.
type plan struct {
	steps []step
	// inTransaction is set if the tool certainly wraps the migration in a transaction.
	inTransaction bool
	// isOtherDatabase is set if the database is plainly not PostgreSQL, whose locks the rules describe.
	isOtherDatabase bool
}

func (p *plan) add(s step) { p.steps = append(p.steps, s) }

// step is one thing that a migration does. Its names are in lower case, and empty where they are not literal.
type step struct {
	action        action
	table, column string
	// newTable is the name that a renamed table gets.
	newTable string
	// columns lists every column of a new table, in a listsColumns step.
	columns []string
	line    int
}

type action int

const (
	createsTable action = iota
	dropsTable
	renamesTable
	// listsColumns follows a createsTable whose columns are all known.
	listsColumns
	// needsColumn is for a column that an index or a key names.
	needsColumn
	// isUnread is an operation that the reader does not understand. It may change the columns of its table, or of any
	// table if the step names none.
	isUnread

	addsColumn
	// addsRequiredColumn adds a column that is NOT NULL and has no default.
	addsRequiredColumn
	dropsColumn
	renamesColumn
	// redefinesColumn sets a column's new name, default or formula. It takes no long lock and loses no data.
	redefinesColumn
	// tightensColumn sets NOT NULL.
	tightensColumn
	// rewritesTable is any other operation that checks or rewrites every row under a lock.
	rewritesTable

	buildsIndex
	// worksConcurrently builds, rebuilds or drops an index with CONCURRENTLY.
	worksConcurrently

	// movesData is any operation that may copy values, including the project's own code.
	movesData
	// overwritesColumn sets a column to the same value in every row.
	overwritesColumn
	deletesRows
	// insertsRows comes with a movesData if the rows are read from a table.
	insertsRows

	beginsTransaction
	endsTransaction
)

// nameOf normalizes a table or column name for use in a step.
func nameOf(written string) string { return strings.ToLower(format.Short(written)) }
