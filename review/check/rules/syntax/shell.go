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
	// brokenStructure matches the parser's words for what a shell also refuses as it reads a script. The parser
	// goes further, into arithmetic and expansions, which a shell reads only if it gets there and more freely.
	brokenStructure = regexp.MustCompile("without closing quote|statement must end with|" +
		"can only be used|must be followed by (?:a statement|a word|`(?:then|do|in|\\))`)|" +
		"can only immediately follow|without matching `(?:\\{|\\(|\\$\\(|\\[\\[)`|can only contain words")
)

// isShell believes the first line before the name, since many a script for zsh is named .sh.
func isShell(file, text string) bool {
	if strings.HasPrefix(text, "#!") {
		// Any other ending, such as .in or .j2, says that the script is yet to be made from this file.
		ext := path.Ext(file)
		isFinal := ext == "" || ext == ".sh" || ext == ".bash" || ext == path.Base(file)
		return isFinal && bourneShebang.MatchString(text)
	}
	return strings.HasSuffix(file, ".sh") || strings.HasSuffix(file, ".bash")
}

// parseShell reads every script as Bash, which is /bin/sh on many systems.
// One that names no shell may be meant for another.
func parseShell(_, text string) *failure {
	text = strings.ToValidUTF8(text, "_") // a shell takes any bytes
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
	// The other kind of error is for the words of another shell, which scripts keep behind a test for that shell.
	refusal, failed := errors.AsType[sh.ParseError](err)
	if !failed {
		return nil
	}
	isCertain := brokenStructure.MatchString(refusal.Text)
	return &failure{line: int(refusal.Pos.Line()), words: refusal.Text, doubtful: !isCertain}
}

// endsScript picks out the command after which a shell reads no more. An archive or another language may follow.
func endsScript(statement *sh.Stmt) bool {
	call, ok := statement.Cmd.(*sh.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	command := call.Args[0].Lit()
	return command == "exit" || command == "exec" && len(call.Args) > 1
}
