package reproduce

// This file is the conversation with the model about one claim.

import (
	"context"
	"errors"
	"fmt"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/ask"
)

const (
	maxTries = 3
	// maxLookUpRounds applies to all the tries together.
	maxLookUpRounds = 2
	maxDetailBytes  = 600
)

// trial is the work on reproducing one claim.
type trial struct {
	reproducer
	*check.Suspicion
	path string

	usage review.Usage
	// lookedUp is the text of the results of the model's look-ups so far.
	lookedUp     string
	lookUpRounds int
}

// run tries to reproduce the claim. It first reruns the proposal that an earlier review accepted, if there is one.
func (t *trial) run(ctx context.Context, earlier record) (record, error) {
	if earlier.Accepted != nil {
		seen, err := t.examine(ctx, *earlier.Accepted)
		if err != nil {
			return record{}, err
		}
		if seen.evidence.IsReproduced() {
			seen.evidence.Detail = earlier.Trial.Evidence.Detail
			earlier.Trial.Evidence, earlier.Trial.Fix = seen.evidence, seen.fix
			return earlier, nil
		}
	}
	example, err := t.findExample(ctx)
	if err != nil {
		return record{}, err
	}
	// best is the last attempt that ended as NotReproduced, or else simply the last attempt.
	var last, best attempt
	for try := range maxTries {
		t.Whole.Review.Working(fmt.Sprintf("%s:%d, try %d", t.path, t.Claim.Line, try+1))
		if last, err = t.attempt(ctx, example, last); err != nil {
			return record{}, err
		}
		if last.evidence.IsReproduced() {
			return t.confirm(ctx, last)
		}
		// If the model gives up after an obstacle, the obstacle is still the reason that nothing was shown.
		if last.isGivenUp {
			last.obstacle = best.obstacle
		}
		if last.evidence.State == review.NotReproduced || best.evidence.State != review.NotReproduced {
			best = last
		}
		if last.isGivenUp {
			break
		}
	}
	return t.giveUp(ctx, best)
}

// attempt asks the model for a test and a fix, showing it the result of its last attempt, and runs them.
func (t *trial) attempt(ctx context.Context, example example, last attempt) (attempt, error) {
	for {
		prompt := ask.Prompt{About: t.File, Label: "reproduction", System: writerPrompt, Text: t.writerText(example, last), Schema: &proposalSchema}
		reply, answer := ask.Ask[proposal](ctx, t.model, prompt)
		t.usage = t.usage.Plus(answer.Usage)
		if answer.Unusable == nil && reply.Plan == "" && reply.TestSource == "" && len(reply.Queries) == 0 {
			answer.Unusable = errors.New("it has neither a test nor a reason for none")
		}
		switch {
		case answer.Gap.Reason != "":
			return attempt{}, halted{answer.Gap}
		case answer.Unusable != nil:
			unusable := untested(proposal{}, t.sentence(fmt.Sprintf("The reply could not be used: %v.", answer.Unusable)))
			unusable.obstacle = unusable.evidence.Detail
			return unusable, nil //nolint:nilerr // a bad reply costs one try, and the trial goes on
		case reply.TestSource != "":
			return t.examine(ctx, reply)
		case len(reply.Queries) > 0 && t.lookUpRounds < maxLookUpRounds:
			told, _ := ask.LookUp(ctx, t.File.LookUp, reply.Queries)
			t.lookedUp += told
			t.lookUpRounds++
		default:
			givenUp := untested(reply, "The model wrote no test. "+t.sentence(reply.Plan))
			givenUp.isGivenUp = true
			return givenUp, nil
		}
	}
}

// confirm runs the second reading: a separate request in which the model judges a test that passed the controls.
func (t *trial) confirm(ctx context.Context, passed attempt) (record, error) {
	t.Whole.Review.Working(fmt.Sprintf("%s:%d, second reading", t.path, t.Claim.Line))
	prompt := ask.Prompt{About: t.File, Label: "second reading", System: readerPrompt, Text: t.readerText(passed), Schema: &readingSchema}
	var verdict reading
	// Retry once if the reply has no verdict.
	for try := 0; try < 2 && verdict.Confirmed == nil; try++ {
		reply, answer := ask.Ask[reading](ctx, t.model, prompt)
		t.usage = t.usage.Plus(answer.Usage)
		if answer.Gap.Reason != "" {
			return record{}, halted{answer.Gap}
		}
		if answer.Unusable == nil {
			verdict = reply
		}
		prompt.Text += "\nReply with the JSON object alone, and end it with \"confirmed\"."
	}
	reason := t.sentence(verdict.Input + " " + verdict.Expectation)
	switch {
	case verdict.Confirmed == nil:
		passed.evidence.State, passed.evidence.Detail = review.Untested, "The test fails, but its second reading gave no usable reply."
		passed.obstacle = passed.evidence.Detail
	case !*verdict.Confirmed:
		passed.evidence.State, passed.evidence.Detail = review.NotReproduced, "The test fails, but a second reader does not accept it. "+reason
	default:
		severity, _ := review.ParseSeverity(verdict.Severity) // if it is invalid, the claim keeps its own severity
		passed.evidence.Detail = reason
		return record{Trial: check.Trial{Evidence: passed.evidence, Fix: passed.fix, Severity: severity}, Accepted: &passed.proposal}, nil
	}
	passed.evidence.OnBase = ""
	return t.giveUp(ctx, passed)
}

// giveUp ends a trial without a reproduction. The model may withdraw a blocking claim if it has reason to: a test
// showed no fault, or it declined to write one.
func (t *trial) giveUp(ctx context.Context, best attempt) (record, error) {
	ended := check.Trial{Evidence: best.evidence, Unavailable: best.obstacle}
	if t.Blocks && best.obstacle == "" && (best.evidence.State == review.NotReproduced || best.isGivenUp) {
		reason, answer := t.model.LookAgain(ctx, t.File, t.secondLookText(best), t.Claim)
		ended.Withdrawn, t.usage = t.sentence(reason), t.usage.Plus(answer.Usage)
		if answer.Gap.Reason != "" {
			return record{}, halted{answer.Gap}
		}
	}
	return record{Trial: ended}, nil
}

// sentence prepares untrusted text for a report: on one line, with secrets masked, and clipped.
func (t *trial) sentence(text string) string {
	return safe.Clip(t.Mask(safe.Flat(text)), maxDetailBytes)
}
