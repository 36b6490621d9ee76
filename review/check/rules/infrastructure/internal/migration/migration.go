// Package migration finds database migrations that lose data, lock a table or cannot run.
//
// A reader for each migration tool converts the "up" part of a migration into steps (step.go): sqlfile.go reads plain
// SQL, and django.go, alembic.go, rails.go and laravel.go read code. judge.go then applies the same rules to the steps
// from every reader.
package migration

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

// Format reads migrations, which it knows by their folder, their name or their markers.
var Format = &format.Format{Name: "migration mistakes", Rules: rules, Matches: matches, Find: find}

// migrationName matches the file names of Flyway's versioned migrations, and of golang-migrate and similar tools.
var migrationName = regexp.MustCompile(`^v\d[\d._]*__.*\.sql$|\.up\.sql$`)

func matches(file string, lines []string) bool {
	isInFolder := format.HasWord(path.Dir(file), "migrations", "migration", "migrate", "alembic", "drizzle")
	contains := func(text string) bool {
		return slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, text) })
	}
	switch path.Ext(file) {
	case ".sql":
		isMigration := isInFolder || migrationName.MatchString(path.Base(file)) || slices.ContainsFunc(lines, upMarker.MatchString)
		return isMigration && !migratesDown(file)
	case ".py":
		return isInFolder && (contains("migrations.Migration") || contains("down_revision"))
	case ".rb":
		return isInFolder && contains("ActiveRecord::Migration")
	case ".php":
		return isInFolder && contains("extends Migration")
	}
	return false
}

// downName matches down.sql, 1_a.down.sql, a-rollback.sql, Flyway's U1__a.sql, and any file in a folder such as down/
// or rollback/.
var downName = regexp.MustCompile(`(?:^|[/._-])(?:down|downgrade|undo|rollback|revert)\.sql$|(?:^|/)u\d[\d._]*__[^/]*$|` +
	`(?:^|/)(?:down|downgrades?|undo|rollbacks?|revert)/`)

func migratesDown(file string) bool { return downName.MatchString(file) }

func find(file, text string) ([]format.Fault, error) {
	read := readCode
	if path.Ext(file) == ".sql" {
		read = readSQLFile
	}
	p, err := read(file, text)
	if err != nil {
		return nil, err
	}
	if format.HasWord(file, "mysql", "mariadb", "sqlite", "clickhouse", "mssql", "sqlserver") {
		p.isOtherDatabase = true
	}
	return judge(p), nil
}
