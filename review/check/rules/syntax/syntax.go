// Package syntax objects when a change leaves a file that its language's parser refuses.
//
// Only parsers that define their language, or follow its standard, are asked: those of Go, JSON, YAML, TOML,
// Terraform and the shell (parsers.go). A name is weak evidence of a language, so a claim blocks only if the same
// parser took the file before the change or it is a new Terraform file, and no dialect (json.go, shell.go) or
// template (template.go) explains the error.
//
// It also finds what a parser takes and the file's real reader does not: a file that is emptied (emptied.go),
// a key that is repeated (keys.go), and a script that gains CRLF (endings.go).
package syntax

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// Checker makes at most one claim for a parser's errors in a file, since the later ones mostly follow from the first.
var Checker = check.Checker{
	Name: "syntax", Version: 4, File: checkFile, Judges: judges,
	Rules: []check.Rule{brokenSyntax, repeatedKey, scriptCRLF},
}

var brokenSyntax = check.Rule{
	ID: "syntax", Category: change.Code, Severity: review.Major,
	Message: "The file parsed before the change, and no longer does.",
}

// longestWords bounds a parser's message, which may quote the file.
const longestWords = 200

// failure is why a parser refused a text.
type failure struct {
	// line is 0 if the parser names none.
	line  int
	words string
	// doubtful marks a text that the program which really reads the file may take.
	doubtful bool
}

func isParsed(entry change.Entry) bool {
	isFile := entry.New.Kind == change.Regular || entry.New.Kind == change.Executable
	return isFile && !testpath.IsFixture(entry.Path())
}

// judges allows for the lower severity of a claim on a file that never parsed before.
func judges(entry change.Entry, lines []string) []check.Ability {
	// The first line is enough to tell a script's language.
	if !isParsed(entry) || languageOf(entry.Path(), joinLines(lines[:min(len(lines), 1)])) == nil {
		return nil
	}
	ability := brokenSyntax.Ability("syntax")
	if entry.Whole || !entry.Old.Exists() && !isCertainByName(entry) {
		ability.Severity = review.Minor
	}
	return []check.Ability{ability}
}

func checkFile(_ context.Context, file *check.File) (check.Result, error) {
	diff := file.Diff
	if !isParsed(diff.Entry) {
		return check.Finished(), nil
	}
	if claims := emptied(diff); len(claims) > 0 {
		return check.Finished(claims...), nil
	}
	after := joinLines(diff.Lines)
	language := languageOf(diff.Entry.Path(), after)
	claims := gainedCRLF(diff, language)
	if language == nil {
		return check.Finished(claims...), nil
	}
	if failed := language.judge(diff.Entry.Path(), after); failed != nil {
		return check.Finished(append(claims, newFailure(diff, language, failed)...)...), nil
	}
	return check.Finished(append(claims, newRepeats(diff, language, after)...)...), nil
}

// newFailure claims a parser's error, unless the file had one before or is meant to have one.
func newFailure(diff *change.Diff, language *language, failed *failure) []check.Claim {
	entry, before := diff.Entry, joinLines(diff.Before())
	isNew := entry.Whole || !entry.Old.Exists() || languageOf(entry.Old.Path, before) != language
	// Tests keep broken input under any name, and text with no package clause is a fragment and no Go file.
	if isNew && (testpath.IsTest(entry.Path()) || language == golang && !hasPackageClause(joinLines(diff.Lines))) {
		return nil
	}
	if !isNew && language.parse(entry.Old.Path, before) != nil {
		return nil
	}

	claim := brokenSyntax.At(nearestChanged(diff, failed.line), 0)
	place := ""
	if failed.line > 0 && failed.line != claim.Line {
		place = fmt.Sprintf(" at line %d", failed.line)
	}
	claim.Message = fmt.Sprintf("The file does not parse as %s%s: %s", language.name, place,
		safe.Clip(failed.words, longestWords))
	if isNew && !isCertainByName(entry) || failed.doubtful {
		claim.Severity = review.Minor
	}
	return []check.Claim{claim}
}

// isCertainByName reports whether a change brings in a file that its language's program is sure to read.
// Terraform reads every .tf file in a folder, and stops at one that it cannot parse.
func isCertainByName(entry change.Entry) bool {
	file := entry.Path()
	isConfiguration := path.Ext(file) == ".tf" || path.Ext(file) == ".tofu"
	return isConfiguration && !entry.Whole && !testpath.IsExample(file)
}

func joinLines(lines []string) string { return strings.Join(lines, "\n") + "\n" }

// nearestChanged gives the changed line that is closest to a line, and the earlier of two.
func nearestChanged(diff *change.Diff, line int) int {
	touched := diff.Touched()
	if len(touched) == 0 {
		return 0 // nothing is left of the file
	}
	distance := func(other int) int { return max(other-line, line-other) }
	nearest := touched[0]
	for _, other := range touched {
		if distance(other) < distance(nearest) {
			nearest = other
		}
	}
	return nearest
}
