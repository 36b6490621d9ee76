package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/cmd/orangu/internal/session"
)

const (
	maxQueued      = 32
	maxInputHeight = 6
)

// PromptOptions say what the prompt is opened for.
type PromptOptions struct {
	session.Options
	// Only, when set, is all that is done: the screen shows it, asks for approvals and closes.
	Only func(context.Context, *session.Session) error
}

// promptScreen is a conversation: the transcript above the input.
type promptScreen struct {
	screen
	bridge  *bridge
	session *session.Session
	status  session.Status
	// lines queues what was typed for the session. It is nil when the screen runs only one job.
	lines chan string
	// start sets the session going once the screen is up, and interrupt ends what it is running.
	start, interrupt func()
	busySince        time.Time

	shown    transcript
	thinking bool
	approval *approval
	question *question

	input     textarea.Model
	lastTyped time.Time
	// recalled counts back through the history, and draft is what was typed before.
	recalled int
	draft    string
	menu     menu
}

// Prompt runs a session on the terminal, and gives it back for the caller to close.
func Prompt(ctx context.Context, terminal Terminal, options PromptOptions) (*session.Session, error) {
	working, stop := context.WithCancel(ctx)
	defer stop()
	job, cancelJob := context.WithCancel(working)
	defer cancelJob()
	b := &bridge{wake: make(chan struct{}, 1), gone: working}
	s := &promptScreen{screen: screen{Terminal: terminal}, bridge: b, input: newTextArea(1), interrupt: cancelJob}
	s.input.DynamicHeight = true
	s.input.MinHeight = 1
	s.input.MaxHeight = maxInputHeight
	s.input.MaxContentHeight = agent.MaxPromptBytes
	// Warnings belong in the transcript, also those from before the screen is up, so run must not divert them.
	s.Divert = nil
	progress := func(line string) { b.do(func(s *promptScreen) { s.notice = line }) }
	restore := terminal.Divert(b.Print, progress)
	defer restore()
	opened, err := session.Open(ctx, options.Options, b)
	if err != nil {
		return nil, err
	}
	s.session = opened
	s.Theme = new(Theme)
	s.setStatus(opened.Status(options.Only != nil))
	work := func() error { return options.Only(job, opened) }
	if options.Only == nil {
		s.lines = make(chan string, maxQueued)
		s.interrupt = opened.Interrupt
		work = func() error { return opened.Serve(working, s.lines) }
	}
	ended := make(chan error, 1)
	s.start = func() {
		go func() {
			ended <- work()
			b.post(func(*promptScreen) tea.Cmd { return tea.Quit })
		}()
	}
	err = s.run(ctx, s)
	stop()
	if s.start != nil {
		// The screen never came up, so there is no work to wait for.
		return opened, cmp.Or(err, ctx.Err())
	}
	if outcome := <-ended; !errors.Is(outcome, session.ErrExit) {
		err = cmp.Or(err, outcome)
	}
	return opened, err
}

func (s *promptScreen) Init() tea.Cmd {
	s.start()
	s.start = nil
	return tea.Batch(s.screen.Init(), s.bridge.apply(s), ticking())
}

func (s *promptScreen) clear() {
	s.shown = transcript{}
	s.shown.add(func(l look) []string {
		return []string{
			strong(l.paint(accent, "orangu")) + "  " + visible(s.status.Root),
			l.paint(muted, "Ask about the code, or type / for the commands and @ for a file."),
		}
	})
}

func (s *promptScreen) setStatus(status session.Status) {
	if status.Theme != s.status.Theme || s.Theme.Name == "" {
		theme, err := LoadTheme(filepath.Join(status.Home, "themes"), status.Theme)
		if err != nil {
			s.fail(err)
			theme, _ = LoadTheme("", "") // the default is built in
		}
		s.Theme = theme
		if s.background != nil {
			theme.fit(s.background)
		}
	}
	if status.Busy != s.status.Busy {
		s.busySince = time.Now()
	}
	s.Quiet = status.Quiet
	s.status = status
}

func (s *promptScreen) closeDialog() {
	s.approval = nil
	s.question = nil
}

func (s *promptScreen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	s.take(msg)
	switch msg := msg.(type) {
	case woken:
		return s, s.bridge.apply(s)
	case tick:
		return s, ticking()
	case pause:
		if s.approval != nil && msg.at.Equal(s.lastTyped) {
			s.answerApproval()
		}
	case menu:
		if msg.line == s.input.Value() {
			s.menu = msg
		}
	case tea.WindowSizeMsg:
		s.input.SetWidth(s.width - 2)
	case tea.MouseWheelMsg:
		s.shown.back -= wheelLines(msg)
	case tea.KeyPressMsg, tea.PasteMsg:
		return s, s.typed(msg)
	}
	return s, nil
}

func (s *promptScreen) View() tea.View {
	l := look{*s.Theme, s.width, s.thinking}
	rule := l.paint(muted, strings.Repeat("─", s.width))
	var foot []string
	if s.approval != nil {
		foot = s.approval.draw(l, s.height-7)
	}
	if s.question != nil {
		foot = s.question.draw(l)
	} else {
		item := func(i int) (label, hint string) { return s.menu.items[i].Label, s.menu.items[i].Hint }
		input := hang(l.paint(accent, "❯ "), "  ", s.inputLines())
		foot = slices.Concat(foot, input, l.menu(&s.menu.scroll, len(s.menu.items), item))
	}
	foot = slices.Concat(s.tasks(l), []string{rule}, foot, []string{rule, s.standing()})
	foot = foot[max(len(foot)-s.height+1, 0):]
	lines := append(s.shown.view(l, s.height-len(foot)), foot...)
	for i := range lines {
		lines[i] = fit(lines[i], s.width)
	}
	return s.fullView(s.windowTitle(), lines)
}

// windowTitle shows someone in another tab whether the session is working, or waiting for them.
func (s *promptScreen) windowTitle() string {
	switch {
	case !s.status.Busy:
		return "orangu"
	case s.approval != nil || s.question != nil:
		return "orangu ?"
	default:
		return "orangu ●"
	}
}

var taskInks = map[agent.TaskStatus]ink{agent.TaskPending: muted, agent.TaskActive: accent, agent.TaskDone: added}

// tasks shows the checklist from just before the first task that is not done.
func (s *promptScreen) tasks(l look) (lines []string) {
	const height = 5
	tasks := s.status.Tasks
	open := slices.IndexFunc(tasks, func(task agent.Task) bool { return task.Status != agent.TaskDone })
	if open < 0 || s.approval != nil {
		return nil
	}
	first := clamp(open-1, 0, len(tasks)-height)
	for _, task := range tasks[first:min(first+height, len(tasks))] {
		lines = append(lines, " "+l.paint(taskInks[task.Status], flat(task.String())))
	}
	return lines
}

// standing is the status bar. The model's name is what gives way on a narrow terminal.
func (s *promptScreen) standing() string {
	left := s.session.Approvals.Mode().String()
	if s.status.Busy {
		left += fmt.Sprintf(" · %s, %s", time.Since(s.busySince).Round(time.Second), keyHints(promptKeys.Interrupt))
	}
	if len(s.lines) > 0 {
		left += fmt.Sprintf(" · %d queued", len(s.lines))
	}
	used := humanize.Comma(int64(s.status.Used)) + " tokens"
	if s.status.Window > 0 {
		used = fmt.Sprintf("context %d%%", 100*s.status.Used/s.status.Window)
	}
	figures := " · " + used + " · " + s.status.Cost + " "
	room := max(s.width-ansi.StringWidth(left+figures)-3, 0)
	model := ansi.Truncate(flat(filepath.Base(s.status.Model)), room, "…")
	return s.statusBar(left + strings.Repeat(" ", room-ansi.StringWidth(model)+2) + model + figures)
}
