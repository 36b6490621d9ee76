package tui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/orangu/orangu/cmd/orangu/internal/session"
)

func TestPreviewOfACompletion(t *testing.T) {
	for _, test := range []struct {
		typed, completion, key string
		colourless             bool
		// shown has a bar between two rows.
		shown, value string
	}{
		{typed: "/mo", completion: "/model ", shown: "/model", value: "/mo"},
		{typed: "/mo", completion: "/model ", colourless: true, shown: "/mo [del]", value: "/mo"},
		{typed: "/model", completion: "/model ", colourless: true, shown: "/model", value: "/model"},
		{typed: "/mo", completion: "/model ", key: "right", shown: "/model", value: "/model "},
		{typed: "/mo", completion: "/model ", key: "left", shown: "/mo", value: "/mo"},
		{typed: "@pg", completion: "@pay.go ", shown: "@pg", value: "@pg"},
		{typed: "@pg", completion: "@pay.go ", key: "right", shown: "@pg", value: "@pg"},
		{typed: "a\n你好 @世", completion: "a\n你好 @世界.go ", shown: "a|你好 @世界.go", value: "a\n你好 @世"},
		{typed: "what is wrong with @p", completion: "what is wrong with @pay.go ", shown: "what is wrong with|@pay.go", value: "what is wrong with @p"},
		{typed: "@a", completion: "@a\x1b[2J ", shown: `@a\x1b[2J`, value: "@a"},
	} {
		s := &promptScreen{screen: screen{colourless: test.colourless}, input: newTextArea(1), lines: make(chan string)}
		s.Theme = must(LoadTheme("", ""))
		s.input.DynamicHeight = true
		s.input.SetWidth(20)
		s.input.SetValue(test.typed)
		offered := menu{line: test.typed, items: []session.Completion{{Line: test.completion}}}
		s.menu = offered
		if test.key != "" {
			s.typed(keyNamed(test.key))
			s.Update(offered)
		}
		rows := s.inputLines()
		for i, row := range rows {
			rows[i] = strings.TrimRight(ansi.Strip(row), " ")
		}
		if shown := strings.Join(rows, "|"); shown != test.shown || s.input.Value() != test.value {
			t.Errorf("%+v: shows %q and holds %q", test, shown, s.input.Value())
		}
	}
}
