package project

import (
	"cmp"
	"time"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/activity"
	"github.com/orangu/orangu/review/internal/setup"
	"github.com/orangu/orangu/review/run"
)

// RunOptions are the options common to everything that calls the model: reviews, reruns and evaluations.
type RunOptions struct {
	// Observe receives each step of the work, one at a time.
	Observe func(run.Event)
	// NoCache neither reads nor writes cached answers.
	NoCache bool
	// PromptDir, when set, receives each request and reply.
	PromptDir string
	// TokenLimit, when set, stops requests to the model once that many tokens are used.
	// The remaining checks are incomplete.
	TokenLimit int
	// Command names the run in the activity log. It is "auto-review" by default.
	Command string
}

func (o RunOptions) command() string { return cmp.Or(o.Command, "auto-review") }

// forModel returns the options for the named model or, with no name, the configured one.
func (o RunOptions) forModel(name string) setup.Options {
	return setup.Options{Model: name, Observe: o.Observe, NoCache: o.NoCache, PromptDir: o.PromptDir, TokenLimit: o.TokenLimit}
}

func (p *Project) log(record activity.Record) {
	p.WarnOn(activity.LogIn(p.settings.Home).Append(record), "the run was not logged for statistics")
}

// logCost logs work that has just ended and has no verdict of its own.
func (p *Project) logCost(command string, reviewer review.Reviewer, usage review.Usage, seconds float64) {
	started := time.Now().Add(-time.Duration(seconds * float64(time.Second)))
	p.log(activity.Record{
		Time: started.UTC().Truncate(time.Second), Workspace: p.root, Command: command,
		Model: reviewer.Model, Seconds: seconds, Usage: usage,
	})
}
