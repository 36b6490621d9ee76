package tui

import (
	"fmt"

	"github.com/orangu/orangu/review/project"
	"github.com/orangu/orangu/review/run"

	tea "charm.land/bubbletea/v2"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// notCheckedOut is why a file of a request or of a range of commits is not opened in the editor.
const notCheckedOut = "This is a commit's file, and the one in your working tree may be another."

// file is the selected file of the report. There is none until the review has ended.
func (s *autoScreen) file() *review.File { return &s.Report.Files[s.files.cursor] }

func (s *autoScreen) moveFile(by int) {
	s.files.move(by, len(s.files.paths), s.paneHeight())
	s.list.selected = -1
}

// moveInReport moves through the items, and selects the file that an item is about.
func (s *autoScreen) moveInReport(press tea.KeyPressMsg) {
	s.list.key(press.String(), s.paneHeight())
	if item := s.list.item(); item != nil && item.path != "" {
		s.files.cursor = item.file
	}
}

// cycleDepth goes from Normal through Deep and Ignore, and round again.
func (s *autoScreen) cycleDepth() {
	s.depths[s.files.cursor] = (s.depths[s.files.cursor] + 1) % (run.Ignore + 1)
}

// override passes on the person's word on the selected file.
func (s *autoScreen) override(override project.Override) {
	override.Path = s.file().Path
	s.record(override)
}

func (s *autoScreen) record(override project.Override) {
	s.fail(s.Project.Override(s.ctx, s.Report, override))
	s.lay()
}

func (s *autoScreen) approve() { s.override(project.Override{Action: project.Approve}) }

func (s *autoScreen) reject() {
	save := func(category change.Category, text string) {
		s.override(project.Override{Action: project.Reject, Category: category, Reason: text})
	}
	s.composer = newComposer("Reject "+s.files.paths[s.files.cursor], change.Overall, "", save)
	s.composer.multiline = true
}

func (s *autoScreen) removeFinding() {
	item := s.list.item()
	if item == nil || item.Fingerprint == "" {
		s.notice = fmt.Sprintf(
			"Choose a finding with %s and %s. Only %s, which approves the whole file, clears an incomplete check.",
			autoKeys.PreviousItem.Help().Key, autoKeys.NextItem.Help().Key, autoKeys.After.Approve.Help().Key)
		return
	}
	if item.Waivable() {
		s.notice = "Dismissed in this clone. To undo: orangu dismiss --undo " + item.ID()
	}
	s.record(project.Override{Action: project.Remove, Path: item.path, Finding: item.Fingerprint})
}

func (s *autoScreen) editItem() tea.Cmd {
	if s.Plan != nil && s.Plan.OfCommit() {
		s.notice = notCheckedOut
		return nil
	}
	line := 1
	if item := s.list.item(); item != nil {
		line = item.Line
	}
	return s.edit(s.file().Path, line)
}

// rerun asks the incomplete checks again. A report from elsewhere has no plan to ask them with.
func (s *autoScreen) rerun() tea.Cmd {
	if s.Plan == nil || s.Report.Finished() {
		s.notice = "There is no incomplete check that can be run from here."
		return nil
	}
	return s.start()
}

// showCode opens the file's diff or, in a report from elsewhere, the lines that the finding kept.
func (s *autoScreen) showCode() {
	item := s.list.item()
	remarks := map[int][]remark{}
	line := 0
	for _, finding := range standingIn(s.shown(), s.files.cursor) {
		remarks[finding.Line] = append(remarks[finding.Line], findingRemark(finding.Message))
	}
	if item != nil && item.Fingerprint != "" {
		line = item.Line
		if !item.Stands() {
			remarks[line] = append(remarks[line], findingRemark(item.Message))
		}
	}
	var diff *change.Diff
	if s.isPlanned(s.files.cursor) && (item == nil || item.Fingerprint == "" || item.path != "") {
		diff = s.Plan.Read(s.files.cursor).Diff
	}
	s.code = &diffView{}
	switch {
	case diff != nil:
		s.code.lay(diff, remarks, s.windowWidth())
	case item != nil && item.Source != nil:
		path := s.Report.Files[item.file].Path
		s.code.layExcerpt(path, item.Source.StartLine, item.Source.Lines, remarks, s.windowWidth())
	default:
		s.code.say("There is no code to show here.", s.windowWidth())
	}
	s.code.seek(line, s.windowHeight())
}
