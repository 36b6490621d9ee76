package migration

import (
	"strings"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

// plan is what a migration does on the way up.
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
	// columns are all that a new table has.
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
	// isUnread is for what may change the columns of its table, or with no table those of any.
	isUnread

	addsColumn
	// addsRequiredColumn is for one that is NOT NULL and has no default.
	addsRequiredColumn
	dropsColumn
	renamesColumn
	// redefinesColumn gives a column its name, another default or a formula, which neither locks nor loses anything.
	redefinesColumn
	// tightensColumn sets NOT NULL.
	tightensColumn
	// rewritesTable is for whatever else checks or rewrites each row under a lock.
	rewritesTable

	buildsIndex
	// worksConcurrently builds, rebuilds or drops an index with CONCURRENTLY.
	worksConcurrently

	// movesData is for anything that may copy values, code of the project's own among it.
	movesData
	// overwritesColumn gives every row the same value.
	overwritesColumn
	deletesRows
	// insertsRows comes with a movesData if the rows are read from a table.
	insertsRows

	beginsTransaction
	endsTransaction
)

// nameOf is the form in which a step holds a name.
func nameOf(written string) string { return strings.ToLower(format.Short(written)) }
