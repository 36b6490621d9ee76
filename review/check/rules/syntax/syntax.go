// Package syntax reports a change that leaves a file unparsable.
//
// It uses only parsers that define their language or follow its standard: those of Go, JSON, YAML, TOML, Terraform and
// the shell (parsers.go). A file's name is weak evidence of its language. So a claim blocks only if the same parser
// accepted the file before the change, or the file is new Terraform, and only if no dialect (json.go, shell.go) or
// template (template.go) explains the error.
//
// It also finds faults that the parser accepts but the file's real consumer does not: an emptied file (emptied.go), a
// duplicate key (keys.go), and a script that gains CRLF line endings (endings.go).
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

// maxMessageLength bounds a parser's message, which may quote the file.
const maxMessageLength = 200

// failure is why a parser refused a text.
type failure struct {
	// line is 0 if the parser names none.
	line    int
	message string
	// doubtful is set if the program that really reads the file may still accept it.
	doubtful bool
}

func isParsed(entry change.Entry) bool {
	isFile := entry.New.Kind == change.Regular || entry.New.Kind == change.Executable
	return isFile && !testpath.IsFixture(entry.Path())
}

// judges declares the ability as minor for a file with no earlier version, to match the severity that its claim would
// have.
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

// newFailure returns a claim for a parse error, unless the file did not parse before either, or is probably broken on
// purpose.
func newFailure(diff *change.Diff, language *language, failed *failure) []check.Claim {
	entry, before := diff.Entry, joinLines(diff.Before())
	isNew := entry.Whole || !entry.Old.Exists() || languageOf(entry.Old.Path, before) != language
	// Tests keep broken input under any name, and a .go file with no package clause is only a fragment.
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
		safe.Clip(failed.message, maxMessageLength))
	if isNew && !isCertainByName(entry) || failed.doubtful {
		claim.Severity = review.Minor
	}
	return []check.Claim{claim}
}

// isCertainByName reports whether a new file's name guarantees that its tool will parse it. Terraform reads every .tf
// file in a folder, and stops at one that it cannot parse.
func isCertainByName(entry change.Entry) bool {
	file := entry.Path()
	isConfiguration := path.Ext(file) == ".tf" || path.Ext(file) == ".tofu"
	return isConfiguration && !entry.Whole && !testpath.IsExample(file)
}

func joinLines(lines []string) string { return strings.Join(lines, "\n") + "\n" }

// nearestChanged returns the changed line closest to line, preferring the earlier one on a tie.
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
