package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/workspace"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

func (s *autoScreen) typed(msg tea.Msg) tea.Cmd {
	key, isKey := msg.(tea.KeyPressMsg)
	switch name := key.String(); {
	case name == "ctrl+c" || name == "alt+x" && s.composer == nil:
		return tea.Quit
	case s.composer != nil:
		if !s.composer.update(msg) {
			s.composer = nil
		}
	case s.window != nil && name == "y" && s.confirm != nil:
		s.confirm()
		s.window, s.confirm = nil, nil
	case (s.window != nil || s.popup != nil) && closes(name):
		s.window, s.popup, s.confirm = nil, nil, nil
	case s.window != nil:
		s.window.key(name, &s.screen)
	case s.popup != nil:
		s.popup.key(name, len(s.popup.rows), s.height-4)
	case s.input.Focused():
		if entered, done := s.input.update(msg, &s.screen); done && openCommand.MatchString(entered) {
			return s.edit(strings.Trim(openCommand.FindStringSubmatch(entered)[1], `"`), 1)
		}
	case isKey:
		return s.key(pressed(key))
	}
	return nil
}

func (s *autoScreen) key(name string) tea.Cmd {
	// Two quick presses of Esc arrive as one.
	twice := name == "alt+esc" || name == "esc" && s.escaped
	s.escaped = name == "esc" && !twice
	switch {
	case twice && s.cancel != nil:
		s.cancel()
	case twice || name == "x" || name == "q":
		return tea.Quit
	case name == "?":
		s.window = helpWindow(autoHelp)
	case name == "j" || name == "k":
		s.files.move(map[string]int{"j": 1, "k": -1}[name], len(s.files.paths), s.paneHeight())
		s.list.selected = -1
	case s.list.key(name, s.paneHeight()):
		if item := s.list.item(); item != nil {
			s.files.cursor = item.file
		}
	case name == "enter" || name == "e" && s.Report == nil:
		s.showCode()
	case s.cancel != nil:
	case s.Report != nil:
		return s.override(name)
	case name == "m":
		s.depths[s.files.cursor] = (s.depths[s.files.cursor] + 1) % (ignored + 1)
	case name == "s":
		return s.start()
	}
	return nil
}

func (s *autoScreen) override(name string) tea.Cmd {
	file, item := &s.Report.Files[s.files.cursor], s.list.item()
	switch {
	case name == "a":
		file.Approve(review.Waiver{By: s.person, Reason: "approved the file"})
		s.changed()
	case name == "-" && item != nil && item.Fingerprint != "":
		file.Remove(item.Fingerprint, review.Waiver{By: s.person, Reason: "removed the finding"})
		s.changed()
	case name == "-":
		s.notice = "Choose a finding with ↑ and ↓. Only a, which approves the whole file, clears an incomplete check."
	case name == "r":
		s.composer = newComposer("Reject "+s.files.paths[s.files.cursor], change.Overall, "", func(category change.Category, text string) {
			file.Reject(s.person, category, text)
			s.changed()
		})
		s.composer.multiline = true
	case name == "e" && item != nil:
		return s.edit(file.Path, item.Line)
	case name == "e":
		return s.edit(file.Path, 1)
	case name == "f":
		s.previewFix(*file, item)
	case name == "n":
		if _, count := workspace.OpenChecks(s.Report); count > 0 && s.Plan != nil {
			return s.start()
		}
		s.notice = "There is no incomplete check that can be run from here."
	default:
		s.input.opens(name)
	}
	return nil
}

// showCode has the file's diff or, in a report from elsewhere, the lines that the finding kept.
func (s *autoScreen) showCode() {
	view, item, width := &diffView{}, s.list.item(), s.width-4
	remarks, line := map[int][]remark{}, 0
	if item != nil && item.Fingerprint != "" {
		line, remarks[item.Line] = item.Line, []remark{{"▲", item.Message, keyword}}
	}
	var diff *change.Diff
	if s.Plan != nil {
		diff = s.Plan.Open(s.files.cursor).Diff
	}
	switch {
	case diff != nil:
		view.lay(diff, remarks, width)
	case item != nil && item.Source != nil:
		view.path, view.digits = s.Report.Files[item.file].Path, 5
		for i, text := range item.Source.Lines {
			number := item.Source.StartLine + i
			view.rows = append(view.rows, diffRow{Row: change.Row{Op: change.Keep, New: number, Text: text}, line: number})
			view.addRemarks(remarks[number], number, width)
		}
	default:
		view.say("There is no code to show here.", width)
	}
	view.seek(line, s.height-4)
	s.popup = view
}

func (s *autoScreen) previewFix(file review.File, item *reportItem) {
	if item == nil || item.Replacement == "" || item.Source == nil {
		s.notice = "Choose a finding that has a fix."
		return
	}
	var lines []string
	for i, text := range item.Source.Lines {
		if number := item.Source.StartLine + i; number < item.Line {
			lines = append(lines, "  "+visible(text))
		} else if number <= item.EndLine {
			lines = append(lines, s.Theme.paint(removed, "- "+visible(text)))
		}
	}
	for text := range strings.Lines(item.Replacement) {
		lines = append(lines, s.Theme.paint(added, "+ "+visible(strings.TrimRight(text, "\r\n"))))
	}
	s.window = &window{title: "Fix " + visible(export.Location(file.Path, item.Finding)), hint: "y applies · Esc leaves the file alone", lines: func(int) []string { return lines }}
	s.confirm = func() {
		s.notice = "Applied. The finding stands until a new review clears it."
		s.fail(s.Space.ApplyFix(s.ctx, file, item.Finding))
	}
}
