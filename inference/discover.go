package inference

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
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
	Slots        int    `json:"total_slots"`
	ModelAlias   string `json:"model_alias"`
	ModelPath    string `json:"model_path"`
	Build        string `json:"build_info"`
	ChatTemplate string `json:"chat_template"`
	// SharedPrefix and ModelDigest come only from orangu serve.
	SharedPrefix bool   `json:"shared_prefix_cache,omitempty"`
	ModelDigest  string `json:"model_digest,omitempty"`
	// Scoring is set by a server that answers /v1/score.
	Scoring Scoring `json:"scoring,omitzero"`
}

type listedModel struct {
	ID          string          `json:"id"`
	Root        string          `json:"root"`
	MaxModelLen int             `json:"max_model_len"`
	Meta        json.RawMessage `json:"meta"`
}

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

// Discover asks the server about itself, without running the model, and tunes
// the client to it. A server that tells nothing gets cautious defaults.
func (c *Client) Discover(ctx context.Context) (Profile, error) {
	models, err := c.listModels(ctx)
	if err != nil {
		return Profile{Model: c.options.Model}, err
	}
	var props Props
	native := c.get(ctx, c.root+"/props", &props) == nil && props.Settings.ContextSize > 0
	name := c.options.Model
	for _, model := range models.Data {
		if name == "" && c.options.Embedding && bytes.Contains(model.Meta, []byte(`"kind":"embedding"`)) {
			name = model.ID
		}
	}
	if name == "" && slices.Contains(models.names(), props.ModelAlias) {
		name = props.ModelAlias
	}
	if name == "" {
		if len(models.Data) == 0 {
			return Profile{}, fmt.Errorf("%s lists no models; check --endpoint, or %w", c.Endpoint(), ErrModelUnclear)
		}
		if len(models.Data) > 1 {
			return Profile{}, fmt.Errorf("%w: %s offers %q", ErrModelUnclear, c.Endpoint(), models.names())
		}
		name = models.Data[0].ID
	}
	// A server with one model may answer to any name, so that one is what counts.
	var listed listedModel
	if i := slices.Index(models.names(), name); i >= 0 || len(models.Data) == 1 {
		listed = models.Data[max(i, 0)]
	}

	profile := Profile{Model: name, ContextSize: listed.MaxModelLen, Slots: defaultSlots}
	profile.RefusesOverflow = native || listed.MaxModelLen > 0
	if listed.ID != name {
		profile.Running = listed.ID
	}
	var ollama ollamaModel
	identity := []string{name, listed.ID, listed.Root, string(listed.Meta)}
	if native {
		profile.ContextSize, profile.Slots = props.Settings.ContextSize, max(props.Slots, 1)
		profile.Cache, profile.Scoring = CachePerSlot, props.Scoring
		if props.SharedPrefix {
			profile.Cache = CacheShared
		}
		identity = append(identity, props.ModelPath, props.ModelDigest, props.ChatTemplate)
	} else if ollama = c.discoverOllama(ctx, name); ollama.window > 0 {
		profile.ContextSize, profile.Slots = ollama.window, 1
		identity = append(identity, ollama.digest)
	}
	// A probe that was interrupted looks like a route that the server lacks.
	if err := ctx.Err(); err != nil {
		return Profile{Model: name}, err
	}
	profile.Identity = fmt.Sprintf("%q", identity)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.dialect.model, c.dialect.native = name, native
	if profile.Cache == CachePerSlot {
		c.dialect.slots = profile.Slots
	}
	profile.ContextSize = cmp.Or(c.options.ContextSize, profile.ContextSize)
	if ollama.longest > 0 {
		profile.ContextSize = min(profile.ContextSize, ollama.longest)
		c.dialect.ollamaWindow = profile.ContextSize
	}
	profile.Slots = min(cmp.Or(c.options.Slots, profile.Slots), maxSlots)
	return profile, nil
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
		var models modelList
		failure := c.get(ctx, c.api+"/models", &models)
		if failure != nil && ctx.Err() == nil && c.canDoWithoutListing(failure) {
			return modelList{}, nil
		}
		return models, failure
	})
}

// canDoWithoutListing reports whether discovery goes on after the list of models has failed. The route is
// optional, so with a named model only a server that is absent or still loading stops it.
func (c *Client) canDoWithoutListing(failure *Error) bool {
	if c.options.Model == "" {
		return failure.status == http.StatusNotFound
	}
	absent := failure.status == 0 && failure.Lasting
	return !absent && !failure.loading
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
