package cli

import (
	"fmt"
	"sync"
	"time"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/auto"
)

// reviewProgress shows a running review: a bar on a terminal, and elsewhere a
// line for each file that the model was asked about.
type reviewProgress struct {
	log *log

	mu       sync.Mutex
	progress auto.Progress
	ticker   *time.Timer
	stopped  bool
}

func (p *reviewProgress) observe(event auto.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.progress.Observe(event, time.Now())
	switch event := event.(type) {
	case auto.Planned:
		if p.log.live && p.ticker == nil {
			p.ticker = time.AfterFunc(0, p.draw)
		}
	case auto.FileEnded:
		if !p.log.live && event.File.Usage().Requests > 0 {
			p.log.println(fmt.Sprintf("[%d/%d checks%s] %s", p.progress.Done, p.progress.Total,
				timeLeft(p.progress.Left(time.Now())), export.FileLine(event.File, false)))
		}
	}
}

func (p *reviewProgress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return
	}
	now, progress := time.Now(), &p.progress
	p.log.setStatus(fmt.Sprintf("%s %d/%d, %s%s  %s", bar(int64(progress.Done), int64(progress.Total)), progress.Done, progress.Total,
		progress.Elapsed(now).Round(time.Second), timeLeft(progress.Left(now)), safe.Line(progress.Activity)))
	p.ticker.Reset(200 * time.Millisecond)
}

func (p *reviewProgress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
	p.log.clearStatus()
}
