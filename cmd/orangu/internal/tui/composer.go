package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"github.com/orangu/orangu/review/change"
)

// composerKeyMap has the keys of a composer.
type composerKeyMap struct {
	// Enter saves a single-line comment. In a multiline composer it starts a new line, and only Save saves.
	Enter, Save, Discard                   key.Binding
	Switch, PreviousCategory, NextCategory key.Binding
}

var composerKeys = composerKeyMap{
	Enter:            bind("saves", "enter"),
	Save:             bind("saves", "alt+enter", "ctrl+s"),
	Discard:          bind("discards", "esc"),
	Switch:           bind("picks the category", "tab"),
	PreviousCategory: also(bind("previous category", "up"), "left"),
	NextCategory:     also(bind("next category", "down"), "right"),
}

// composer is the box in which a comment gets its category and text.
type composer struct {
	text     textarea.Model
	title    string
	category change.Category
	// onCategory is set while the arrows pick the category.
	onCategory bool
	multiline  bool
	save       func(category change.Category, text string)
}

// newTextArea returns a plain text area with the focus and no limits.
func newTextArea(height int) textarea.Model {
	area := textarea.New()
	area.SetStyles(textarea.Styles{})
	area.Prompt = ""
	area.ShowLineNumbers = false
	area.CharLimit = 0
	area.MaxHeight = 0
	area.SetHeight(height)
	area.Focus()
	return area
}

func newComposer(title string, category change.Category, text string, save func(change.Category, string)) *composer {
	c := &composer{text: newTextArea(4), title: title, category: category, save: save}
	c.text.SetValue(text)
	return c
}

// update takes a key or a paste, and reports whether the composer stays open.
func (c *composer) update(msg tea.Msg) (open bool) {
	press := keyOf(msg)
	enter := key.Matches(press, composerKeys.Enter)
	switch {
	case key.Matches(press, composerKeys.Discard):
		return false
	case key.Matches(press, composerKeys.Save), enter && !c.multiline:
		c.save(c.category, strings.TrimSpace(c.text.Value()))
		return false
	case key.Matches(press, composerKeys.Switch), enter && c.onCategory:
		c.onCategory = !c.onCategory
	case !c.onCategory:
		c.text, _ = c.text.Update(msg)
	case key.Matches(press, composerKeys.PreviousCategory):
		c.cycle(-1)
	case key.Matches(press, composerKeys.NextCategory):
		c.cycle(1)
	}
	return true
}

// cycle steps through the categories, wrapping around at either end.
func (c *composer) cycle(by int) {
	categories := append([]change.Category{change.Overall}, change.Categories()...)
	next := slices.Index(categories, c.category) + by
	c.category = categories[(next+len(categories))%len(categories)]
}

// over draws the composer over the screen's lines, from a row on. A nil composer leaves them as they are.
func (c *composer) over(lines []string, row int, s *screen) []string {
	if c == nil {
		return lines
	}
	category := c.category.Title()
	if c.onCategory {
		arrows := composerKeys.PreviousCategory.Help().Key + composerKeys.NextCategory.Help().Key
		category = inverse(" " + arrows + " " + category + " ")
	}
	save := composerKeys.Enter
	if c.multiline {
		save = composerKeys.Save
	}
	c.text.SetWidth(s.windowWidth())
	body := []string{s.Theme.paint(muted, "Category: ") + category}
	body = append(body, strings.Split(c.text.View(), "\n")...)
	hints := keyHints(save, composerKeys.Switch, composerKeys.Discard)
	return overlay(lines, s.Theme.framed(c.title, hints, body, s.width), row)
}
