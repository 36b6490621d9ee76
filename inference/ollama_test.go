package inference_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
)

// ollama serves the model "m", which can hold this many tokens. It returns the body of the last chat request.
func ollama(t *testing.T, longest int, options inference.Options, chat http.HandlerFunc) (*inference.Client, *string) {
	t.Helper()
	var sent string
	routes := http.NewServeMux()
	routes.Handle("GET /api/tags", ok(`{"models":[{"name":"m:latest","digest":"d"}]}`))
	routes.Handle("GET /api/ps", ok(`{"models":[{"name":"m:latest","context_length":4096}]}`))
	routes.Handle("POST /api/show", ok(fmt.Sprintf(
		`{"model_info":{"llama.rope.scaling.original_context_length":1,"llama.context_length":%d}}`, longest)))
	routes.HandleFunc("POST /api/chat", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent = string(body)
		chat(w, r)
	})
	options.Model = "m"
	client := connect(t, routes, options)
	if _, err := client.Discover(t.Context()); err != nil {
		t.Fatal(err)
	}
	return client, &sent
}

func TestOllamaIsToldHowMuchToHoldAndNotToCut(t *testing.T) {
	const reply = `{"model":"m","message":{"content":"a"},"done_reason":"stop","prompt_eval_count":9,"eval_count":1}`
	for _, test := range []struct{ longest, configured, want int }{
		{131072, 0, 16384}, {8192, 0, 8192}, {131072, 2048, 2048}, {8192, 32768, 8192},
	} {
		client, sent := ollama(t, test.longest, inference.Options{ContextSize: test.configured}, ok(reply))
		got, err := client.Complete(t.Context(), question)
		want := inference.Reply{
			Content: "a", Finish: inference.FinishStop, Model: "m",
			Usage: inference.Usage{PromptTokens: 9, CompletionTokens: 1},
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
		for _, field := range []string{`"truncate":false`, `"shift":false`, fmt.Sprintf(`"num_ctx":%d,`, test.want)} {
			if !strings.Contains(*sent, field) {
				t.Errorf("%+v: %s lacks %s", test, *sent, field)
			}
		}
	}
}

func TestOllamasRefusalOfALongPromptIsAnOverflow(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusBadRequest} {
		client, _ := ollama(t, 8192, inference.Options{}, answer(status, `{"error":"the input length exceeds the context length"}`))
		_, err := client.Complete(t.Context(), question)
		if failure, ok := errors.AsType[*inference.Error](err); !ok || failure.Fault != inference.FaultOverflow {
			t.Errorf("with status %d: %v", status, err)
		}
	}
}

func TestOllamaStreamsTextAndCalls(t *testing.T) {
	client, sent := ollama(t, 8192, inference.Options{}, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/x-ndjson")
		fmt.Fprintln(w, `{"message":{"content":"Let me "}}`)
		fmt.Fprintln(w, `{"message":{"content":"see.","tool_calls":[{"function":{"name":"f","arguments":{"a":1}}}]}}`)
		fmt.Fprintln(w, `{"done":true,"done_reason":"stop"}`)
	})
	earlier := inference.Message{Role: inference.Assistant, Calls: []inference.ToolCall{{Name: "g", Arguments: `{"b":2}`}}}
	request := inference.Request{
		Messages: []inference.Message{earlier}, Tools: []inference.Tool{{Name: "f", Parameters: json.RawMessage("{}")}},
	}
	var grown []string
	got, err := client.Stream(t.Context(), request, func(reply inference.Reply) { grown = append(grown, reply.Content) })
	if err != nil || grown[0] != "Let me " || got.Content != "Let me see." || got.Finish != inference.FinishStop ||
		!reflect.DeepEqual(got.Calls, []inference.ToolCall{{Name: "f", Arguments: `{"a":1}`}}) {
		t.Errorf("got %+v after %q, %v", got, grown, err)
	}
	if !strings.Contains(*sent, `"arguments":{"b":2}`) || !strings.Contains(*sent, `"tools":[`) {
		t.Errorf("sent %s", *sent)
	}
}
