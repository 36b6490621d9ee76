package dockerfile

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/command"

	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

var (
	// attemptedList matches text that looks like an attempt at the JSON exec form, such as ['a', 'b']. It does not
	// match the shell's test command, [ "$a" = b ].
	attemptedList = regexp.MustCompile(`^\[(?:['"“‘]|\s*['"“‘][^\s,]*\s*,|[\w./-]+\s*[,\]])`)
	// programWithArguments matches a list item such as "npm start", but not a Windows path that contains a space.
	programWithArguments = regexp.MustCompile(`^[\w./-]+ +\S`)
	environmentVariable  = regexp.MustCompile(`\$\{?[A-Z][A-Z_\d]+`)
	loopbackAddress      = regexp.MustCompile(`(?:--host|--hostname|--bind|-b|-H|runserver)[ =](?:127\.0\.0\.1|localhost)\b`)
	// proxyBeside matches signs of a second program in the container, which may forward requests to the server.
	proxyBeside = regexp.MustCompile(`[^&>]&[^&>]|\b(?:nginx|caddy|haproxy|socat)\b`)
	// safeDownload matches signs that a download is verified afterwards, or comes from localhost.
	safeDownload = regexp.MustCompile(`\bsha(?:256|512)sum\b|\bgpg\b.*--verify\b|https://(?:localhost|127\.0\.0\.1)(?:[:/\s"']|$)`)
	// expanders are programs for which a literal $NAME argument can be correct. They expand variables themselves, pass
	// their arguments to a program that does, or treat them as text to edit.
	expanders = strings.Fields("sh bash ash dash zsh cmd powershell pwsh envsubst su sed awk perl")
)

// scriptRules are the rules on the text of a RUN instruction. No pattern matches past the end of a shell command.
var scriptRules = []struct {
	rule    *check.Rule
	pattern *regexp.Regexp
}{
	{downloadAndRun, regexp.MustCompile(`\b(?:curl|wget)\s[^|;&\n]*\|\s*(?:sudo\s+(?:-E\s+)?)?(?:ba)?sh\b`)},
	{tlsVerifyOff, regexp.MustCompile(`\bcurl\s(?:[^|;&\n]*\s)?(?:-[fsSLO]*k[fsSLOo]*|--insecure)\s|` +
		`\bwget\s[^|;&\n]*--no-check-certificate`)},
	{worldWritable, regexp.MustCompile(`\bchmod\s+(?:-\w+\s+)*0?777\b`)},
}

func checkCommands(faults *format.Faults, stages []stage) {
	// A stage inherits the ENTRYPOINT of its base stage, so record which stages have one.
	wrapped := map[string]bool{}
	for _, s := range stages {
		hasEntrypoint := wrapped[s.base] || s.last(command.Entrypoint).keyword != ""
		wrapped[s.name] = hasEntrypoint
		exposesPort := s.last(command.Expose).keyword != ""
		for _, in := range s.instructions {
			switch in.keyword {
			case command.Run:
				checkList(faults, in)
				checkScript(faults, in)
			case command.Healthcheck:
				checkList(faults, in)
			case command.Cmd, command.Entrypoint:
				// With an ENTRYPOINT, the items of CMD are its arguments, and the entry point may split or expand them.
				isArguments := in.keyword == command.Cmd && hasEntrypoint && in.isList
				if !isArguments {
					checkList(faults, in)
				}
				if loopbackAddress.MatchString(in.text()) {
					faults.AddMeant(loopbackServer, in.line, in.subject(), !exposesPort || proxyBeside.MatchString(in.text()))
				}
			}
		}
	}
}

// checkList finds mistakes in the exec form (a JSON list) of an instruction.
func checkList(faults *format.Faults, in instruction) {
	switch {
	case !in.isList:
		if attemptedList.MatchString(in.text()) {
			faults.Add(brokenExecForm, in.line, in.subject())
		}
	case len(in.args) == 0:
	case programWithArguments.MatchString(in.args[0]):
		faults.Add(unsplitCommand, in.line, in.subject())
	case environmentVariable.MatchString(in.text()) && !slices.ContainsFunc(in.args, mayExpand):
		faults.Add(unexpandedVariable, in.line, in.subject())
	}
}

func mayExpand(arg string) bool {
	program := strings.TrimSuffix(path.Base(arg), ".exe")
	return slices.Contains(expanders, program) || path.Ext(program) == ".sh" || format.HasWord(program, "entrypoint")
}

func checkScript(faults *format.Faults, in instruction) {
	script := in.text() + "\n" + in.script
	for _, r := range scriptRules {
		if r.pattern.MatchString(script) {
			faults.AddMeant(r.rule, in.line, in.subject(), r.rule == tlsVerifyOff && safeDownload.MatchString(script))
		}
	}
}
