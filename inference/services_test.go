package inference_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
)

// recorded answers like a hosted service, in memory, and keeps its chat requests.
type recorded struct {
	models string
	chat   *script
	last   *http.Request
	others []string
}

func (r *recorded) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	switch {
	case strings.HasSuffix(request.URL.Path, "/chat/completions"):
		r.last = request
		r.chat.ServeHTTP(w, request)
	case strings.HasSuffix(request.URL.Path, "/models") && r.models != "":
		ok(r.models)(w, request)
	default:
		r.others = append(r.others, request.URL.Path)
		http.NotFound(w, request)
	}
}

func TestEachHostedServiceIsAddressedInItsOwnWay(t *testing.T) {
	const deployment = "https://x.openai.azure.com/openai/deployments/judge/chat/completions?api-version=2024-10-21"
	for _, test := range []struct {
		endpoint, url, keyHeader, listed string
		window                           int
	}{
		{endpoint: "https://api.openai.com", url: "https://api.openai.com/v1/chat/completions"},
		{endpoint: deployment, url: deployment, keyHeader: "api-key"},
		{
			endpoint: "https://x.openai.azure.com/", url: "https://x.openai.azure.com/openai/v1/chat/completions",
			keyHeader: "api-key",
		},
		{
			endpoint: "https://api.anthropic.com/v1/", url: "https://api.anthropic.com/v1/chat/completions",
			keyHeader: "x-api-key", listed: `{"id":"m","max_input_tokens":200000}`, window: 200000,
		},
		{
			endpoint: "https://generativelanguage.googleapis.com",
			url:      "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions", listed: `{"id":"models/m"}`,
		},
		{
			endpoint: "https://openrouter.ai", url: "https://openrouter.ai/api/v1/chat/completions",
			listed: `{"id":"other"},{"id":"m","context_length":8192}`, window: 8192,
		},
		{
			endpoint: "https://api.groq.com", url: "https://api.groq.com/openai/v1/chat/completions",
			listed: `{"id":"m","context_window":131072}`, window: 131072,
		},
		{endpoint: "https://models.github.ai/inference", url: "https://models.github.ai/inference/chat/completions"},
	} {
		t.Run(test.endpoint, func(t *testing.T) {
			service := &recorded{chat: inTurn(ok(okReply))}
			if test.listed != "" {
				service.models = `{"data":[` + test.listed + `]}`
			}
			client := newClient(t, inference.Options{
				Endpoint: test.endpoint, Model: "m", APIKey: "the-key", Transport: inMemory{service},
			})
			profile, err := client.Discover(t.Context())
			if err != nil || !profile.RefusesOverflow || profile.ContextSize != test.window || profile.Running != "" {
				t.Fatalf("got %+v, %v", profile, err)
			}
			if _, err := client.Complete(t.Context(), question); err != nil {
				t.Fatal(err)
			}
			if got := service.last.URL.String(); got != test.url {
				t.Errorf("asked at %s", got)
			}
			if test.keyHeader != "" && service.last.Header.Get(test.keyHeader) != "the-key" {
				t.Errorf("the headers are %v", service.last.Header)
			}
			if slices.ContainsFunc(service.others, func(path string) bool { return !strings.HasSuffix(path, "/models") }) {
				t.Errorf("it was probed at %v", service.others)
			}
			compresses := service.chat.requests()[0]["transforms"] == nil
			if compresses == strings.Contains(test.endpoint, "openrouter") {
				t.Errorf("the request is %s", service.chat.requests()[0])
			}
		})
	}
}

func TestAnAzureDeploymentNamesItsModelAndNeedsItsVersion(t *testing.T) {
	const address = "https://gateway.test/openai/deployments/judge"
	service := &recorded{chat: inTurn(ok(okReply))}
	client := newClient(t, inference.Options{Endpoint: address + "?api-version=1", Transport: inMemory{service}})
	if profile, err := client.Discover(t.Context()); err != nil || profile.Model != "judge" {
		t.Errorf("got %+v, %v", profile, err)
	}
	if chat := client.Survey(t.Context())[1]; chat.Status != inference.Available {
		t.Errorf("with no list of models, the survey gives %+v", chat)
	}
	for _, endpoint := range []string{address, address + "?api-version=1&key=hunter2"} {
		if _, err := inference.APIBase(endpoint); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", endpoint, err)
		}
	}
}

func TestLocalServersTellTheirContextWindowInTheirOwnWays(t *testing.T) {
	const models = `{"data":[{"id":"a"},{"id":"b/c"}]}`
	router := http.NewServeMux()
	router.Handle("/v1/models", ok(models))
	router.HandleFunc("/props", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("model") == "b/c" {
			ok(`{"default_generation_settings":{"n_ctx":9000},"total_slots":2}`)(w, r)
			return
		}
		ok(`{"role":"router","default_generation_settings":{"n_ctx":0}}`)(w, r)
	})
	studio := http.NewServeMux()
	studio.Handle("/v1/models", ok(models))
	studio.Handle("/api/v0/models",
		ok(`{"data":[{"id":"a"},{"id":"b/c","max_context_length":131072,"loaded_context_length":9000}]}`))
	for name, server := range map[string]http.Handler{"llama-server's router": router, "LM Studio": studio} {
		profile, err := connect(t, server, inference.Options{Model: "b/c"}).Discover(t.Context())
		if err != nil || profile.ContextSize != 9000 || profile.RefusesOverflow != (server == router) {
			t.Errorf("%s: got %+v, %v", name, profile, err)
		}
	}
}

func TestAnErrorAboutTheModelsWordsIsAReply(t *testing.T) {
	const invalid = `"code":"json_validate_failed","failed_generation":`
	for body, want := range map[string]inference.Finish{
		invalid + `"max completion tokens reached before generating a valid document"`: inference.FinishLength,

		invalid + `"{\"findings\":["`: inference.FinishLength,
		invalid + `""`:                inference.FinishLength,
		invalid + `"{\"a\":1}"`:       inference.FinishStop,
		`"code":"content_filter"`:     inference.FinishFiltered,
	} {
		client := connect(t, answer(400, `{"error":{`+body+`}}`), inference.Options{})
		if reply, err := client.Complete(t.Context(), question); err != nil || reply.Finish != want {
			t.Errorf("%s: got %+v, %v", body, reply, err)
		}
	}
}

func TestGeminisErrorsAreRead(t *testing.T) {
	body := `[{"error":{"code":400,"message":"API key not valid. Please pass a valid API key."}}]`
	_, err := connect(t, answer(400, body), inference.Options{}).Complete(t.Context(), question)
	if failure := wantFault(t, err, inference.FaultUnauthorized); strings.Contains(failure.Message, "{") {
		t.Errorf("the message is %q", failure.Message)
	}
}

func TestASchemaIsStrictIfItCanBe(t *testing.T) {
	type item struct {
		Optional string `json:"optional,omitempty"`
	}
	if inference.SchemaOf[struct{ Items []item }]("loose").Strict {
		t.Error("a schema with an optional property is strict")
	}
	request := question
	request.Schema = new(inference.SchemaOf[struct{ Items []struct{ Name string } }]("tight"))
	server := inTurn(answer(400, "Invalid schema for response_format: allOf is not permitted"), ok(okReply))
	if _, err := connect(t, server, inference.Options{}).Complete(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	for i, want := range []bool{true, false} {
		var format struct {
			Schema *struct{ Strict bool } `json:"json_schema"`
		}
		err := json.Unmarshal(server.requests()[i]["response_format"], &format)
		if err != nil || format.Schema == nil || format.Schema.Strict != want {
			t.Errorf("request %d has %s", i, server.requests()[i]["response_format"])
		}
	}
}

func TestHeadersGoWithEveryRequestButNotAfterARedirectOrIntoAMessage(t *testing.T) {
	const token = "of-the-gateway"
	gateway := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Host != "model.test" || r.Header.Get("X-Gateway") != "Bearer "+token || r.Header.Get("Authorization") != "Own" {
			t.Errorf("%s got %v", r.URL, r.Header)
		}
		w.Header().Set("Location", "http://elsewhere.test/")
		answer(http.StatusTemporaryRedirect, "moved for "+token)(w, r)
	}
	client := newClient(t, inference.Options{
		Endpoint: "http://model.test", Model: "m", APIKey: "the-key", Transport: inMemory{http.HandlerFunc(gateway)},
		Headers: http.Header{"X-Gateway": {"Bearer " + token}, "authorization": {"Own"}},
	})
	client.Survey(t.Context())
	_, err := client.Complete(t.Context(), question)
	if message := wantFault(t, err, inference.FaultServer).Message; strings.Contains(message, token) {
		t.Errorf("the message is %q", message)
	}
}
