package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/help"
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// bind makes a binding whose label is derived from its keys, so the help cannot name a key that does nothing.
// A key that is one character also works with Alt.
func bind(does string, keys ...string) key.Binding {
	labels := make([]string, len(keys))
	for i, name := range keys {
		labels[i] = keyLabel(name)
	}
	return also(key.NewBinding(key.WithHelp(strings.Join(labels, ", "), does)), keys...)
}

// also adds keys to a binding and leaves its label as it is.
func also(binding key.Binding, keys ...string) key.Binding {
	all := slices.Clone(binding.Keys())
	for _, name := range keys {
		all = append(all, name)
		if len(name) == 1 {
			all = append(all, "alt+"+name)
		}
	}
	binding.SetKeys(all...)
	return binding
}

// described gives a binding another description, for a place where the same keys mean something more exact.
func described(binding key.Binding, does string) key.Binding {
	binding.SetHelp(binding.Help().Key, does)
	return binding
}

// keyLabels has the keys whose label is not just their name with a capital.
var keyLabels = map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→", "pgup": "PgUp", "pgdown": "PgDn"}

// keyLabel spells one of Bubble Tea's key names as the docs do: "ctrl+s" is "Ctrl+S".
func keyLabel(name string) string {
	if len(name) == 1 {
		return name
	}
	parts := strings.Split(name, "+")
	for i, part := range parts {
		label, special := keyLabels[part]
		if !special {
			label = strings.ToUpper(part[:1]) + part[1:]
		}
		parts[i] = label
	}
	return strings.Join(parts, "+")
}

// keyOf gives the key that was pressed. For a paste it gives the zero key, which matches no binding.
func keyOf(msg tea.Msg) tea.KeyPressMsg {
	press, _ := msg.(tea.KeyPressMsg)
	return press
}

// isAltLetter reports whether a key is one character with Alt.
func isAltLetter(press tea.KeyPressMsg) bool {
	letter, withAlt := strings.CutPrefix(press.String(), "alt+")
	return withAlt && len(letter) == 1
}

// commonKeyMap has the keys that both review screens share.
type commonKeyMap struct {
	NextFile, PreviousFile, Help, Exit key.Binding
	// Quit leaves whatever is open. ExitNow does too, except in a composer, where it would lose a comment.
	Quit, ExitNow key.Binding
}

var commonKeys = commonKeyMap{
	NextFile:     bind("next file", "j"),
	PreviousFile: bind("previous file", "k"),
	Help:         bind("keys", "?"),
	Exit:         bind("exit", "x", "q"),
	Quit:         bind("exit anywhere", "ctrl+c"),
	ExitNow:      bind("exit from a window", "alt+x"),
}

// leaves reports whether a key ends the screen, whatever lies over it.
func (k commonKeyMap) leaves(press tea.KeyPressMsg, composing bool) bool {
	return key.Matches(press, k.Quit) || (!composing && key.Matches(press, k.ExitNow))
}

// headerHints is the line of keys beside a screen's title.
func headerHints(bindings ...key.Binding) string {
	return help.Model{ShortSeparator: "  "}.ShortHelpView(bindings)
}

// keyHints names keys and what they do, for a frame's lower edge or a sentence.
func keyHints(bindings ...key.Binding) string {
	return help.Model{ShortSeparator: " · "}.ShortHelpView(bindings)
}
