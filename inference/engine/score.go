package engine

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/orangu/orangu/inference/llama"
)

// ScoreRequest asks how likely some of the given tokens are, and what would follow the last.
type ScoreRequest struct {
	Tokens []llama.Token
	// Positions are the tokens to score, in ascending order. The first token has no score.
	// Only these pass through the output layer.
	Positions []int
	// Alternatives is how many of the likeliest other tokens go with each score.
	Alternatives int
	// MaxTokens, when set, continues the tokens greedily, up to one of the Stop texts.
	MaxTokens int
	Stop      []string
}

// Scores answers a ScoreRequest.
type Scores struct {
	// Given has one score for each of the request's Positions, in order.
	Given []Odds
	// Generated includes the token that completed a stop text.
	Generated []Odds
	Result
}

// Score works on several requests at once. They start in order, and each
// reuses what the others compute before its own first position.
func (e *Engine) Score(ctx context.Context, requests []ScoreRequest) ([]Scores, error) {
	for _, request := range requests {
		if err := e.checkScoreRequest(request); err != nil {
			return nil, err
		}
	}
	// When one job fails, the others are abandoned.
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()

	jobs := make([]*job, len(requests))
	for i, request := range requests {
		jobs[i] = newScoringJob(ctx.Done(), request, e.model, e.options.Context)
	}
	if err := e.submit(ctx, jobs); err != nil {
		return nil, err
	}
	scores := make([]Scores, len(jobs))
	for i, job := range jobs {
		result, err := job.await(ctx, func(delta Delta) {
			scores[i].Generated = append(scores[i].Generated, delta.Odds...)
		})
		if err != nil {
			return nil, err
		}
		// The job has ended, so the scheduler no longer touches it.
		scores[i].Given, scores[i].Result = job.scoring.odds, result
	}
	return scores, nil
}

func (e *Engine) checkScoreRequest(request ScoreRequest) error {
	switch {
	case len(request.Tokens) == 0:
		return errors.New("the prompt is empty")
	case len(request.Tokens) >= e.options.Context:
		return &OverflowError{len(request.Tokens), e.options.Context}
	case len(request.Positions) == 0 && request.MaxTokens <= 0:
		return errors.New("there is nothing to score or to generate")
	case request.Alternatives < 0:
		return errors.New("the number of alternatives is negative")
	}
	previous := 0
	for _, position := range request.Positions {
		if position <= previous || position >= len(request.Tokens) {
			return errors.New("the positions must ascend, and lie after the first token")
		}
		previous = position
	}
	return nil
}

// scoring is a job's progress through its positions. It is empty for a job that only generates.
type scoring struct {
	given []llama.Token
	// pending are the positions that are not scored yet. A job that is put
	// back to wait keeps its scores, and goes on from the first of these.
	pending      []int
	alternatives int
	// only is set if the job ends with its last score.
	only bool
	odds []Odds
}

func newScoringJob(gone <-chan struct{}, request ScoreRequest, model llama.Model, context int) *job {
	generation := Request{Prompt: request.Tokens, MaxTokens: request.MaxTokens, Stop: request.Stop, Odds: new(0)}
	only := request.MaxTokens <= 0
	if only {
		// A token's score comes from the token before it, so the last need not be computed.
		generation.Prompt = request.Tokens[:request.Positions[len(request.Positions)-1]]
		generation.MaxTokens = 1
	}
	j := newJob(gone, generation, model, context)
	j.scoring = scoring{
		given: request.Tokens, pending: request.Positions, alternatives: request.Alternatives, only: only,
	}
	return j
}

// needs reports whether the logits at a position score the token after it.
func (s *scoring) needs(position int) bool {
	_, found := slices.BinarySearch(s.pending, position+1)
	return found
}

// record scores the pending tokens whose logits are among outputs, and reports whether those logits were usable.
func (s *scoring) record(outputs []output, vocabulary *llama.Vocabulary) bool {
	outputs = slices.DeleteFunc(slices.Clone(outputs), func(out output) bool { return !s.needs(out.position) })
	scores, usable := make([]Odds, len(outputs)), make([]bool, len(outputs))
	inParallel(len(outputs), func(i int) {
		scores[i], usable[i] = s.score(s.given[outputs[i].position+1], outputs[i].logits, vocabulary)
	})
	s.odds = append(s.odds, scores...)
	s.pending = s.pending[len(scores):]
	return !slices.Contains(usable, false)
}

func (s *scoring) score(token llama.Token, logits []float32, vocabulary *llama.Vocabulary) (odds Odds, usable bool) {
	logProb, usable := logSoftmax(logits)
	if !usable || math.IsNaN(float64(logits[token])) {
		return Odds{}, false
	}
	odds = Odds{Piece: vocabulary.Pieces[token], LogProb: logProb(logits[token])}
	if s.alternatives > 0 {
		isText := func(other llama.Token) bool {
			return other != token && !vocabulary.Control[other] && !vocabulary.Ends[other]
		}
		for _, other := range likeliest(logits, s.alternatives, isText) {
			odds.Top = append(odds.Top, Odds{Piece: vocabulary.Pieces[other.token], LogProb: logProb(other.logit)})
		}
	}
	return odds, true
}
