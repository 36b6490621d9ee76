package tui

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/orangu/orangu/cmd/orangu/internal/editor"
	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/review/project"

	tea "charm.land/bubbletea/v2"
)

// A smaller terminal is drawn as if it had this size.
const (
	minWidth  = 20
	minHeight = 8
)

// Terminal is where a screen runs.
type Terminal struct {
	In      io.Reader
	Out     io.Writer
	Theme   *Theme
	Project *project.Project
	// Quiet leaves the terminal's title alone, and never rings its bell.
	Quiet bool
	// Divert takes over warnings and progress, until what it returns is called.
	Divert func(warning, progress func(line string)) (restore func())
}

// notice is a line for the status bar, which is safe to show.
type notice string

// progressLine is a notice about a step such as a download, which is empty once that is over.
// Such lines may arrive out of order, so they are numbered.
type progressLine struct {
	text   string
	number int64
}

// screen is what all the screens have.
type screen struct {
	Terminal
	ctx           context.Context
	send          func(tea.Msg)
	width, height int
	notice        string
	progress      progressLine
	background    color.Color
	// colourless is set by NO_COLOR, and on a terminal that has no colours.
	colourless bool
}

func (s *screen) Init() tea.Cmd { return tea.RequestBackgroundColor }

// take handles the messages that mean the same everywhere.
func (s *screen) take(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.width = max(msg.Width, minWidth)
		s.height = max(msg.Height, minHeight)
	case tea.BackgroundColorMsg:
		s.background = msg.Color
		s.Theme.fit(msg.Color)
	case tea.ColorProfileMsg:
		s.colourless = msg.Convert(color.White) == nil
	case notice:
		s.notice = string(msg)
	case progressLine:
		s.showProgress(msg)
	case error:
		s.fail(msg)
	case tea.KeyPressMsg:
		s.notice = ""
	}
}

// fail shows an error, if there is one, until the next key.
func (s *screen) fail(err error) {
	if err != nil {
		s.notice = "! " + flat(err.Error())
	}
}

// run restores the terminal however the screen ends. The end of ctx is no error.
func (s *screen) run(ctx context.Context, model tea.Model) error {
	var stop context.CancelFunc
	s.ctx, stop = context.WithCancel(ctx)
	defer stop()
	s.width, s.height = 80, 24
	program := tea.NewProgram(model, tea.WithEnvironment(environment()),
		tea.WithContext(ctx), tea.WithInput(s.In), tea.WithOutput(s.Out), tea.WithoutSignalHandler())
	s.send = program.Send
	if s.Divert != nil {
		// A warning may come from within Update, which must not wait for itself.
		warn := func(line string) { go program.Send(notice(line)) }
		var sent atomic.Int64
		show := func(line string) { go program.Send(progressLine{text: line, number: sent.Add(1)}) }
		restore := s.Divert(warn, show)
		defer restore()
	}
	_, err := program.Run()
	if ctx.Err() == nil || errors.Is(err, tea.ErrProgramPanic) {
		return err
	}
	return nil
}

// environment is the process's, for Bubble Tea. That heeds NO_COLOR only if its value is true or 1, whereas any value counts.
func environment() []string {
	if os.Getenv("NO_COLOR") == "" {
		return os.Environ()
	}
	return append(os.Environ(), "NO_COLOR=1")
}

// fullView escapes the title itself: Bubble Tea writes it into an escape sequence, which a control character would end.
func (s *screen) fullView(title string, lines []string) tea.View {
	view := tea.View{Content: strings.Join(lines, "\n"), AltScreen: true, MouseMode: tea.MouseModeCellMotion}
	if !s.Quiet {
		view.WindowTitle = flat(title)
	}
	return view
}

// bell calls back someone who is in another window.
func (s *screen) bell() tea.Cmd {
	if s.Quiet {
		return nil
	}
	return tea.Raw("\a")
}

// edited says that the editor has closed.
type edited struct{}

// edit opens a file of the workspace in the user's editor.
func (s *screen) edit(name string, line int) tea.Cmd {
	command, err := editor.Command(files.Of(s.ctx, s.Project), name, line)
	if err != nil {
		s.fail(err)
		return nil
	}
	return tea.ExecProcess(command, func(err error) tea.Msg {
		if err != nil {
			return fmt.Errorf("the editor failed (%w); set EDITOR", err)
		}
		return edited{}
	})
}

// showProgress lets the end of a step take away its own notice, and no other.
func (s *screen) showProgress(line progressLine) {
	if line.number < s.progress.number {
		return
	}
	if line.text != "" || s.notice == s.progress.text {
		s.notice = line.text
	}
	s.progress = line
}
