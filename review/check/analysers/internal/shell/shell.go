// Package shell is the analyser that runs shellcheck. shellcheck is under the GPL, so it is used where it is installed,
// and never shipped.
package shell

import (
	"path"
	"regexp"
	"strings"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// codeSyntax stands for all of shellcheck's codes for a script that it cannot parse.
const codeSyntax = "syntax"

// Tool reports only a small part of shellcheck's codes. Most of the others are about quoting and style.
var Tool = tool.Tool{
	Name: "shellcheck", Version: 2, For: "Shell",
	Finds:      map[change.Category]string{change.Code: "script errors"},
	Serves:     tool.Any(tool.Named("*.sh", "*.bash"), isCommand),
	Recognises: isScript,
	Settings:   tool.Named(settingsNames...),
	Program: tool.Program{
		Command: "shellcheck", VersionArgs: []string{"--version"},
		Install: "Install it with your system's package manager.",
	},
	Run: run,
	Kinds: []tool.Kind{
		{Effect: tool.Blocks, Codes: []string{codeSyntax}, About: "The shell cannot parse the script."},
		{
			Effect: tool.Blocks, Codes: []string{"SC1020", "SC1033", "SC1034", "SC1035", "SC2074", "SC2077", "SC2107", "SC2108", "SC2109", "SC2110"},
			About: "A test lacks a space, or has an operator or a bracket of the other kind of test.",
		},
		{Effect: tool.Blocks, Codes: []string{"SC1066", "SC1086", "SC2281"}, About: "A variable is written with a $ where it is assigned."},
		{Effect: tool.Blocks, Codes: []string{"SC1101"}, About: "A space follows the backslash, so the command does not go on in the next line."},
		{Effect: tool.BlocksUnlessHabit, Codes: []string{codeUnbound}, About: "A misspelt variable stops a script that has set -u."},
		{Effect: tool.Blocks, Codes: []string{codeLost}, About: "A loop in a pipeline runs in a subshell, so what it assigns is lost afterwards."},
		{Effect: tool.Advises, Codes: []string{"SC1068", "SC2283"}, About: "Spaces around = make a command of an assignment."},
		{Effect: tool.Advises, Codes: []string{"SC1084", "SC1104", "SC1113", "SC1114", "SC1115", "SC1128"}, About: "The #! line is malformed, or is not the first."},
		{Effect: tool.Advises, Codes: []string{"SC1018", "SC1100", "SC1110"}, About: "A typographic space, dash or quote is not shell syntax."},
		{Effect: tool.Advises, Codes: []string{codeMisspelt, codeUnassigned}, About: "A variable is never assigned, and may be misspelt."},
		{Effect: tool.Advises, Codes: []string{"SC2104", "SC2105", "SC2168", "SC2218"}, About: "A keyword or a function is used where it is not available."},
		{Effect: tool.Advises, Codes: []string{"SC2082", "SC2296", "SC2298", "SC2299"}, About: "The shell refuses this expansion when it gets there."},
		{
			Effect: tool.Advises, Codes: []string{"SC1014", "SC2050", "SC2055", "SC2056", "SC2070", "SC2071", "SC2072", "SC2078", "SC2081", "SC2144", "SC2157", "SC2170", "SC2193"},
			About: "A test does not compare what it seems to, or always has the same result.",
		},
		{Effect: tool.Advises, Codes: []string{"SC2151", "SC2152", "SC2242"}, About: "A status can only be one number from 0 to 255."},
		{Effect: tool.Advises, Codes: []string{"SC2171", "SC2215", "SC2288"}, About: "A piece of a command stands by itself, as after a missing backslash."},
		{Effect: tool.Advises, Codes: []string{"SC2095", "SC2216", "SC2217", "SC2259", "SC2260", "SC2261"}, About: "Input or output does not go where it seems to."},
		{Effect: tool.Advises, Codes: []string{"SC2066"}, About: "A loop over a quoted value runs only once."},
		{
			Effect: tool.Advises, Codes: []string{"SC3001", "SC3010", "SC3011", "SC3014", "SC3020", "SC3030", "SC3046", "SC3054", "SC3057", "SC3060"},
			About: "A script for sh uses a feature of Bash, and fails where sh is another shell.",
		},
	},
	Suppression: regexp.MustCompile(`#\s*shellcheck\s.*\bdisable=`),
}

func isCommand(file change.Side) bool {
	return file.Kind == change.Executable && path.Ext(file.Path) == ""
}

var shellShebang = regexp.MustCompile(`^#!\s*\S*/(?:env\s+(?:-\S+\s+)*)?(?:ba|da|a|k)?sh(?:\s|$)`)

// isScript trusts the #! line over the file's name, since many zsh scripts are named .sh.
func isScript(file, firstLine string) bool {
	return shellShebang.MatchString(firstLine) || !strings.HasPrefix(firstLine, "#!") && path.Ext(file) != ""
}
