package migration

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// railsActions are the methods that take a table, and then perhaps a column.
var railsActions = map[string]action{
	"create_table": createsTable, "drop_table": dropsTable, "rename_table": renamesTable,
	"add_column": addsColumn, "add_reference": addsColumn, "add_belongs_to": addsColumn,
	"remove_column": dropsColumn, "remove_columns": dropsColumn, "remove_reference": dropsColumn,
	"rename_column": renamesColumn, "change_column": rewritesTable, "change_column_null": tightensColumn,
	"change_column_default": redefinesColumn, "add_index": buildsIndex,
}

// railsTypes are the methods of change_table's block that add a column.
var railsTypes = strings.Fields("column references belongs_to bigint binary boolean date datetime decimal float integer " +
	"json jsonb string text time timestamp uuid")

// rails reads the methods of one migration.
type rails struct {
	// heredocs maps the opening of each heredoc to its body. In the syntax tree, the body is not a child of the
	// opening.
	heredocs map[parse.Node]parse.Node
}

func (c code) readRails() {
	c.inTransaction = !strings.Contains(c.Source, "disable_ddl_transaction")
	r := rails{heredocs: c.heredocs()}
	for method := range c.functions("change", "up") {
		walker{code: c}.walk(method, r.addCall)
	}
}

func (c code) heredocs() map[parse.Node]parse.Node {
	bodies := map[parse.Node]parse.Node{}
	var open []parse.Node
	for n := range c.Len() {
		switch {
		case c.Kind(n) == "heredoc_beginning":
			open = append(open, n)
		case c.Kind(n) == "heredoc_body" && len(open) > 0:
			bodies[open[0]] = n
			open = open[1:]
		}
	}
	return bodies
}

func (r rails) addCall(w walker, op call) {
	_, isSchemaChange := railsActions[op.name]
	switch {
	case op.name == "down", op.name == "revert":
	case op.name == "create_table":
		w.addRailsChange(op)
		w.addDefinition(w.readRailsTable(op))
	case op.name == "add_index":
		w.addRailsChange(op)
		w.addNeeds(w.name(op.arg(0, "")), w.names(op.arg(1, "")), op.line)
	case op.name == "add_foreign_key":
		w.addNeeds(w.name(op.arg(0, "")), w.names(op.option("column")), op.line)
	case isSchemaChange, op.name == "remove_index":
		w.addRailsChange(op)
	case op.name == "change_table":
		w.add(step{action: isUnread, table: w.name(op.arg(0, ""))})
		w.walk(op.node, func(w walker, inner call) { w.addRailsChange(asTableMethod(inner, op.arg(0, ""))) })
	case op.name == "execute":
		w.addEmbeddedSQL(r.sqlOf(w.code, op.arg(0, "")))
	case w.Kind(op.receiver) == "constant":
		w.addModelCall(op)
	case slices.Contains([]string{"reversible", "up", "up_only", "safety_assured", "say_with_time"}, op.name):
		w.walk(op.node, r.addCall)
	case op.receiver != parse.None:
		w.add(step{action: movesData})
	default:
		w.add(step{action: isUnread})
	}
}

// readRailsTable reads the columns of a create_table. It assumes that every table has an id, and every reference a
// _type column. At worst that hides a fault; it cannot cause a false alarm.
func (w walker) readRailsTable(create call) *newTable {
	block := w.Field(create.node, "block")
	table := &newTable{name: w.name(create.arg(0, "")), isOpen: block == parse.None || create.hasOption("as", "primary_key", "options")}
	if table.isOpen {
		return table
	}
	table.define("id")
	w.walk(block, func(w walker, op call) {
		switch {
		case op.name == "timestamps":
			table.define("created_at", "updated_at")
		case op.name == "index":
			table.need(w.names(op.arg(0, "")), op.line)
		case op.name == "column":
			table.define(w.name(op.arg(0, "")))
		case slices.Contains(railsTypes, op.name):
			for _, arg := range op.args {
				name := w.name(arg)
				if name != "" && (op.name == "references" || op.name == "belongs_to") {
					table.define(name+"_id", name+"_type")
				} else {
					table.define(name)
				}
			}
		default:
			table.isOpen = true
		}
	})
	return table
}

// addModelCall reads a call on a model class, such as User.delete_all, which affects all the table's rows.
func (c code) addModelCall(op call) {
	table := tableOfModel(c.Text(op.receiver))
	isComputed := func(column string) bool {
		return !slices.Contains([]string{"true", "false", "nil", "integer", "string"}, c.Kind(op.option(column)))
	}
	columns := slices.Sorted(maps.Keys(op.options))
	switch {
	case (op.name == "delete_all" || op.name == "destroy_all") && len(op.args)+len(columns) == 0:
		c.add(step{action: deletesRows, table: table, line: op.line})
	case op.name == "update_all" && len(op.args) == 0 && !slices.ContainsFunc(columns, isComputed):
		for _, column := range columns {
			c.add(step{action: overwritesColumn, table: table, column: nameOf(column), line: op.line})
		}
	default:
		c.add(step{action: movesData})
	}
}

// tableOfModel returns a model's table name by Rails' convention. It handles only regular plurals.
func tableOfModel(model string) string {
	singular := nameOf(wordStart.ReplaceAllString(model, "${1}_$2"))
	switch {
	case consonantY.MatchString(singular):
		return strings.TrimSuffix(singular, "y") + "ies"
	case strings.HasSuffix(singular, "s"), strings.HasSuffix(singular, "x"), strings.HasSuffix(singular, "ch"):
		return singular + "es"
	default:
		return singular + "s"
	}
}

var (
	wordStart  = regexp.MustCompile(`([a-z\d])([A-Z])`)
	consonantY = regexp.MustCompile(`[^aeiou]y$`)
)

// sqlOf returns the node that contains the SQL text. It unwraps a call of squish, and follows a heredoc's opening to
// its body.
func (r rails) sqlOf(c code, n parse.Node) parse.Node {
	if wrapper := c.callAt(n); wrapper.name == "squish" {
		n = wrapper.receiver
	}
	if body, isHeredoc := r.heredocs[n]; isHeredoc {
		return body
	}
	return n
}

// asTableMethod rewrites a call in a change_table block as the equivalent standalone call: t.remove becomes
// remove_columns, for example.
func asTableMethod(op call, table parse.Node) call {
	names := map[string]string{"remove": "remove_columns", "rename": "rename_column", "index": "add_index", "change": "change_column"}
	if slices.Contains(railsTypes, op.name) {
		op.name = "add_column"
	} else {
		op.name = names[op.name]
	}
	op.args = slices.Insert(op.args, 0, table)
	return op
}

func (c code) addRailsChange(op call) {
	s := step{table: c.name(op.arg(0, "")), column: c.name(op.arg(1, "")), line: op.line}
	if c.name(op.option("algorithm")) == "concurrently" {
		c.add(step{action: worksConcurrently, line: op.line})
		return
	}
	a, isKnown := railsActions[op.name]
	s.action = a
	switch {
	case !isKnown, a == tightensColumn && c.Text(op.arg(2, "")) != "false":
	case op.name == "remove_columns":
		for _, column := range op.args[min(len(op.args), 1):] {
			s.column = c.name(column)
			c.add(s)
		}
	case a == addsColumn && c.Text(op.option("null")) == "false" && !op.hasOption("default", "as") &&
		!slices.Contains(serialTypes, c.name(op.arg(2, ""))):
		s.action = addsRequiredColumn
		c.add(s)
	case a == renamesTable:
		s.column, s.newTable = "", c.name(op.arg(1, ""))
		c.add(s)
	case a == buildsIndex:
		s.column = ""
		c.add(s)
	default:
		c.add(s)
	}
}
