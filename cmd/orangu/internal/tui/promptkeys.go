package tui

import (
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/orangu/orangu/cmd/orangu/internal/session"
)

// promptKeyMap has the keys of the prompt. Every other key edits the input.
type promptKeyMap struct {
	Send, NewLine, Complete key.Binding
	// Accept takes the preview of a completion. With none shown, it moves the cursor.
	Accept key.Binding
	// Up and Down move in a menu if one is open, and otherwise through the earlier lines.
	Up, Down                                         key.Binding
	Interrupt, CycleMode, Thinking, PageUp, PageDown key.Binding
	// EndOfInput leaves only when the input is empty.
	Quit, EndOfInput key.Binding
}

var promptKeys = promptKeyMap{
	Send:       bind("sends", "enter"),
	NewLine:    bind("starts a line", "alt+enter", "shift+enter", "ctrl+j"),
	Complete:   bind("completes", "tab"),
	Accept:     bind("takes the preview", "right"),
	Up:         bind("earlier", "up"),
	Down:       bind("later", "down"),
	Interrupt:  bind("stops", "esc"),
	CycleMode:  bind("cycles the approval mode", "shift+tab"),
	Thinking:   bind("shows it", "ctrl+o"),
	PageUp:     bind("shows the rest", "pgup"),
	PageDown:   bind("scrolls down", "pgdown"),
	Quit:       bind("leaves", "ctrl+c"),
	EndOfInput: bind("leaves", "ctrl+d"),
}

// answerPause is how long a letter must stand alone before it answers an approval.
const answerPause = 700 * time.Millisecond

// pause comes answerPause after the key that was typed at this time.
type pause struct{ at time.Time }

// menu is the completions of a line.
type menu struct {
	scroll
	line  string
	items []session.Completion
	// chosen is set once an arrow has been used, so that Enter takes the item.
	chosen bool
}

func (m *menu) open() bool { return len(m.items) > 0 }

func (m *menu) choose(by int) {
	m.move(by, len(m.items), menuHeight)
	m.chosen = true
}

// offers reports whether the line is a whole item already.
func (m *menu) offers(line string) bool {
	return slices.ContainsFunc(m.items, func(item session.Completion) bool { return item.Line == line+" " })
}

// typed acts on the keys that always work, and gives the rest to an open dialog or to the input.
func (s *promptScreen) typed(msg tea.Msg) tea.Cmd {
	press := keyOf(msg)
	empty := s.input.Value() == ""
	// A letter meant for the input must not answer a question that has just come up.
	typing := !empty && time.Since(s.lastTyped) < time.Second
	page := max(s.height-8, 1)
	switch {
	case key.Matches(press, promptKeys.Quit), empty && key.Matches(press, promptKeys.EndOfInput):
		return tea.Quit
	case key.Matches(press, promptKeys.Interrupt) && s.menu.open():
		s.menu = menu{}
	case key.Matches(press, promptKeys.Interrupt):
		s.dropQueued()
		s.interrupt()
	case key.Matches(press, promptKeys.CycleMode):
		s.session.Approvals.Cycle()
	case key.Matches(press, promptKeys.Thinking):
		s.thinking = !s.thinking
	case key.Matches(press, promptKeys.PageUp):
		s.shown.back += page
	case key.Matches(press, promptKeys.PageDown):
		s.shown.back -= page
	case s.approval != nil:
		return s.typedAtApproval(msg)
	case s.question != nil && !typing:
		s.question.update(msg)
	case s.lines != nil:
		return s.compose(msg)
	}
	return nil
}

// dropQueued forgets the lines that were typed ahead. It must not wait, since the session may take the last one first.
func (s *promptScreen) dropQueued() {
	for {
		select {
		case <-s.lines:
		default:
			return
		}
	}
}

// typedAtApproval lets the person go on typing, since an answer is typed into the input like any other line.
func (s *promptScreen) typedAtApproval(msg tea.Msg) tea.Cmd {
	if key.Matches(keyOf(msg), promptKeys.Send) {
		answered := s.answerApproval()
		if answered {
			return nil
		}
	}
	first := s.input.Value() == ""
	cmd := s.compose(msg)
	if !first {
		return cmd
	}
	// A letter answers only if no other follows it, so that "why" and "also" do not.
	at := s.lastTyped
	return tea.Tick(answerPause, func(time.Time) tea.Msg { return pause{at} })
}

// answerApproval answers with the input, and reports whether it was an answer.
func (s *promptScreen) answerApproval() bool {
	answer, ok := s.approval.parse(s.input.Value())
	if ok {
		s.approval.answer(answer)
		s.input.Reset()
	}
	return ok
}

// compose edits the input, and asks for the completions of what it then holds.
func (s *promptScreen) compose(msg tea.Msg) tea.Cmd {
	s.lastTyped = time.Now()
	press := keyOf(msg)
	up := key.Matches(press, promptKeys.Up)
	down := key.Matches(press, promptKeys.Down)
	switch {
	case up && s.menu.open():
		s.menu.choose(-1)
		return nil
	case down && s.menu.open():
		s.menu.choose(1)
		return nil
	case up && s.input.Line() == 0:
		s.recall(1)
		return nil
	case down && s.input.Line() == s.input.LineCount()-1:
		s.recall(-1)
		return nil
	case key.Matches(press, promptKeys.Complete), key.Matches(press, promptKeys.Accept) && s.preview() != "":
		s.complete()
	case key.Matches(press, promptKeys.Send):
		s.enter()
	case key.Matches(press, promptKeys.NewLine):
		s.input.InsertString("\n")
	default:
		s.input, _ = s.input.Update(msg)
	}
	s.menu = menu{}
	line := s.input.Value()
	completer := s.status.Completer
	return func() tea.Msg { return menu{line: line, items: completer.Complete(s.ctx, line)} }
}

// complete takes the menu's item. It does not wait for a menu that is still on its way.
func (s *promptScreen) complete() {
	line := s.input.Value()
	if s.menu.line != line {
		s.menu = menu{line: line, items: s.status.Completer.Complete(s.ctx, line)}
	}
	if s.menu.open() {
		s.input.SetValue(s.menu.items[s.menu.cursor].Line)
	}
}

// enter sends the line. It first finishes a command's name or a file's, but guesses no argument.
func (s *promptScreen) enter() {
	line := s.input.Value()
	if !s.menu.open() {
		s.submit(line)
		return
	}
	completed := s.menu.items[s.menu.cursor].Line
	lastWord := line[strings.LastIndexAny(line, " \n")+1:]
	partOfCommand := lastWord == line && !s.menu.offers(line)
	switch {
	case completed == line+" ":
		s.submit(line)
	case strings.HasPrefix(lastWord, "@"):
		// A file is seldom the end of what the person has to say.
		s.input.SetValue(completed)
	case s.menu.chosen, partOfCommand:
		s.submit(completed)
	default:
		s.submit(line)
	}
}

// submit queues a line for the session, unless the queue is full.
func (s *promptScreen) submit(line string) {
	if strings.TrimSpace(line) == "" || s.lines == nil {
		return
	}
	select {
	case s.lines <- line:
		s.input.Reset()
		s.recalled = 0
	default:
		s.notice = "Too many lines are waiting; " + keyHints(described(promptKeys.Interrupt, "drops them."))
	}
}

// recall steps back through the history. Stepping forward past its end brings the draft back.
func (s *promptScreen) recall(by int) {
	history := s.status.History
	if s.recalled == 0 {
		s.draft = s.input.Value()
	}
	s.recalled = clamp(s.recalled+by, 0, len(history))
	if s.recalled == 0 {
		s.input.SetValue(s.draft)
		return
	}
	s.input.SetValue(history[len(history)-s.recalled])
}
