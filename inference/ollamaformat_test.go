package inference_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/orangu/orangu/inference"
)

func TestRequestsMoveToGenerateOnceOllamaSkipsAFormat(t *testing.T) {
	const valid = `{"words":[],"amount":1}`
	request := boundedRequest
	request.Messages = []inference.Message{{Role: inference.System, Content: "Rules"}, {Role: inference.User, Content: "Code"}}
	for name, test := range map[string]struct {
		capability, thinking, content string
		effort                        inference.Effort
		moves                         bool
	}{
		"prose":                      {capability: "thinking", content: "Looks fine.", moves: true},
		"other JSON":                 {capability: "thinking", content: `{"ok":true}`, effort: inference.NoEffort, moves: true},
		"a valid reply":              {capability: "thinking", content: valid},
		"a model that thinks anyway": {capability: "thinking", thinking: "Hm", content: "{"},
		"one that is asked to":       {capability: "thinking", content: "{", effort: "low"},
		"one that cannot":            {capability: "tools", content: "{"},
	} {
		t.Run(name, func(t *testing.T) {
			generate := inTurn(ok(fmt.Sprintf(`{"response":%q,"done_reason":"stop"}`, valid)))
			routes := http.NewServeMux()
			routes.Handle("/api/tags", ok(`{"models":[]}`))
			routes.Handle("/api/show", ok(fmt.Sprintf(`{"model_info":{"a.context_length":8192},"capabilities":[%q]}`, test.capability)))
			routes.Handle("/api/chat", ok(fmt.Sprintf(`{"message":{"content":%q,"thinking":%q}}`, test.content, test.thinking)))
			routes.Handle("/api/generate", generate)
			client := connect(t, routes, inference.Options{Model: "m", Effort: test.effort})
			if _, err := client.Discover(t.Context()); err != nil {
				t.Fatal(err)
			}
			want := func(request inference.Request, content string) {
				t.Helper()
				if reply, err := client.Complete(t.Context(), request); err != nil || reply.Content != content {
					t.Fatalf("got %+v, %v, want %q", reply, err, content)
				}
			}
			want(request, test.content)
			want(question, test.content)
			if !test.moves {
				want(request, test.content)
				return
			}
			want(request, valid)
			wantFields(t, generate.requests()[0], map[string]string{
				"system": `"Rules"`, "prompt": `"Code"`, "messages": "", "format": string(request.Schema.JSON),
				"think": "false", "truncate": "false", "shift": "false",
			})
		})
	}
}
