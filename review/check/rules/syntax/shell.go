package syntax

import (
	"errors"
	"path"
	"regexp"
	"strings"

	sh "mvdan.cc/sh/v3/syntax"
)

var (
	bourneShebang = regexp.MustCompile(`^#! *\S*/(?:env +(?:-\S+ +)*)?(?:ba|da|a)?sh\s`)
	// brokenStructure matches the parser's messages for errors that a real shell also finds when it reads a script. The
	// parser checks arithmetic and expansions too, but a shell checks those only when it runs them, and less strictly.
	brokenStructure = regexp.MustCompile("without closing quote|statement must end with|" +
		"can only be used|must be followed by (?:a statement|a word|`(?:then|do|in|\\))`)|" +
		"can only immediately follow|without matching `(?:\\{|\\(|\\$\\(|\\[\\[)`|can only contain words")
)

// isShell reports whether a file is a Bourne-style shell script. The shebang overrides the file's name, since many zsh
// scripts are named .sh.
func isShell(file, text string) bool {
	if strings.HasPrefix(text, "#!") {
		// Any other extension, such as .in or .j2, marks a template from which the script is generated.
		ext := path.Ext(file)
		isFinal := ext == "" || ext == ".sh" || ext == ".bash" || ext == path.Base(file)
		return isFinal && bourneShebang.MatchString(text)
	}
	return strings.HasSuffix(file, ".sh") || strings.HasSuffix(file, ".bash")
}

// parseShell parses every script as Bash, which is /bin/sh on many systems. A script with no shebang is also accepted
// if it parses as zsh.
func parseShell(_, text string) *failure {
	text = strings.ToValidUTF8(text, "_") // a shell accepts invalid UTF-8
	failed := parseVariant(text, sh.LangBash)
	if failed != nil && !strings.HasPrefix(text, "#!") && parseVariant(text, sh.LangZsh) == nil {
		return nil
	}
	return failed
}

func parseVariant(text string, variant sh.LangVariant) *failure {
	var err error
	for statement, statementErr := range sh.NewParser(sh.Variant(variant)).StmtsSeq(strings.NewReader(text)) {
		err = statementErr
		if err != nil || endsScript(statement) {
			break
		}
	}
	// Any other error means syntax from another shell, which scripts guard with a test for that shell.
	refusal, failed := errors.AsType[sh.ParseError](err)
	if !failed {
		return nil
	}
	isCertain := brokenStructure.MatchString(refusal.Text)
	return &failure{line: int(refusal.Pos.Line()), message: refusal.Text, doubtful: !isCertain}
}

// endsScript reports whether the statement is an exit or exec, after which the shell reads no further. An archive or
// code in another language may follow.
func endsScript(statement *sh.Stmt) bool {
	call, ok := statement.Cmd.(*sh.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	command := call.Args[0].Lit()
	return command == "exit" || command == "exec" && len(call.Args) > 1
}
