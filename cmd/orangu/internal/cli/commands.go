package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/cmd/orangu/internal/session"
)

// command is a subcommand and, unless shellOnly, the slash command that runs it.
type command struct {
	make      func(*app) *cobra.Command
	shellOnly bool
	// forms matches plain phrases that also run the command, as in session.Command. args turns words typed at the
	// prompt into flags.
	forms string
	args  func(words []string, attended bool) []string
	// needsModel refuses the slash command after /disconnect.
	needsModel bool
}

func commands() []command {
	return []command{
		{
			make: (*app).autoReviewCommand, args: autoReviewWords, needsModel: true,
			forms: `auto[ -]review((?: \S+)?(?: immediate)?)`,
		},
		{make: (*app).reviewCommand, forms: `review(?: changes| branch)?|code review`},
		{make: (*app).dismissCommand},
		{make: (*app).fixCommand, needsModel: true},
		{make: (*app).duplicatesCommand, forms: `find duplicate(?:s| code)`},
		{make: (*app).graphCommand, forms: `(?:show |generate )?graph|visuali[sz]e codebase`},
		{make: (*app).searchCommand, forms: `(?:search for|semantic search|search) (.+)`},
		{
			make: (*app).exportCommand, args: exportWords,
			forms: `export((?: console| review| auto[ -]review| duplicates| pr| statistics(?: total)?)?)`,
		},
		{make: (*app).commentCommand},
		{make: (*app).statisticsCommand, forms: `(?:(?:show )?statistics|activity)( total)?`},
		{make: (*app).informationCommand, forms: `(?:show |server |llm )?information`, needsModel: true},
		{make: (*app).scheduleCommand, forms: `(?:show )?schedule`},
		{make: (*app).rulesCommand, shellOnly: true},
		{make: (*app).analysersCommand, shellOnly: true},
		{make: (*app).initCommand, shellOnly: true},
		{make: (*app).ciCommand, shellOnly: true},
		{make: (*app).mergeCommand, shellOnly: true},
		{make: (*app).recheckCommand, shellOnly: true},
		{make: (*app).mcpCommand, shellOnly: true},
		{make: (*app).evalCommand, shellOnly: true},
		{make: (*app).serveCommand, shellOnly: true},
		{make: (*app).modelsCommand, shellOnly: true},
	}
}

// autoReviewWords turns the words "all", "immediate" and "deep" into flags. It adds --tui if a person is present, so a
// scheduled job gets plain text.
func autoReviewWords(words []string, attended bool) []string {
	for i, word := range words {
		if word == "all" || word == "immediate" || word == "deep" {
			words[i] = "--" + word
		}
	}
	if attended {
		return append(words, "--tui")
	}
	return words
}

// exportWords normalises the target to the subcommand's spelling, such as "auto review" to "auto-review". The default
// target is the console.
func exportWords(words []string, _ bool) []string {
	switch {
	case len(words) == 0 || strings.HasPrefix(words[0], "-"):
		return append([]string{"console"}, words...)
	case len(words) > 1 && strings.EqualFold(words[0]+words[1], "autoreview"):
		return append([]string{"auto-review"}, words[2:]...)
	}
	return append([]string{strings.ReplaceAll(strings.ToLower(words[0]), "_", "-")}, words[1:]...)
}

// slashCommands returns the prompt's commands: first the subcommands, then those that only the prompt has.
func (a *app) slashCommands() (slash []session.Command) {
	for _, row := range commands() {
		if row.shellOnly {
			continue
		}
		described := row.make(&app{})
		name, usage, _ := strings.Cut(described.Use, " ")
		slash = append(slash, session.Command{
			Name: strings.ReplaceAll(name, "-", "_"), Usage: usage, Summary: described.Short, Forms: row.forms,
			Run: func(s *session.Session, ctx context.Context, args string) error {
				return a.slash(ctx, s, row, name, session.Words(args))
			},
			Complete: func(c *session.Completer, ctx context.Context, before []string) (words []string) {
				if strings.Contains(usage, "PATH") {
					return c.Files(ctx, before)
				}
				for _, sub := range row.make(&app{}).Commands() {
					words = append(words, sub.Name())
				}
				return append(words, described.ValidArgs...)
			},
		})
	}
	return append(slash, session.Commands()...)
}

// slash runs a subcommand in the session's folder, with its output in the transcript.
func (a *app) slash(ctx context.Context, s *session.Session, row command, name string, words []string) error {
	if err := s.Connected(); err != nil && row.needsModel {
		return err
	}
	if row.args != nil {
		words = row.args(words, s.Attended)
	}
	out := s.Output()
	defer out.Flush()
	inner := a.within(s)
	inner.out = out
	run := func() error { return inner.run(ctx, append([]string{name}, words...)) }
	// These commands draw their own screen, so the prompt has to release the terminal.
	if name == "review" || slices.Contains(words, "--tui") {
		inner.in = a.in
		return s.Suspend(run)
	}
	return run()
}

// within returns an app for a command that a session runs.
func (a *app) within(s *session.Session) *app {
	return &app{log: a.log, options: s.Settings, dir: s.Project.Settings().Dir, theme: s.Theme(), session: s}
}

// run parses a command line and runs it.
func (a *app) run(ctx context.Context, args []string) error {
	a.log.warned.Store(nil)
	defer a.log.clearStatus()
	root := a.rootCommand()
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}
