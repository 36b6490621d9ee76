package tui

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

const (
	// panStep is how many columns one key pans.
	panStep = 8
	// wheelStep is how many lines one notch of the wheel scrolls.
	wheelStep = 3
)

// scrollKeyMap has the keys that move through a diff.
type scrollKeyMap struct {
	Up, Down, PageUp, PageDown, Top, Bottom, ScrollUp, ScrollDown, Left, Right key.Binding
}

var scrollKeys = scrollKeyMap{
	Up:         bind("previous line", "up"),
	Down:       bind("next line", "down"),
	PageUp:     bind("previous page", "pgup"),
	PageDown:   bind("next page", "pgdown", "space"),
	Top:        bind("top", "g", "home"),
	Bottom:     bind("bottom", "G", "end"),
	ScrollUp:   bind("scroll up", "alt+up"),
	ScrollDown: bind("scroll down", "alt+down"),
	Left:       also(bind("pan left", "left", "h"), "alt+left"),
	Right:      also(bind("pan right", "right", "l"), "alt+right"),
}

func (k scrollKeyMap) column() []key.Binding {
	return []key.Binding{k.Up, k.Down, k.PageUp, k.PageDown, k.Top, k.Bottom, k.ScrollUp, k.ScrollDown, k.Left, k.Right}
}

// scroll is a cursor in a list, and the part of the list that is shown. Its methods take the length of the list and the
// height of the view, since both can change between calls.
type scroll struct{ cursor, top, pan int }

// clamp keeps a value within bounds. If least exceeds most, as for a list shorter than its view, it returns least.
func clamp(value, least, most int) int { return max(min(value, most), least) }

// move moves the cursor, and the view with it.
func (s *scroll) move(by, count, height int) {
	s.cursor = clamp(s.cursor+by, 0, count-1)
	s.top = clamp(s.top, s.cursor-height+1, s.cursor)
	s.top = clamp(s.top, 0, count-height)
}

// slide moves the view, and moves the cursor only to keep it in view.
func (s *scroll) slide(by, count, height int) {
	s.top = clamp(s.top+by, 0, count-height)
	s.cursor = clamp(s.cursor, s.top, min(s.top+height, count)-1)
}

// page moves the view and the cursor together.
func (s *scroll) page(by, count, height int) {
	s.top += by
	s.move(by, count, height)
}

// press acts on one of scrollKeys, and ignores any other key.
func (s *scroll) press(press tea.KeyPressMsg, count, height int) {
	switch {
	case key.Matches(press, scrollKeys.Up):
		s.move(-1, count, height)
	case key.Matches(press, scrollKeys.Down):
		s.move(1, count, height)
	case key.Matches(press, scrollKeys.PageUp):
		s.page(-height, count, height)
	case key.Matches(press, scrollKeys.PageDown):
		s.page(height, count, height)
	case key.Matches(press, scrollKeys.Top):
		s.move(-count, count, height)
	case key.Matches(press, scrollKeys.Bottom):
		s.move(count, count, height)
	case key.Matches(press, scrollKeys.ScrollUp):
		s.slide(-1, count, height)
	case key.Matches(press, scrollKeys.ScrollDown):
		s.slide(1, count, height)
	case key.Matches(press, scrollKeys.Left):
		s.pan = max(s.pan-panStep, 0)
	case key.Matches(press, scrollKeys.Right):
		s.pan += panStep
	}
}

// wheelLines is how many lines down a turn of the wheel scrolls.
func wheelLines(msg tea.MouseWheelMsg) int {
	switch msg.Button {
	case tea.MouseWheelUp:
		return -wheelStep
	case tea.MouseWheelDown:
		return wheelStep
	default:
		return 0
	}
}
