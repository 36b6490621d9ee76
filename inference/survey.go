package inference

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
)

// Availability says whether a server offers a route.
type Availability string

// The answers of a survey.
const (
	Available   Availability = "available"
	Unavailable Availability = "unavailable"
	// Untested is a route that was not tried because a request might be billed.
	Untested Availability = "untested"
)

// Capability is one route of a server.
type Capability struct {
	API     string       `json:"api"`
	Route   string       `json:"route"`
	Status  Availability `json:"status"`
	Details string       `json:"details"`
}

// Survey tries each route that orangu can use. It runs the model only on a self-hosted
// server or one with no other route, and there for a single token.
func (c *Client) Survey(ctx context.Context) []Capability {
	var (
		models modelList
		props  Props
		health struct{ Status string }
	)
	modelsFailure := c.get(ctx, c.api+"/models", &models)
	propsFailure := c.get(ctx, c.root+"/props", &props)
	healthFailure := c.get(ctx, c.root+"/health", &health)

	hello := Request{Messages: []Message{{Role: User, Content: "Hello"}}, MaxTokens: 1}
	chat := Capability{"OpenAI", "/v1/chat/completions", Untested, "Not tried, since a request may be billed"}
	embeddings := Capability{"OpenAI", "/v1/embeddings", Untested, chat.Details}
	switch {
	case propsFailure == nil && props.Settings.ContextSize > 0:
		_, failure := c.attempt(ctx, hello, c.currentDialect())
		chat = capability(chat.API, chat.Route, failure, "Ok")
		embeddings = capability(embeddings.API, embeddings.Route, c.tryEmbedding(ctx), "Ok")
	case c.service.unversioned && modelsFailure != nil && modelsFailure.status == http.StatusNotFound:
		// These services have no list of models, so only a chat request can show that the address and the key are right.
		_, failure := c.attempt(ctx, hello, c.currentDialect())
		chat = capability(chat.API, chat.Route, failure, "Ok")
	case modelsFailure != nil && modelsFailure.status == 0:
		chat = capability(chat.API, chat.Route, modelsFailure, "")
		embeddings = capability(embeddings.API, embeddings.Route, modelsFailure, "")
	}
	const native = "llama.cpp"
	return []Capability{
		capability("OpenAI", "/v1/models", modelsFailure, strings.Join(models.names(), ", ")),
		chat,
		embeddings,
		capability(native, "/health", healthFailure, capitalised(cmp.Or(health.Status, "ok"))),
		capability(native, "/props", propsFailure, props.summary()),
		capability(native, "/slots", c.get(ctx, c.root+"/slots", nil), "Ok"),
		capability(native, "/metrics", c.get(ctx, c.root+"/metrics", nil), "Ok"),
	}
}

func (c *Client) tryEmbedding(ctx context.Context) *Error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_, failure := c.attemptEmbedding(ctx, []string{"Hello"})
	return failure
}

func capability(api, route string, failure *Error, details string) Capability {
	switch {
	case failure == nil:
		return Capability{api, route, Available, details}
	case failure.status == http.StatusNotFound:
		details = "Not available"
	case failure.status == http.StatusNotImplemented:
		details = "Disabled on the server"
	case failure.loading:
		details = "Loading model"
	case failure.status == 0 && failure.Fault == FaultUnreachable:
		details = "Unreachable"
	case failure.status >= 300:
		details = fmt.Sprintf("HTTP %d %s", failure.status, http.StatusText(failure.status))
	default:
		details = "No usable answer"
	}
	return Capability{api, route, Unavailable, details}
}

func (p Props) summary() string {
	var parts []string
	add := func(name, value string) {
		if value != "" && value != "0" {
			parts = append(parts, name+"="+value)
		}
	}
	add("n_ctx", fmt.Sprint(p.Settings.ContextSize))
	add("total_slots", fmt.Sprint(p.Slots))
	add("model_path", p.ModelPath)
	add("build", p.Build)
	if p.ChatTemplate != "" {
		add("chat_template", "yes")
	}
	return strings.Join(parts, " ")
}

func capitalised(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
