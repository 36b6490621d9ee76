package tui

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/orangu/orangu/review/project"

	tea "charm.land/bubbletea/v2"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/desk"
)

// notePrefix starts a line that is a note on the whole change.
const notePrefix = "#"

// reviewScreen is a person's review: one file's diff beside the list of files.
type reviewScreen struct {
	screen
	desk  *desk.Desk
	files checklist
	// opened is nil while the selected file is being read.
	opened   *project.Content
	diff     diffView
	input    commandLine
	composer *composer
	window   *window
	answer   *answer
}

// answer is the model's reply to a question, as far as it has come.
type answer struct {
	inference.Reply
	// earlier are the exchanges about the same file that came before.
	earlier  []desk.Exchange
	question string
	cancel   context.CancelFunc
	// note says why there is no whole answer.
	note string
}

type (
	// fileRead brings a file that was read in the background.
	fileRead struct {
		index   int
		content project.Content
	}
	// answerGrew brings more of an answer. It names which, since a cancelled one may still be arriving.
	answerGrew struct {
		of *answer
		inference.Reply
		note string
	}
)

// Review lets a person review the desk's change until they leave.
func Review(ctx context.Context, terminal Terminal, d *desk.Desk) error {
	s := newReviewScreen(terminal, d)
	return s.run(ctx, s)
}

func newReviewScreen(terminal Terminal, d *desk.Desk) *reviewScreen {
	paths := make([]string, d.Len())
	for i := range paths {
		paths[i] = d.Item(i).Path()
	}
	return &reviewScreen{
		screen: screen{Terminal: terminal},
		desk:   d,
		files:  newChecklist(paths),
		input:  newCommandLine(reviewKeys.placeholder()),
	}
}

func (s *reviewScreen) Init() tea.Cmd { return tea.Batch(s.screen.Init(), s.read()) }

// read reads the selected file in the background, so that a held key passes over large files.
func (s *reviewScreen) read() tea.Cmd {
	index := s.files.cursor
	s.opened = nil
	return func() tea.Msg { return fileRead{index, s.desk.Read(index)} }
}

// readNow does not wait for read, since keys can come faster than a file is read.
func (s *reviewScreen) readNow() {
	if s.opened == nil {
		s.show(s.desk.Read(s.files.cursor))
	}
}

// path is the selected file's.
func (s *reviewScreen) path() string { return s.desk.Item(s.files.cursor).Path() }

func (s *reviewScreen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := s.update(msg)
	return s, tea.Batch(cmd, s.files.readSizes(s.paneHeight(), s.readSize))
}

// readSize runs in the background.
func (s *reviewScreen) readSize(index int) fileSize { return s.sizeOf(s.desk.Read(index).Diff) }

func (s *reviewScreen) sizeOf(diff *change.Diff) fileSize {
	size := sizeOf(diff)
	if diff != nil {
		size.findings = len(s.desk.EarlierFindings(diff))
	}
	return size
}

func (s *reviewScreen) update(msg tea.Msg) tea.Cmd {
	s.take(msg)
	switch msg := msg.(type) {
	case sizesRead:
		maps.Copy(s.files.sizes, msg)
	case fileRead:
		if msg.index == s.files.cursor && s.opened == nil {
			s.show(msg.content)
		}
	case tea.WindowSizeMsg:
		s.lay()
	case edited:
		return s.read()
	case answerGrew:
		msg.of.Reply = msg.Reply
		msg.of.note = msg.note
	case tea.MouseWheelMsg:
		if s.window != nil {
			s.window.update(msg, &s.screen)
		} else {
			s.diff.slide(wheelLines(msg), len(s.diff.rows), s.paneHeight())
		}
	case tea.KeyPressMsg, tea.PasteMsg:
		return s.typed(msg)
	}
	return nil
}

func (s *reviewScreen) show(opened project.Content) {
	s.opened = &opened
	s.desk.Seen(s.files.cursor, opened)
	s.files.sizes[s.files.cursor] = s.sizeOf(opened.Diff)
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
		text := fmt.Sprintf("%s (%s): %s", finding.Titles(), export.Weight(finding.Finding), finding.Message)
		remarks[finding.Line] = append(remarks[finding.Line], findingRemark(text))
	}
	for _, comment := range s.desk.Marks(s.files.cursor).Comments {
		text := comment.Category.Title() + ": " + comment.Text
		remarks[comment.Line] = append(remarks[comment.Line], remark{mark: "◆", text: text, ink: warning})
	}
	return remarks
}

func (s *reviewScreen) moveFile(by int) tea.Cmd {
	s.files.move(by, len(s.files.paths), s.paneHeight())
	s.diff = diffView{diffHabits: s.diff.diffHabits}
	return s.read()
}

// jumpToRemark goes to the nearest finding or comment, in this file or in another.
func (s *reviewScreen) jumpToRemark(to direction) {
	if s.diff.jump(to, s.diff.startsRemark, s.paneHeight()) {
		return
	}
	for index := s.files.cursor + int(to); index >= 0 && index < s.desk.Len(); index += int(to) {
		if !s.hasRemarks(index) {
			continue
		}
		s.moveFile(index - s.files.cursor)
		s.readNow()
		s.diff.cursor = -1
		if to == up {
			s.diff.cursor = len(s.diff.rows)
		}
		s.diff.jump(to, s.diff.startsRemark, s.paneHeight())
		return
	}
	s.notice = noFindingThatWay
}

// hasRemarks reads a file only if it had findings. They may since have been dismissed, or their lines edited.
func (s *reviewScreen) hasRemarks(index int) bool {
	return len(s.desk.Marks(index).Comments) > 0 || s.desk.HadFindings(index) && s.readSize(index).findings > 0
}

// closeWindow also stops the model, if the window was its answer.
func (s *reviewScreen) closeWindow() {
	s.window = nil
	if s.answer != nil {
		s.answer.cancel()
	}
}

func (s *reviewScreen) decide(decision desk.Decision) {
	s.fail(s.desk.Decide(s.files.cursor, *s.opened, decision))
	s.lay()
}

// comment opens the composer on the cursor's line, with the comment that is there.
func (s *reviewScreen) comment() {
	if s.diff.here().kind == foldRow {
		s.notice = "These lines are folded. Press " + diffKeys.Unfold.Help().Key + " to see them, and then comment on one."
		return
	}
	line := s.diff.here().line
	save := func(category change.Category, text string) {
		s.fail(s.desk.Comment(s.files.cursor, *s.opened, line, category, text))
		s.lay()
	}
	known := s.desk.Marks(s.files.cursor).CommentAt(line)
	s.composer = newComposer(fmt.Sprintf("Comment on line %d", line), known.Category, known.Text, save)
}

// enter acts on the command line: a note, a file to open, or else a question.
func (s *reviewScreen) enter(line string) tea.Cmd {
	if note, ok := strings.CutPrefix(line, notePrefix); ok {
		s.fail(s.desk.Note(strings.TrimSpace(note)))
		return nil
	}
	if name, ok := pathToOpen(line); ok {
		return s.edit(name, 1)
	}
	return s.ask(line)
}

// ask opens a window on the model's answer about the selected file. With no question, the model reviews the file.
func (s *reviewScreen) ask(question string) tea.Cmd {
	if s.opened == nil || s.opened.Diff == nil {
		s.notice = "This file has no text to ask about."
		return nil
	}
	diff := s.opened.Diff
	ctx, cancel := context.WithCancel(s.ctx)
	a := &answer{earlier: s.desk.Exchanges(diff.Entry.Path()), question: question, cancel: cancel, note: "Thinking…"}
	s.answer = a
	hints := keyHints(described(windowKeys.Close, "cancels and closes"))
	s.window = newWindow(visible(diff.Entry.Path()), hints, func(width int) []string { return a.draw(s.Theme, width) })
	s.window.follow = true
	return func() tea.Msg {
		grew := func(reply inference.Reply) { s.send(answerGrew{of: a, Reply: reply, note: "…"}) }
		reply, err := s.desk.Ask(ctx, diff, question, grew)
		last := answerGrew{of: a, Reply: reply}
		if err != nil {
			last.note = "No answer: " + err.Error()
		} else if reply.Finish != inference.FinishStop {
			last.note = "The answer was cut short."
		}
		return last
	}
}

// draw gives each part that has text, with a blank line after it.
func (a *answer) draw(theme *Theme, width int) (lines []string) {
	add := func(text string, style func(string) string) {
		if text == "" {
			return
		}
		for _, line := range wrapped(strings.TrimSpace(text), width) {
			lines = append(lines, style(line))
		}
		lines = append(lines, "")
	}
	for _, exchange := range a.earlier {
		add(exchange.Question, strong)
		add(exchange.Answer, func(line string) string { return theme.paint(muted, line) })
	}
	add(a.question, strong)
	add(a.Reasoning, func(line string) string { return theme.paint(muted, line) })
	add(a.Content, func(line string) string { return line })
	add(a.note, func(line string) string { return theme.paint(warning, line) })
	return lines
}

// entry has an empty box for a file that is not marked yet, though the report counts that file as incomplete.
func (s *reviewScreen) entry(index int) fileEntry {
	state := s.desk.State(index)
	if state == review.Incomplete {
		state = review.Pending
	}
	return fileEntry{box: s.Theme.box(state), findings: s.files.sizes[index].findings, comments: len(s.desk.Marks(index).Comments)}
}

// standing is the status bar: the selected file, and the last note.
func (s *reviewScreen) standing() string {
	index := s.files.cursor
	status := s.desk.Item(index).Status()
	text := fmt.Sprintf("%d/%d  %s  %s", index+1, len(s.files.paths), s.files.paths[index], status)
	if notes := s.desk.Notes(); len(notes) > 0 {
		text += fmt.Sprintf("  ·  note %d: %s", len(notes), flat(notes[len(notes)-1]))
	}
	return text
}

func (s *reviewScreen) View() tea.View {
	width, _ := s.files.widths(s.width)
	title := "Review: " + visible(cmp.Or(s.desk.Scope().Branch, export.Short(s.desk.Scope().Head)))
	diff := s.diff.draw(s.Theme, width, s.paneHeight())
	lines := s.panes(s.header(title, reviewKeys.hints(), width), diff, &s.files, s.entry)
	lines = append(lines, s.statusBar(s.standing()), s.input.draw(s.width))
	belowCursor := s.diff.cursor - s.diff.top + 2
	lines = s.composer.over(lines, belowCursor, &s.screen)
	lines = s.window.over(lines, &s.screen)
	return s.fullView("orangu: "+title, lines)
}
