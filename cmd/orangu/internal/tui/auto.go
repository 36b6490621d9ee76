package tui

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/orangu/orangu/review/desk"
	"github.com/orangu/orangu/review/project"
	"github.com/orangu/orangu/review/run"

	tea "charm.land/bubbletea/v2"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
)

// AutoReview is a model's review to run, or a Report to browse. If it has both, the Plan can rerun the Report's
// incomplete checks.
type AutoReview struct {
	Plan      *project.Plan
	Options   project.ReviewOptions
	Immediate bool
	Report    *review.Report
	// Applied, when set, is called for each fix that the user applies.
	Applied func()
}

// phase says whether the review has started or ended. Rerunning the incomplete checks goes back from after to during.
type phase int

const (
	before phase = iota
	during
	after
)

// autoScreen is a model's review: the report beside the list of files.
type autoScreen struct {
	screen
	AutoReview
	// planned counts the plan's files. The report lists those first.
	planned int
	// depths has the review depth that the person chose for each file.
	depths []run.Depth
	files  checklist
	list   reportView

	// cancel is set while a review runs, and the ended channel receives its outcome.
	cancel   context.CancelFunc
	running  sync.WaitGroup
	ended    chan runEnded
	progress run.Progress
	// active is the file that the model is being asked about.
	active int
	// escaped is set if the last key was a first Esc.
	escaped bool
	// cancelled is set if the person has stopped the run, and so needs no bell at its end.
	cancelled bool
	// failure is why there is no report.
	failure error

	input    commandLine
	composer *composer
	window   *window
	code     *diffView
	// confirm is what ApplyFix does while a fix is previewed, and confirmWithTest what KeepTest does if it is a tested one.
	confirm, confirmWithTest func() error
	fixers                   map[reviewedFile]*desk.Fixer
}

type (
	// runEnded is a run's outcome. It goes through a channel instead of a Bubble Tea message, since it must arrive even
	// after the screen has closed.
	runEnded struct {
		report *review.Report
		err    error
	}
	// runOver tells the screen that an outcome is waiting.
	runOver struct{}
	// tick redraws what changes with time.
	tick struct{}
)

// Browse returns the report as the person left it, or nil if they left before the start.
func Browse(ctx context.Context, terminal Terminal, job AutoReview) (*review.Report, error) {
	s := newAutoScreen(terminal, job)
	err := s.run(ctx, s)
	// Leaving the screen cancels the review, which still returns a partial report.
	s.running.Wait()
	s.collect()
	return s.Report, cmp.Or(s.failure, err)
}

func newAutoScreen(terminal Terminal, job AutoReview) *autoScreen {
	s := &autoScreen{
		screen:     screen{Terminal: terminal},
		AutoReview: job,
		input:      newCommandLine(""),
		ended:      make(chan runEnded, 1),
		fixers:     map[reviewedFile]*desk.Fixer{},
	}
	if job.Plan != nil {
		s.planned = len(job.Plan.Items())
	}
	s.listFiles()
	return s
}

// listFiles rebuilds the file list from the report, since a finished review can add files. It keeps the chosen depths.
func (s *autoScreen) listFiles() {
	files := s.shown().Files
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	if slices.Equal(paths, s.files.paths) && len(paths) > 0 {
		return
	}
	s.files = newChecklist(paths)
	depth := run.Normal
	if s.Options.Deep {
		depth = run.Deep
	}
	for len(s.depths) < len(files) {
		s.depths = append(s.depths, depth)
	}
}

// isPlanned reports whether a file of the report is part of the change, and so can be read from the plan.
func (s *autoScreen) isPlanned(index int) bool { return index < s.planned }

func (s *autoScreen) phase() phase {
	switch {
	case s.cancel != nil:
		return during
	case s.Report != nil:
		return after
	default:
		return before
	}
}

// shown returns the finished report, or else a partial one from the progress so far.
func (s *autoScreen) shown() *review.Report {
	if s.Report != nil {
		return s.Report
	}
	report := &review.Report{Scope: s.Plan.Scope(), Files: s.progress.Files}
	if report.Files == nil {
		for _, item := range s.Plan.Items() {
			report.Files = append(report.Files, review.NewFile(item))
		}
	}
	return report
}

func (s *autoScreen) Init() tea.Cmd {
	s.rememberReviewedText()
	s.lay()
	if s.Immediate && s.Report == nil {
		return tea.Batch(s.screen.Init(), s.start())
	}
	return s.screen.Init()
}

func ticking() tea.Cmd { return tea.Tick(time.Second/2, func(time.Time) tea.Msg { return tick{} }) }

// start runs the review or, if there has been one, its incomplete checks.
func (s *autoScreen) start() tea.Cmd {
	options := s.Options
	options.Observe = func(event run.Event) { s.send(event) }
	options.Depths = map[string]run.Depth{}
	for i, file := range s.shown().Files {
		options.Depths[file.Path] = s.depths[i]
	}
	ctx, cancel := context.WithCancel(s.ctx)
	work := func() (*review.Report, error) { return s.Plan.Review(ctx, options) }
	if earlier := s.Report; earlier != nil {
		work = func() (*review.Report, error) { return s.Plan.Rerun(ctx, earlier, options) }
	}
	s.cancel = cancel
	s.cancelled = false
	s.progress.Total = 0
	s.running.Go(func() {
		report, err := work()
		s.ended <- runEnded{report, err}
		s.send(runOver{})
	})
	s.lay()
	return ticking()
}

// collect takes the outcome of a run, if one has ended.
func (s *autoScreen) collect() {
	select {
	case ended := <-s.ended:
		s.cancel()
		s.cancel = nil
		switch {
		case ended.err != nil && s.Report == nil:
			s.failure = ended.err
		case ended.err != nil:
			s.fail(ended.err)
		default:
			s.Report = ended.report
			s.listFiles()
		}
	default:
	}
}

func (s *autoScreen) closeWindow() {
	s.window = nil
	s.code = nil
	s.confirm, s.confirmWithTest = nil, nil
}

func (s *autoScreen) lay() {
	width, _ := s.files.widths(s.width)
	waiting := "(press " + autoKeys.Before.Start.Help().Key + ")"
	if s.cancel != nil {
		waiting = "(pending)"
	}
	s.list.lay(s.shown(), s.Report != nil, waiting, width)
}

func (s *autoScreen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := s.update(msg)
	if s.Plan == nil {
		return s, cmd
	}
	readSize := func(index int) fileSize {
		if !s.isPlanned(index) {
			return sizeOf(nil)
		}
		return sizeOf(s.Plan.Read(index).Diff)
	}
	return s, tea.Batch(cmd, s.files.readSizes(s.paneHeight(), readSize))
}

func (s *autoScreen) update(msg tea.Msg) tea.Cmd {
	s.take(msg)
	switch msg := msg.(type) {
	case sizesRead:
		maps.Copy(s.files.sizes, msg)
	case run.Event:
		s.progress.Observe(msg, time.Now())
		if asking, ok := msg.(run.Asking); ok {
			s.active = asking.Index
		}
	case tick:
		s.lay()
		if s.cancel != nil {
			return ticking()
		}
	case runOver:
		s.collect()
		if s.failure != nil {
			return tea.Quit
		}
		s.rememberReviewedText()
		s.lay()
		if !s.cancelled {
			return s.bell()
		}
	case tea.WindowSizeMsg:
		s.lay()
		if s.code != nil {
			s.code.width = s.windowWidth()
			s.code.arrange()
		}
	case tea.MouseWheelMsg:
		s.wheel(msg)
	case tea.KeyPressMsg, tea.PasteMsg:
		return s.typed(msg)
	}
	return nil
}

func (s *autoScreen) wheel(msg tea.MouseWheelMsg) {
	switch {
	case s.window != nil:
		s.window.update(msg, &s.screen)
	case s.code != nil:
		s.code.slide(wheelLines(msg), len(s.code.rows), s.windowHeight())
	default:
		s.list.top += wheelLines(msg)
	}
}

func (s *autoScreen) View() tea.View {
	report := s.shown()
	title := "Auto review: " + visible(cmp.Or(report.Scope.Branch, export.Short(report.Scope.Head)))
	width, _ := s.files.widths(s.width)
	header := s.header(title, autoKeys.hints(s.phase()), width)
	entry := func(index int) fileEntry {
		return fileEntry{box: s.box(index, report.Files[index]), findings: len(openFindingsIn(report, index))}
	}
	lines := s.panes(header, s.list.draw(s.Theme, s.paneHeight()), &s.files, entry)
	lines = append(lines, s.statusBar(s.statusText()), s.input.draw(s.width))
	if s.code != nil {
		body := s.code.draw(s.Theme, s.windowWidth(), s.windowHeight())
		hints := keyHints(windowKeys.Close, diffKeys.NextHunk, diffKeys.NextFinding, diffKeys.Find, diffKeys.Unfold, diffKeys.Wrap)
		// The window covers the status bar.
		lines = s.cover(lines, s.files.paths[s.files.cursor], cmp.Or(s.notice, hints), body)
	}
	lines = s.composer.over(lines, s.height/3, &s.screen)
	lines = s.window.over(lines, &s.screen)
	return s.fullView(s.windowTitle(), lines)
}

// openFindingsIn returns the findings in one file that are neither dismissed nor withdrawn.
func openFindingsIn(report *review.Report, file int) []export.Located {
	findings := export.FindingsOf(&report.Files[file])
	return slices.DeleteFunc(findings, func(finding export.Located) bool { return !finding.Stands() })
}

// windowTitle shows the review's state to someone who is in another tab.
func (s *autoScreen) windowTitle() string {
	switch s.phase() {
	case before:
		return "orangu"
	case during:
		return "orangu ●"
	default:
		return "orangu " + export.Mark(s.Report.State())
	}
}

// box shows a file's depth before the start, and its state from then on.
func (s *autoScreen) box(index int, file review.File) string {
	pending := func(check review.Check) bool { return check.State() == review.Pending }
	switch {
	case s.phase() == during && index == s.active && s.progress.Total > 0:
		return "[" + s.Theme.paint(accent, "●") + "]"
	case s.phase() == before && file.Skip == "":
		return "[" + s.Theme.depthMark(s.depths[index]) + "]"
	case slices.ContainsFunc(file.Checks, pending):
		return s.Theme.box(review.Pending)
	default:
		return s.Theme.box(file.State())
	}
}

func (t *Theme) depthMark(depth run.Depth) string {
	switch depth {
	case run.Deep:
		return t.paint(keyword, "◆")
	case run.Ignore:
		return t.paint(muted, "–")
	default:
		return "○"
	}
}

// statusText returns the text of the status bar.
func (s *autoScreen) statusText() string {
	switch s.phase() {
	case before:
		count := 0
		for _, chosen := range s.depths {
			if chosen != run.Ignore {
				count++
			}
		}
		return fmt.Sprintf("%d to review. Press %s to start.", count, autoKeys.Before.Start.Help().Key)
	case during:
		return s.pace()
	default:
		return fmt.Sprintf("Ended as %s. %s. %s", s.Report.State(), export.Counts(s.Report), export.Cost(s.Report))
	}
}

// pace says how far a running review has come, and how fast.
func (s *autoScreen) pace() string {
	p := &s.progress
	if p.Total == 0 {
		return "Getting ready…"
	}
	now := time.Now()
	elapsed := p.Elapsed(now)
	rate := float64(p.Usage.CompletionTokens) / elapsed.Seconds()
	text := fmt.Sprintf("%d/%d checks  %s  %.1f tokens/s", p.Done, p.Total, elapsed.Round(time.Second), rate)
	if left := p.Left(now).Round(time.Second); left > 0 {
		text += fmt.Sprintf("  about %s left", left)
	}
	return text + "  " + visible(p.Activity)
}
