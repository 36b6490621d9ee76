package inference

import (
	"context"
	"encoding/json"
	"math"
	"net/http"
)

// Limits of one request to score.
const (
	MaxContinuations = 64
	MaxAlternatives  = 20
)

// Scoring describes the model of a server that supports /v1/score. Scores differ between quantizations of one model, so
// interpreting them needs both fields.
type Scoring struct {
	Model string `json:"model"`
	// Form is the weights' quantisation, such as Q4_0.
	Form string `json:"form"`
}

// ScoreRequest is the body of POST /v1/score. Its continuations start in
// order, and the server computes once whatever prefix they share.
type ScoreRequest struct {
	// Label names the request in a transcript.
	Label         string         `json:"-"`
	Continuations []Continuation `json:"continuations"`
}

// Continuation is the given start of the assistant's reply to a conversation.
type Continuation struct {
	Messages []Message `json:"messages"`
	Text     string    `json:"text"`
	// Spans select the tokens of Text to score: each token that overlaps a span. Spans are sorted, and do not overlap.
	Spans []Span `json:"spans,omitempty"`
	// Alternatives is how many of the likeliest other tokens to return with each score.
	Alternatives int `json:"alternatives,omitempty"`
	// MaxTokens, when set, lets the model go on from Text with its likeliest tokens.
	MaxTokens int `json:"max_tokens,omitempty"`
	// Stop ends generation after the token that completes one of these texts.
	Stop []string `json:"stop,omitempty"`
}

// Span is a range of bytes in a text, from Start up to but not including End.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// ScoreReply is the answer of POST /v1/score.
type ScoreReply struct {
	// Results has one entry for each continuation, in order.
	Results []Scored `json:"results"`
	// PromptTokens counts the given tokens, of which CachedTokens cost nothing.
	PromptTokens     int `json:"prompt_tokens"`
	CachedTokens     int `json:"cached_tokens"`
	CompletionTokens int `json:"completion_tokens"`
}

// Scored is what the model makes of one continuation.
type Scored struct {
	Tokens []ScoredToken `json:"tokens,omitempty"`
	// Generated ends at a token boundary, so it may run a little past a stop text. Text plus Generated can therefore be
	// the Text of a further continuation.
	Generated string `json:"generated,omitempty"`
	// LogProb is the total log-probability of Generated.
	LogProb float64 `json:"logprob,omitempty"`
	Finish  Finish  `json:"finish_reason,omitempty"`
}

// ScoredToken is a token of the given text.
type ScoredToken struct {
	Span
	LogProb float64 `json:"logprob"`
	// Alternatives are likeliest first. They leave out markup and parts of characters.
	Alternatives []Alternative `json:"alternatives,omitempty"`
}

// Alternative is a token that the model might have written instead of the given token.
type Alternative struct {
	Text    string  `json:"text"`
	LogProb float64 `json:"logprob"`
}

// Score asks a server whose profile has Scoring for the likelihood of given
// replies. Its error is an *Error unless ctx has ended. A reply that leaves
// any byte of a span unscored is an error. A mask would move the spans, so the caller must have masked the text.
func (c *Client) Score(ctx context.Context, request ScoreRequest) (ScoreReply, error) {
	var reply ScoreReply
	_, err := c.persist(ctx, func(dialect) (Reply, *Error) {
		var failure *Error
		reply, failure = c.attemptScore(ctx, request)
		return Reply{}, failure
	})
	return reply, err
}

func (c *Client) attemptScore(ctx context.Context, request ScoreRequest) (ScoreReply, *Error) {
	ctx, cancel := c.bounded(ctx)
	defer cancel()
	body, _ := json.Marshal(request) // plain values
	exchange := &exchange{client: c.http}
	response, err := c.send(ctx, exchange, c.api+"/score", body)
	c.record(request.Label, exchange)
	if err != nil {
		return ScoreReply{}, c.classify(exchange, err)
	}
	defer response.Body.Close()

	var reply ScoreReply
	if response.StatusCode != http.StatusOK || json.Unmarshal(exchange.received, &reply) != nil {
		return ScoreReply{}, c.classify(exchange, nil)
	}
	if !reply.Answers(request) {
		return ScoreReply{}, c.failure(FaultGarbled, "%s did not score all of the text that it was given", c.Endpoint())
	}
	return reply, nil
}

// Answers reports whether the reply contains all that the request asked for, and no token outside its texts.
func (r ScoreReply) Answers(request ScoreRequest) bool {
	if len(r.Results) != len(request.Continuations) {
		return false
	}
	for i, given := range request.Continuations {
		if !r.Results[i].answers(given) {
			return false
		}
	}
	return true
}

func (s Scored) answers(given Continuation) bool {
	if given.MaxTokens > 0 && s.Finish == "" {
		return false
	}
	scored := make([]bool, len(given.Text))
	previousEnd := 0
	for _, token := range s.Tokens {
		inOrder := previousEnd <= token.Start && token.Start < token.End && token.End <= len(given.Text)
		if !inOrder || math.IsNaN(token.LogProb) || token.LogProb > 0 {
			return false
		}
		for at := token.Start; at < token.End; at++ {
			scored[at] = true
		}
		previousEnd = token.End
	}
	for _, span := range given.Spans {
		for at := span.Start; at < span.End; at++ {
			if at < 0 || at >= len(scored) || !scored[at] {
				return false
			}
		}
	}
	return true
}
