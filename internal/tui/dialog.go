package tui

import (
	"fmt"
	"strconv"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/orangu/orangu/internal/agent"
)

const menuHeight = 7

// approval waits for a word on the request that ends the transcript.
type approval struct {
	agent.Request
	answer func(agent.Answer)
}

func (a *approval) take(typed string) bool {
	answer, known := map[string]agent.Answer{"y": agent.Once, "yes": agent.Once, "n": agent.Deny, "no": agent.Deny, "a": agent.ForConversation}[strings.ToLower(typed)]
	if known = known && (answer != agent.ForConversation || a.Needs != agent.Destructive); known {
		a.answer(answer)
	}
	return known
}

func (a *approval) draw(l look, height int) []string {
	text := "Allow it?  y once   n no   a " + map[agent.Need]string{agent.Editing: "all edits", agent.Commanding: "all commands", agent.Fetching: "this host"}[a.Needs] + " in this conversation"
	if a.Needs == agent.Destructive {
		text = "This may destroy something. Allow it?  y once   n no"
	}
	if lines := len(l.request(a.Request)); lines > height {
		text = fmt.Sprintf("It has %d lines; PgUp shows the rest.\n", lines) + text
	}
	return l.inked(warning, text, 0)
}

// question is a menu with room for an answer of one's own.
type question struct {
	agent.Question
	scroll
	typed  textinput.Model
	answer func(string)
}

func newQuestion(asked agent.Question, answer func(string)) *question {
	q := &question{Question: asked, typed: newCommandLine("").Model, answer: answer}
	if q.typed.Focus(); asked.Secret {
		q.typed.EchoMode = textinput.EchoPassword
	}
	return q
}

func (q *question) update(msg tea.Msg) {
	key, _ := msg.(tea.KeyPressMsg)
	switch name, typed := key.String(), q.typed.Value(); name {
	case "up", "down":
		q.key(name, len(q.Options), menuHeight)
	case "enter":
		if number, err := strconv.Atoi(typed); err == nil && number >= 1 && number <= len(q.Options) {
			typed = q.Options[number-1]
		} else if typed == "" && len(q.Options) > 0 {
			typed = q.Options[q.cursor]
		}
		q.answer(typed)
	default:
		q.typed, _ = q.typed.Update(msg)
	}
}

func (q *question) draw(l look) []string {
	q.typed.SetWidth(l.width - 5)
	menu := l.menu(&q.scroll, len(q.Options), func(i int) (string, string) { return fmt.Sprint(i+1, ". ", q.Options[i]), "" })
	return append(append(l.inked(warning, q.Text, 0), menu...), q.typed.View())
}

func (l look) menu(at *scroll, count int, item func(int) (label, hint string)) (lines []string) {
	for i := at.top; i < min(at.top+menuHeight, count); i++ {
		label, hint := item(i)
		if label = "  " + flat(label); i == at.cursor {
			label = "› " + inverse(label[2:])
		}
		lines = append(lines, label+"  "+l.paint(muted, flat(hint)))
	}
	return lines
}
