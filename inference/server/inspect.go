package server

import (
	"cmp"
	"net/http"
	"path/filepath"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/engine"
	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/models"
)

func health(w http.ResponseWriter, _ *http.Request, _ *Models) error {
	writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
	return nil
}

func listModels(w http.ResponseWriter, _ *http.Request, m *Models) error {
	type listed struct {
		ID      string            `json:"id"`
		Object  string            `json:"object"`
		Created int64             `json:"created"`
		Owner   string            `json:"owned_by"`
		Meta    map[string]string `json:"meta"`
	}
	var data []listed
	for _, model := range []models.Model{m.settings.Chat, m.settings.Embedding} {
		if model.Path != "" {
			data = append(data, listed{model.Name, "model", model.Added.Unix(), "orangu", map[string]string{"digest": model.Digest, "kind": string(model.Kind)}})
		}
	}
	writeJSON(w, http.StatusOK, struct {
		Object string   `json:"object"`
		Data   []listed `json:"data"`
	}{"list", data})
	return nil
}

func (m *Models) options() llama.Options {
	if m.chat != nil {
		return m.chat.Options()
	}
	return m.embedder.Options()
}

func (m *Models) status() engine.Status {
	if m.chat == nil {
		return engine.Status{}
	}
	return m.chat.Status()
}

func props(w http.ResponseWriter, _ *http.Request, m *Models) error {
	model := cmp.Or(m.settings.Chat, m.settings.Embedding)
	answer := inference.Props{
		Slots: m.options().Sequences, ModelAlias: model.Name, ModelPath: filepath.Base(model.Path), ModelDigest: model.Digest,
		Build: "orangu", ChatTemplate: m.chatFile.ChatTemplate, SharedPrefix: true, Device: m.device, Parameters: m.chatFile.Parameters,
	}
	if m.chat != nil {
		answer.Scoring = inference.Scoring{Model: model.Name, Form: string(m.chatFile.Form)}
	}
	answer.Settings.ContextSize = m.options().Context
	writeJSON(w, http.StatusOK, answer)
	return nil
}

// slots answers GET /slots. It shows no prompts, which would reveal other clients' code.
func slots(w http.ResponseWriter, _ *http.Request, m *Models) error {
	type slot struct {
		ID      int  `json:"id"`
		Context int  `json:"n_ctx"`
		Busy    bool `json:"is_processing"`
		Tokens  int  `json:"n_past"`
	}
	list := []slot{}
	for id, status := range m.status().Slots {
		list = append(list, slot{id, m.options().Context, status.Busy, status.Tokens})
	}
	writeJSON(w, http.StatusOK, list)
	return nil
}

func metrics(w http.ResponseWriter, r *http.Request, m *Models) error {
	status, busy := m.status(), 0
	for _, slot := range status.Slots {
		if slot.Busy {
			busy++
		}
	}
	registry := prometheus.NewRegistry()
	count := func(name, help string, value int) {
		registry.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "llamacpp:" + name, Help: help}, func() float64 { return float64(value) }))
	}
	gauge := func(name, help string, value int) {
		registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "llamacpp:" + name, Help: help}, func() float64 { return float64(value) }))
	}
	count("prompt_tokens_total", "Prompt tokens that were computed.", status.PromptTokens)
	count("prompt_tokens_cached_total", "Prompt tokens that were reused.", status.CachedTokens)
	count("tokens_predicted_total", "Tokens of replies.", status.GeneratedTokens)
	count("n_decode_total", "Batches evaluated.", status.Steps)
	gauge("requests_processing", "Requests that hold a slot.", busy)
	gauge("requests_deferred", "Requests that wait.", status.Waiting)
	gauge("kv_cache_tokens", "Cells of the KV cache in use.", status.UsedCells)
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	return nil
}

func tokenize(w http.ResponseWriter, r *http.Request, m *Models) error {
	request, err := readJSON[struct {
		Content      string `json:"content"`
		AddSpecial   bool   `json:"add_special"`
		ParseSpecial *bool  `json:"parse_special"`
		WithPieces   bool   `json:"with_pieces"`
	}](w, r)
	if err != nil {
		return err
	}
	tokens, err := engine.Tokenize(m.tokenizer, request.Content, *cmp.Or(request.ParseSpecial, new(true)))
	if err != nil {
		return invalid("%v", err)
	}
	if around, _ := m.tokenizer.TokenizeWhole(""); request.AddSpecial && len(around) > 0 {
		tokens = append(append(around[:1:1], tokens...), around[1:]...)
	}
	if !request.WithPieces {
		writeJSON(w, http.StatusOK, map[string][]llama.Token{"tokens": append([]llama.Token{}, tokens...)})
		return nil
	}
	type piece struct {
		ID    llama.Token `json:"id"`
		Piece string      `json:"piece"`
	}
	pieces := make([]piece, len(tokens))
	for i, token := range tokens {
		pieces[i] = piece{token, m.tokenizer.Vocabulary().Pieces[token]}
	}
	writeJSON(w, http.StatusOK, map[string][]piece{"tokens": pieces})
	return nil
}
