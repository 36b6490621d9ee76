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
	// attemptedList leaves out the shell's own test, [ "$a" = b ], which has no comma and does not end a command.
	attemptedList = regexp.MustCompile(`^\[(?:['"“‘]|\s*['"“‘][^\s,]*\s*,|[\w./-]+\s*[,\]])`)
	// programWithArguments leaves out a Windows path with a space in it.
	programWithArguments = regexp.MustCompile(`^[\w./-]+ +\S`)
	environmentVariable  = regexp.MustCompile(`\$\{?[A-Z][A-Z_\d]+`)
	loopbackAddress      = regexp.MustCompile(`(?:--host|--hostname|--bind|-b|-H|runserver)[ =](?:127\.0\.0\.1|localhost)\b`)
	// proxyBeside shows a second program in the container, which may pass requests on to the server.
	proxyBeside = regexp.MustCompile(`[^&>]&[^&>]|\b(?:nginx|caddy|haproxy|socat)\b`)
	// safeDownload shows a download that is verified afterwards, or that never leaves the container.
	safeDownload = regexp.MustCompile(`\bsha(?:256|512)sum\b|\bgpg\b.*--verify\b|https://(?:localhost|127\.0\.0\.1)(?:[:/\s"']|$)`)
	// expanders fill in variables themselves, hand their arguments to something that does, or take them as text to edit.
	expanders = strings.Fields("sh bash ash dash zsh cmd powershell pwsh envsubst su sed awk perl")
)

// scriptRules are those about the text of a RUN. No pattern reaches past the end of a command.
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
	// A stage inherits the ENTRYPOINT of the one that it starts from.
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
				// Under an ENTRYPOINT, the items of CMD are arguments, which that may split or expand.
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

// checkList finds the ways to get the exec form wrong.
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
