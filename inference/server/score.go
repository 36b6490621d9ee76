package server

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/engine"
)

// noThinking keeps a model that would think first from reading the given text as its thoughts.
var noThinking = map[string]json.RawMessage{"enable_thinking": json.RawMessage("false")}

// score answers POST /v1/score.
func score(w http.ResponseWriter, r *http.Request, m *Models) error {
	if m.chat == nil {
		return errNoChat
	}
	request, err := readJSON[inference.ScoreRequest](w, r)
	if err != nil {
		return err
	}
	count := len(request.Continuations)
	if count == 0 || count > inference.MaxContinuations {
		return invalid("there must be 1 to %d continuations", inference.MaxContinuations)
	}
	requests := make([]engine.ScoreRequest, count)
	places := make([][]inference.Span, count)
	for i, given := range request.Continuations {
		requests[i], places[i], err = m.scoreRequest(given)
		if err != nil {
			return err
		}
	}
	scores, err := m.chat.Score(r.Context(), requests)
	if err != nil {
		return err
	}
	var reply inference.ScoreReply
	for i, result := range scores {
		reply.Results = append(reply.Results, scoredOf(result, places[i]))
		reply.PromptTokens += result.Usage.PromptTokens
		reply.CachedTokens += result.Usage.CachedTokens
		reply.CompletionTokens += result.Usage.CompletionTokens
	}
	writeJSON(w, http.StatusOK, reply)
	return nil
}

// scoreRequest converts a continuation for the engine. It also returns the byte range of each token to be scored.
func (m *Models) scoreRequest(given inference.Continuation) (engine.ScoreRequest, []inference.Span, error) {
	if err := checkContinuation(given); err != nil {
		return engine.ScoreRequest{}, nil, err
	}
	prompt, err := m.template.Tokens(engine.Conversation{Messages: given.Messages, Settings: noThinking})
	if err != nil {
		return engine.ScoreRequest{}, nil, invalid("%v", err)
	}
	if len(prompt) == 0 {
		return engine.ScoreRequest{}, nil, invalid("the messages make an empty prompt")
	}
	tokens, places, err := m.template.Reply(given.Text)
	if err != nil {
		return engine.ScoreRequest{}, nil, invalid("%v", err)
	}
	request := engine.ScoreRequest{
		Tokens:       slices.Concat(prompt, tokens),
		Alternatives: given.Alternatives,
		MaxTokens:    given.MaxTokens,
		Stop:         given.Stop,
	}
	var scored []inference.Span
	spans := given.Spans
	for i, place := range places {
		for len(spans) > 0 && spans[0].End <= place.Start {
			spans = spans[1:]
		}
		if len(spans) > 0 && spans[0].Start < place.End && place.Start < place.End {
			request.Positions = append(request.Positions, len(prompt)+i)
			scored = append(scored, place)
		}
	}
	return request, scored, nil
}

func checkContinuation(given inference.Continuation) error {
	unusable := func(stop string) bool { return stop == "" || len(stop) > maxStopWordBytes }
	switch {
	case len(given.Messages) == 0 || len(given.Messages) > maxMessages:
		return invalid("there must be 1 to %d messages", maxMessages)
	case given.Alternatives < 0 || given.Alternatives > inference.MaxAlternatives:
		return invalid("alternatives must be from 0 to %d", inference.MaxAlternatives)
	case given.MaxTokens < 0:
		return invalid("max_tokens must not be negative")
	case given.MaxTokens == 0 && len(given.Spans) == 0:
		return invalid("a continuation needs spans to score, or max_tokens to generate")
	case len(given.Stop) > maxStopWords || slices.ContainsFunc(given.Stop, unusable):
		return invalid("there may be %d stop words of 1 to %d bytes each", maxStopWords, maxStopWordBytes)
	}
	for _, message := range given.Messages {
		if !slices.Contains([]inference.Role{inference.System, inference.User, inference.Assistant}, message.Role) {
			return invalid("%.40q is not a role that can be scored", message.Role)
		}
	}
	previousEnd := 0
	for _, span := range given.Spans {
		if span.Start < previousEnd || span.End <= span.Start || span.End > len(given.Text) {
			return invalid("spans must be ranges of the text's bytes, in order, that are not empty and do not overlap")
		}
		previousEnd = span.End
	}
	return nil
}

func scoredOf(scores engine.Scores, places []inference.Span) inference.Scored {
	scored := inference.Scored{Finish: scores.Finish}
	for i, odds := range scores.Given {
		token := inference.ScoredToken{Span: places[i], LogProb: odds.LogProb}
		for _, other := range odds.Top {
			// JSON cannot carry a part of a character.
			if other.Piece != "" && utf8.ValidString(other.Piece) {
				alternative := inference.Alternative{Text: other.Piece, LogProb: other.LogProb}
				token.Alternatives = append(token.Alternatives, alternative)
			}
		}
		scored.Tokens = append(scored.Tokens, token)
	}
	var generated strings.Builder
	for _, odds := range scores.Generated {
		generated.WriteString(odds.Piece)
		scored.LogProb += odds.LogProb
	}
	scored.Generated = strings.ToValidUTF8(generated.String(), "\uFFFD")
	return scored
}
