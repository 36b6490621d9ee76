package migration

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// laravelTypes are the methods of a Blueprint that add a column.
var laravelTypes = strings.Fields("biginteger binary boolean char date datetime decimal double enum float foreignid integer " +
	"json jsonb longtext mediumtext smallinteger string text time timestamp tinyinteger unsignedbiginteger unsignedinteger uuid")

func (c code) readLaravel() {
	// A Laravel migration does not show which database it runs on, and that is usually MySQL.
	c.isOtherDatabase = true
	for up := range c.functions("up") {
		walker{code: c}.walk(up, walker.addLaravelCall)
	}
}

// chainOf returns the calls of a chain such as DB::table('a')->delete() in order, with their names in lower case, as
// PHP ignores their case.
func (c code) chainOf(last call) []call {
	var chain []call
	for link := last; link.name != ""; link = c.callAt(link.receiver) {
		link.name = strings.ToLower(link.name)
		chain = append(chain, link)
	}
	slices.Reverse(chain)
	return chain
}

func (w walker) addLaravelCall(last call) {
	chain := w.chainOf(last)
	first, op := chain[0], chain[len(chain)-1]
	facade := strings.TrimPrefix(w.Text(first.receiver), `\`)
	switch {
	case strings.EqualFold(facade, "Schema"):
		w.addSchemaChange(op)
	case strings.EqualFold(facade, "DB") && slices.Contains([]string{"statement", "unprepared", "update", "delete"}, first.name):
		w.addEmbeddedSQL(first.arg(0, ""))
	case strings.EqualFold(facade, "DB") && first.name == "table" && len(chain) == 2:
		w.addTableQuery(op, w.name(first.arg(0, "")))
	default:
		w.add(step{action: movesData})
	}
}

func (c code) addTableQuery(op call, table string) {
	switch {
	case (op.name == "delete" || op.name == "truncate") && len(op.args) == 0:
		c.add(step{action: deletesRows, table: table, line: op.line})
	case op.name == "insert":
		c.add(step{action: insertsRows, table: table})
	default:
		c.add(step{action: movesData})
	}
}

func (w walker) addSchemaChange(op call) {
	s := step{table: w.name(op.arg(0, "")), line: op.line}
	switch op.name {
	case "create":
		s.action = createsTable
		w.add(s)
		w.addDefinition(w.readLaravelTable(s.table, op.arg(1, "")))
		return
	case "drop", "dropifexists":
		s.action = dropsTable
	case "rename":
		s.action, s.newTable = renamesTable, w.name(op.arg(1, ""))
	case "table":
		if blueprint := op.arg(1, ""); blueprint != parse.None {
			w.walk(blueprint, func(w walker, inner call) { w.addBlueprintCall(inner, s.table) })
		}
		return
	default:
		return
	}
	w.add(s)
}

func (w walker) addBlueprintCall(last call, table string) {
	chain := w.chainOf(last)
	op := chain[0]
	s := step{table: table, column: w.name(op.arg(0, "")), line: op.line}
	changesColumn := slices.ContainsFunc(chain, func(link call) bool { return link.name == "change" })
	switch {
	case w.Kind(op.receiver) != "variable_name":
		w.addLaravelCall(last)
	case op.name == "dropcolumn":
		for _, arg := range op.args {
			for _, column := range w.names(arg) {
				w.add(step{action: dropsColumn, table: table, column: column, line: op.line})
			}
		}
	case op.name == "renamecolumn":
		s.action = renamesColumn
		w.add(s)
	case slices.Contains(laravelTypes, op.name) && !changesColumn:
		s.action = addsColumn
		w.add(s)
	}
}

// laravelDefaults are the methods of a Blueprint that name their columns themselves, unless they are given a name.
var laravelDefaults = map[string][]string{
	"id": {"id"}, "increments": {"id"}, "bigincrements": {"id"}, "uuid": {"uuid"}, "remembertoken": {"remember_token"},
	"timestamps": {"created_at", "updated_at"}, "softdeletes": {"deleted_at"},
}

func (w walker) readLaravelTable(name string, blueprint parse.Node) *newTable {
	table := &newTable{name: name, isOpen: !strings.HasPrefix(w.Kind(blueprint), "anonymous_function")}
	if table.isOpen {
		return table
	}
	for n := blueprint; n < w.End(blueprint); n++ {
		// The walk below does not see calls of plain functions, which could receive the blueprint and add columns.
		table.isOpen = table.isOpen || w.Kind(n) == "function_call_expression"
	}
	w.walk(blueprint, func(w walker, last call) {
		op := w.chainOf(last)[0]
		defaults, hasDefaults := laravelDefaults[op.name]
		switch {
		case slices.Contains([]string{"index", "unique", "primary", "foreign"}, op.name):
			table.need(w.names(op.arg(0, "")), op.line)
		case hasDefaults && len(op.args) == 0:
			table.define(defaults...)
		case hasDefaults, slices.Contains(laravelTypes, op.name):
			table.define(w.name(op.arg(0, "")))
		default:
			table.isOpen = true
		}
	})
	return table
}
