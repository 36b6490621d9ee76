package modeltest

import (
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	"github.com/orangu/orangu/inference"
)

// Mender is a fake model for the scoring API. It predicts a copy of the code that it is shown, except for some tokens
// that it would fix.
type Mender struct {
	// Slips maps each token that it is sure is wrong to its fix. Quibbles does the same for tokens that it is less sure
	// about. A token is a word, a run of operators, a run of spaces or any other single character.
	Slips, Quibbles map[string]string
	// Explanation is the text that it generates when asked what is wrong.
	Explanation string
}

var scriptedToken = regexp.MustCompile(`\w+|[-+*/<>=!&|]+|[ \t]+|(?s:.)`)

// Score answers as POST /v1/score does.
func (m Mender) Score(_ context.Context, request inference.ScoreRequest) (inference.ScoreReply, error) {
	var reply inference.ScoreReply
	for _, given := range request.Continuations {
		shown := ""
		for _, message := range given.Messages {
			if message.Role == inference.Assistant {
				shown = message.Content
			}
		}
		result := inference.Scored{Tokens: m.tokens(given, shown)}
		if given.MaxTokens > 0 {
			result.Generated, result.Finish = m.next(given.Text, shown), inference.FinishStop
		}
		reply.Results = append(reply.Results, result)
		reply.PromptTokens += len(shown) + len(given.Text)
	}
	return reply, nil
}

func (m Mender) tokens(given inference.Continuation, shown string) []inference.ScoredToken {
	var tokens []inference.ScoredToken
	for _, at := range scriptedToken.FindAllStringIndex(given.Text, -1) {
		text := given.Text[at[0]:at[1]]
		token := inference.ScoredToken{Span: inference.Span{Start: at[0], End: at[1]}}
		if other, found := m.Slips[text]; found {
			token.LogProb, token.Alternatives = -20, []inference.Alternative{{Text: other}}
		}
		if other, found := m.Quibbles[text]; found {
			token.LogProb, token.Alternatives = -3, []inference.Alternative{{Text: other, LogProb: -2.5}}
			// Before the model has been shown the code, a token in Quibbles scores as low as one in Slips.
			if shown == "" {
				token.LogProb, token.Alternatives = -20, []inference.Alternative{{Text: other}}
			}
		}
		// The model answers "Yes, the code is correct" unless the code still has a token from Slips.
		if given.Text == "Yes" && applyFixes(shown, m.Slips) != shown {
			token.LogProb, token.Alternatives = -3, []inference.Alternative{{Text: "No"}}
		}
		for _, span := range given.Spans {
			if span.Start < token.End && token.Start < span.End {
				tokens = append(tokens, token)
				break
			}
		}
	}
	return tokens
}

// next returns the rest of the reply's current line, taken from the fixed code.
func (m Mender) next(reply, shown string) string {
	_, written, isCode := strings.Cut(reply, "\n")
	if !isCode {
		return m.Explanation
	}
	both := func(text string) string { return applyFixes(applyFixes(text, m.Slips), m.Quibbles) }
	_, rest, _ := strings.Cut(both(shown)+"\n", both(written))
	line, _, _ := strings.Cut(rest, "\n")
	return line + "\n"
}

func applyFixes(text string, repairs map[string]string) string {
	return scriptedToken.ReplaceAllStringFunc(text, func(token string) string {
		if repair, found := repairs[token]; found {
			return repair
		}
		return token
	})
}

// OfferScoring makes the server advertise scoring with this model, and answers scoring requests with mender.
func (s *Server) OfferScoring(model inference.Scoring, mender Mender) {
	s.Routes.HandleFunc("GET /props", func(w http.ResponseWriter, _ *http.Request) {
		props := inference.Props{Slots: 1, Scoring: model}
		props.Settings.ContextSize = 8192
		_ = json.NewEncoder(w).Encode(props)
	})
	s.Routes.HandleFunc("POST /v1/score", func(w http.ResponseWriter, r *http.Request) {
		var request inference.ScoreRequest
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			http.Error(w, "not JSON", http.StatusBadRequest)
			return
		}
		reply, _ := mender.Score(r.Context(), request) // it never fails
		_ = json.NewEncoder(w).Encode(reply)
	})
}
