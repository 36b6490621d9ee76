package mcp

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/internal/safe"
)

// downloadInterval is the least time between notifications about a download, which reports every chunk that it reads.
const downloadInterval = time.Second

// Downloads forwards download progress to the tool call that is waiting. The zero value is ready for use.
type Downloads struct {
	waiting atomic.Pointer[progress]
}

// Report is for [project.Options.Pulling].
func (d *Downloads) Report(download models.Progress) {
	if call := d.waiting.Load(); call != nil {
		call.download(download)
	}
}

// progress sends progress notifications for a call, if the client asked for them. The protocol requires a number that
// only grows, so it reports the sum over all of the call's steps.
type progress struct {
	send func(*sdk.ProgressNotificationParams)

	mu     sync.Mutex
	doneIn map[string]int64
	done   int64
	sentAt time.Time
}

func progressOf(ctx context.Context, call *sdk.CallToolRequest) *progress {
	token := call.Params.GetProgressToken()
	send := func(step *sdk.ProgressNotificationParams) {
		if token != nil {
			step.ProgressToken = token
			_ = call.Session.NotifyProgress(ctx, step) // if the client has gone, the call is cancelled anyway
		}
	}
	return &progress{send: send, doneIn: map[string]int64{}}
}

// counter reports a step that counts things.
func (p *progress) counter(step string) func(done, total int) {
	return func(done, total int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.advance(step, int64(done), int64(total), fmt.Sprintf("%s: %d of %d", step, done, total))
	}
}

func (p *progress) download(step models.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, hasBegun := p.doneIn[step.Step]
	if hasBegun && step.Done < step.Total && time.Since(p.sentAt) < downloadInterval {
		return
	}
	message := safe.Line(step.Step)
	if step.Total > 0 {
		message += fmt.Sprintf(": %s of %s", humanize.Bytes(uint64(step.Done)), humanize.Bytes(uint64(step.Total)))
	}
	// A step counts as 1 from its start, so that the client hears of it at once.
	p.advance(step.Step, max(step.Done, 1), step.Total, message)
}

// advance sends a notification if the step has progressed. A total of 0 means that the total is unknown.
func (p *progress) advance(step string, done, total int64, message string) {
	if done <= p.doneIn[step] {
		return
	}
	p.done += done - p.doneIn[step]
	p.doneIn[step] = done
	p.sentAt = time.Now()
	notification := &sdk.ProgressNotificationParams{Progress: float64(p.done), Message: message}
	if total > 0 {
		notification.Total = float64(p.done + total - done)
	}
	p.send(notification)
}
