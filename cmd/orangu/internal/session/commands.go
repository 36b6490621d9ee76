package session

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/orangu/orangu/internal/safe"
)

// Command is a row of the table of slash commands.
type Command struct {
	Name, Usage, Summary string
	// Forms is a regular expression for plain phrases that also run the command, such as "show diff". Its groups
	// capture the arguments.
	Forms string
	// OnFile accepts a phrase only if its argument is a file, so that "show me why" goes to the model.
	OnFile bool
	// Private keeps the arguments out of the history.
	Private bool
	// Either Run does the work, or Prompt goes to the model.
	Run      func(s *Session, ctx context.Context, args string) error
	Prompt   string
	Complete func(c *Completer, ctx context.Context, before []string) []string
}

const initPrompt = "Look at this project's files, then write or improve AGENTS.md: what the project is, " +
	"the commands that build and test it, its layout and its conventions. Keep it short, and say only what you have seen."

// Commands returns the commands that exist only at the prompt.
func Commands() []Command {
	return []Command{
		{
			Name: "help", Summary: "List the commands",
			Forms: `help|show (?:help|commands|available commands)`,
			Run:   (*Session).help,
		},
		{Name: "skills", Summary: "List the skills; /NAME uses one", Run: (*Session).listSkills},
		{
			Name: "tools", Summary: "List what the model may call",
			Forms: `(?:show |list |show local )?tools`,
			Run:   (*Session).listTools,
		},
		{
			Name: "model", Usage: "[NAME]", Summary: "List the server's models, or switch to one",
			Forms: `(?:list |show |show available )?models|(?:show |current )?model|what model am i using\??|` +
				`(?:use model|(?:switch|set) model to|select model) (\S+)`,
			Run: (*Session).switchModel, Complete: (*Completer).models,
		},
		{
			Name: "server", Usage: "[NAME]", Summary: "List the servers, or switch to one",
			Forms: `(?:use server|(?:switch|set) server to|select server) (\S+)`,
			Run:   (*Session).switchServer, Complete: (*Completer).servers,
		},
		{Name: "login", Summary: "Store an API key for this server", Private: true, Run: (*Session).login},
		{Name: "logout", Summary: "Remove this server's stored key", Run: (*Session).logout},
		{
			Name: "disconnect", Summary: "Send nothing to a model until /server or /reload",
			Forms: `disconnect`,
			Run:   (*Session).disconnect,
		},
		{
			Name: "reload", Summary: "Read the configuration again, and start a new conversation",
			Forms: `reload(?: configuration)?|reset session`,
			Run:   (*Session).reload,
		},
		{
			Name: "restart", Summary: "Start the program again, in this conversation",
			Forms: `restart(?: orangu)?`,
			Run:   ending(ErrRestart),
		},
		{
			Name: "theme", Usage: "[NAME]", Summary: "List the themes, or choose one for this conversation",
			Run: (*Session).switchTheme, Complete: (*Completer).themes,
		},
		{Name: "status", Summary: "Show the model, the context and the approvals", Run: (*Session).showStatus},
		{
			Name: "usage", Summary: "Show this conversation's tokens and time",
			Forms: `(?:show )?usage`,
			Run:   (*Session).showUsage,
		},
		{Name: "cost", Summary: "Show what this conversation has cost", Run: (*Session).showUsage},
		{Name: "tasks", Summary: "Show the model's checklist", Run: (*Session).showTasks},
		{Name: "new", Summary: "Start a new conversation", Run: (*Session).startAnew},
		{Name: "clear", Summary: "Clear the screen, and keep the conversation", Run: (*Session).clearScreen},
		{Name: "compact", Summary: "Replace the conversation with a summary", Run: (*Session).compact},
		{
			Name: "resume", Usage: "[ID]", Summary: "Go on with an earlier conversation here",
			Run: (*Session).pickConversation, Complete: (*Completer).conversations,
		},
		{
			Name: "session", Usage: "[ID|TEXT|FOLDER]", Summary: "List all conversations, switch to one, or open a folder",
			Forms: `sessions?|switch session|(?:list|show) sessions`,
			Run:   (*Session).switchSession, Complete: (*Completer).sessions,
		},
		{
			Name: "prune", Usage: "ID|all|-w TEXT|-o DAYS", Summary: "Delete conversations, never an open one",
			Forms: `prune (all)|prune session (\S+)|prune sessions (in \S+|older than \d+)(?: days)?`,
			Run:   (*Session).prune, Complete: (*Completer).conversations,
		},
		{
			Name: "list_files", Summary: "Show the files as a tree",
			Forms: `(?:list|show) (?:workspace )?files`,
			Run:   (*Session).listFiles,
		},
		{
			Name: "show_file", Usage: "[--hash] [--author] PATH [REF]", Summary: "Show a file, at a commit or with blame",
			Forms: `show (?:file )?(.+)`, OnFile: true,
			Run: (*Session).showFile, Complete: (*Completer).fileThenRevision,
		},
		{
			Name: "open_file", Usage: "PATH", Summary: "Open a file in your editor",
			Forms: `(?:open|edit) (?:file )?(.+)`, OnFile: true,
			Run: (*Session).openFile, Complete: (*Completer).Files,
		},
		{
			Name: "build", Usage: "[debug|release] [TARGET]", Summary: "Build the project",
			Forms: `build(?: project)?|run build|build (debug|release)|(debug|release) build`,
			Run:   (*Session).build, Complete: (*Completer).targets,
		},
		{Name: "test", Summary: "Run the project's tests", Run: (*Session).test},
		{
			Name: "diff", Usage: "[PATH...]", Summary: "Show the uncommitted changes, new files included",
			Forms: `show diff`,
			Run:   (*Session).showDiff, Complete: (*Completer).Files,
		},
		{
			Name: "shell", Usage: "COMMAND", Summary: "Run a command line",
			Run: (*Session).runShell, Complete: (*Completer).Files,
		},
		{Name: "init", Summary: "Have the model write AGENTS.md", Prompt: initPrompt},
		{Name: "version", Summary: "Show orangu's version", Run: (*Session).showVersion},
		{Name: "exit", Summary: "Leave", Forms: `exit|quit|/quit`, Run: ending(ErrExit)},
	}
}

func (s *Session) clearScreen(context.Context, string) error {
	s.front.Clear()
	return nil
}

func (s *Session) showVersion(context.Context, string) error {
	s.Say("orangu " + s.Project.Version())
	return nil
}

// ending makes a command that only ends the session, with ErrExit or ErrRestart.
func ending(how error) func(*Session, context.Context, string) error {
	return func(*Session, context.Context, string) error { return how }
}

var (
	slashLine = regexp.MustCompile(`(?s)^/([\w-]+)(?:\s+(.*))?$`)
	word      = regexp.MustCompile(`"([^"]*)"|(\S+)`)
)

func slashCommand(line string) (name, args string, ok bool) {
	parts := slashLine.FindStringSubmatch(line)
	if parts == nil {
		return "", "", false
	}
	return parts[1], parts[2], true
}

// Words splits arguments at blanks, except between double quotes.
func Words(args string) (words []string) {
	for _, match := range word.FindAllStringSubmatch(args, -1) {
		words = append(words, match[1]+match[2])
	}
	return words
}

// match finds the command that a line runs, as a slash command or a plain phrase, and its arguments. It returns nil for
// any other line.
func (s *Session) match(line string) (*Command, string) {
	name, args, _ := slashCommand(line)
	for i, command := range s.Commands {
		if strings.EqualFold(strings.ReplaceAll(name, "-", "_"), command.Name) {
			return &s.Commands[i], args
		}
		if command.Forms == "" {
			continue
		}
		groups := regexp.MustCompile(`(?i)^(?:` + command.Forms + `)$`).FindStringSubmatch(line)
		if groups == nil {
			continue
		}
		// Only the groups of the alternative that matched are non-empty.
		formArgs := strings.Join(groups[1:], "")
		if !command.OnFile || s.isFile(formArgs) {
			return &s.Commands[i], formArgs
		}
	}
	return nil, ""
}

// table shows rows of untrusted cells in columns.
func (s *Session) table(rows [][]string) {
	out := s.Output()
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = safe.Flat(cell)
		}
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush() // Output never fails
}

func (s *Session) help(context.Context, string) error {
	var rows [][]string
	for _, command := range s.Commands {
		rows = append(rows, []string{"/" + command.Name, command.Summary})
	}
	s.table(rows)
	s.Say(`
Anything else goes to the model, and @PATH attaches a file.
Tab completes · Alt+Enter starts a line · Esc interrupts · Ctrl+C leaves
Shift+Tab sets what is approved · Ctrl+O shows thinking · PgUp scrolls`)
	return nil
}

func (s *Session) listSkills(context.Context, string) error {
	unread := s.findSkills()
	var rows [][]string
	for _, skill := range s.skills {
		rows = append(rows, []string{"/" + skill.Name, string(skill.Scope), skill.Description})
	}
	s.table(rows)
	for _, err := range unread {
		s.Project.Warn(err.Error())
	}
	return nil
}

func (s *Session) listTools(context.Context, string) error {
	var rows [][]string
	for _, tool := range s.tools() {
		rows = append(rows, []string{tool.Name, tool.Description})
	}
	s.table(rows)
	return nil
}

// choices lists names, and marks the active one.
func (s *Session) choices(names []string, active string) {
	for _, name := range names {
		if strings.EqualFold(name, active) {
			s.Say("● " + name)
		} else {
			s.Say("○ " + name)
		}
	}
}

func (s *Session) switchTheme(_ context.Context, name string) error {
	names := s.Themes(s.home().Path("themes"))
	// "modern" is accepted as an alias, though it is not listed.
	known := indexFold(append(names, "modern"), name) >= 0
	switch {
	case name == "":
		s.choices(names, cmp.Or(s.conversation.Theme, s.Project.Settings().File.Theme, "classic"))
	case !known:
		return fmt.Errorf("there is no theme %q; choose from %s", name, strings.Join(names, ", "))
	case strings.EqualFold(name, s.Project.Settings().File.Theme):
		s.conversation.Theme = ""
	default:
		s.conversation.Theme = name
	}
	return nil
}

// Theme is the conversation's own theme, if it has one.
func (s *Session) Theme() string { return s.conversation.Theme }

func (s *Session) showTasks(context.Context, string) error {
	for _, task := range s.conversation.Tasks {
		s.Say(task.String())
	}
	if len(s.conversation.Tasks) == 0 {
		s.Say("There are no tasks.")
	}
	return nil
}

// indexFold is slices.Index, ignoring case.
func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
}
