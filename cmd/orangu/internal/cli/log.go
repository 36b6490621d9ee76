package cli

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/secrets"
)

// log writes to standard error: ordinary lines and, on a terminal, one live status line below them.
type log struct {
	mu sync.Mutex
	w  io.Writer
	// live is set if w is a terminal, and fd is then its descriptor.
	live   bool
	fd     int
	status string
	// heldUntil is when other progress displays may use the status line again, after a download has reserved it.
	heldUntil time.Time
	masker    secrets.Masker
	// warned is the last warning.
	warned atomic.Pointer[string]
	// While a full-screen view owns the terminal, diverted receives the lines and divertedStatus receives the status.
	diverted, divertedStatus func(string)
}

func newLog(w io.Writer) *log {
	fd, live := terminalOf(w)
	return &log{w: w, fd: fd, live: live, masker: secrets.Masker{}.With(secrets.FromEnvironment()...)}
}

// println writes a line that is already safe to show. A pipeline's log is often public, so its secrets are masked.
func (l *log) println(line string) {
	line = l.masker.Text(line)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.diverted != nil {
		l.diverted(line)
		return
	}
	if l.status != "" {
		fmt.Fprint(l.w, "\r"+ansi.EraseEntireLine)
	}
	fmt.Fprint(l.w, line+"\n"+l.status)
}

func (l *log) note(message string) { l.println(safe.Line(message)) }

// warn prints a warning unless it repeats the previous one, since a command may read the same file more than once.
func (l *log) warn(message string) {
	if last := l.warned.Swap(&message); last == nil || *last != message {
		l.note("warning: " + message)
	}
}

func (l *log) setStatus(status string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.diverted != nil {
		l.divertedStatus(status)
		return
	}
	if !l.live || status == "" && l.status == "" {
		return
	}
	if width, _, err := term.GetSize(l.fd); err == nil && width > 1 {
		status = ansi.Truncate(status, width-1, "…")
	}
	l.status = status
	fmt.Fprint(l.w, "\r"+ansi.EraseEntireLine+status)
}

func (l *log) clearStatus() {
	l.holdStatus(0)
	l.setStatus("")
}

// holdStatus asks other progress displays not to write the status line for a while, so that it does not flicker.
func (l *log) holdStatus(period time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.heldUntil = time.Now().Add(period)
}

func (l *log) isStatusHeld() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.live && time.Now().Before(l.heldUntil)
}

// divert hands the lines and the status to a screen, until restore is called.
func (l *log) divert(lines, status func(string)) (restore func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	formerLines, formerStatus := l.diverted, l.divertedStatus
	l.diverted, l.divertedStatus = lines, status
	return func() { l.divert(formerLines, formerStatus) }
}
