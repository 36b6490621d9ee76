package inference_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
)

func TestAModelThatThinksGetsRoomForIt(t *testing.T) {
	thought := func(message, usage string) http.HandlerFunc {
		return ok(`{"choices":[{"message":{` + message + `},"finish_reason":"length"}],"usage":{` + usage + `}}`)
	}
	for name, test := range map[string]struct {
		options inference.Options
		first   http.HandlerFunc
		want    map[string]string
	}{
		"one that does not": {first: ok(okReply), want: map[string]string{"max_tokens": "50", "reasoning_effort": ""}},
		"by its name": {
			inference.Options{Model: "gpt-5-mini"}, ok(okReply),
			map[string]string{"max_completion_tokens": "8242", "max_tokens": "", "temperature": ""},
		},
		"by the setting": {
			inference.Options{Effort: "high"}, ok(okReply),
			map[string]string{"max_tokens": "8242", "reasoning_effort": `"high"`},
		},
		"told not to": {
			inference.Options{Model: "gpt-5.1", Effort: inference.NoEffort}, ok(okReply),
			map[string]string{"max_completion_tokens": "50", "reasoning_effort": `"none"`},
		},
		"in a small window": {
			inference.Options{Effort: "low", ContextSize: 4000, Native: true}, ok(okReply),
			map[string]string{"max_tokens": "1050", "chat_template_kwargs": `{"enable_thinking":true,"reasoning_effort":"low"}`},
		},
		"one that refuses the setting": {
			inference.Options{Effort: "low"}, answer(400, "Unsupported parameter: 'reasoning_effort'"),
			map[string]string{"reasoning_effort": ""},
		},
		"by its thoughts": {first: thought(`"reasoning":"Hm"`, ""), want: map[string]string{"max_tokens": "8242"}},
		"by its count": {
			first: thought("", `"completion_tokens_details":{"reasoning_tokens":50}`),
			want:  map[string]string{"max_tokens": "8242"},
		},
		"by its total": {
			first: thought("", `"prompt_tokens":5,"completion_tokens":0,"total_tokens":55`),
			want:  map[string]string{"max_tokens": "8242"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := inTurn(test.first, ok(okReply))
			client := connect(t, server, test.options)
			for range 2 {
				if _, err := client.Complete(t.Context(), fullRequest); err != nil {
					t.Fatal(err)
				}
			}
			wantFields(t, server.requests()[1], test.want)
		})
	}
}

func TestSignaturesGoBackWithTheCalls(t *testing.T) {
	const signed = `"extra_content":{"google":{"thought_signature":"c2ln"}}`
	const encrypted = `{"type":"reasoning.encrypted","data":"ZW5j"}`
	stream := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		ok(`data: {"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","text":"Hm"},`+encrypted+`]}}]}`+
			"\n\n"+`data: {"choices":[{"delta":{"tool_calls":[{"id":"1","function":{"name":"read","arguments":"{}"},`+
			signed+`}]},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")(w, r)
	}
	server := inTurn(stream, answer(400, "unknown field extra_content"), ok(okReply))
	client := connect(t, server, inference.Options{})
	reply, err := client.Stream(t.Context(), question, func(inference.Reply) {})
	if err != nil {
		t.Fatal(err)
	}
	next := inference.Request{Messages: []inference.Message{
		{Role: inference.Assistant, Calls: reply.Calls, Signature: reply.Signature},
		{Role: inference.ToolRole, CallID: "1", Content: "text"},
	}}
	if _, err := client.Stream(t.Context(), next, func(inference.Reply) {}); err != nil {
		t.Fatal(err)
	}
	sent := string(server.requests()[1]["messages"])
	if !strings.Contains(sent, signed) || !strings.Contains(sent, `"reasoning_details":[`+encrypted+`]`) {
		t.Errorf("sent %s", sent)
	}
	// A conversation may go on with another server, which has no use for them.
	if sent := string(server.requests()[2]["messages"]); strings.Contains(sent, "c2ln") || !strings.Contains(sent, "read") {
		t.Errorf("after the refusal, sent %s", sent)
	}
}

func TestAModelThatTakesToolsOnlyWithoutThinking(t *testing.T) {
	server := inTurn(answer(400, "Function tools with reasoning_effort are not supported here"), ok(okReply))
	client := connect(t, server, inference.Options{Effort: "high"})
	withTools := question
	withTools.Tools = []inference.Tool{{Name: "read"}}
	for _, request := range []inference.Request{withTools, question} {
		if _, err := client.Complete(t.Context(), request); err != nil {
			t.Fatal(err)
		}
	}
	wantFields(t, server.requests()[1], map[string]string{"reasoning_effort": `"none"`})
	wantFields(t, server.requests()[2], map[string]string{"reasoning_effort": `"high"`})
}

func TestReasoningGoesBackOnlyToAServerThatDemandsIt(t *testing.T) {
	const key = "key-of-the-user"
	for _, signature := range []string{"", "[1]"} {
		server := inTurn(answer(400, "The `reasoning_content` in the thinking mode must be passed back to the API."), ok(okReply))
		request := inference.Request{Messages: []inference.Message{
			{Role: inference.Assistant, Content: "From an older conversation"},
			{Role: inference.User, Content: "Go on"},
			{Role: inference.Assistant, Calls: []inference.ToolCall{{ID: "1"}}, Reasoning: "Hm, " + key, Signature: signature},
		}}
		if _, err := connect(t, server, inference.Options{APIKey: key}).Stream(t.Context(), request, func(inference.Reply) {}); err != nil {
			t.Fatal(err)
		}
		if first := string(server.requests()[0]["messages"]); strings.Contains(first, "Hm") {
			t.Errorf("unasked, sent %s", first)
		}
		sent := string(server.requests()[1]["messages"])
		if strings.Count(sent, `"reasoning_content"`) != 2 || !strings.Contains(sent, `"reasoning_content":"Hm, `) || strings.Contains(sent, key) {
			t.Errorf("sent %s", sent)
		}
	}
}
