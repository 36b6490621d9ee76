package cli

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/orangu/orangu/internal/safe"
)

// gauge shows the progress of a long step: a bar on a terminal, and an occasional line elsewhere.
type gauge struct {
	log    *log
	amount func(int64) string

	step           string
	started, shown time.Time
	// doneAtStart is the work that a resumed step had already done. It is left out of the speed estimate.
	doneAtStart int64
}

// show displays the progress, at a limited rate. A total of 0 means that the total is unknown.
func (g *gauge) show(step string, done, total int64) {
	now := time.Now()
	interval := 10 * time.Second
	if g.log.live {
		interval = 100 * time.Millisecond
	}
	if step != g.step {
		g.step = step
		g.started = now
		g.doneAtStart = done
	} else if now.Sub(g.shown) < interval {
		return
	}
	g.shown = now
	text := safe.Line(step)
	if total > 0 {
		timeForEach := float64(now.Sub(g.started)) / float64(max(done-g.doneAtStart, 1))
		left := time.Duration(timeForEach * float64(total-done))
		figures := fmt.Sprintf("%s of %s%s", g.amount(done), g.amount(total), timeLeft(left))
		if g.log.live {
			text = bar(done, total) + " " + figures + "  " + text
		} else {
			text += ": " + figures
		}
	}
	if g.log.live {
		g.log.setStatus(text)
	} else {
		g.log.println(text)
	}
}

func bar(done, total int64) string {
	const width = 20
	filled := int(min(done*width/max(total, 1), width))
	return strings.Repeat("█", filled) + strings.Repeat("░", width-filled)
}

func timeLeft(left time.Duration) string {
	if left < time.Second {
		return ""
	}
	return ", about " + left.Round(time.Second).String() + " left"
}

// counter returns a progress callback that is safe for concurrent use. It shows nothing until the step has taken a while.
func (a *app) counter(step string) func(done, total int) {
	var mu sync.Mutex
	gauge := &gauge{log: a.log, amount: humanize.Comma}
	return func(done, total int) {
		mu.Lock()
		defer mu.Unlock()
		if gauge.step == "" {
			// Pretend that the gauge was just shown, so that a quick step prints nothing.
			gauge.step = step
			gauge.started = time.Now()
			gauge.shown = gauge.started
		}
		gauge.show(step, int64(done), int64(total))
	}
}
