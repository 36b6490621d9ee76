package syntax

import (
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

var scriptCRLF = check.Rule{
	ID: "script-crlf", Category: change.Code, Severity: review.Major,
	Message: "The script has gained CRLF line endings. On Linux and macOS the carriage return becomes part of " +
		"the command, so the script fails. Save it with LF, and set eol=lf for it in .gitattributes.",
}

var (
	shebang = regexp.MustCompile(`^#! */`)
	// otherShell matches the first line of a script whose shell has no parser here.
	otherShell = regexp.MustCompile(`^#!.*\b(?:zsh|ksh|fish)\b`)
)

// gainedCRLF reports the first line in a script that has gained a CRLF ending. language may be nil.
func gainedCRLF(diff *change.Diff, language *language) []check.Claim {
	line := diff.GainedCRLF
	if line == 0 {
		return nil
	}
	hasShebang := shebang.MatchString(diff.Lines[0])
	isShellScript := language == shell || otherShell.MatchString(diff.Lines[0])
	// Other languages accept CRLF, but in a shebang line the carriage return becomes part of the interpreter's name.
	breaksShebang := hasShebang && line == 1 && diff.Entry.New.Kind == change.Executable
	if !isShellScript && !breaksShebang {
		return nil
	}
	claim := scriptCRLF.At(line, 0)
	// A new script with no shebang may be meant for a shell on Windows.
	isNew := !diff.Entry.Old.Exists()
	if isNew && (!hasShebang || testpath.IsTest(diff.Entry.Path())) || mayBeHarmless(diff.Lines, line) {
		claim.Severity = review.Minor
	}
	return []check.Claim{claim}
}

// mayBeHarmless reports whether a line after the first is a comment, or may be the data of a here-document.
func mayBeHarmless(lines []string, line int) bool {
	opensHereDocument := func(text string) bool { return strings.Contains(text, "<<") }
	isComment := strings.HasPrefix(strings.TrimSpace(lines[line-1]), "#")
	return line > 1 && (isComment || slices.ContainsFunc(lines[:line-1], opensHereDocument))
}
