package reproduce

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/ask"
	"github.com/orangu/orangu/review/execute"
)

// Name labels this step in a review's progress, and in notes about missing tools.
const Name = "reproduce"

// version goes up with each change to the controls. A change to the prompts needs none.
const version = 1

// New returns a reproducer that asks a model for tests, and runs them on a machine with these runners.
func New(model ask.Client, on *execute.Machine, runners ...execute.Runner) *check.Reproducer {
	r := reproducer{model: model, machine: on, runners: runners}
	return &check.Reproducer{Name: Name, Version: version, Serves: r.serves, Try: r.try}
}

type reproducer struct {
	model   ask.Client
	machine *execute.Machine
	runners []execute.Runner
}

func (r reproducer) serves(path string) bool { return len(r.runnersFor(path)) > 0 }

func (r reproducer) runnersFor(path string) []execute.Runner {
	return slices.DeleteFunc(slices.Clone(r.runners), func(runner execute.Runner) bool { return !runner.Serves(path) })
}

// record is what the cache stores about one claim.
type record struct {
	// TreesDigest identifies the head and the base for which Trial is valid.
	TreesDigest string      `json:"trees_digest"`
	Trial       check.Trial `json:"trial"`
	// Accepted is the proposal that reproduced the fault, if any. After any file changes, it is rerun without asking
	// the model.
	Accepted *proposal `json:"accepted,omitempty"`
}

func (r reproducer) try(ctx context.Context, suspicion *check.Suspicion) check.Trial {
	t := &trial{reproducer: r, Suspicion: suspicion, path: suspicion.File.Diff.Entry.Path()}
	ended, err := t.throughCache(ctx)
	if err == nil {
		return ended
	}
	ended = check.Trial{Usage: t.usage, Evidence: review.Evidence{State: review.Untested}}
	missing, isMissing := errors.AsType[execute.Missing](err)
	halt, isHalted := errors.AsType[halted](err)
	switch gap, isInterrupted := check.Interruption(ctx); {
	case isInterrupted:
		ended.Gap = gap
	case isHalted:
		ended.Gap = halt.gap
	case isMissing:
		ended.Unavailable = string(missing)
	default:
		ended.Gap = review.Gap{Reason: review.CheckerError, Detail: fmt.Sprintf("A finding could not be tested: %v.", err)}
	}
	ended.Evidence.Detail = ended.Gap.Detail + ended.Unavailable
	return ended
}

// halted is the error when no more requests can be sent to the model.
type halted struct{ gap review.Gap }

func (h halted) Error() string { return h.gap.Detail }

func (t *trial) throughCache(ctx context.Context) (check.Trial, error) {
	head, headErr := t.Whole.Head.Digest(ctx)
	base, baseErr := t.Whole.Base.Digest(ctx)
	if err := errors.Join(headErr, baseErr); err != nil {
		return check.Trial{}, err
	}
	key := fmt.Sprintf("%q", []string{
		t.model.Settings(), promptsDigest(), t.File.Digest(), fmt.Sprint(t.Claim.Line, t.Claim.Severity, t.Blocks), t.Claim.Message,
	})
	var known record
	if stored, isKnown := t.Whole.Review.Recall(key); isKnown && json.Unmarshal(stored, &known) != nil {
		known = record{}
	}
	if known.TreesDigest == head+base {
		known.Trial.Cached = true
		return known.Trial, nil
	}
	fresh, err := t.run(ctx, known)
	if err != nil {
		return check.Trial{}, err
	}
	fresh.TreesDigest, fresh.Trial.Usage = head+base, t.usage
	// Do not cache a trial that could not run: it may run once the missing tools are installed.
	if stored, err := json.Marshal(fresh); err == nil && fresh.Trial.Unavailable == "" {
		t.Whole.Review.Remember(key, stored)
	}
	return fresh.Trial, nil
}
