package parse

// This file recognises the files that a tool starts, and that people may then edit.

import (
	"regexp"
	"slices"
	"strings"
)

// migrationMarks are what each framework writes into a database migration.
var migrationMarks = []string{
	"migrations.Migration", // Django
	"down_revision",        // Alembic
	"ActiveRecord::Migration", "Sequel.migration",
	"MigrationBuilder", "DbMigration", ": ModelSnapshot", // Entity Framework
	"extends Migration", "extends AbstractMigration", // Laravel, Yii, Doctrine and Phinx
	"MigrationInterface", "queryInterface", "knex.schema", // TypeORM, Sequelize and Knex
	"Ecto.Migration", "BaseJavaMigration", "goose.AddMigration", "impl MigrationTrait",
}

var (
	migrationFolder = regexp.MustCompile(`(?i)(^|/)(\w*[_.])?(migrate|migrations?|alembic|versions)/`)
	// generatorHeader is looser than generatedMark, since it needs no "do not edit".
	generatorHeader = regexp.MustCompile(`(?i)^\s*(//|#|/?\*+|--)\s*(this \w+ (was|is|has been) )?(auto-?)?generated (by|with|using|from)\b`)
)

// isMigration reports whether a file is a framework's database migration.
func isMigration(file, source string) bool {
	isMarked := func(mark string) bool { return strings.Contains(source, mark) }
	return migrationFolder.MatchString(file) && slices.ContainsFunc(migrationMarks, isMarked)
}

// namesGenerator reports whether a file starts with a comment that names its generator.
func namesGenerator(source string) bool {
	// Further down, such a comment is more likely to describe one declaration.
	const headerLines = 3
	lines := strings.SplitN(source, "\n", headerLines+1)
	return slices.ContainsFunc(lines[:min(len(lines), headerLines)], generatorHeader.MatchString)
}

// IsVendored reports whether a file lies in a folder that by convention holds another project's code.
func IsVendored(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(folder string) bool {
		return folder == "vendor" || folder == "node_modules" || folder == "third_party"
	})
}
