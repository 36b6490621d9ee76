package ruby

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/orangu/orangu/review/check/analysers/internal/tool/tooltest"
	"github.com/orangu/orangu/review/check/checktest"
)

// withShim puts a script in front of the real ruby, as a version manager does.
func withShim(t *testing.T, script string) {
	t.Helper()
	tooltest.Machine(t, Tool)
	installed, err := exec.LookPath("ruby")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	shim := "#!/bin/sh\n" + script + "\nexec '" + installed + "' \"$@\"\n"
	if err := os.WriteFile(filepath.Join(folder, "ruby"), []byte(shim), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func verify(t *testing.T, archive ...string) {
	t.Helper()
	checker := Tool.Checker(tooltest.Machine(t, Tool))
	if err := checktest.Verify(t.Context(), checker, txtar.Parse([]byte(strings.Join(archive, "\n")))); err != nil {
		t.Error(err)
	}
}

func TestShimSeesNoVersionFile(t *testing.T) {
	withShim(t, `[ -e .ruby-version ] && exit 9`)
	verify(t, "-- .ruby-version --", "3.0.0", "-- after/a.rb --", "puts 1", "-- want --")
}

func TestRubyoptIsNotPassedOn(t *testing.T) {
	t.Setenv("RUBYOPT", "-rno-such-library")
	verify(t, "-- after/a.rb --", "puts 1", "-- want --")
}

func TestSilenceIsIncomplete(t *testing.T) {
	withShim(t, `[ "$1" = --version ] || exit 0`)
	verify(t, "-- after/a.rb --", "puts 1", "-- want --", "a.rb code incomplete checker_error", "ruby incomplete checker_error")
}

// The installed Ruby may well know this syntax, so the shim reports the error that Ruby 3.1 would.
func TestRecentSyntaxIsUnexamined(t *testing.T) {
	withShim(t, `[ "$1" = --version ] && echo 3.1.2 || printf '\0source:2: syntax error, unexpected token\0'; exit 0`)
	for _, source := range []string{"def a(*)\n  b(*)\nend", "a = b\n  && c"} {
		verify(t, "-- after/a.rb --", source, "-- want --", "ruby unavailable: a.rb. The installed Ruby 3.1.2 may be too old")
	}
}
