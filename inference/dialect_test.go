package inference_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/orangu/orangu/inference"
)

// fullRequest uses every parameter that a server may refuse.
var fullRequest = inference.Request{
	Messages: question.Messages, MaxTokens: 50,
	Schema: &inference.Schema{Name: "s", JSON: json.RawMessage(`{"properties":{"z":{},"a":{}}}`)},
}

// wantFields compares fields as text. An empty text stands for a field that must be absent.
func wantFields(t *testing.T, got fields, want map[string]string) {
	t.Helper()
	for name, value := range want {
		if string(got[name]) != value {
			t.Errorf("%s is %q, want %q", name, got[name], value)
		}
	}
}

func TestTheFirstRequestIsFullAndStandard(t *testing.T) {
	server := inTurn(ok(okReply))
	if _, err := connect(t, server, inference.Options{Model: "m"}).Complete(t.Context(), fullRequest); err != nil {
		t.Fatal(err)
	}
	wantFields(t, server.requests()[0], map[string]string{
		"model": `"m"`, "temperature": "0", "max_tokens": "50",
		"cache_prompt": "", "chat_template_kwargs": "", "id_slot": "",
		"response_format": `{"type":"json_schema",` +
			`"json_schema":{"name":"s","schema":{"properties":{"z":{},"a":{}}},"strict":false}}`,
	})
}

func TestOnlyANativeServerIsAskedForACodeBlock(t *testing.T) {
	tests := []struct {
		isNative bool
		want     string
	}{
		{isNative: true, want: "true"},
		{isNative: false, want: ""},
	}
	for _, test := range tests {
		server := inTurn(ok(okReply))
		client := connect(t, server, inference.Options{Model: "m", Native: test.isNative})
		if _, err := client.Complete(t.Context(), inference.Request{Messages: question.Messages, CodeBlock: true}); err != nil {
			t.Fatal(err)
		}
		wantFields(t, server.requests()[0], map[string]string{"code_block": test.want})
	}
}

func TestARefusedParameterIsAvoidedFromThenOn(t *testing.T) {
	for complaint, want := range map[string]map[string]string{
		"Unsupported parameter: 'max_tokens'": {"max_tokens": "", "max_completion_tokens": "50", "temperature": "0"},
		"Temperature cannot be 0":             {"temperature": "", "max_tokens": "50"},

		"json_schema is unavailable": {"response_format": `{"type":"json_object"}`},
	} {
		t.Run(complaint, func(t *testing.T) {
			server := inTurn(answer(400, complaint), ok(okReply))
			client := connect(t, server, inference.Options{})
			for range 2 {
				if _, err := client.Complete(t.Context(), fullRequest); err != nil {
					t.Fatal(err)
				}
			}
			wantFields(t, server.requests()[1], want)
			wantFields(t, server.requests()[2], want)
		})
	}
}

func TestAServerThatRefusesEveryFormIsAskedOnceInEach(t *testing.T) {
	server := inTurn(answer(422, "max_tokens, temperature and response_format are all wrong"))
	_, err := connect(t, server, inference.Options{}).Complete(t.Context(), fullRequest)
	wantFault(t, err, inference.FaultServer)
	if got := len(server.requests()); got != 5 {
		t.Fatalf("%d requests, want the first, one for each of two parameters and two for the format", got)
	}
	wantFields(t, server.requests()[4], map[string]string{"response_format": ""})
}

func TestOnlyARefusalChangesTheDialect(t *testing.T) {
	for _, failure := range []http.HandlerFunc{
		answer(400, "maximum context length is 4096 tokens; lower max_tokens"),
		answer(429, "max_tokens counts towards your limit"),
	} {
		server := inTurn(failure, ok(okReply))
		client := connect(t, server, inference.Options{})
		for range 2 {
			_, _ = client.Complete(t.Context(), fullRequest) // only the overflow fails, and only once
		}
		wantFields(t, server.requests()[1], map[string]string{"max_tokens": "50"})
	}
}
