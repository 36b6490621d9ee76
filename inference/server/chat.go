package server

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/engine"
)

type completion struct {
	ID      string   `json:"id"`
	Object  string   `json:"object"`
	Created int64    `json:"created"`
	Model   string   `json:"model"`
	Choices []choice `json:"choices"`
	Usage   *usage   `json:"usage,omitempty"`
}

type choice struct {
	Index    int               `json:"index"`
	Message  *reply            `json:"message,omitempty"`
	Delta    *reply            `json:"delta,omitempty"`
	LogProbs *logProbs         `json:"logprobs,omitempty"`
	Finish   *inference.Finish `json:"finish_reason"`
}

type reply struct {
	Role    inference.Role `json:"role,omitempty"`
	Content string         `json:"content"`
	Calls   []toolCall     `json:"tool_calls,omitempty"`
}

type logProbs struct {
	Content []logProb `json:"content"`
}

type logProb struct {
	Token   string    `json:"token"`
	LogProb float64   `json:"logprob"`
	Bytes   []int     `json:"bytes"`
	Top     []logProb `json:"top_logprobs,omitzero"`
}

type usage struct {
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	TotalTokens      int `json:"total_tokens"`
	Details          struct {
		CachedTokens int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
}

func usageOf(counted inference.Usage) *usage {
	u := &usage{PromptTokens: counted.PromptTokens, CompletionTokens: counted.CompletionTokens, TotalTokens: counted.PromptTokens + counted.CompletionTokens}
	u.Details.CachedTokens = counted.CachedTokens
	return u
}

func logProbsOf(odds []engine.Odds) *logProbs {
	if len(odds) == 0 {
		return nil
	}
	converted := &logProbs{}
	for _, token := range odds {
		entry := logProbOf(token)
		entry.Top = []logProb{}
		for _, other := range token.Top {
			entry.Top = append(entry.Top, logProbOf(other))
		}
		converted.Content = append(converted.Content, entry)
	}
	return converted
}

func logProbOf(token engine.Odds) logProb {
	entry := logProb{Token: token.Piece, LogProb: token.LogProb}
	for _, b := range []byte(token.Piece) {
		entry.Bytes = append(entry.Bytes, int(b))
	}
	return entry
}

func chat(w http.ResponseWriter, r *http.Request, m *Models) error {
	if m.chat == nil {
		return errNoChat
	}
	request, err := readJSON[chatRequest](w, r)
	if err != nil {
		return err
	}
	generation, err := request.generation()
	if err != nil {
		return err
	}
	conversation, err := request.conversation()
	if err != nil {
		return err
	}
	if generation.Prompt, err = m.template.Tokens(conversation); err != nil {
		return invalid("%v", err)
	}
	head := completion{ID: "chatcmpl-" + rand.Text(), Object: "chat.completion", Created: time.Now().Unix(), Model: m.settings.Chat.Name}
	reader := &replyReader{answering: !request.offersTools()}
	if request.Stream {
		head.Object += ".chunk"
		stream := &stream{w: w, head: head, reader: reader}
		result, err := m.chat.Generate(r.Context(), generation, stream.delta)
		return stream.end(result, err, request.Options.IncludeUsage)
	}
	var (
		text strings.Builder
		odds []engine.Odds
	)
	result, err := m.chat.Generate(r.Context(), generation, func(delta engine.Delta) {
		text.WriteString(reader.said(delta.Text))
		odds = append(odds, delta.Odds...)
	})
	if err != nil {
		return err
	}
	calls, finish := reader.end(result.Finish)
	head.Choices = []choice{{Message: &reply{Role: inference.Assistant, Content: text.String(), Calls: calls}, LogProbs: logProbsOf(odds), Finish: finish}}
	head.Usage = usageOf(result.Usage)
	writeJSON(w, http.StatusOK, head)
	return nil
}

// stream writes server-sent events. It sends no headers before the first token, so that an earlier error can still have
// its own HTTP status.
type stream struct {
	w      http.ResponseWriter
	head   completion
	reader *replyReader
	begun  bool
}

func (s *stream) delta(delta engine.Delta) {
	s.choice(choice{Delta: &reply{Content: s.reader.said(delta.Text)}, LogProbs: logProbsOf(delta.Odds)})
}

func (s *stream) choice(next choice) {
	if !s.begun {
		s.begun, next.Delta.Role = true, inference.Assistant
		s.w.Header().Set("Content-Type", "text/event-stream")
		s.w.Header().Set("Cache-Control", "no-cache")
	}
	chunk := s.head
	chunk.Choices = []choice{next}
	send(s, chunk)
}

func (s *stream) end(result engine.Result, err error, withUsage bool) error {
	if err != nil && !s.begun {
		return err
	}
	if err != nil {
		send(s, problemBody{problemFor(err)})
		return nil
	}
	calls, finish := s.reader.end(result.Finish)
	s.choice(choice{Delta: &reply{Calls: calls}, Finish: finish})
	if withUsage {
		s.head.Choices, s.head.Usage = []choice{}, usageOf(result.Usage)
		send(s, s.head)
	}
	s.event([]byte("[DONE]"))
	return nil
}

func send[T completion | problemBody](s *stream, value T) {
	data, _ := json.Marshal(value) // both types always encode
	s.event(data)
}

// A failed write means that the client has gone, which ends the request's context.
func (s *stream) event(data []byte) {
	control := http.NewResponseController(s.w)
	_ = control.SetWriteDeadline(time.Now().Add(ioTimeout))
	fmt.Fprintf(s.w, "data: %s\n\n", data)
	_ = control.Flush()
	_ = control.SetWriteDeadline(time.Time{})
}
