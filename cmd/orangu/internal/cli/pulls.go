package cli

import (
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/orangu/orangu/inference/models"
)

// pulls shows the downloads of models and analysers, of which several may run at once.
// A terminal has one status line, so it shows one download until that ends or stalls. Elsewhere each has its own lines.
type pulls struct {
	log *log

	mu     sync.Mutex
	gauges map[string]*gauge
	// shown is the step that last had the status line.
	shown string
}

// statusHold is how long a download keeps the status line without reporting progress.
const statusHold = time.Second

func (a *app) pullProgress() func(models.Progress) {
	return (&pulls{log: a.log, gauges: map[string]*gauge{}}).show
}

func (p *pulls) show(progress models.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.gauges[progress.Step] == nil {
		p.gauges[progress.Step] = &gauge{log: p.log, amount: func(bytes int64) string { return humanize.Bytes(uint64(bytes)) }}
	}
	if p.log.isStatusHeld() && progress.Step != p.shown {
		return
	}
	p.shown = progress.Step
	p.gauges[progress.Step].show(progress.Step, progress.Done, progress.Total)
	switch {
	case progress.Done < progress.Total:
		p.log.holdStatus(statusHold)
	case progress.Total > 0:
		p.log.clearStatus()
	}
}
