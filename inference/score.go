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

// Scoring is what a server that can score says of its model. Scores differ
// from one form of the weights to the next, so a reader of them needs both.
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
	// Spans say which tokens of Text to score: those that overlap one. They are in order, and do not overlap.
	Spans []Span `json:"spans,omitempty"`
	// Alternatives is how many of the likeliest other tokens to give with each score.
	Alternatives int `json:"alternatives,omitempty"`
	// MaxTokens, when set, lets the model go on from Text with its likeliest tokens.
	MaxTokens int `json:"max_tokens,omitempty"`
	// Stop ends that after the token that completes one of these texts.
	Stop []string `json:"stop,omitempty"`
}

// Span is the bytes of a text from Start up to, and without, End.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// ScoreReply is the answer of POST /v1/score.
type ScoreReply struct {
	// Results go with the continuations by index.
	Results []Scored `json:"results"`
	// PromptTokens counts the given tokens, of which CachedTokens cost nothing.
	PromptTokens     int `json:"prompt_tokens"`
	CachedTokens     int `json:"cached_tokens"`
	CompletionTokens int `json:"completion_tokens"`
}

// Scored is what the model makes of one continuation.
type Scored struct {
	Tokens []ScoredToken `json:"tokens,omitempty"`
	// Generated is whole tokens, so it may run a little past a stop text.
	// Text and Generated together can therefore be continued in turn.
	Generated string `json:"generated,omitempty"`
	// LogProb is that of all of Generated.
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

// Alternative is a token that could have stood in another's place.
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

// Answers reports whether the reply holds all that the request asked for, and no token outside its texts.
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
