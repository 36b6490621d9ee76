package inference

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"
)

const (
	probeTimeout = 10 * time.Second
	// defaultSlots is for servers that do not say how many they have.
	defaultSlots = 4
	maxSlots     = 64
)

// ErrModelUnclear reports that no model was named and the server does not offer exactly one.
var ErrModelUnclear = errors.New("name the model with --model or ORANGU_MODEL")

// Props is the answer of llama-server's /props, as far as we read it.
type Props struct {
	Settings struct {
		ContextSize int `json:"n_ctx"`
	} `json:"default_generation_settings"`
	Slots      int    `json:"total_slots"`
	ModelAlias string `json:"model_alias"`
	ModelPath  string `json:"model_path"`
	// Role is "router" where llama-server has several models, each with props of its own.
	Role         string `json:"role,omitempty"`
	Build        string `json:"build_info"`
	ChatTemplate string `json:"chat_template"`
	// Device, SharedPrefix, ModelDigest and Parameters come only from orangu serve.
	Device       string `json:"device,omitempty"`
	SharedPrefix bool   `json:"shared_prefix_cache,omitempty"`
	ModelDigest  string `json:"model_digest,omitempty"`
	Parameters   int64  `json:"model_parameters,omitempty"`
	// Scoring is set by a server that answers /v1/score.
	Scoring Scoring `json:"scoring,omitzero"`
}

type listedModel struct {
	ID   string          `json:"id"`
	Root string          `json:"root"`
	Meta json.RawMessage `json:"meta"`

	// The window goes by a name of each server's own: vLLM, OpenRouter, Groq, Anthropic and LM Studio in turn.
	MaxModelLen   int `json:"max_model_len"`
	ContextLength int `json:"context_length"`
	ContextWindow int `json:"context_window"`
	MaxInput      int `json:"max_input_tokens"`
	LoadedLength  int `json:"loaded_context_length"`
}

// hostedWindow is not for a local server, which may list the most that a model could hold, and load it with less.
func (m listedModel) hostedWindow() int { return cmp.Or(m.ContextLength, m.ContextWindow, m.MaxInput) }

type modelList struct {
	Data []listedModel `json:"data"`
}

func (l modelList) names() []string {
	names := make([]string, len(l.Data))
	for i, model := range l.Data {
		names[i] = model.ID
	}
	return names
}

// find gives the model of this name. A server with one model may answer to any name, so that one is what counts.
func (l modelList) find(name string) listedModel {
	// Gemini lists its models with this in front, and takes them with or without.
	isNamed := func(model listedModel) bool { return model.ID == name || model.ID == "models/"+name }
	if i := slices.IndexFunc(l.Data, isNamed); i >= 0 || len(l.Data) == 1 {
		return l.Data[max(i, 0)]
	}
	return listedModel{}
}

// Discover asks the server about itself, without running the model, and tunes
// the client to it. A server that tells nothing gets cautious defaults.
func (c *Client) Discover(ctx context.Context) (Profile, error) {
	models, err := c.listModels(ctx)
	if err != nil {
		return Profile{Model: c.options.Model}, err
	}
	props, err := c.readProps(ctx)
	if err != nil {
		return Profile{Model: c.options.Model}, err
	}
	name, err := c.chooseModel(models, props)
	if err != nil {
		return Profile{}, err
	}
	if props.Role == "router" || props.Settings.ContextSize == 0 && props.Build != "" {
		props = c.routedProps(ctx, name)
	}
	native := props.Settings.ContextSize > 0

	listed := models.find(name)
	profile := Profile{Model: name, ContextSize: listed.MaxModelLen, Slots: defaultSlots}
	profile.RefusesOverflow = native || c.service.hosted || listed.MaxModelLen > 0
	if listed.ID != name && !c.service.hosted {
		profile.Running = listed.ID
	}
	var ollama ollamaModel
	identity := []string{name, listed.ID, listed.Root, string(listed.Meta)}
	switch {
	case native:
		profile.ContextSize, profile.Slots = props.Settings.ContextSize, max(props.Slots, 1)
		profile.Cache, profile.Scoring, profile.Device = CachePerSlot, props.Scoring, props.Device
		profile.Parameters = props.Parameters
		if props.SharedPrefix {
			profile.Cache = CacheShared
		}
		identity = append(identity, props.ModelPath, props.ModelDigest, props.ChatTemplate)
	case c.service.hosted:
		profile.ContextSize = listed.hostedWindow()
	case listed.MaxModelLen == 0:
		ollama = c.discoverOllama(ctx, name)
		if ollama.window == 0 {
			profile.ContextSize = c.lmStudioWindow(ctx, name)
			break
		}
		profile.ContextSize, profile.Slots = ollama.window, 1
		identity = append(identity, ollama.digest)
	}
	// A probe that was interrupted looks like a route that the server lacks.
	if err := ctx.Err(); err != nil {
		return Profile{Model: name}, err
	}
	// A model that thinks harder is another reviewer, with answers and a measurement of its own.
	if c.options.Effort != "" {
		identity = append(identity, string(c.options.Effort))
	}
	profile.Identity = fmt.Sprintf("%q", identity)
	profile.ContextSize = cmp.Or(c.options.ContextSize, profile.ContextSize)
	if ollama.longest > 0 {
		profile.ContextSize = min(profile.ContextSize, ollama.longest)
	}
	c.tune(profile, native, ollama)
	profile.Slots = min(cmp.Or(c.options.Slots, profile.Slots), maxSlots)
	return profile, nil
}

func (c *Client) tune(profile Profile, native bool, ollama ollamaModel) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dialect = c.dialect.naming(profile.Model)
	c.dialect.native, c.dialect.window = native, profile.ContextSize
	if profile.Cache == CachePerSlot {
		c.dialect.slots = profile.Slots
	}
	if ollama.longest > 0 {
		c.dialect.ollamaCanThink = ollama.canThink
		c.dialect.ollamaWindow = profile.ContextSize
	}
}

// chooseModel gives the model that the user has named, or else the only one that can be meant.
func (c *Client) chooseModel(models modelList, props Props) (string, error) {
	if c.options.Model != "" {
		return c.options.Model, nil
	}
	for _, model := range models.Data {
		if c.options.Embedding && bytes.Contains(model.Meta, []byte(`"kind":"embedding"`)) {
			return model.ID, nil
		}
	}
	switch {
	case props.ModelAlias != "" && slices.Contains(models.names(), props.ModelAlias):
		return props.ModelAlias, nil
	case len(models.Data) == 0:
		return "", fmt.Errorf("%s lists no models; check --endpoint, or %w", c.Endpoint(), ErrModelUnclear)
	case len(models.Data) > 1:
		return "", fmt.Errorf("%w: %s offers %q", ErrModelUnclear, c.Endpoint(), models.names())
	}
	return models.Data[0].ID, nil
}

// readProps gives none for a server that lacks the route. One that is limiting requests
// may well have it, and to take it for another kind of server would change the reviewer.
func (c *Client) readProps(ctx context.Context) (Props, error) {
	if c.service.hosted {
		return Props{}, nil
	}
	return withRetries(ctx, c.options.Backoff, func() (Props, *Error) {
		switch props, failure := getInTurn[Props](ctx, c, c.root+"/props"); {
		case failure == nil:
			return props, nil
		case failure.status == http.StatusTooManyRequests:
			return Props{}, failure
		default:
			return Props{}, nil
		}
	})
}

// routedProps asks llama-server's router about one model, which has it load that model.
// If that takes too long, the server is treated as one that tells nothing.
func (c *Client) routedProps(ctx context.Context, name string) Props {
	props, _ := withRetries(ctx, c.options.Backoff, func() (Props, *Error) {
		return getInTurn[Props](ctx, c, c.root+"/props?model="+url.QueryEscape(name))
	})
	return props
}

// lmStudioWindow gives the window that LM Studio has loaded a model with, or 0.
func (c *Client) lmStudioWindow(ctx context.Context, name string) int {
	var models modelList
	if c.get(ctx, c.root+"/api/v0/models", &models) != nil {
		return 0
	}
	return models.find(name).LoadedLength
}

// Models lists the names that the server offers.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	var models modelList
	if failure := c.get(ctx, c.api+"/models", &models); failure != nil {
		return nil, failure
	}
	return models.names(), nil
}

// listModels waits for a server that is loading. It gives an empty list where we can go on without one.
func (c *Client) listModels(ctx context.Context) (modelList, error) {
	return withRetries(ctx, c.options.Backoff, func() (modelList, *Error) {
		models, failure := getInTurn[modelList](ctx, c, c.api+"/models")
		if failure != nil && ctx.Err() == nil && c.canDoWithoutListing(failure) {
			return modelList{}, nil
		}
		return models, failure
	})
}

// canDoWithoutListing reports whether discovery goes on after the list of models has failed. The route is
// optional, so with a named model only a server that is absent, still loading or limiting requests stops it.
func (c *Client) canDoWithoutListing(failure *Error) bool {
	if c.options.Model == "" {
		return failure.status == http.StatusNotFound
	}
	absent := failure.status == 0 && failure.Lasting
	return !absent && !failure.loading && failure.status != http.StatusTooManyRequests
}

// getInTurn is get for a document that is worth waiting out a rate limit for.
func getInTurn[Document any](ctx context.Context, c *Client, address string) (Document, *Error) {
	return throttled(ctx, c.throttle, func() (Document, *Error) {
		var document Document
		failure := c.get(ctx, address, &document)
		return document, failure
	})
}

// get fetches a small document, and decodes it unless into is nil.
func (c *Client) get(ctx context.Context, address string, into any) *Error {
	return c.query(ctx, address, nil, into)
}

// query is get for a route that takes its question as a body.
func (c *Client) query(ctx context.Context, address string, body []byte, into any) *Error {
	ctx, cancel := context.WithTimeout(ctx, min(cmp.Or(c.options.Timeout, probeTimeout), probeTimeout))
	defer cancel()
	exchange := &exchange{client: c.http}
	response, err := c.send(ctx, exchange, address, body)
	if err != nil {
		return c.classify(exchange, err)
	}
	defer response.Body.Close()
	isPage := bytes.HasPrefix(bytes.TrimSpace(exchange.received), []byte("<"))
	if response.StatusCode != http.StatusOK || isPage || into != nil && json.Unmarshal(exchange.received, into) != nil {
		return c.classify(exchange, nil)
	}
	return nil
}
