package tui

import (
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/viewport"
	tea "charm.land/bubbletea/v2"
)

// windowKeyMap has the viewport's keys, and those that a window adds.
type windowKeyMap struct {
	viewport.KeyMap
	Top, Bottom, Close key.Binding
}

var windowKeys = windowKeyMap{
	KeyMap: viewport.KeyMap{
		Up:       also(bind("up", "up"), "k", "alt+up"),
		Down:     also(bind("down", "down"), "j", "alt+down"),
		PageUp:   scrollKeys.PageUp,
		PageDown: scrollKeys.PageDown,
		Left:     scrollKeys.Left,
		Right:    scrollKeys.Right,
	},
	Top:    scrollKeys.Top,
	Bottom: scrollKeys.Bottom,
	Close:  also(bind("closes", "esc"), "x", "q"),
}

// window is a framed text that covers the screen and scrolls.
type window struct {
	view         viewport.Model
	title, hints string
	// lines returns the text for a width. It is called at each redraw, so the text may grow.
	lines func(width int) []string
	// follow keeps the end in view, until the person scrolls.
	follow bool
}

func newWindow(title, hints string, lines func(width int) []string) *window {
	view := viewport.New()
	view.KeyMap = windowKeys.KeyMap
	view.MouseWheelDelta = wheelStep
	view.SetHorizontalStep(panStep)
	return &window{view: view, title: title, hints: hints, lines: lines}
}

// lay updates the viewport with the screen's size and the latest text.
func (w *window) lay(s *screen) {
	w.view.SetWidth(s.windowWidth())
	w.view.SetHeight(s.windowHeight())
	w.view.SetContentLines(w.lines(s.windowWidth()))
	// Setting the offset clamps it again, in case the terminal has become wider.
	w.view.SetXOffset(w.view.XOffset())
	if w.follow {
		w.view.GotoBottom()
	}
}

// update scrolls for a key or the wheel.
func (w *window) update(msg tea.Msg, s *screen) {
	w.lay(s)
	w.follow = false
	switch press := keyOf(msg); {
	case key.Matches(press, windowKeys.Top):
		w.view.GotoTop()
	case key.Matches(press, windowKeys.Bottom):
		w.view.GotoBottom()
	default:
		w.view, _ = w.view.Update(msg) // a viewport returns no commands
	}
}

// over draws the window over the screen's lines. A nil window leaves them as they are.
func (w *window) over(lines []string, s *screen) []string {
	if w == nil {
		return lines
	}
	w.lay(s)
	return s.cover(lines, w.title, w.hints, strings.Split(w.view.View(), "\n"))
}

// windowWidth and windowHeight are the room inside a window's frame, which leaves the first and last row uncovered.
func (s *screen) windowWidth() int  { return s.width - frameWidth }
func (s *screen) windowHeight() int { return s.height - 4 }

// cover lays a frame of a window's size over the screen's lines.
func (s *screen) cover(lines []string, title, hints string, body []string) []string {
	filled := make([]string, s.windowHeight())
	copy(filled, body)
	return overlay(lines, s.Theme.framed(title, hints, filled, s.width), 1)
}
