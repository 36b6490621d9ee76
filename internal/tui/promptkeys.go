package tui

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/orangu/orangu/internal/session"
)

const answerPause = 700 * time.Millisecond

// pause comes some time after the key that was typed then.
type pause struct{ at time.Time }

// answerApproval reports whether the input was an answer.
func (s *promptScreen) answerApproval() bool {
	answered := s.approval.take(s.input.Value())
	if answered {
		s.input.Reset()
	}
	return answered
}

// menu is the completions of a line.
type menu struct {
	scroll
	line  string
	items []session.Completion
	// chosen is set once an arrow has been used, so that Enter takes the item.
	chosen bool
}

func (s *promptScreen) typed(msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyPressMsg)
	// A letter meant for the input must not answer a question that has just come up.
	typing := s.input.Value() != "" && time.Since(s.lastTyped) < time.Second
	switch name := key.String(); {
	case name == "ctrl+c" || name == "ctrl+d" && s.input.Value() == "":
		return tea.Quit
	case name == "esc" && len(s.menu.items) > 0:
		s.menu = menu{}
	case name == "esc":
		for len(s.lines) > 0 {
			select {
			case <-s.lines:
			default:
			}
		}
		s.interrupt()
	case name == "shift+tab":
		s.session.Approvals.Cycle()
	case name == "ctrl+o":
		s.thinking = !s.thinking
	case name == "pgup" || name == "pgdown":
		s.shown.back += map[string]int{"pgup": 1, "pgdown": -1}[name] * max(s.height-8, 1)
	case s.approval != nil && name == "enter" && s.answerApproval():
	case s.approval != nil:
		alone := s.input.Value() == ""
		if cmd := s.compose(msg, name); !alone {
			return cmd
		}
		// A letter answers only if no other follows it, so that "why" and "also" do not.
		at := s.lastTyped
		return tea.Tick(answerPause, func(time.Time) tea.Msg { return pause{at} })
	case s.question != nil && !typing:
		s.question.update(msg)
	case s.lines != nil:
		return s.compose(msg, name)
	}
	return nil
}

func (s *promptScreen) compose(msg tea.Msg, name string) tea.Cmd {
	line, listed := s.input.Value(), len(s.menu.items) > 0
	last := line[strings.LastIndexAny(line, " \n")+1:]
	switch s.lastTyped = time.Now(); {
	case listed && (name == "up" || name == "down"):
		s.menu.key(name, len(s.menu.items), menuHeight)
		s.menu.chosen = true
		return nil
	case name == "tab":
		if items := s.completions(line); len(items) > 0 {
			s.input.SetValue(items[s.menu.cursor].Line)
		}
	case name == "enter":
		// Enter finishes a command's name or a file's, but guesses no argument.
		if listed && (s.menu.chosen || strings.HasPrefix(last, "@") || last == line && !s.offers(line)) && s.menu.items[s.menu.cursor].Line != line+" " {
			if line = s.menu.items[s.menu.cursor].Line; strings.HasPrefix(last, "@") {
				s.input.SetValue(line)
				break
			}
		}
		s.submit(line)
	case name == "alt+enter" || name == "shift+enter" || name == "ctrl+j":
		s.input.InsertString("\n")
	case name == "up" && s.input.Line() == 0 || name == "down" && s.input.Line() == s.input.LineCount()-1:
		s.recall(map[string]int{"up": 1, "down": -1}[name])
		return nil
	default:
		s.input, _ = s.input.Update(msg)
	}
	line, completer := s.input.Value(), s.status.Completer
	s.menu = menu{}
	return func() tea.Msg { return menu{line: line, items: completer.Complete(s.ctx, line)} }
}

// completions does not wait for a menu that is still on its way.
func (s *promptScreen) completions(line string) []session.Completion {
	if s.menu.line == line {
		return s.menu.items
	}
	return s.status.Completer.Complete(s.ctx, line)
}

func (s *promptScreen) offers(line string) bool {
	for _, item := range s.menu.items {
		if item.Line == line+" " {
			return true
		}
	}
	return false
}

func (s *promptScreen) submit(line string) {
	if strings.TrimSpace(line) == "" || s.lines == nil {
		return
	}
	select {
	case s.lines <- line:
		s.input.Reset()
		s.recalled = 0
	default:
		s.notice = "Too many lines are waiting; Esc drops them."
	}
}

func (s *promptScreen) recall(by int) {
	history := s.status.History
	if s.recalled == 0 {
		s.draft = s.input.Value()
	}
	if s.recalled = clamp(s.recalled+by, 0, len(history)); s.recalled == 0 {
		s.input.SetValue(s.draft)
	} else {
		s.input.SetValue(history[len(history)-s.recalled])
	}
}
