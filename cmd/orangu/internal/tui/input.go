package tui

import (
	"path"
	"regexp"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
)

// inputMargin is what an input's prompt and cursor take of its row.
const inputMargin = 5

// lineKeyMap has the keys of the command line, while it has the focus.
type lineKeyMap struct{ Send, Complete, Discard key.Binding }

var lineKeys = lineKeyMap{
	Send:     also(bind("sends", "enter"), "alt+o"),
	Complete: bind("completes", "tab"),
	Discard:  bind("discards", "esc"),
}

// commandLine is the input at the bottom of a review. Until it has the focus, letters act as shortcuts.
type commandLine struct {
	textinput.Model
	// files are the candidates for path completion. They are listed on first use.
	files []string
}

var openCommand = regexp.MustCompile(`^(?:/?open_file|open|edit)\s+(.*)$`)

// pathToOpen returns the path of a line such as "open PATH".
func pathToOpen(line string) (name string, ok bool) {
	command := openCommand.FindStringSubmatch(line)
	if command == nil {
		return "", false
	}
	return strings.Trim(command[1], `"`), true
}

func newTextInput(placeholder string) textinput.Model {
	input := textinput.New()
	styles := input.Styles()
	styles.Cursor.Blink = false
	styles.Blurred.Text = styles.Focused.Text
	input.SetStyles(styles)
	input.Prompt = " › "
	input.Placeholder = placeholder
	return input
}

func newCommandLine(placeholder string) commandLine {
	return commandLine{Model: newTextInput(placeholder)}
}

// completion returns the input completed with the first file whose path, or else whose name, starts with the typed text.
func (c *commandLine) completion(s *screen) string {
	command := openCommand.FindStringSubmatch(c.Value())
	if command == nil {
		return ""
	}
	if c.files == nil {
		c.files, _ = s.Project.Files(s.ctx) // on failure there are no completions
	}
	typed := command[1]
	for _, part := range []func(string) string{path.Clean, path.Base} {
		for _, file := range c.files {
			if strings.HasPrefix(part(file), typed) {
				return strings.TrimSuffix(c.Value(), typed) + file
			}
		}
	}
	return ""
}

// update takes a key or a paste, and returns the line once it is sent.
func (c *commandLine) update(msg tea.Msg, s *screen) (line string, sent bool) {
	switch press := keyOf(msg); {
	case key.Matches(press, lineKeys.Send):
		line = strings.TrimSpace(c.Value())
		c.close()
		return line, true
	case key.Matches(press, lineKeys.Discard):
		c.close()
	case key.Matches(press, lineKeys.Complete):
		if completed := c.completion(s); completed != "" {
			c.SetValue(completed)
			c.CursorEnd()
		}
	default:
		c.Model, _ = c.Update(msg)
		if completed := c.completion(s); completed != "" {
			s.notice = lineKeys.Complete.Help().Key + ": " + visible(completed)
		}
	}
	return "", false
}

func (c *commandLine) close() {
	c.Reset()
	c.Blur()
}

func (c *commandLine) draw(width int) string {
	c.SetWidth(width - inputMargin)
	return fit(c.View(), width)
}
