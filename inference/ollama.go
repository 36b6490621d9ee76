package inference

// Ollama's OpenAI route cannot set the context window, and silently truncates a long prompt. Its native route can set
// the context window and refuse a prompt that does not fit, so requests go there.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

const (
	// ollamaDefault is the context window that Ollama may load a model with if none is requested.
	ollamaDefault = 4096
	// ollamaWanted is a context window that fits most files with their related code. A larger one takes more memory, so
	// the user must ask for it.
	ollamaWanted = 16384
)

// ollamaModel is what Ollama reports about a model. It is the zero value if the server is not Ollama.
type ollamaModel struct {
	digest string
	// window is the context window to use. longest is the model's maximum, or 0 if only the OpenAI route answers.
	window, longest int
	canThink        bool
}

type ollamaListing struct {
	Models []struct {
		Name          string `json:"name"`
		Digest        string `json:"digest"`
		ContextLength int    `json:"context_length"`
	} `json:"models"`
}

func (l ollamaListing) find(name string) (digest string, window int) {
	for _, model := range l.Models {
		if strings.TrimSuffix(model.Name, ":latest") == strings.TrimSuffix(name, ":latest") {
			return model.Digest, model.ContextLength
		}
	}
	return "", 0
}

func (c *Client) discoverOllama(ctx context.Context, name string) ollamaModel {
	var installed, loaded ollamaListing
	if c.get(ctx, c.root+"/api/tags", &installed) != nil || installed.Models == nil {
		return ollamaModel{}
	}
	model := c.showOllamaModel(ctx, name)
	model.digest, _ = installed.find(name)
	if c.get(ctx, c.root+"/api/ps", &loaded) == nil {
		_, model.window = loaded.find(name)
	}
	if model.longest > 0 {
		// Keep a larger context window that is already loaded, since asking for another size makes Ollama reload the model.
		model.window = max(model.window, ollamaWanted)
	}
	model.window = cmp.Or(model.window, ollamaDefault)
	return model
}

// showOllamaModel returns a model's largest context window, and whether it can think.
func (c *Client) showOllamaModel(ctx context.Context, name string) ollamaModel {
	var shown struct {
		Info         map[string]json.RawMessage `json:"model_info"`
		Capabilities []string                   `json:"capabilities"`
	}
	question, _ := json.Marshal(map[string]string{"model": name}) // plain values
	if c.query(ctx, c.root+"/api/show", question, &shown) != nil {
		return ollamaModel{}
	}
	model := ollamaModel{canThink: slices.Contains(shown.Capabilities, "thinking")}
	// The key is "ARCHITECTURE.context_length".
	for key, value := range shown.Info {
		if _, setting, _ := strings.Cut(key, "."); setting == "context_length" && json.Unmarshal(value, &model.longest) == nil {
			break
		}
	}
	return model
}

type ollamaRequest struct {
	Model    string          `json:"model"`
	Messages []ollamaMessage `json:"messages,omitempty"`
	Tools    []openai.Tool   `json:"tools,omitempty"`
	Format   json.RawMessage `json:"format,omitempty"`
	Stream   bool            `json:"stream"`
	// System and Prompt take the place of Messages on /api/generate.
	System string `json:"system,omitempty"`
	Prompt string `json:"prompt,omitempty"`
	// Ollama defaults each of these to true, so they are always sent.
	Think    json.RawMessage `json:"think"`
	Truncate bool            `json:"truncate"`
	Shift    bool            `json:"shift"`
	Options  struct {
		Window      int     `json:"num_ctx"`
		MaxTokens   int     `json:"num_predict,omitempty"`
		Temperature float64 `json:"temperature"`
	} `json:"options"`
}

type ollamaMessage struct {
	Role     Role         `json:"role"`
	Content  string       `json:"content"`
	Thinking string       `json:"thinking,omitempty"`
	Calls    []ollamaCall `json:"tool_calls,omitempty"`
	CallID   string       `json:"tool_call_id,omitempty"`
}

type ollamaCall struct {
	ID       string `json:"id,omitempty"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
}

// ollamaChunk is a complete reply, or one line of a streamed one.
type ollamaChunk struct {
	Model            string        `json:"model"`
	Message          ollamaMessage `json:"message"`
	Finish           string        `json:"done_reason"`
	PromptTokens     int           `json:"prompt_eval_count"`
	CompletionTokens int           `json:"eval_count"`
	Error            string        `json:"error"`
	// Response and Thinking take the place of Message on /api/generate.
	Response string `json:"response"`
	Thinking string `json:"thinking"`
}

func (d dialect) ollamaRequest(request Request) ollamaRequest {
	wire := ollamaRequest{Model: d.model, Tools: d.wireTools(request.Tools)}
	wire.Options.Window, wire.Options.MaxTokens = d.ollamaWindow, d.replyCap(request.MaxTokens)
	wire.Think = encoded(d.effort.thinks())
	// Ollama takes a level of thinking only for this family, and yes or no for the rest.
	if strings.Contains(d.model, "gpt-oss") && slices.Contains([]Effort{"low", "medium", "high"}, d.effort) {
		wire.Think = encoded(d.effort)
	}
	if request.Schema != nil && d.format <= schemaFormat {
		wire.Format = d.refusedBounds.removedFrom(request.Schema.JSON)
	}
	for _, message := range request.Messages {
		sent := ollamaMessage{Role: message.Role, Content: message.Content, CallID: message.CallID}
		for _, call := range message.Calls {
			made := ollamaCall{ID: call.ID}
			made.Function.Name, made.Function.Arguments = call.Name, json.RawMessage(call.Arguments)
			sent.Calls = append(sent.Calls, made)
		}
		wire.Messages = append(wire.Messages, sent)
	}
	return wire
}

// askOllama sends a request to Ollama's native route. If grow is not nil, it streams, and passes grow the reply so far.
func (c *Client) askOllama(ctx context.Context, request Request, used dialect, grow func(Reply)) (Reply, *Error) {
	route, wire := used.ollamaRoute(used.ollamaRequest(request))
	wire.Stream = grow != nil
	body, err := json.Marshal(wire)
	if err != nil {
		return Reply{}, c.failure(FaultServer, "the conversation cannot be sent: %v", err)
	}
	exchange := &exchange{client: c.http, streams: wire.Stream}
	response, err := c.send(ctx, exchange, c.root+route, body)
	c.record(request.Label, exchange)
	if err != nil {
		return Reply{}, c.classify(exchange, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return Reply{}, c.classify(exchange, nil)
	}
	var built builder
	chunks := json.NewDecoder(io.LimitReader(response.Body, maxStreamBytes))
	for {
		var next ollamaChunk
		err := chunks.Decode(&next)
		switch {
		case errors.Is(err, io.EOF):
			reply := built.result()
			c.noteSkippedFormat(wire, used, reply)
			return reply, nil
		case overflowText.MatchString(next.Error):
			return Reply{}, c.failure(FaultOverflow, "the prompt does not fit the model's context (%s)", next.Error)
		case err != nil || next.Error != "":
			return Reply{}, c.failure(FaultServer, "%s broke off its answer (%v)", c.Endpoint(), cmp.Or(err, errors.New(next.Error)))
		}
		built.addOllama(next)
		if grow != nil {
			grow(built.result())
		}
	}
}

func (b *builder) addOllama(next ollamaChunk) {
	b.content.WriteString(next.Message.Content + next.Response)
	b.reasoning.WriteString(next.Message.Thinking + next.Thinking)
	for _, call := range next.Message.Calls {
		made := ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: string(call.Function.Arguments)}
		b.reply.Calls = append(b.reply.Calls, made)
	}
	b.reply.Model, b.reply.Finish = next.Model, finishOf(next.Finish)
	b.reply.Usage = Usage{PromptTokens: next.PromptTokens, CompletionTokens: next.CompletionTokens}
}
