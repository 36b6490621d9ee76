package tui

import (
	"fmt"
	"strconv"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
)

const menuHeight = 7

// approval is a pending request for permission, shown at the end of the transcript.
type approval struct {
	agent.Request
	answer func(agent.Answer)
}

// parse reads the typed answer. "a" (allow for this conversation) is refused for actions that always need a person's
// approval.
func (a *approval) parse(typed string) (answer agent.Answer, ok bool) {
	switch strings.ToLower(typed) {
	case "y", "yes":
		return agent.Once, true
	case "n", "no":
		return agent.Deny, true
	case "a":
		if !a.Needs.NeedsPerson() {
			return agent.ForConversation, true
		}
	}
	return agent.Deny, false
}

// allowedAtOnce describes what the answer "a" allows, for each kind of action that accepts it.
var allowedAtOnce = map[agent.Need]string{
	agent.Editing:    "all edits",
	agent.Commanding: "all commands",
	agent.Fetching:   "this host",
}

// draw asks the question. Height is how much of the request can be seen above it.
func (a *approval) draw(l look, height int) []string {
	text := "Allow it?  y once   n no   a " + allowedAtOnce[a.Needs] + " in this conversation"
	switch a.Needs {
	case agent.Destructive:
		text = "This may destroy something. Allow it?  y once   n no"
	case agent.Disclosing:
		text = "This may disclose a file that is ignored or filtered, or may contain keys. Allow it?  y once   n no"
	}
	if lines := len(l.request(a.Request)); lines > height {
		text = fmt.Sprintf("It has %d lines; %s.\n%s", lines, keyHints(promptKeys.PageUp), text)
	}
	return l.inked(warning, text, 0)
}

// question is a menu of options that also accepts a typed answer.
type question struct {
	agent.Question
	scroll
	typed  textinput.Model
	answer func(string)
}

func newQuestion(asked agent.Question, answer func(string)) *question {
	q := &question{Question: asked, typed: newTextInput(""), answer: answer}
	q.typed.Focus()
	if asked.Secret {
		q.typed.EchoMode = textinput.EchoPassword
	}
	return q
}

func (q *question) update(msg tea.Msg) {
	switch press := keyOf(msg); {
	case key.Matches(press, promptKeys.Up):
		q.move(-1, len(q.Options), menuHeight)
	case key.Matches(press, promptKeys.Down):
		q.move(1, len(q.Options), menuHeight)
	case key.Matches(press, promptKeys.Send):
		q.answer(q.choice())
	default:
		q.typed, _ = q.typed.Update(msg)
	}
}

// choice is the option whose number was typed, the selected one if nothing was, or else the typed words.
func (q *question) choice() string {
	typed := q.typed.Value()
	number, err := strconv.Atoi(typed)
	switch {
	case err == nil && number >= 1 && number <= len(q.Options):
		return q.Options[number-1]
	case typed == "" && len(q.Options) > 0:
		return q.Options[q.cursor]
	default:
		return typed
	}
}

func (q *question) draw(l look) []string {
	q.typed.SetWidth(l.width - inputMargin)
	option := func(i int) (label, hint string) { return fmt.Sprint(i+1, ". ", q.Options[i]), "" }
	lines := l.inked(warning, q.Text, 0)
	lines = append(lines, l.menu(&q.scroll, len(q.Options), option)...)
	return append(lines, q.typed.View())
}

// menu draws the items that are in view.
func (l look) menu(at *scroll, count int, item func(int) (label, hint string)) (lines []string) {
	for i := at.top; i < min(at.top+menuHeight, count); i++ {
		label, hint := item(i)
		line := "  " + flat(label)
		if i == at.cursor {
			line = "› " + inverse(flat(label))
		}
		lines = append(lines, line+"  "+l.paint(muted, flat(hint)))
	}
	return lines
}
