package migration

import (
	"regexp"
	"strings"
)

// These match the comments that mark the up and down parts of a SQL migration. goose, sql-migrate, dbmate and Play keep
// both directions in one file. Liquibase keeps its rollback in comments.
var (
	upMarker   = regexp.MustCompile(`(?i)^\s*(?:--|#)[ -]*(?:\+goose +up|\+migrate +up|migrate:up|!ups|liquibase formatted)\b`)
	downMarker = regexp.MustCompile(`(?i)^\s*(?:--|#)[ -]*(?:(?:\+goose +down|\+migrate +down|migrate:down|!downs|//@undo)\b|` +
		`(?:down|rollback)(?: migration)?[ :-]*$|create above / drop below)`)

	// transactionMarker matches the tools that wrap a migration in a transaction unless it opts out.
	transactionMarker = regexp.MustCompile(`(?im)^\s*--\s*(?:\+goose +up|\+migrate +up|migrate:up)\b`)
	optOutMarker      = regexp.MustCompile(`(?im)^\s*--.*(?:\bno[ _-]?transaction|\btransaction:false)\b`)
)

func readSQLFile(_, text string) (*plan, error) {
	p := &plan{inTransaction: transactionMarker.MatchString(text) && !optOutMarker.MatchString(text)}
	err := p.addSQL(upPart(text), 1)
	return p, err
}

// upPart blanks the lines that migrate down, so that the remaining lines keep their numbers.
func upPart(text string) string {
	var up strings.Builder
	isDown := false
	for line := range strings.SplitSeq(text, "\n") {
		isDown = downMarker.MatchString(line) || isDown && !upMarker.MatchString(line)
		if !isDown {
			up.WriteString(line)
		}
		up.WriteByte('\n')
	}
	return up.String()
}
