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

	// Each server has its own name for the context window. In order: vLLM, OpenRouter, Groq, Anthropic and LM Studio.
	MaxModelLen   int `json:"max_model_len"`
	ContextLength int `json:"context_length"`
	ContextWindow int `json:"context_window"`
	MaxInput      int `json:"max_input_tokens"`
	LoadedLength  int `json:"loaded_context_length"`
}

// hostedWindow returns the context window that a hosted service lists. It is wrong for a local server, which may list
// the model's maximum but load it with a smaller context window.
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

// find returns the model of this name. If only one model is listed, find returns it whatever the name, since such a
// server may answer to any name.
func (l modelList) find(name string) listedModel {
	// Gemini lists its models with the prefix "models/", and accepts names with or without it.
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
	// The same model at another effort counts as a different reviewer, with its own answers and its own measurement.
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

// chooseModel returns the model that the user has named, or else the only one that can be meant.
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

// readProps returns empty Props for a server that lacks /props. A rate limit is an error instead: the server may have
// the route, and mistaking it for another kind of server would change the reviewer's identity.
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

// routedProps asks llama-server's router for one model's props, which makes it load that model. If that takes too long,
// the result is empty.
func (c *Client) routedProps(ctx context.Context, name string) Props {
	props, _ := withRetries(ctx, c.options.Backoff, func() (Props, *Error) {
		return getInTurn[Props](ctx, c, c.root+"/props?model="+url.QueryEscape(name))
	})
	return props
}

// lmStudioWindow returns the context window that LM Studio has loaded a model with, or 0.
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

// listModels fetches the list of models, waiting for a server that is loading. If that fails but discovery can continue
// without the list, it returns an empty list.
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

// getInTurn is like get, but goes through the throttle and so waits out a rate limit.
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

// query is like get, but posts body unless it is nil.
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
