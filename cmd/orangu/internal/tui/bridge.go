package tui

import (
	"context"
	"io"
	"sync"

	tea "charm.land/bubbletea/v2"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/cmd/orangu/internal/session"
)

// bridge is the session's Front. It queues changes for the screen, so the session never
// waits for a redraw, and can go on while another screen has the terminal.
type bridge struct {
	mu      sync.Mutex
	changes []func(*promptScreen) tea.Cmd
	wake    chan struct{}
	// gone ends with the screen.
	gone context.Context
}

// woken tells the screen that changes are queued.
type woken struct{}

func (b *bridge) post(change func(*promptScreen) tea.Cmd) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.changes = append(b.changes, change)
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

func (b *bridge) do(change func(*promptScreen)) {
	b.post(func(s *promptScreen) tea.Cmd {
		change(s)
		return nil
	})
}

func (b *bridge) await() tea.Msg {
	select {
	case <-b.wake:
		return woken{}
	case <-b.gone.Done():
		return nil
	}
}

func (b *bridge) apply(s *promptScreen) tea.Cmd {
	b.mu.Lock()
	changes := b.changes
	b.changes = nil
	b.mu.Unlock()
	next := []tea.Cmd{b.await}
	for _, change := range changes {
		next = append(next, change(s))
	}
	return tea.Batch(next...)
}

func (b *bridge) Show(event agent.Event)       { b.do(func(s *promptScreen) { s.shown.show(event) }) }
func (b *bridge) Clear()                       { b.do((*promptScreen).clear) }
func (b *bridge) Update(status session.Status) { b.do(func(s *promptScreen) { s.setStatus(status) }) }

func (b *bridge) Print(line string) {
	b.do(func(s *promptScreen) { s.shown.add(func(l look) []string { return broken(line, l.width) }) })
}

// converse opens a dialog and waits for it. An interrupt gives the zero answer.
func converse[T any](ctx context.Context, b *bridge, open func(s *promptScreen, answer func(T))) (answer T) {
	answered := make(chan T, 1)
	b.post(func(s *promptScreen) tea.Cmd {
		open(s, func(answer T) {
			s.closeDialog()
			answered <- answer
		})
		return s.bell()
	})
	select {
	case answer = <-answered:
	case <-ctx.Done():
		b.do((*promptScreen).closeDialog)
	}
	return answer
}

func (b *bridge) Approve(ctx context.Context, request agent.Request) agent.Answer {
	return converse(ctx, b, func(s *promptScreen, answer func(agent.Answer)) {
		s.shown.back = 0
		s.shown.revise(false, func(l look) []string { return l.request(request) })
		s.approval = &approval{request, answer}
	})
}

func (b *bridge) Ask(ctx context.Context, asked agent.Question) string {
	return converse(ctx, b, func(s *promptScreen, answer func(string)) { s.question = newQuestion(asked, answer) })
}

func (b *bridge) Suspend(work func() error) error {
	done := make(chan error, 1)
	b.post(func(*promptScreen) tea.Cmd {
		run := func() error {
			done <- work()
			return nil
		}
		return tea.Exec(lent(run), nil)
	})
	select {
	case err := <-done:
		return err
	case <-b.gone.Done():
		return b.gone.Err()
	}
}

// lent is work that opens the terminal by itself.
type lent func() error

func (l lent) Run() error        { return l() }
func (lent) SetStdin(io.Reader)  {}
func (lent) SetStdout(io.Writer) {}
func (lent) SetStderr(io.Writer) {}
