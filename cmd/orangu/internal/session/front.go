package session

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/connect"
	"github.com/orangu/orangu/review/project"
)

const maxTranscriptLines = 50_000

// Front shows a session. Only Approve, Ask and Suspend may wait.
type Front interface {
	agent.Front
	// Print takes a line that is safe to show, and may be styled.
	Print(line string)
	Clear()
	Update(Status)
	Suspend(work func() error) error
}

// Status is how a session stands. Its parts are not changed afterwards.
type Status struct {
	Busy                           bool
	Root, Model, Cost, Theme, Home string
	// Quiet is set if the user wants the terminal's title and bell left alone.
	Quiet bool
	// Used and Window are tokens; Window is 0 until the model has been asked.
	Used, Window int
	Tasks        []agent.Task
	History      []string
	Completer    *Completer
}

// relay passes all on to the front, keeps the transcript, and answers for a person who is not there.
type relay struct {
	Front
	attended   func() bool
	status     func(busy bool) Status
	busy       bool
	transcript []string
}

func (r *relay) record(text string) {
	for line := range strings.Lines(text) {
		r.transcript = append(r.transcript, safe.Visible(strings.TrimRight(line, "\r\n")))
	}
	r.transcript = r.transcript[max(len(r.transcript)-maxTranscriptLines, 0):]
}

func (r *relay) Print(line string) {
	r.record(ansi.Strip(line) + "\n")
	r.Front.Print(line)
}

func (r *relay) Clear() {
	r.transcript = nil
	r.Front.Clear()
}

func (r *relay) Show(event agent.Event) {
	r.Front.Show(event)
	switch event := event.(type) {
	case agent.Heard:
		r.record("> " + string(event))
	case agent.Notice:
		r.record(string(event))
	case agent.Speaking:
		if event.Ended {
			r.record(event.Content)
			r.refresh(r.busy)
		}
	case agent.ToolRow:
		if event.Outcome != agent.Running {
			result := cmp.Or(event.Diff, safe.Clip(event.Result, 300))
			r.record(fmt.Sprintf("[%s] %s\n%s", event.Tool, event.Subject, result))
			r.refresh(r.busy)
		}
	}
}

func (r *relay) Approve(ctx context.Context, request agent.Request) agent.Answer {
	if r.attended() {
		return r.Front.Approve(ctx, request)
	}
	why := "it needs approval, which only --yolo gives unattended"
	switch request.Needs {
	case agent.Destructive:
		why = "it may destroy something, so only a person can allow it"
	case agent.Disclosing:
		why = "it may disclose a file that is ignored, filtered or among keys, so only a person can allow it"
	}
	r.Show(agent.Notice(fmt.Sprintf("Denied %s %s: %s.", request.Tool, request.Subject, why)))
	return agent.Deny
}

func (r *relay) Ask(ctx context.Context, question agent.Question) string {
	if !r.attended() {
		return ""
	}
	return r.Front.Ask(ctx, question)
}

func (r *relay) refresh(busy bool) {
	r.busy = busy
	r.Update(r.status(busy))
}

// Status gives how the session stands.
func (s *Session) Status(busy bool) Status {
	return Status{
		Busy:      busy,
		Root:      s.Project.Root(),
		Model:     s.modelName(),
		Cost:      s.cost(),
		Theme:     cmp.Or(s.conversation.Theme, s.Project.Settings().File.Theme),
		Home:      string(s.home()),
		Quiet:     !s.Project.Settings().Feedback(),
		Used:      s.conversation.ContextUsed,
		Window:    s.profile.ContextSize,
		Tasks:     s.conversation.Tasks,
		History:   slices.Clip(s.history),
		Completer: s.completer(),
	}
}

// TranscriptPath is where the prompt keeps what it last showed in a project.
func TranscriptPath(p *project.Project) string { return p.DataPath("console.txt") }

func (r *relay) saveTranscript(p *project.Project) error {
	text := secrets.Masker{}.With(connect.Keys(p.Settings())...).Text(strings.Join(r.transcript, "\n") + "\n")
	return store.WritePrivate(TranscriptPath(p), []byte(text))
}

// Headless is a Front with nobody at it. Commands print to Out, and remarks go to Note.
type Headless struct{ Out, Note func(line string) }

// Show passes on remarks and nothing else.
func (h Headless) Show(event agent.Event) {
	if notice, ok := event.(agent.Notice); ok {
		h.Note(safe.Line(string(notice)))
	}
}

// Print implements Front.
func (h Headless) Print(line string) { h.Out(line) }

// Approve denies.
func (Headless) Approve(context.Context, agent.Request) agent.Answer { return agent.Deny }

// Ask has no answer.
func (Headless) Ask(context.Context, agent.Question) string { return "" }

// Clear does nothing.
func (Headless) Clear() {}

// Update does nothing.
func (Headless) Update(Status) {}

// Suspend has no screen to leave.
func (Headless) Suspend(work func() error) error { return work() }

// Output takes a command's text, and shows each line as it ends.
type Output struct {
	mu      sync.Mutex
	show    func(line string)
	colour  tty.Colour
	partial []byte
}

// Output is for text that is safe to show already.
func (s *Session) Output() *Output { return &Output{show: s.front.Print, colour: s.Colour} }

// foreignOutput is for other programs.
func (s *Session) foreignOutput() *Output {
	return &Output{show: func(line string) { s.front.Print(safe.Line(safe.Unstyled(line))) }}
}

// Colour says whether styles are welcome.
func (o *Output) Colour() tty.Colour { return o.colour }

func (o *Output) Write(data []byte) (int, error) {
	const longestLine = 1 << 20
	o.mu.Lock()
	defer o.mu.Unlock()
	for piece := range bytes.Lines(data) {
		o.partial = append(o.partial, piece...)
		if piece[len(piece)-1] == '\n' || len(o.partial) > longestLine {
			o.Flush()
		}
	}
	return len(data), nil
}

// Flush shows a last line that has no end.
func (o *Output) Flush() {
	if len(o.partial) > 0 {
		o.show(strings.TrimSuffix(string(o.partial), "\n"))
		o.partial = o.partial[:0]
	}
}
