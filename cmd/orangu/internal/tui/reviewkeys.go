package tui

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/orangu/orangu/review/desk"
)

// reviewKeyMap has the keys of a person's review.
type reviewKeyMap struct {
	commonKeyMap
	Scroll                                                  scrollKeyMap
	Diff                                                    diffKeyMap
	Approve, Reject, Unmark, Comment, Edit, Ask, Type, Note key.Binding
}

var reviewKeys = reviewKeyMap{
	commonKeyMap: commonKeys,
	Scroll:       scrollKeys,
	Diff:         diffKeys,
	Approve:      bind("approve", "a"),
	Reject:       bind("reject", "r"),
	Unmark:       bind("unmark", "u"),
	Comment:      bind("comment", "c"),
	Edit:         bind("open the editor", "e"),
	Ask:          bind("ask for a review", "o", "enter"),
	Type:         bind(`type a question about the file, or "open PATH"`, "i", "/", ":"),
	Note:         bind("add a note on the whole change; an empty one removes the last", "#"),
}

func (k reviewKeyMap) hints() []key.Binding {
	return []key.Binding{k.Approve, k.Reject, k.Comment}
}

// placeholder is what the command line says while it is empty.
func (k reviewKeyMap) placeholder() string {
	return k.Type.Keys()[0] + " to ask the model or open a file, " + k.Note.Help().Key + " for a note"
}

func (k reviewKeyMap) help() []helpSection {
	file := []key.Binding{
		k.NextFile, k.PreviousFile, k.Approve, k.Reject, k.Unmark, k.Comment, k.Edit, k.Ask, k.Help, k.Exit, k.Quit,
	}
	return []helpSection{
		{columns: [][]key.Binding{file, k.Scroll.column(), k.Diff.column()}},
		{columns: [][]key.Binding{{k.Type, k.Note}}},
		{notes: []string{
			"Each letter works by itself, and with Alt. The wheel scrolls.",
			"Marks and comments are saved as you make them. An empty comment is removed.",
			"[✓] approved   [✗] rejected   [ ] not reviewed   [–] skipped",
			"◆ your comment   ▲ a finding of the last auto review",
		}},
	}
}

// typed gives a key or a paste to whatever is on top.
func (s *reviewScreen) typed(msg tea.Msg) tea.Cmd {
	press, isKey := msg.(tea.KeyPressMsg)
	// Alt and a letter acts on the file even in the middle of a line.
	forLine := !isAltLetter(press) || key.Matches(press, lineKeys.Send)
	switch {
	case reviewKeys.leaves(press, s.composer != nil):
		return tea.Quit
	case s.composer != nil:
		open := s.composer.update(msg)
		if !open {
			s.composer = nil
		}
	case s.window != nil && key.Matches(press, windowKeys.Close):
		s.closeWindow()
	case s.window != nil:
		s.window.update(msg, &s.screen)
	case s.diff.search != nil:
		s.notice = s.diff.typed(msg, s.paneHeight())
	case s.input.Focused() && forLine:
		line, sent := s.input.update(msg, &s.screen)
		if sent {
			return s.enter(line)
		}
	case key.Matches(press, reviewKeys.NextFile):
		return s.moveFile(1)
	case key.Matches(press, reviewKeys.PreviousFile):
		return s.moveFile(-1)
	case isKey:
		return s.press(press)
	}
	return nil
}

// press acts on the selected file.
func (s *reviewScreen) press(press tea.KeyPressMsg) tea.Cmd {
	s.readNow()
	switch {
	case key.Matches(press, reviewKeys.Approve):
		s.decide(desk.Approve)
	case key.Matches(press, reviewKeys.Reject):
		s.decide(desk.Reject)
	case key.Matches(press, reviewKeys.Unmark):
		var undecided desk.Decision
		s.decide(undecided)
	case key.Matches(press, reviewKeys.Comment):
		s.comment()
	case key.Matches(press, reviewKeys.Edit) && s.desk.OfCommit():
		s.notice = notCheckedOut
	case key.Matches(press, reviewKeys.Edit):
		return s.edit(s.path(), s.diff.here().line)
	case key.Matches(press, reviewKeys.Ask):
		return s.ask("")
	case key.Matches(press, reviewKeys.Type):
		s.input.Focus()
	case key.Matches(press, reviewKeys.Note):
		s.input.Focus()
		s.input.SetValue(notePrefix + " ")
	case key.Matches(press, reviewKeys.Help):
		s.window = newHelpWindow(reviewKeys.help())
	case key.Matches(press, reviewKeys.Exit):
		return tea.Quit
	case key.Matches(press, diffKeys.NextFinding, diffKeys.PreviousFinding):
		s.jumpToRemark(directionOf(press, diffKeys.PreviousFinding))
	default:
		s.notice = s.diff.typed(press, s.paneHeight())
	}
	return nil
}
