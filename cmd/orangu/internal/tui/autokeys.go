package tui

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// autoKeyMap has the keys of a model's review: those that always work, and those of each phase.
type autoKeyMap struct {
	commonKeyMap
	PreviousItem, NextItem, PreviousCategory, NextCategory, ScrollUp, ScrollDown, ShowCode key.Binding
	// Cancel counts only when it is pressed twice. With no review to cancel, it exits.
	Cancel key.Binding

	Before beforeKeyMap
	After  afterKeyMap
}

// beforeKeyMap has the keys for a review that has not started. ShowDiff works until it has ended.
type beforeKeyMap struct{ Start, Mode, ShowDiff key.Binding }

// afterKeyMap has the keys for a review that has ended. ApplyFix and KeepTest work only in the window that PreviewFix opens.
type afterKeyMap struct {
	Approve, Reject, Remove, Edit, PreviewFix, ApplyFix, KeepTest, Rerun, Type key.Binding
}

// escapeTwice is how two quick presses of Esc arrive.
const escapeTwice = "alt+esc"

var autoKeys = autoKeyMap{
	commonKeyMap:     commonKeys,
	PreviousItem:     bind("previous item", "up"),
	NextItem:         bind("next item", "down"),
	PreviousCategory: bind("previous category", "pgup"),
	NextCategory:     bind("next category", "pgdown"),
	ScrollUp:         scrollKeys.ScrollUp,
	ScrollDown:       scrollKeys.ScrollDown,
	ShowCode:         bind("show the code", "enter"),
	Cancel:           key.NewBinding(key.WithKeys("esc", escapeTwice), key.WithHelp("Esc Esc", "cancel")),
	Before: beforeKeyMap{
		Start:    bind("start", "s"),
		Mode:     bind("mode", "m"),
		ShowDiff: bind("show the file's diff", "e"),
	},
	After: afterKeyMap{
		Approve:    bind("approve", "a"),
		Reject:     bind("reject", "r"),
		Remove:     bind("remove", "-"),
		Edit:       bind("open the editor there", "e"),
		PreviewFix: bind("preview the finding's fix", "f"),
		ApplyFix:   bind("applies", "y"),
		KeepTest:   bind("also keeps its test", "t"),
		Rerun:      bind("run the incomplete checks again", "n"),
		Type:       also(bind(`type "open PATH"`, "i", "/", ":"), "#"),
	},
}

func (k autoKeyMap) hints(now phase) []key.Binding {
	switch now {
	case before:
		return []key.Binding{k.Before.Start, k.Before.Mode}
	case during:
		return []key.Binding{k.Cancel}
	default:
		return []key.Binding{k.After.Approve, k.After.Reject, k.After.Remove}
	}
}

func (k autoKeyMap) help() []helpSection {
	return []helpSection{
		{title: "Before the review ends", columns: [][]key.Binding{
			{k.Before.Start, described(k.Before.Mode, "Normal [○], Deep [◆] or Ignore [–]")},
			{k.Before.ShowDiff, described(k.Cancel, "cancel; findings are kept")},
		}},
		{title: "Afterwards", columns: [][]key.Binding{
			{
				described(k.After.Approve, "approve the whole file"),
				described(k.After.Reject, "reject it, with a comment"),
				described(k.After.Remove, "remove the finding"),
				k.After.Rerun,
			},
			{k.After.Edit, k.After.PreviewFix, described(k.After.ApplyFix, "apply the previewed fix"), described(k.After.KeepTest, "apply it, and keep its test"), k.After.Type},
		}},
		{title: "At any time, each letter with or without Alt", columns: [][]key.Binding{
			{k.NextFile, k.PreviousFile, k.NextItem, k.PreviousItem, k.ShowCode},
			{k.NextCategory, k.PreviousCategory, k.ScrollDown, k.ScrollUp},
			{k.Help, k.Exit, k.Quit},
		}},
		{notes: []string{
			"[✓] passed   [✗] failed   [?] incomplete   [–] skipped   [●] being reviewed",
			"Removing findings never clears an incomplete check. Approving the file does.",
		}},
	}
}

// typed gives a key or a paste to whatever is on top.
func (s *autoScreen) typed(msg tea.Msg) tea.Cmd {
	press, isKey := msg.(tea.KeyPressMsg)
	covered := s.window != nil || s.code != nil
	switch {
	case autoKeys.leaves(press, s.composer != nil):
		return tea.Quit
	case s.composer != nil:
		open := s.composer.update(msg)
		if !open {
			s.composer = nil
		}
	case s.confirm != nil && key.Matches(press, autoKeys.After.ApplyFix):
		s.applyFix(s.confirm)
	case s.confirmWithTest != nil && key.Matches(press, autoKeys.After.KeepTest):
		s.applyFix(s.confirmWithTest)
	case s.code != nil && (s.code.search != nil || !key.Matches(press, windowKeys.Close)):
		s.notice = s.code.typed(msg, s.windowHeight())
	case covered && key.Matches(press, windowKeys.Close):
		s.closeWindow()
	case s.window != nil:
		s.window.update(msg, &s.screen)
	case s.input.Focused():
		line, _ := s.input.update(msg, &s.screen)
		if name, ok := pathToOpen(line); ok {
			return s.edit(name, 1)
		}
	case isKey:
		return s.press(press)
	}
	return nil
}

// press acts on the keys that always work, and leaves the others to the phase.
func (s *autoScreen) press(press tea.KeyPressMsg) tea.Cmd {
	keys := &autoKeys
	escape := key.Matches(press, keys.Cancel)
	twice := escape && (s.escaped || press.String() == escapeTwice)
	s.escaped = escape && !twice
	switch now := s.phase(); {
	case twice && now == during:
		s.cancelled = true
		s.cancel()
	case twice, key.Matches(press, keys.Exit):
		return tea.Quit
	case key.Matches(press, keys.Help):
		s.window = newHelpWindow(keys.help())
	case key.Matches(press, keys.NextFile):
		s.moveFile(1)
	case key.Matches(press, keys.PreviousFile):
		s.moveFile(-1)
	case key.Matches(press, keys.PreviousItem, keys.NextItem, keys.PreviousCategory, keys.NextCategory),
		key.Matches(press, keys.ScrollUp, keys.ScrollDown):
		s.moveInReport(press)
	case key.Matches(press, keys.ShowCode), s.Report == nil && key.Matches(press, keys.Before.ShowDiff):
		s.showCode()
	case now == before:
		return s.pressBefore(press)
	case now == after:
		return s.pressAfter(press)
	}
	return nil
}

func (s *autoScreen) pressBefore(press tea.KeyPressMsg) tea.Cmd {
	switch {
	case key.Matches(press, autoKeys.Before.Mode):
		s.cycleDepth()
	case key.Matches(press, autoKeys.Before.Start):
		return s.start()
	}
	return nil
}

func (s *autoScreen) pressAfter(press tea.KeyPressMsg) tea.Cmd {
	switch keys := &autoKeys.After; {
	case key.Matches(press, keys.Approve):
		s.approve()
	case key.Matches(press, keys.Reject):
		s.reject()
	case key.Matches(press, keys.Remove):
		s.removeFinding()
	case key.Matches(press, keys.Edit):
		return s.editItem()
	case key.Matches(press, keys.PreviewFix):
		s.previewFix()
	case key.Matches(press, keys.Rerun):
		return s.rerun()
	case key.Matches(press, keys.Type):
		s.input.Focus()
	}
	return nil
}
