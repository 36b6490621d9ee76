package tty_test

import (
	"testing"

	"github.com/orangu/orangu/export/tty"
)

func TestOnlyOurOwnStylesReachTheTerminal(t *testing.T) {
	const name = "a\x1b[2J\nb"
	for _, test := range []struct{ got, want string }{
		{tty.Colour(false).Line(tty.Red, name), `a\x1b[2J\x0ab`},
		{tty.Colour(true).Line(tty.Bold.With(tty.Red), name), "\x1b[1;31m" + `a\x1b[2J\x0ab` + "\x1b[0m"},
		{tty.Code("\t" + name), `    a\x1b[2J\x0ab`},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}
