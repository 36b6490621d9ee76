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

// downloadInterval spaces the notifications of a download, which reports each piece that it reads.
const downloadInterval = time.Second

// Downloads passes a project's downloads on to the call that waits for them. The zero value is ready for use.
type Downloads struct {
	waiting atomic.Pointer[progress]
}

// Report is for [project.Options.Pulling].
func (d *Downloads) Report(download models.Progress) {
	if call := d.waiting.Load(); call != nil {
		call.download(download)
	}
}

// progress tells the client how far a call has come, if it has asked to know.
// The protocol requires a number that only grows, so that is the sum over all of the call's steps.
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
			_ = call.Session.NotifyProgress(ctx, step) // a client that has gone ends the call by itself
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

// advance takes a total of 0 for a step that cannot be measured.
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
