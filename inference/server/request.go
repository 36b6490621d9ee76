package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/engine"
	"github.com/orangu/orangu/inference/grammar"
)

const (
	maxStopWords     = 16
	maxStopWordBytes = 256
	maxTopLogProbs   = 20
	maxMessages      = 4096
)

type chatRequest struct {
	Messages []chatMessage `json:"messages"`
	Stream   bool          `json:"stream"`
	Options  struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	Format struct {
		Type       string          `json:"type"`
		Schema     json.RawMessage `json:"schema"`
		JSONSchema struct {
			Schema json.RawMessage `json:"schema"`
		} `json:"json_schema"`
	} `json:"response_format"`
	Tools            []tool                     `json:"tools"`
	ToolChoice       toolChoice                 `json:"tool_choice"`
	TemplateSettings map[string]json.RawMessage `json:"chat_template_kwargs"`
	// CodeBlock is our own extension. It constrains the reply to one fenced code block.
	CodeBlock bool `json:"code_block"`

	MaxTokens           int      `json:"max_tokens"`
	MaxCompletionTokens int      `json:"max_completion_tokens"`
	Stop                texts    `json:"stop"`
	Seed                *int64   `json:"seed"`
	Temperature         *float64 `json:"temperature"`
	TopK                *int     `json:"top_k"`
	TopP                *float64 `json:"top_p"`
	MinP                *float64 `json:"min_p"`
	PresencePenalty     float64  `json:"presence_penalty"`
	FrequencyPenalty    float64  `json:"frequency_penalty"`
	LogProbs            bool     `json:"logprobs"`
	TopLogProbs         int      `json:"top_logprobs"`
	IgnoreEnd           bool     `json:"ignore_eos"`
	CachePrompt         *bool    `json:"cache_prompt"`

	// These fields are unsupported. They are parsed so that the request can be refused, since ignoring them would
	// change the answer.
	Choices   int                `json:"n"`
	LogitBias map[string]float64 `json:"logit_bias"`
	Grammar   string             `json:"grammar"`
	Schema    *json.RawMessage   `json:"json_schema"`
}

type chatMessage struct {
	Role    inference.Role `json:"role"`
	Content content        `json:"content"`
	Calls   []toolCall     `json:"tool_calls"`
	CallID  string         `json:"tool_call_id"`
}

// content is a string, or a list of text parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	var text []byte
	for _, part := range parts {
		if part.Type != "text" {
			return errors.New("only text content is supported")
		}
		text = append(text, part.Text...)
	}
	*c = content(text)
	return nil
}

// texts is a list of strings, which JSON may also give as a single string.
type texts []string

func (t *texts) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*[]string)(t)) == nil {
		return nil
	}
	*t = make(texts, 1)
	return json.Unmarshal(data, &(*t)[0])
}

func (r *chatRequest) conversation() (engine.Conversation, error) {
	conversation := engine.Conversation{Settings: r.TemplateSettings}
	if len(r.Messages) == 0 || len(r.Messages) > maxMessages {
		return conversation, invalid("there must be 1 to %d messages", maxMessages)
	}
	for i := range r.Messages {
		message := &r.Messages[i]
		if message.Role == "developer" {
			message.Role = inference.System
		}
		if !slices.Contains([]inference.Role{inference.System, inference.User, inference.Assistant, inference.ToolRole}, message.Role) {
			return conversation, invalid("%.40q is not a role", message.Role)
		}
	}
	conversation.Messages = r.plainMessages()
	return conversation, nil
}

// generation returns the engine's request, without its prompt. The defaults are those of llama-server.
func (r *chatRequest) generation() (engine.Request, error) {
	request := engine.Request{
		MaxTokens: max(cmp.Or(r.MaxCompletionTokens, r.MaxTokens), 0),
		Stop:      slices.DeleteFunc(r.Stop, func(word string) bool { return word == "" }),
		IgnoreEnd: r.IgnoreEnd, NoReuse: r.CachePrompt != nil && !*r.CachePrompt,
		Sampling: engine.Sampling{
			Temperature: *cmp.Or(r.Temperature, new(0.8)), TopK: *cmp.Or(r.TopK, new(40)),
			TopP: *cmp.Or(r.TopP, new(0.95)), MinP: *cmp.Or(r.MinP, new(0.05)),
			PresencePenalty: r.PresencePenalty, FrequencyPenalty: r.FrequencyPenalty, Seed: rand.Uint64(),
		},
	}
	if r.Seed != nil && *r.Seed != -1 {
		request.Sampling.Seed = uint64(*r.Seed)
	}
	if r.LogProbs {
		request.Odds = &r.TopLogProbs
	}
	switch {
	case r.Choices > 1 || len(r.LogitBias) > 0 || r.Grammar != "" || r.Schema != nil:
		return request, invalid("n above 1, logit_bias, grammar and a json_schema outside response_format are not supported")
	case len(r.Stop) > maxStopWords || slices.ContainsFunc(request.Stop, func(word string) bool { return len(word) > maxStopWordBytes }):
		return request, invalid("there may be %d stop words of %d bytes each", maxStopWords, maxStopWordBytes)
	case r.TopLogProbs < 0 || r.TopLogProbs > maxTopLogProbs:
		return request, invalid("top_logprobs must be from 0 to %d", maxTopLogProbs)
	case max(r.PresencePenalty, -r.PresencePenalty, r.FrequencyPenalty, -r.FrequencyPenalty) > 2:
		return request, invalid("a penalty must be from -2 to 2")
	}
	var err error
	if request.Grammar, err = r.constraint(); err == nil && r.offersTools() {
		request.Grammar, err = r.toolConstraint(request.Grammar)
	}
	return request, err
}

func (r *chatRequest) constraint() (*grammar.State, error) {
	schema := r.Format.JSONSchema.Schema
	if schema == nil {
		schema = r.Format.Schema
	}
	kind := r.Format.Type
	isText := (kind == "" || kind == "text") && schema == nil
	switch {
	case r.CodeBlock && !isText:
		return nil, invalid("code_block cannot be combined with a JSON format")
	case r.CodeBlock:
		return new(grammar.CodeBlock()), nil
	case isText:
		return nil, nil
	case kind == "json_object" && schema == nil:
		return new(grammar.AnyObject()), nil
	case kind != "json_object" && kind != "json_schema" || schema == nil:
		return nil, invalid(`the reply's format must be "text", "json_object", or a schema under json_schema.schema`)
	}
	state, err := grammar.Compile(schema)
	if err != nil {
		return nil, invalid("the reply's schema is refused: %v", err)
	}
	return &state, nil
}
