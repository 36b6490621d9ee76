package migration

import "slices"

// addSQL adds the steps of some SQL, or none if it cannot be read.
func (p *plan) addSQL(text string, firstLine int) error {
	lexed, err := lex(text, firstLine)
	if err != nil {
		return err
	}
	p.isOtherDatabase = p.isOtherDatabase || lexed.hasBackticks || clause(lexed.tokens).mentions("pragma")
	for _, statement := range statementsOf(lexed.tokens) {
		if len(statement) > 0 {
			p.addStatement(statement)
		}
	}
	return nil
}

func (p *plan) addStatement(c clause) {
	line := c[0].line
	switch {
	case c.take("begin"), c.take("start", "transaction"):
		p.add(step{action: beginsTransaction})
	case c.opensWithAny("commit", "end", "rollback"):
		p.add(step{action: endsTransaction})
	case c.take("create"):
		p.addCreate(c, line)
	case c.take("alter", "table"):
		c.skip("if", "exists", "only")
		table := c.takeName()
		for _, alteration := range c.list() {
			p.addAlteration(table, alteration)
		}
	case c.take("drop", "table"):
		c.skip("if", "exists")
		p.addForTables(dropsTable, c, line)
	case c.take("truncate"):
		c.skip("table", "only")
		p.addForTables(deletesRows, c, line)
	case c.opensWith("drop", "index", "concurrently"), c.opensWith("reindex") && c.mentions("concurrently"):
		p.add(step{action: worksConcurrently, line: line})
	case c.take("vacuum", "full"), c.take("cluster"):
		p.addForTables(rewritesTable, c, line)
	default:
		p.addDataChange(c, line)
	}
}

func (p *plan) addForTables(a action, tables clause, line int) {
	for _, table := range tables.list() {
		p.add(step{action: a, table: table.takeName(), line: line})
	}
}

func (p *plan) addCreate(c clause, line int) {
	c.skip("unique", "temp", "temporary", "unlogged", "materialized")
	switch {
	case c.take("table"), c.take("view"):
		c.skip("if", "not", "exists")
		definition := c
		p.add(step{action: createsTable, table: c.takeName()})
		if c.mentions("select") {
			p.add(step{action: movesData})
		} else {
			p.addDefinition(readSQLTable(definition))
		}
	case c.take("index", "concurrently"):
		p.add(step{action: worksConcurrently, line: line})
		p.addIndexNeeds(c, line)
	case c.take("index"):
		p.addIndexNeeds(c, line)
		// An index ON ONLY a partitioned table is not built yet.
		if target, _ := c.after("on"); !target.opensWith("only") {
			p.add(step{action: buildsIndex, table: target.takeName(), line: line})
		}
	}
}

func (p *plan) addIndexNeeds(index clause, line int) {
	target, _ := index.after("on")
	target.take("only")
	table := target.takeFullName()
	p.addNeeds(table, target.listedNames(), line)
}

// readSQLTable reads a CREATE TABLE from the table's name onwards. It treats the first word of each comma-separated
// part as a column, which at worst adds a harmless column named "constraint".
func readSQLTable(c clause) *newTable {
	name := c.takeFullName()
	table := &newTable{name: name, isOpen: !c.opensWith("(") || c.has("inherits")}
	for _, part := range c.bracketed().list() {
		line, first := part[0].line, part
		table.isOpen = table.isOpen || part.opensWith("like")
		table.define(first.takeName())
		if part.take("constraint") {
			part.takeName()
		}
		if part.take("foreign", "key") || part.take("primary", "key") || part.opensWith("unique", "(") {
			table.need(part.listedNames(), line)
		}
		target, _ := part.after("references")
		if other := target.takeFullName(); target.opensWith("(") {
			table.needs = append(table.needs, needsOf(other, target.listedNames(), line)...)
		}
	}
	return table
}

func (p *plan) addDataChange(c clause, line int) {
	switch {
	case c.take("delete", "from"):
		c.take("only")
		table := c.takeName()
		if !isLimited(c) && !c.mentions("using") {
			p.add(step{action: deletesRows, table: table, line: line})
		}
	case c.take("update"):
		p.addUpdate(c, line)
	case c.take("insert"):
		target, _ := c.after("into")
		p.add(step{action: insertsRows, table: target.takeName()})
		if c.mentions("select") {
			p.add(step{action: movesData})
		}
	case c.opensWithAny("with", "merge", "do", "call", "exec", "select"):
		p.add(step{action: movesData})
	}
}

// isLimited reports whether an UPDATE or a DELETE reaches only some rows.
func isLimited(c clause) bool { return c.hasAny("where", "join", "limit") }

// addUpdate adds the steps of an UPDATE. One that computes its values is assumed to be a backfill, which is meant to
// change every row.
func (p *plan) addUpdate(c clause, line int) {
	c.take("only")
	table := c.takeName()
	assignments, _ := c.after("set")
	var overwrites []step
	for _, assignment := range assignments.list() {
		column := assignment.takeName()
		if !assignment.take("=") || !isConstant(assignment) {
			p.add(step{action: movesData})
			return
		}
		overwrites = append(overwrites, step{action: overwritesColumn, table: table, column: column, line: line})
	}
	if !isLimited(c) {
		p.steps = append(p.steps, overwrites...)
	}
}

func isConstant(value clause) bool {
	isPartOfConstant := func(t token) bool {
		return t.kind == literal || t.kind == symbol || slices.ContainsFunc([]string{"true", "false", "null", "now", "current_timestamp"}, t.is)
	}
	return !slices.ContainsFunc(value, func(t token) bool { return !isPartOfConstant(t) })
}

// notColumns are the words after ADD or DROP that show that the object is not a column.
var notColumns = []string{
	"constraint", "primary", "unique", "foreign", "check", "exclude", "index", "key", "fulltext", "spatial", "partition",
	"projection", "default", "system", "period",
}

func (p *plan) addAlteration(table string, c clause) {
	s := step{table: table, line: c[0].line}
	switch {
	case c.take("add"):
		p.addAddition(s, c)
		return
	case c.take("drop") && !c.opensWithAny(notColumns...):
		c.skip("column", "if", "exists")
		s.action, s.column = dropsColumn, c.takeName()
	case c.take("rename", "to"):
		s.action, s.newTable = renamesTable, c.takeName()
	case c.take("rename") && !c.opensWithAny(notColumns...):
		c.take("column")
		s.action, s.column = renamesColumn, c.takeName()
		c.take("to")
		p.add(step{action: redefinesColumn, table: table, column: c.takeName()})
	case c.take("alter"):
		c.take("column")
		s.column = c.takeName()
		switch {
		case c.opensWith("set", "not", "null"):
			s.action = tightensColumn
		case c.opensWith("type"), c.opensWith("set", "data", "type"):
			s.action = rewritesTable
		default:
			s.action = redefinesColumn
		}
	default:
		s.action = isUnread
	}
	p.add(s)
}

// serialTypes are the column types whose values the database generates from a sequence.
var serialTypes = []string{"serial", "bigserial", "smallserial"}

func (p *plan) addAddition(s step, c clause) {
	if c.opensWithAny(notColumns...) {
		if key, isForeignKey := c.after("foreign", "key"); isForeignKey {
			p.addNeeds(s.table, key.listedNames(), s.line)
		} else {
			p.add(step{action: isUnread, table: s.table}) // it may be a column with a name such as "key"
		}
		if !c.has("not", "valid") && !c.has("using", "index") {
			s.action = rewritesTable
			p.add(s)
		}
		return
	}
	c.skip("column", "if", "not", "exists")
	s.action, s.column = addsColumn, c.takeName()
	isMySQL := c.hasAny("after", "first", "unsigned", "tinyint", "longtext", "auto_increment")
	p.isOtherDatabase = p.isOtherDatabase || isMySQL
	fillsItself := c.hasAny("default", "identity", "auto_increment") || c.hasAny(serialTypes...)
	switch {
	case c.has("as") && !c.has("identity"):
		// A generated column cannot be the new name of a dropped column, so it must not count as an addition.
		s.action = redefinesColumn
	case c.has("not", "null") && !fillsItself:
		s.action = addsRequiredColumn
	}
	p.add(s)
}
