package migration

import (
	"regexp"
	"slices"

	"github.com/orangu/orangu/graph/parse"
)

var (
	notAtomic = regexp.MustCompile(`(?m)^\s+atomic\s*=`)
	// firstOrSquashed matches the migrations that run only on a new database, whose tables have no rows.
	firstOrSquashed = regexp.MustCompile(`(?m)^\s+(?:initial\s*=\s*True|replaces\s*=)`)
)

// djangoActions are the operations on a model or a field that need no closer look.
var djangoActions = map[string]action{
	"RemoveField": dropsColumn, "RenameField": renamesColumn, "AddIndex": buildsIndex,
	"CreateModel": createsTable, "DeleteModel": dropsTable,
	"AddIndexConcurrently": worksConcurrently, "RemoveIndexConcurrently": worksConcurrently,
}

func (c code) readDjango() {
	if firstOrSquashed.MatchString(c.Source) {
		return
	}
	c.inTransaction = !notAtomic.MatchString(c.Source)
	for n := parse.Node(0); n < c.Len(); n++ {
		if c.Kind(n) == "assignment" && c.Text(c.Field(n, "left")) == "operations" {
			walker{code: c}.walk(n, walker.addDjangoOperation)
			n = c.End(n) - 1
		}
	}
}

func (w walker) addDjangoOperation(op call) {
	s := step{table: w.name(op.arg(0, "model_name")), line: op.line}
	switch op.name {
	case "CreateModel", "DeleteModel":
		s.table = w.name(op.arg(0, "name"))
	case "RemoveField":
		s.column = w.name(op.arg(1, "name"))
	case "RenameField":
		s.column = w.name(op.arg(1, "old_name"))
	case "AddIndex", "AddIndexConcurrently", "RemoveIndexConcurrently":
	case "AddField":
		s.action, s.column = w.djangoAddition(w.callAt(op.arg(2, "field"))), w.name(op.arg(1, "name"))
		w.add(s)
		return
	case "RunSQL":
		w.addEmbeddedSQL(op.arg(0, "sql"))
		return
	case "SeparateDatabaseAndState":
		if onDatabase := op.arg(0, "database_operations"); onDatabase != parse.None {
			w.walk(onDatabase, walker.addDjangoOperation)
		}
		return
	default:
		// RunPython, and an operation of the project's own, may do anything.
		if op.name == "RunPython" || w.Text(op.receiver) != "migrations" {
			w.add(step{action: movesData})
		}
		return
	}
	s.action = djangoActions[op.name]
	w.add(s)
}

// selfFillingFields need no default: they have no column, or the database computes it.
var selfFillingFields = []string{"ManyToManyField", "GeneratedField", "AutoField", "BigAutoField", "SmallAutoField", "NullBooleanField", "BinaryField"}

// djangoAddition classifies an added field. Only Django's own fields can be addsRequiredColumn, since a custom field
// may supply a default.
func (c code) djangoAddition(field call) action {
	isFilled := c.Text(field.option("null")) == "True" || field.hasOption("default", "db_default", "blank", "auto_now", "auto_now_add")
	if c.Text(field.receiver) != "models" || slices.Contains(selfFillingFields, field.name) || isFilled {
		return addsColumn
	}
	return addsRequiredColumn
}
