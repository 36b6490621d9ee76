package cli

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/project"
	"github.com/orangu/orangu/review/run"
)

// reviewProgress shows a running review: a bar on a terminal, and elsewhere a
// line for each file that the model was asked about.
type reviewProgress struct {
	log *log

	mu       sync.Mutex
	progress run.Progress
	ticker   *time.Timer
	stopped  bool
}

// follow sets options.Observe so that the review's progress shows on standard error, until stop is called.
func (a *app) follow(options *project.RunOptions) *reviewProgress {
	progress := &reviewProgress{log: a.log}
	options.Observe = progress.observe
	return progress
}

func (p *reviewProgress) observe(event run.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.progress.Observe(event, time.Now())
	switch event := event.(type) {
	case run.Planned:
		if p.log.live && p.ticker == nil {
			p.ticker = time.AfterFunc(0, p.draw)
		} else if p.ticker == nil {
			p.ticker = time.AfterFunc(firstReminder, p.remind)
		}
	case run.FileEnded:
		if !p.log.live && event.File.Usage().Requests > 0 {
			p.log.println(fmt.Sprintf("[%d/%d checks%s] %s", p.progress.Done, p.progress.Total,
				timeLeft(p.progress.Left(time.Now())), export.FileLine(event.File, false)))
		}
	}
}

// No file finishes before the cross-file checkers do, and a compiler's first run can take minutes. So when the output
// is not a terminal, a periodic line names the checkers that are still running.
const (
	firstReminder = 15 * time.Second
	nextReminder  = time.Minute
)

func (p *reviewProgress) remind() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped || len(p.progress.Running) == 0 {
		return
	}
	running := english.WordSeries(slices.Sorted(slices.Values(p.progress.Running)), "and")
	p.log.println(fmt.Sprintf("[%d/%d checks] Waiting for %s", p.progress.Done, p.progress.Total, safe.Line(running)))
	p.ticker.Reset(nextReminder)
}

func (p *reviewProgress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return
	}
	now, progress := time.Now(), &p.progress
	filled := bar(int64(progress.Done), int64(progress.Total))
	times := progress.Elapsed(now).Round(time.Second).String() + timeLeft(progress.Left(now))
	activity := safe.Line(progress.Activity)
	if !p.log.isStatusHeld() {
		p.log.setStatus(fmt.Sprintf("%s %d/%d, %s  %s", filled, progress.Done, progress.Total, times, activity))
	}
	p.ticker.Reset(200 * time.Millisecond)
}

func (p *reviewProgress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
	p.log.clearStatus()
}
