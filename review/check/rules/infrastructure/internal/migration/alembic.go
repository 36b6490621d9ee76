package migration

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

func (c code) readAlembic() {
	// If the file has an autocommit block, assume that every CONCURRENTLY is inside it.
	c.inTransaction = !strings.Contains(strings.ToLower(c.Source), "autocommit") && !strings.Contains(c.Source, ".commit()")
	for upgrade := range c.functions("upgrade") {
		// batches maps b to the table in each "with op.batch_alter_table(table) as b".
		batches := map[string]parse.Node{}
		walker{code: c}.walk(upgrade, func(_ walker, op call) {
			table, isInBatch := batches[c.Text(op.receiver)]
			switch {
			case op.name == "batch_alter_table":
				batches[c.Text(c.Field(c.Parent(op.node), "alias"))] = op.arg(0, "table_name")
			case isInBatch:
				c.addAlembicOperation(withTable(op, table))
			case c.Text(op.receiver) == "op":
				c.addAlembicOperation(op)
			default:
				c.add(step{action: movesData})
			}
		})
	}
}

// withTable rewrites an operation on a batch as the equivalent call on op, which takes the table as an argument.
func withTable(op call, table parse.Node) call {
	switch op.name {
	case "execute":
	case "create_index":
		op.args = []parse.Node{parse.None, table, op.arg(1, "columns")}
	default:
		op.args = slices.Insert(op.args, 0, table)
	}
	return op
}

func (c code) addAlembicOperation(op call) {
	s := step{table: c.name(op.arg(0, "table_name")), line: op.line}
	switch {
	case c.Text(op.option("postgresql_concurrently")) == "True":
		s.action = worksConcurrently
	case op.name == "create_table":
		s.action = createsTable
		c.add(s)
		c.addDefinition(c.readAlembicTable(s.table, op))
		return
	case op.name == "drop_table":
		s.action = dropsTable
	case op.name == "rename_table":
		s.action, s.newTable = renamesTable, c.name(op.arg(1, "new_table_name"))
	case op.name == "create_index":
		s.action, s.table = buildsIndex, c.name(op.arg(1, "table_name"))
		c.addNeeds(s.table, c.names(op.arg(2, "columns")), op.line)
	case op.name == "create_foreign_key":
		c.addNeeds(c.name(op.arg(1, "source_table")), c.names(op.arg(3, "local_cols")), op.line)
		return
	case op.name == "drop_column":
		s.action, s.column = dropsColumn, c.name(op.arg(1, "column_name"))
	case op.name == "add_column":
		column := c.callAt(op.arg(1, "column"))
		s.action, s.column = c.alembicAddition(column), c.name(column.arg(0, "name"))
	case op.name == "alter_column" && op.hasOption("new_column_name"):
		s.action, s.column = renamesColumn, c.name(op.arg(1, "column_name"))
		c.add(step{action: redefinesColumn, table: s.table, column: c.name(op.option("new_column_name"))})
	case op.name == "alter_column" && c.Text(op.option("nullable")) == "False":
		s.action, s.column = tightensColumn, c.name(op.arg(1, "column_name"))
	case op.name == "alter_column" && op.hasOption("type_"):
		s.action, s.column = rewritesTable, c.name(op.arg(1, "column_name"))
	case op.name == "alter_column":
		s.action, s.column = redefinesColumn, c.name(op.arg(1, "column_name"))
	case op.name == "execute":
		c.addEmbeddedSQL(c.withoutText(op.arg(0, "sqltext")))
		return
	case op.name == "get_bind":
		s.action = movesData
	default:
		s = step{action: isUnread}
	}
	c.add(s)
}

func (c code) readAlembicTable(name string, create call) *newTable {
	table := &newTable{name: name, isOpen: create.hasOption("schema")}
	for _, arg := range create.args[min(len(create.args), 1):] {
		switch part := c.callAt(arg); part.name {
		case "Column":
			table.define(c.name(part.arg(0, "name")))
			table.isOpen = table.isOpen || part.hasOption("key")
		case "ForeignKeyConstraint":
			table.need(c.names(part.arg(0, "columns")), part.line)
		case "PrimaryKeyConstraint", "UniqueConstraint":
			for _, column := range part.args {
				table.need(c.names(column), part.line)
			}
		case "CheckConstraint", "Index":
		default:
			table.isOpen = true
		}
	}
	return table
}

// alembicAddition classifies an added column. The default option does not count as a default, since SQLAlchemy applies
// it only to new rows.
func (c code) alembicAddition(column call) action {
	isComputed := slices.ContainsFunc(column.args, func(arg parse.Node) bool {
		return slices.Contains([]string{"Computed", "Identity", "DefaultClause"}, c.callAt(arg).name)
	})
	if c.Text(column.option("nullable")) != "False" || column.hasOption("server_default", "primary_key") || isComputed {
		return addsColumn
	}
	return addsRequiredColumn
}

// withoutText unwraps SQLAlchemy's text("...") to its string. Any other node is returned unchanged.
func (c code) withoutText(n parse.Node) parse.Node {
	if wrapper := c.callAt(n); wrapper.name == "text" {
		return wrapper.arg(0, "text")
	}
	return n
}
