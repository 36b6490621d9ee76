package eslint

// This file says what each of ESLint's messages means for a review.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/execute"
)

// other is the code for every rule that is not in [certain], since a project may use any plug-in. The message names the
// rule.
const other = "other"

var kinds = []tool.Kind{
	{Effect: tool.Blocks, About: "The project's ESLint reports an error, by a rule that matches only wrong code.", Codes: codesOf(certain...)},
	{Effect: tool.Advises, About: "The code breaks another rule of the project's ESLint.", Codes: []string{other}},
}

// codesOf replaces the slash after a plug-in's name with a dash, since in our rule IDs a slash follows a checker's name.
func codesOf(rules ...string) (codes []string) {
	for _, rule := range rules {
		codes = append(codes, strings.ReplaceAll(rule, "/", "-"))
	}
	return codes
}

// certain are the rules that match only code that throws or cannot do what it says. no-undef is left out because it
// depends on settings that the change may add, and the import rules because they depend on a build.
var certain = strings.Fields(`constructor-super for-direction getter-return no-const-assign no-dupe-args no-dupe-else-if no-dupe-keys
	no-duplicate-case no-import-assign no-invalid-regexp no-new-native-nonconstructor no-new-symbol no-obj-calls
	no-this-before-super no-unsafe-negation use-isnan valid-typeof
	react-hooks/rules-of-hooks react/jsx-no-duplicate-props react/require-render-return
	vue/no-dupe-keys vue/no-dupe-v-else-if vue/no-duplicate-attributes vue/valid-v-else vue/valid-v-else-if vue/valid-v-if vue/valid-v-model
	svelte/no-dupe-else-if-blocks`)

type report struct {
	Results []struct {
		FilePath string
		Messages []message
	}
	Metadata struct {
		RulesMeta map[string]struct{ Type string }
	}
}

type message struct {
	// RuleID is empty for a message about the file as a whole, or about a comment that disables a rule.
	RuleID, Message string
	Severity, Line  int
	Fatal           bool
}

// errorSeverity is ESLint's severity for a rule that the project sets to "error".
const errorSeverity = 2

// placeInMessage matches how rules such as no-shadow name a line, which an edit above it would alter.
var placeInMessage = regexp.MustCompile(`\s+(?:on|at) line \d+(?:,? column \d+)?`)

func (r report) addTo(output *tool.Output, in *execute.Workspace) {
	for _, result := range r.Results {
		file := in.Relative(result.FilePath)
		delete(output.Unread, file)
		for _, next := range result.Messages {
			switch {
			case next.Fatal:
				// Not a finding: the change may add a parser that the base's settings lack, and the compiler reports
				// real syntax errors.
				firstLine, _, _ := strings.Cut(next.Message, "\n")
				output.Unread[file] = "ESLint cannot parse it: " + safe.Clip(safe.Line(strings.TrimSuffix(firstLine, ".")), 200) + "."
			case next.RuleID == "" && strings.HasPrefix(next.Message, "File ignored"):
				output.Foreign = append(output.Foreign, file)
			case next.RuleID != "" && r.Metadata.RulesMeta[next.RuleID].Type != "layout":
				output.Diagnostics = append(output.Diagnostics, next.diagnostic(file))
			}
		}
	}
}

func (m message) diagnostic(file string) tool.Diagnostic {
	text := strings.TrimSuffix(placeInMessage.ReplaceAllString(m.Message, ""), ".")
	found := tool.Diagnostic{Path: file, Line: max(m.Line, 1), Code: other, Message: text + " (" + m.RuleID + ")"}
	// "Definition for rule ... not found" comes from a comment that names a rule whose plug-in the base lacks. ESLint
	// reports it under that rule, but it is not a violation.
	if slices.Contains(certain, m.RuleID) && !strings.HasPrefix(m.Message, "Definition for rule") {
		found.Code, found.Doubtful = codesOf(m.RuleID)[0], m.Severity != errorSeverity
	}
	return found
}
