package main

import (
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// terminal drives a shell in a tmux of the journey's own:
//
//	terminal open COLUMNS ROWS   starts it
//	terminal type TEXT           types a line and Enter
//	terminal keys KEY...         presses keys, by tmux's names
//	terminal shows PATTERN       waits for the screen to match or, after !, to stop matching
//	terminal is FORMAT VALUE     waits for one of tmux's formats to have a value
//	terminal tmux ARGUMENT...    is any other command
func terminal(ts *testscript.TestScript, negated bool, args []string) {
	tmux := func(args ...string) {
		ts.Check(ts.Exec("tmux", append([]string{"-u", "-f", "/dev/null", "-S", ts.Getenv("WORK") + "/tmux"}, args...)...))
	}
	await := func(pattern string, query ...string) {
		wanted, shown := regexp.MustCompile("(?m)"+pattern), ""
		for deadline := time.Now().Add(time.Minute / 3); time.Now().Before(deadline); time.Sleep(30 * time.Millisecond) {
			out, _ := exec.Command("tmux", append([]string{"-u", "-S", ts.Getenv("WORK") + "/tmux"}, query...)...).Output()
			if shown = string(out); wanted.MatchString(shown) != negated {
				return
			}
		}
		ts.Fatalf("the terminal stays at:\n%s", shown)
	}
	switch args[0] {
	case "open":
		tmux("set", "-s", "set-clipboard", "on", ";", "new-session", "-d", "-x", args[1], "-y", args[2], "env 'PS1=$ ' LC_ALL=C.UTF-8 sh", ";", "set", "status", "off", ";", "resize-window", "-x", args[1], "-y", args[2])
		socket := ts.Getenv("WORK") + "/tmux"
		ts.Defer(func() { _ = exec.Command("tmux", "-S", socket, "kill-server").Run() })
		await(`^\$`, "capture-pane", "-p")
	case "type":
		tmux("send-keys", "-l", "--", strings.Join(args[1:], " "))
		tmux("send-keys", "Enter")
	case "keys":
		for _, key := range args[1:] {
			// A key that follows Esc at once would be read as Alt with that key.
			tmux("send-keys", "--", key)
			if key == "Escape" {
				time.Sleep(300 * time.Millisecond)
			}
		}
	case "shows":
		await(args[1], "capture-pane", "-p")
	case "is":
		await("^"+args[2]+"$", "display-message", "-p", args[1])
	default:
		tmux(args[1:]...)
	}
}
