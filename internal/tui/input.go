package tui

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textarea"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/orangu/orangu/review/change"
)

// commandLine is the input at the foot of a review. Letters are keys until it has the focus.
type commandLine struct {
	textinput.Model
	files []string
}

var openCommand = regexp.MustCompile(`^(?:/?open_file|open|edit)\s+(.*)$`)

func newCommandLine(hint string) commandLine {
	line := commandLine{Model: textinput.New()}
	styles := line.Styles()
	styles.Cursor.Blink, styles.Blurred.Text = false, styles.Focused.Text
	line.SetStyles(styles)
	line.Prompt, line.Placeholder = " › ", hint
	return line
}

// opens reports whether the key starts an input, and starts it.
func (c *commandLine) opens(name string) bool {
	if !slices.Contains([]string{"i", "/", ":", "#"}, name) {
		return false
	}
	if c.Focus(); name == "#" {
		c.SetValue("# ")
	}
	return true
}

// completion gives the input with the first file whose path or name starts as typed.
func (c *commandLine) completion(s *screen) string {
	command := openCommand.FindStringSubmatch(c.Value())
	if command == nil {
		return ""
	}
	if c.files == nil {
		c.files, _ = s.Space.Files(s.ctx) // with none, nothing completes
	}
	for _, part := range []func(string) string{path.Clean, path.Base} {
		if at := slices.IndexFunc(c.files, func(file string) bool { return strings.HasPrefix(part(file), command[1]) }); at >= 0 {
			return strings.TrimSuffix(c.Value(), command[1]) + c.files[at]
		}
	}
	return ""
}

// update gives the input once Enter ends it.
func (c *commandLine) update(msg tea.Msg, s *screen) (entered string, done bool) {
	key, _ := msg.(tea.KeyPressMsg)
	switch key.String() {
	case "enter", "alt+o", "esc":
		entered = strings.TrimSpace(c.Value())
		c.Reset()
		c.Blur()
		return entered, key.String() != "esc"
	case "tab":
		if whole := c.completion(s); whole != "" {
			c.SetValue(whole)
			c.CursorEnd()
		}
	default:
		c.Model, _ = c.Update(msg)
		if whole := c.completion(s); whole != "" {
			s.notice = "Tab: " + visible(whole)
		}
	}
	return "", false
}

func (c *commandLine) draw(width int) string {
	c.SetWidth(width - 5)
	return fit(c.View(), width)
}

// composer is the window in which a comment gets its category and text.
type composer struct {
	text       textarea.Model
	title      string
	category   change.Category
	onCategory bool
	// multiline makes Enter start a line, and Alt+Enter or Ctrl+S save.
	multiline bool
	save      func(category change.Category, text string)
}

func newTextArea(height int) textarea.Model {
	area := textarea.New()
	area.SetStyles(textarea.Styles{Cursor: textarea.CursorStyle{}})
	area.Prompt, area.ShowLineNumbers, area.CharLimit, area.MaxHeight = "", false, 0, 0
	area.SetHeight(height)
	area.Focus()
	return area
}

func newComposer(title string, category change.Category, text string, save func(change.Category, string)) *composer {
	c := &composer{text: newTextArea(4), title: title, category: category, save: save}
	c.text.SetValue(text)
	return c
}

// update reports whether the window stays open.
func (c *composer) update(msg tea.Msg) bool {
	key, _ := msg.(tea.KeyPressMsg)
	categories := append([]change.Category{change.Overall}, change.Categories()...)
	step := map[string]int{"up": -1, "left": -1, "down": 1, "right": 1}[key.String()]
	switch name := key.String(); {
	case name == "esc":
		return false
	case name == "alt+enter" || name == "ctrl+s" || name == "enter" && !c.multiline:
		c.save(c.category, strings.TrimSpace(c.text.Value()))
		return false
	case name == "tab" || name == "enter" && c.onCategory:
		c.onCategory = !c.onCategory
	case c.onCategory:
		c.category = categories[(slices.Index(categories, c.category)+step+len(categories))%len(categories)]
	default:
		c.text, _ = c.text.Update(msg)
	}
	return true
}

func (c *composer) over(lines []string, row int, s *screen) []string {
	if c == nil {
		return lines
	}
	category, hint := c.category.Title(), map[bool]string{false: "Enter saves", true: "Alt+Enter or Ctrl+S saves"}[c.multiline]
	if c.onCategory {
		category = inverse(" ↑↓ " + category + " ")
	}
	c.text.SetWidth(s.width - 4)
	body := append([]string{s.Theme.paint(muted, "Category: ") + category}, strings.Split(c.text.View(), "\n")...)
	return overlay(lines, s.Theme.framed(c.title, hint+" · Tab picks the category · Esc discards", body, s.width), row)
}
