package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/workspace"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/auto"
	"github.com/orangu/orangu/review/change"
)

const autoHelp = `Each letter works by itself, and with Alt.

Before the start
s             start                   m   Normal [○], Deep [◆] or Ignore [–]
e  Enter      show the file's diff    j k next and previous file

While it runs
Esc Esc       cancel, and keep what was found

Afterwards
↑ ↓           next and previous item  PgUp PgDn   next and previous category
Enter         show the code           e           open the editor there
-             remove the finding      f           preview and apply its fix
a             approve the whole file  r           reject it, with a comment
n             run the incomplete checks again
i  /  :       type "open PATH"        x  q        exit and print the report

[✓] passed   [✗] failed   [?] incomplete   [–] skipped   [●] being reviewed
Removing findings never clears an incomplete check. Approving the file does.`

// AutoReview is a model's review to run or, with no Plan, a report to browse.
type AutoReview struct {
	Plan      *workspace.Plan
	Options   workspace.ReviewOptions
	Immediate bool
	Report    *review.Report
}

type depth int

const (
	normal depth = iota
	deep
	ignored
)

type autoScreen struct {
	screen
	AutoReview
	person string
	depths []depth
	files  checklist
	list   reportView

	// cancel is set while a review runs, and ended gets its outcome.
	cancel   context.CancelFunc
	running  sync.WaitGroup
	ended    chan runEnded
	progress auto.Progress
	active   int
	escaped  bool
	failure  error

	input    commandLine
	composer *composer
	window   *window
	popup    *diffView
	// confirm is what "y" does in the open window.
	confirm func()
}

type (
	runEnded struct {
		report *review.Report
		err    error
	}
	runOver struct{}
	tick    struct{}
)

// Browse gives the report as the person left it, or nil if they left before the start.
func Browse(ctx context.Context, terminal Terminal, job AutoReview) (*review.Report, error) {
	s := &autoScreen{screen: screen{Terminal: terminal}, AutoReview: job, person: terminal.Space.Person(ctx), input: newCommandLine(""), ended: make(chan runEnded, 1)}
	var paths []string
	for _, file := range s.shown().Files {
		paths, s.depths = append(paths, file.Path), append(s.depths, normal)
		if job.Options.Deep != nil && job.Options.Deep(file.Path) {
			s.depths[len(s.depths)-1] = deep
		}
	}
	s.files = newChecklist(paths)
	err := s.run(ctx, s)
	// Leaving has cancelled the review, which still gives its report.
	s.running.Wait()
	s.collect()
	return s.Report, cmp.Or(s.failure, err)
}

// shown is the report as far as there is one.
func (s *autoScreen) shown() *review.Report {
	if s.Report != nil {
		return s.Report
	}
	report := &review.Report{Scope: s.Plan.Scope, Files: s.progress.Files}
	if report.Files == nil {
		for _, item := range s.Plan.Items {
			report.Files = append(report.Files, review.NewFile(item))
		}
	}
	return report
}

func (s *autoScreen) Init() tea.Cmd {
	if s.lay(); s.Immediate && s.Report == nil {
		return tea.Batch(s.screen.Init(), s.start())
	}
	return s.screen.Init()
}

func ticking() tea.Cmd { return tea.Tick(time.Second/2, func(time.Time) tea.Msg { return tick{} }) }

// start runs the review or, if there has been one, its incomplete checks.
func (s *autoScreen) start() tea.Cmd {
	options, isDeep := s.Options, map[string]bool{}
	for i := range s.Plan.Items {
		item := &s.Plan.Items[i]
		if isDeep[item.Path()] = s.depths[i] == deep; s.depths[i] == ignored {
			item.Categories, item.Skip = nil, change.SkipByPerson
		}
	}
	options.Deep, options.Observe = func(path string) bool { return isDeep[path] }, func(event auto.Event) { s.send(event) }
	ctx, cancel := context.WithCancel(s.ctx)
	work := func() (*review.Report, error) { return s.Space.Review(ctx, s.Plan, options) }
	if s.Report != nil {
		open, _ := workspace.OpenChecks(s.Report)
		work = func() (*review.Report, error) { return s.Space.ReviewAgain(ctx, s.Plan, open, options) }
	}
	s.cancel, s.progress.Total = cancel, 0
	s.running.Go(func() {
		report, err := work()
		s.ended <- runEnded{report, err}
		s.send(runOver{})
	})
	s.lay()
	return ticking()
}

func (s *autoScreen) collect() {
	select {
	case ended := <-s.ended:
		s.cancel()
		switch s.cancel = nil; {
		case ended.err != nil && s.Report == nil:
			s.failure = ended.err
		case ended.err != nil:
			s.fail(ended.err)
		case s.Report == nil:
			s.Report = ended.report
		default:
			workspace.Fold(s.Report, ended.report)
			s.changed()
		}
	default:
	}
}

// changed keeps each override as it is made.
func (s *autoScreen) changed() {
	s.fail(s.Space.Keep(workspace.LastAutoReview, s.Report))
	s.lay()
}

func (s *autoScreen) paneHeight() int { return s.height - 3 }

func (s *autoScreen) lay() {
	width, _ := s.files.widths(s.width)
	waiting := "(press s)"
	if s.cancel != nil {
		waiting = "(pending)"
	}
	s.list.lay(s.shown(), s.Report != nil, waiting, width)
}

func (s *autoScreen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	s.take(msg)
	switch msg := msg.(type) {
	case auto.Event:
		s.progress.Observe(msg, time.Now())
		if asking, ok := msg.(auto.Asking); ok {
			s.active = asking.Index
		}
	case tick:
		if s.lay(); s.cancel != nil {
			return s, ticking()
		}
	case runOver:
		if s.collect(); s.failure != nil {
			return s, tea.Quit
		}
		s.lay()
		return s, tea.Raw("\a")
	case tea.WindowSizeMsg:
		s.lay()
	case tea.MouseWheelMsg:
		s.wheel(wheel(msg))
	case tea.KeyPressMsg, tea.PasteMsg:
		return s, s.typed(msg)
	}
	return s, nil
}

func (s *autoScreen) wheel(by int) {
	switch {
	case s.window != nil:
		s.window.top += by
	case s.popup != nil:
		s.popup.slide(by, len(s.popup.rows), s.height-4)
	default:
		s.list.top += by
	}
}

func (s *autoScreen) View() tea.View {
	report := s.shown()
	title := "Auto review: " + visible(cmp.Or(report.Scope.Branch, export.Short(report.Scope.Head)))
	keys, mark := "s start  m mode", "orangu"
	standing := fmt.Sprintf("%d to review. Press s to start.", len(slices.DeleteFunc(slices.Clone(s.depths), func(d depth) bool { return d == ignored })))
	switch {
	case s.cancel != nil:
		keys, mark, standing = "Esc Esc cancel", "orangu ●", s.pace()
	case s.Report != nil:
		keys, mark = "a approve  r reject  - remove", "orangu "+export.Mark(report.State())
		standing = fmt.Sprintf("Ended as %s. %s. %s", report.State(), export.Counts(report), export.Cost(report))
	}
	box := func(index int) string {
		switch file := report.Files[index]; {
		case s.cancel != nil && index == s.active && s.progress.Total > 0:
			return "[" + s.Theme.paint(accent, "●") + "]"
		case s.Report == nil && s.cancel == nil && file.Skip == "":
			return "[" + [...]string{normal: "○", deep: s.Theme.paint(keyword, "◆"), ignored: s.Theme.paint(muted, "–")}[s.depths[index]] + "]"
		case slices.ContainsFunc(file.Checks, func(check review.Check) bool { return check.State() == review.Pending }):
			return s.Theme.box(review.Pending)
		default:
			return s.Theme.box(file.State())
		}
	}
	header := strong(s.Theme.paint(accent, " "+title)) + s.Theme.paint(muted, "  "+keys+"  ? keys")
	lines := append(s.panes(header, s.list.draw(s.Theme, s.paneHeight()), &s.files, box, s.paneHeight()), s.statusBar(standing), s.input.draw(s.width))
	if s.popup != nil {
		body := append(s.popup.draw(s.Theme, s.width-4, s.height-4), make([]string, s.height)...)[:s.height-4]
		lines = overlay(lines, s.Theme.framed(s.files.paths[s.files.cursor], "Esc closes", body, s.width), 1)
	}
	return s.fullView(mark, s.window.over(s.composer.over(lines, s.height/3, &s.screen), &s.screen))
}

func (s *autoScreen) pace() string {
	p, now := &s.progress, time.Now()
	if p.Total == 0 {
		return "Getting ready…"
	}
	text := fmt.Sprintf("%d/%d checks  %s  %.1f tokens/s", p.Done, p.Total, p.Elapsed(now).Round(time.Second), float64(p.Usage.CompletionTokens)/p.Elapsed(now).Seconds())
	if left := p.Left(now).Round(time.Second); left > 0 {
		text += fmt.Sprintf("  about %s left", left)
	}
	return text + "  " + visible(p.Activity)
}
