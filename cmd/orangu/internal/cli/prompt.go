package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/cmd/orangu/internal/session"
	"github.com/orangu/orangu/cmd/orangu/internal/tui"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/project"
)

type promptOptions struct {
	resume string
	yolo   bool
}

func addYoloFlag(cmd *cobra.Command, options *promptOptions) {
	cmd.Flags().BoolVar(&options.yolo, "yolo", false,
		"approve edits, fetches and commands that are not destructive, without asking")
}

// addPrompt makes the root command the prompt.
func (a *app) addPrompt(root *cobra.Command) {
	var (
		options promptOptions
		line    string
	)
	root.Flags().StringVarP(&line, "prompt", "p", "",
		"run one `PROMPT` or slash command and print the result; - reads it from standard input")
	root.Flags().StringVar(&options.resume, "resume", "", "go on with the conversation of this `ID`")
	addYoloFlag(root, &options)
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("prompt") {
			return a.oneShot(cmd.Context(), options, line)
		}
		return a.openPrompt(cmd.Context(), options, tui.PromptOptions{})
	}
}

func (a *app) sessionOptions(options promptOptions) session.Options {
	mode := agent.AskAlways
	if options.yolo {
		mode = agent.AutoApprove
	}
	return session.Options{
		Dir: a.dir, Settings: a.projectOptions(), Commands: a.slashCommands(), Themes: tui.ThemeNames,
		Resume: options.resume, Mode: mode, Colour: colourOf(a.out),
		Embedding:    a.counter("Embedding the code"),
		FollowReview: func(options *project.RunOptions) func() { return a.follow(options).stop },
	}
}

func (a *app) headless(ctx context.Context, options promptOptions, out func(line string)) (*session.Session, error) {
	return session.Open(ctx, a.sessionOptions(options), session.Headless{Out: out, Note: a.log.println})
}

func (a *app) printLine(line string) {
	a.log.clearStatus()
	fmt.Fprintln(a.out, line)
}

// oneShot runs one line unattended, and prints the answer.
func (a *app) oneShot(ctx context.Context, options promptOptions, line string) error {
	if line == "-" {
		text, err := io.ReadAll(io.LimitReader(a.in, agent.MaxPromptBytes+1))
		if err != nil {
			return err
		}
		line = change.Decode(text)
	}
	s, err := a.headless(ctx, options, a.printLine)
	if err != nil {
		return err
	}
	defer s.Close()
	answer, err := s.Run(ctx, line)
	for line := range strings.Lines(strings.TrimSpace(answer)) {
		a.printLine(safe.Line(strings.TrimRight(line, "\r\n")))
	}
	if errors.Is(err, session.ErrExit) || errors.Is(err, session.ErrRestart) {
		return nil
	}
	return err
}

// openPrompt opens the prompt on the terminal.
func (a *app) openPrompt(ctx context.Context, options promptOptions, screen tui.PromptOptions) error {
	terminal, err := a.bareTerminal("orangu -p PROMPT` or see `orangu --help")
	if err != nil {
		return err
	}
	// Look up the executable now: after a rebuild, the running process's file would be reported as deleted.
	program, programErr := os.Executable()
	screen.Options = a.sessionOptions(options)
	screen.Attended = true
	screen.Colour = colourOf(terminal.Out)
	s, err := tui.Prompt(ctx, terminal, screen)
	if s == nil {
		return err
	}
	s.Close()
	if errors.Is(err, session.ErrRestart) {
		if programErr != nil {
			return programErr
		}
		// The session may have changed folder, so pass ORANGU_HOME on as an absolute path.
		if err := os.Setenv("ORANGU_HOME", s.Project.Settings().Home); err != nil {
			return err
		}
		return syscall.Exec(program, restartArguments(s, options), os.Environ())
	}
	if id := s.Saved(); id != "" {
		a.log.note("To go on with this conversation: orangu --resume " + id)
	}
	return err
}

// restartArguments returns the flags that the session began with, plus its current folder and conversation.
func restartArguments(s *session.Session, options promptOptions) []string {
	began := s.Began()
	args := []string{
		"orangu", "-C", s.Project.Settings().Dir, "--resume", s.Saved(),
		fmt.Sprint("--yolo=", options.yolo), fmt.Sprint("--offline=", began.Offline),
	}
	if began.Endpoint != nil {
		args = append(args, "--endpoint", *began.Endpoint)
	}
	if began.Model != nil {
		args = append(args, "--model", *began.Model)
	}
	if began.ConfigFile != "" {
		args = append(args, "--config", began.ConfigFile)
	}
	if began.Timeout != nil {
		args = append(args, "--timeout", began.Timeout.String())
	}
	return args
}
