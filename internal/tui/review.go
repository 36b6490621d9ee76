package tui

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/workspace"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/desk"
)

const reviewHelp = `Each letter works by itself, and with Alt.

j  k          next and previous file
a  r  u       approve, reject, or unmark the file
c             comment on the line; saving no text removes the comment
e             open the editor at the line
o  Enter      ask the model to review the file; Esc cancels
x  q          exit, print the report and copy it
↑ ↓ PgUp PgDn g G, the wheel     move through the diff
Alt+↑ Alt+↓   scroll by a line        ← → h l   pan

i  /  :       type a line, and Enter sends it:
  # NOTE        a note on the whole change ("#" alone removes the last)
  open PATH     open any file; Tab completes
  anything else a question to the model about this file

[✓] approved   [✗] rejected   [ ] not reviewed   [–] skipped
◆ your comment   ▲ a finding of the last auto review
Marks and comments are saved as you make them.`

type reviewScreen struct {
	screen
	desk  *workspace.Desk
	files checklist
	// opened is nil while the selected file is being read.
	opened   *workspace.Opened
	diff     diffView
	input    commandLine
	composer *composer
	window   *window
	answer   *answer
}

// answer is the model's reply to a question, as far as it has come.
type answer struct {
	inference.Reply
	cancel context.CancelFunc
	note   string
}

type (
	fileRead struct {
		index int
		workspace.Opened
	}
	answerGrew struct {
		of *answer
		inference.Reply
		note string
	}
)

// Review lets a person review the desk's change until they leave.
func Review(ctx context.Context, terminal Terminal, d *workspace.Desk) error {
	s := newReviewScreen(terminal, d)
	return s.run(ctx, s)
}

func newReviewScreen(terminal Terminal, d *workspace.Desk) *reviewScreen {
	paths := make([]string, len(d.Items))
	for i, item := range d.Items {
		paths[i] = item.Path()
	}
	return &reviewScreen{screen: screen{Terminal: terminal}, desk: d, files: newChecklist(paths), input: newCommandLine("i to ask the model or open a file, # for a note")}
}

func (s *reviewScreen) Init() tea.Cmd { return tea.Batch(s.screen.Init(), s.read()) }

func (s *reviewScreen) read() tea.Cmd {
	index := s.files.cursor
	s.opened = nil
	return func() tea.Msg { return fileRead{index, s.desk.Open(index)} }
}

func (s *reviewScreen) paneHeight() int { return s.height - 3 }

func (s *reviewScreen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	s.take(msg)
	switch msg := msg.(type) {
	case fileRead:
		if msg.index == s.files.cursor && s.opened == nil {
			s.show(msg.Opened)
		}
	case tea.WindowSizeMsg:
		s.lay()
	case edited:
		return s, s.read()
	case answerGrew:
		msg.of.Reply, msg.of.note = msg.Reply, msg.note
	case tea.MouseWheelMsg:
		if s.window != nil {
			s.window.top, s.window.follow = s.window.top+wheel(msg), false
		} else {
			s.diff.slide(wheel(msg), len(s.diff.rows), s.paneHeight())
		}
	case tea.KeyPressMsg, tea.PasteMsg:
		return s, s.typed(msg)
	}
	return s, nil
}

func (s *reviewScreen) show(opened workspace.Opened) {
	s.opened = &opened
	s.desk.Took(s.files.cursor, opened)
	s.lay()
}

func (s *reviewScreen) lay() {
	width, _ := s.files.widths(s.width)
	switch {
	case s.opened == nil:
	case s.opened.Err != nil:
		s.diff.say("This file cannot be shown: "+s.opened.Err.Error(), width)
	case s.opened.Diff == nil:
		s.diff.say("There is nothing to show: "+s.opened.Skip.Title(), width)
	default:
		s.diff.lay(s.opened.Diff, s.remarks(), width)
	}
}

func (s *reviewScreen) remarks() map[int][]remark {
	remarks := map[int][]remark{}
	for _, finding := range s.desk.EarlierFindings(s.opened.Diff) {
		remarks[finding.Line] = append(remarks[finding.Line], remark{"▲", fmt.Sprintf("%s (%s): %s", finding.Titles(), export.Weight(finding.Finding), finding.Message), keyword})
	}
	for _, comment := range cmp.Or(s.desk.Files[s.opened.Diff.Entry.Path()], &desk.FileMarks{}).Comments {
		remarks[comment.Line] = append(remarks[comment.Line], remark{"◆", comment.Category.Title() + ": " + comment.Text, warning})
	}
	return remarks
}

func (s *reviewScreen) typed(msg tea.Msg) tea.Cmd {
	key, isKey := msg.(tea.KeyPressMsg)
	switch name := key.String(); {
	case name == "ctrl+c" || name == "alt+x" && s.composer == nil:
		return tea.Quit
	case s.composer != nil:
		if !s.composer.update(msg) {
			s.composer = nil
		}
	case s.window != nil && closes(name):
		if s.window = nil; s.answer != nil {
			s.answer.cancel()
		}
	case s.window != nil:
		s.window.key(name, &s.screen)
	case s.input.Focused() && (pressed(key) == name || name == "alt+o"):
		if entered, done := s.input.update(msg, &s.screen); done {
			return s.enter(entered)
		}
	case isKey:
		return s.key(pressed(key))
	}
	return nil
}

func (s *reviewScreen) key(name string) tea.Cmd {
	if name == "j" || name == "k" {
		s.files.move(map[string]int{"j": 1, "k": -1}[name], len(s.files.paths), s.paneHeight())
		s.diff = diffView{}
		return s.read()
	}
	// Keys can come faster than a file is read.
	if s.opened == nil {
		s.show(s.desk.Open(s.files.cursor))
	}
	switch name {
	case "a", "r", "u":
		decision := map[string]desk.Decision{"a": desk.Approve, "r": desk.Reject}[name]
		s.change(func(marks *desk.FileMarks) { marks.Decision = decision })
	case "c":
		s.comment()
	case "e":
		return s.edit(s.desk.Items[s.files.cursor].Path(), s.diff.line())
	case "o", "enter":
		return s.enter("")
	case "x", "q":
		return tea.Quit
	case "?":
		s.window = helpWindow(reviewHelp)
	default:
		_ = s.input.opens(name) || s.diff.key(name, len(s.diff.rows), s.paneHeight())
	}
	return nil
}

func (s *reviewScreen) change(edit func(*desk.FileMarks)) {
	s.fail(s.desk.Change(s.files.cursor, *s.opened, edit))
	s.lay()
}

func (s *reviewScreen) comment() {
	line := s.diff.line()
	known := cmp.Or(s.desk.Files[s.desk.Items[s.files.cursor].Path()], &desk.FileMarks{}).CommentAt(line)
	s.composer = newComposer(fmt.Sprintf("Comment on line %d", line), known.Category, known.Text, func(category change.Category, text string) {
		s.change(func(marks *desk.FileMarks) {
			marks.SetComment(desk.Comment{Place: desk.PlaceOf(s.opened.Lines(), line), Category: category, Text: text})
		})
	})
}

func (s *reviewScreen) enter(line string) tea.Cmd {
	if note, isNote := strings.CutPrefix(line, "#"); isNote {
		if note = strings.TrimSpace(note); note == "" {
			s.desk.Notes = s.desk.Notes[:max(len(s.desk.Notes)-1, 0)]
		} else {
			s.desk.Notes = append(s.desk.Notes, note)
		}
		s.fail(s.desk.Save())
		return nil
	}
	if open := openCommand.FindStringSubmatch(line); open != nil {
		return s.edit(strings.Trim(open[1], `"`), 1)
	}
	if s.opened == nil || s.opened.Diff == nil {
		s.notice = "This file has no text to ask about."
		return nil
	}
	return s.ask(s.opened.Diff, line)
}

func (s *reviewScreen) ask(diff *change.Diff, question string) tea.Cmd {
	ctx, cancel := context.WithCancel(s.ctx)
	a := &answer{cancel: cancel, note: "Thinking…"}
	s.answer, s.window = a, &window{title: visible(diff.Entry.Path()), hint: "Esc cancels and closes", follow: true, lines: func(width int) (lines []string) {
		for _, part := range []struct {
			text string
			with func(string) string
		}{
			{question, strong}, {a.Reasoning, func(line string) string { return s.Theme.paint(muted, line) }},
			{a.Content, strings.Clone}, {a.note, func(line string) string { return s.Theme.paint(warning, line) }},
		} {
			for _, line := range wrapped(strings.TrimSpace(part.text)+"\n", width) {
				if part.text != "" {
					lines = append(lines, part.with(line))
				}
			}
		}
		return lines
	}}
	return func() tea.Msg {
		reply, err := s.desk.Ask(ctx, diff, question, func(reply inference.Reply) { s.send(answerGrew{a, reply, "…"}) })
		last := answerGrew{a, reply, ""}
		if err != nil {
			last.note = "No answer: " + err.Error()
		} else if reply.Finish != inference.FinishStop {
			last.note = "The answer was cut short."
		}
		return last
	}
}

func (s *reviewScreen) state(index int) review.State {
	if state := s.desk.File(index, nil).State(); state != review.Incomplete {
		return state
	}
	return review.Pending
}

func (s *reviewScreen) View() tea.View {
	width, _ := s.files.widths(s.width)
	title := "Review: " + visible(cmp.Or(s.desk.Scope.Branch, export.Short(s.desk.Scope.Head)))
	header := strong(s.Theme.paint(accent, " "+title)) + s.Theme.paint(muted, "  a approve  r reject  c comment  ? keys")
	lines := s.panes(header, s.diff.draw(s.Theme, width, s.paneHeight()), &s.files, func(index int) string { return s.Theme.box(s.state(index)) }, s.paneHeight())
	item := s.desk.Items[s.files.cursor]
	standing := fmt.Sprintf("%d/%d  %s  %s", s.files.cursor+1, len(s.files.paths), s.files.paths[s.files.cursor], item.Status())
	if notes := len(s.desk.Notes); notes > 0 {
		standing += fmt.Sprintf("  ·  note %d: %s", notes, flat(s.desk.Notes[notes-1]))
	}
	lines = append(lines, s.statusBar(standing), s.input.draw(s.width))
	return s.fullView("orangu: "+title, s.window.over(s.composer.over(lines, s.diff.cursor-s.diff.top+2, &s.screen), &s.screen))
}
