package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
)

const (
	maxEntries   = 50_000
	previewLines = 3
)

// entry is a piece of the transcript, which is drawn again only when its look changes.
type entry struct {
	draw  func(look) []string
	look  look
	lines []string
}

// look is everything that affects how an entry is drawn.
type look struct {
	Theme
	width    int
	thinking bool
}

// transcript is what the prompt has shown.
type transcript struct {
	entries []*entry
	// open is the reply or tool call that is still in progress, and since is when it started.
	open    *entry
	since   time.Time
	thought time.Duration
	// back is how many lines the view is scrolled from the end.
	back int
}

func (t *transcript) add(draw func(look) []string) *entry {
	t.entries = append(t.entries[max(len(t.entries)-maxEntries, 0):], &entry{draw: draw})
	return t.entries[len(t.entries)-1]
}

// revise redraws the open entry, or opens one.
func (t *transcript) revise(ended bool, draw func(look) []string) {
	if t.open == nil {
		t.open = t.add(draw)
		t.since = time.Now()
		t.thought = 0
	}
	t.open.draw = draw
	t.open.look = look{} // no screen has this look, so the entry is drawn again
	if ended {
		t.open = nil
	}
}

func (e *entry) at(l look) []string {
	if e.look != l {
		e.look = l
		e.lines = e.draw(l)
	}
	return e.lines
}

// view returns the visible lines. It draws entries from the end, and stops once the view is full.
func (t *transcript) view(l look, height int) []string {
	var reversed []string
	for _, entry := range slices.Backward(t.entries) {
		if len(reversed) >= t.back+height {
			break
		}
		for _, line := range slices.Backward(entry.at(l)) {
			reversed = append(reversed, line)
		}
	}
	t.back = clamp(t.back, 0, len(reversed)-height)
	lines := reversed[t.back:min(t.back+height, len(reversed))]
	slices.Reverse(lines)
	return append(lines, make([]string, height-len(lines))...)
}

func (l look) narrower(by int) look {
	l.width -= by
	return l
}

func (l look) inked(with ink, text string, indent int) []string {
	lines := wrapped(text, l.width-indent)
	for i, line := range lines {
		lines[i] = strings.Repeat(" ", indent) + l.paint(with, line)
	}
	return lines
}

func (t *transcript) show(event agent.Event) {
	switch event := event.(type) {
	case agent.Heard:
		t.back = 0
		t.add(func(l look) []string {
			said := l.narrower(2).inked(accent, string(event), 0)
			return append([]string{""}, hang(l.paint(accent, "> "), "  ", said)...)
		})
	case agent.Notice:
		t.add(func(l look) []string { return l.inked(warning, string(event), 0) })
	case agent.ToolRow:
		t.revise(event.Outcome != agent.Running, func(l look) []string { return l.toolRow(event) })
	case agent.Speaking:
		if t.open != nil && event.Content == "" {
			t.thought = time.Since(t.since)
		}
		thought := t.thought
		t.revise(event.Ended, func(l look) []string { return l.reply(event, thought) })
	}
}

func (l look) reply(reply agent.Speaking, thought time.Duration) (lines []string) {
	if reasoning := strings.TrimSpace(reply.Reasoning); reasoning != "" {
		lines = l.inked(muted, reasoning, 2)
		switch {
		case l.thinking:
			lines = append([]string{l.paint(muted, "✦ Thinking")}, lines...)
		case !reply.Ended && reply.Content == "":
			lines = append([]string{l.paint(muted, "✦ Thinking…")}, lines[max(len(lines)-previewLines, 0):]...)
		default:
			folded := fmt.Sprintf("✦ Thought for %s; %s", thought.Round(time.Second), keyHints(promptKeys.Thinking))
			lines = []string{l.paint(muted, folded)}
		}
	}
	return append(lines, hang("● ", "  ", l.markdown(reply.Content, l.width-2))...)
}

func (l look) toolRow(row agent.ToolRow) []string {
	mark := l.paint(accent, "…")
	switch row.Outcome {
	case agent.Succeeded:
		mark = l.paint(added, "✓")
	case agent.Failed:
		mark = l.paint(removed, "✗")
	case agent.Running:
	}
	lines := []string{mark + " " + strong(visible(row.Tool)) + " " + flat(row.Subject)}
	if row.Diff != "" {
		return append(lines, l.diff(row.Diff)...)
	}
	result := strings.Split(strings.TrimSpace(row.Result), "\n")
	if more := len(result) - previewLines; more > 1 {
		result = append(result[:previewLines], fmt.Sprintf("… %d more lines", more))
	}
	for _, line := range result {
		if line != "" {
			lines = append(lines, l.paint(muted, "    "+visible(line)))
		}
	}
	return lines
}

// diff draws a unified diff without truncating anything, since the person approves the edit from what they see.
func (l look) diff(unified string) (lines []string) {
	for line := range strings.Lines(unified) {
		with := muted
		switch line[0] {
		case '+':
			with = added
		case '-':
			with = removed
		}
		for _, part := range broken(visible(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")), l.width-4) {
			lines = append(lines, "    "+l.paint(with, part))
		}
	}
	return lines
}

func (l look) request(request agent.Request) []string {
	lines := []string{l.paint(warning, "? ") + strong(visible(request.Tool))}
	for line := range strings.Lines(request.Subject) {
		lines = append(lines, hang("  │ ", "    ", broken(visible(strings.TrimSuffix(line, "\n")), l.width-4))...)
	}
	return append(lines, l.diff(request.Diff)...)
}
