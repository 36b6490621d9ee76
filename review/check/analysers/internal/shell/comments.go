package shell

// This file decides how far shellcheck's diagnostics, which it calls comments, can be believed.

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	sh "mvdan.cc/sh/v3/syntax"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

const (
	codeInSubshell = "SC2031"
	codeMisspelt   = "SC2153"
	codeUnassigned = "SC2154"
)

// gaveUp are the codes with which shellcheck stops reading a script.
var gaveUp = []int{1070, 1071, 1072, 1073, 1088, 1089}

var (
	// templateTag matches what Jinja, Go, ERB, Terraform or a build would replace before the script is run.
	templateTag = regexp.MustCompile(`\{\{|\{%|<%|%\{ *~? *(?:if|for)|\$\$\{|@[A-Z_]+@`)
	// lastCommand matches a command after which a shell reads no more. An archive or another language may follow.
	lastCommand = regexp.MustCompile(`^(?:exit\b|exec +[^\d<>\s])`)
	// setsUnseen matches a command that can assign variables without shellcheck seeing it.
	setsUnseen = regexp.MustCompile(`(?m)(?:^|[\s;&(])(?:source|\.|eval)\s`)
)

type script struct {
	path    string
	content []byte
}

func (s script) judge(comments []comment) (judged result) {
	lines := strings.Split(string(s.content), "\n")
	end := slices.IndexFunc(lines, lastCommand.MatchString) + 1
	isPastEnd := func(line int) bool { return end > 0 && line > end }
	isTemplate, hasShebang := templateTag.Match(s.content), bytes.HasPrefix(s.content, []byte("#!"))

	if slices.ContainsFunc(comments, func(c comment) bool { return slices.Contains(gaveUp, c.Code) }) {
		judged.unread = "shellcheck cannot parse it."
		// Tests keep broken input under any name.
		if isTemplate || testpath.IsTest(s.path) && !hasShebang {
			return judged
		}
		if refusal, isRefused := s.refusal(); isRefused && !isPastEnd(refusal.Line) {
			judged.diagnostics = []tool.Diagnostic{refusal}
			return judged
		}
	}
	// A script with no #! line is sourced by another, which may assign its variables.
	standsAlone := hasShebang && !setsUnseen.Match(s.content) && !isTemplate
	variables := sync.OnceValue(s.variables)
	for _, next := range comments {
		diagnostic := tool.Diagnostic{Path: s.path, Line: next.Line, Code: fmt.Sprint("SC", next.Code), Message: next.Message}
		if diagnostic.Code == codeUnassigned && !standsAlone && !strings.Contains(next.Message, "did you mean") {
			continue
		}
		if next.Line < 1 || next.Line > len(lines) || templateTag.MatchString(lines[next.Line-1]) {
			continue
		}
		switch {
		case diagnostic.Code == codeInSubshell:
			diagnostic = variables().asLost(diagnostic)
		case standsAlone && (diagnostic.Code == codeUnassigned || diagnostic.Code == codeMisspelt):
			diagnostic = variables().asUnbound(diagnostic)
		}
		diagnostic.Doubtful = isPastEnd(next.Line)
		judged.diagnostics = append(judged.diagnostics, diagnostic)
	}
	return judged
}

// refusal asks a second parser about a script that shellcheck cannot parse, since each parser rejects some scripts that
// shells accept.
func (s script) refusal() (_ tool.Diagnostic, isRefused bool) {
	parse := func(variant sh.LangVariant) error {
		_, err := sh.NewParser(sh.Variant(variant)).Parse(strings.NewReader(strings.ToValidUTF8(string(s.content), "_")), "")
		return err
	}
	refused, isRefused := errors.AsType[sh.ParseError](parse(sh.LangBash))
	if !isRefused || parse(sh.LangZsh) == nil {
		return tool.Diagnostic{}, false
	}
	message := "The file does not parse as a shell script: " + refused.Text
	return tool.Diagnostic{Path: s.path, Line: int(refused.Pos.Line()), Code: codeSyntax, Message: message}, true
}
