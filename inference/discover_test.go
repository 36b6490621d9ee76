package inference_test

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/orangu/orangu/inference"
)

const (
	oneModel   = `{"data":[{"id":"m"}]}`
	twoModels  = `{"data":[{"id":"a"},{"id":"b","meta":{"kind":"embedding"}}]}`
	llamaProps = `{"default_generation_settings":{"n_ctx":2048},"total_slots":3}`
)

// documents is a server that has these routes and no other.
type documents map[string]string

func (d documents) routes() *http.ServeMux {
	routes := http.NewServeMux()
	for route, body := range d {
		routes.Handle(route, ok(body))
	}
	return routes
}

func discover(t *testing.T, server documents, options inference.Options) inference.Profile {
	t.Helper()
	profile, err := connect(t, server.routes(), options).Discover(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return profile
}

func TestDiscoverReadsEachKindOfServer(t *testing.T) {
	const installed = `{"models":[{"name":"m:latest"}]}`
	for name, test := range map[string]struct {
		server  documents
		options inference.Options
		want    inference.Profile
	}{
		"one that tells nothing": {
			options: inference.Options{Model: "m"},
			want:    inference.Profile{Model: "m", Slots: 4},
		},
		"one with a page at every address": {
			server:  documents{"/": "<html></html>"},
			options: inference.Options{Model: "m"},
			want:    inference.Profile{Model: "m", Slots: 4},
		},
		"vLLM": {
			server: documents{"/v1/models": `{"data":[{"id":"m","max_model_len":9000}]}`},
			want:   inference.Profile{Model: "m", ContextSize: 9000, RefusesOverflow: true, Slots: 4},
		},
		"llama-server": {
			server: documents{"/v1/models": oneModel, "/props": llamaProps},
			want:   inference.Profile{Model: "m", ContextSize: 2048, RefusesOverflow: true, Slots: 3, Cache: inference.CachePerSlot},
		},
		"orangu serve": {
			server: documents{
				"/v1/models": twoModels,
				"/props": `{"default_generation_settings":{"n_ctx":512},"model_alias":"a",` +
					`"shared_prefix_cache":true}`,
			},
			want: inference.Profile{Model: "a", ContextSize: 512, RefusesOverflow: true, Slots: 1, Cache: inference.CacheShared},
		},
		"an embedder among others": {
			server:  documents{"/v1/models": twoModels},
			options: inference.Options{Embedding: true},
			want:    inference.Profile{Model: "b", Slots: 4},
		},
		"Ollama before it loads the model": {
			server: documents{"/v1/models": oneModel, "/api/tags": installed},
			want:   inference.Profile{Model: "m", ContextSize: 4096, Slots: 1},
		},
		"Ollama afterwards": {
			server: documents{
				"/v1/models": oneModel, "/api/tags": installed,
				"/api/ps": `{"models":[{"name":"m:latest","context_length":2000}]}`,
			},
			want: inference.Profile{Model: "m", ContextSize: 2000, Slots: 1},
		},
		"one that the user overrules": {
			server:  documents{"/v1/models": oneModel, "/props": llamaProps},
			options: inference.Options{ContextSize: 100, Slots: 1000},
			want:    inference.Profile{Model: "m", ContextSize: 100, RefusesOverflow: true, Slots: 64, Cache: inference.CachePerSlot},
		},
	} {
		got := discover(t, test.server, test.options)
		got.Identity = ""
		if got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

// A cached answer is keyed by the identity, so two models that shared one would share their verdicts.
func TestTheIdentityFollowsTheWeightsAndNotTheAddress(t *testing.T) {
	props := func(field string) string { return `{"default_generation_settings":{"n_ctx":512},` + field + `}` }
	seen := map[string]bool{}
	for _, server := range []documents{
		{"/v1/models": oneModel},
		{"/v1/models": `{"data":[{"id":"another"}]}`},
		{"/v1/models": `{"data":[{"id":"m","root":"r"}]}`},
		{"/v1/models": `{"data":[{"id":"m","meta":{"size":1}}]}`},
		{"/props": props(`"model_path":"a"`)},
		{"/props": props(`"model_path":"b"`)},
		{"/props": props(`"model_path":"a","model_digest":"1"`)},
		{"/props": props(`"model_path":"a","chat_template":"t"`)},
		{"/api/tags": `{"models":[{"name":"m","digest":"1"}]}`},
		{"/api/tags": `{"models":[{"name":"m","digest":"2"}]}`},
	} {
		named := inference.Options{Model: "m"}
		identity := discover(t, server, named).Identity
		if seen[identity] || discover(t, server, named).Identity != identity {
			t.Errorf("%v has the identity %s, which is another's or does not last", server, identity)
		}
		seen[identity] = true
	}
}

func TestDiscoverDoesNotGuessAModel(t *testing.T) {
	for _, server := range []documents{{}, {"/v1/models": `{"data":[]}`}, {"/v1/models": twoModels}} {
		_, err := connect(t, server.routes(), inference.Options{}).Discover(t.Context())
		if !errors.Is(err, inference.ErrModelUnclear) {
			t.Errorf("%v gives %v", server, err)
		}
	}
}

func TestDiscoverWaitsForAModelThatIsLoading(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/v1/models", inTurn(answer(503, "Loading model"), ok(`{"data":[{"id":"m","max_model_len":900}]}`)))
	profile, err := connect(t, routes, inference.Options{Model: "m"}).Discover(t.Context())
	if profile.ContextSize != 900 {
		t.Errorf("got %+v and %v", profile, err)
	}
}

func TestDiscoverFailsWhereNoServerIs(t *testing.T) {
	_, err := through(t, absent{}).Discover(t.Context())
	wantFault(t, err, inference.FaultUnreachable)
}

func TestAnInterruptedDiscoveryReturnsNoProfileOfDefaults(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	routes := documents{"/v1/models": oneModel}.routes()
	routes.HandleFunc("/props", func(http.ResponseWriter, *http.Request) { cancel() })
	if _, err := connect(t, routes, inference.Options{}).Discover(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestALaneKeepsToOneSlotOfLlamaServer(t *testing.T) {
	chat := inTurn(ok(okReply))
	routes := documents{"/v1/models": oneModel, "/props": llamaProps}.routes()
	routes.Handle("/v1/chat/completions", chat)
	client := connect(t, routes, inference.Options{})
	if _, err := client.Discover(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := client.Complete(t.Context(), inference.Request{Messages: question.Messages, Lane: 5}); err != nil {
		t.Fatal(err)
	}
	wantFields(t, chat.requests()[0], map[string]string{
		"model": `"m"`, "id_slot": "2", "cache_prompt": "true", "chat_template_kwargs": `{"enable_thinking":false}`,
	})
}

func TestASurveyRunsTheModelOnlyOnASelfHostedServer(t *testing.T) {
	for props, want := range map[string]inference.Availability{
		"{}":       inference.Untested,
		llamaProps: inference.Available,
	} {
		chat := inTurn(ok(okReply))
		routes := documents{"/v1/models": oneModel, "/props": props}.routes()
		routes.Handle("/v1/chat/completions", chat)
		got := map[string]inference.Availability{}
		for _, capability := range connect(t, routes, inference.Options{}).Survey(t.Context()) {
			got[capability.Route] = capability.Status
		}
		ran := len(chat.requests()) > 0
		if got["/v1/chat/completions"] != want || ran != (want == inference.Available) {
			t.Errorf("with %s: got %v, and the model ran: %t", props, got, ran)
		}
		if got["/v1/models"] != inference.Available || got["/slots"] != inference.Unavailable {
			t.Errorf("with %s: got %v", props, got)
		}
	}
}

func TestAServerThatLimitsRequestsIsNotTakenForOneThatTellsNothing(t *testing.T) {
	options := inference.Options{Model: "m"}
	want := discover(t, documents{"/v1/models": oneModel, "/props": llamaProps}, options)
	limited := answer(http.StatusTooManyRequests, "later")
	for name, server := range map[string]*script{
		"the listing": inTurn(limited, ok(oneModel), ok(llamaProps)),
		"the props":   inTurn(ok(oneModel), limited, ok(llamaProps)),
	} {
		if got, err := connect(t, server, options).Discover(t.Context()); err != nil || got != want {
			t.Errorf("with %s limited once: %+v, %v", name, got, err)
		}
	}
	profile, err := connect(t, limited, options).Discover(t.Context())
	if failure, isFault := errors.AsType[*inference.Error](err); !isFault || failure.Fault != inference.FaultRateLimited || profile.Identity != "" {
		t.Errorf("with every request limited: %+v, %v", profile, err)
	}
}
