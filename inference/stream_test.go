package inference_test

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"testing"

	"github.com/orangu/orangu/inference"
)

const (
	stop = `{"choices":[{"finish_reason":"stop"}]}`
	done = "[DONE]"
)

func events(data ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range data {
			fmt.Fprintf(w, "data: %s\n\n", event)
		}
		_ = http.NewResponseController(w).Flush()
	}
}

func delta(members string) string { return `{"choices":[{"delta":{` + members + `}}]}` }

func says(text string) string { return delta(fmt.Sprintf(`"content":%q`, text)) }

// calls is a piece of a call. Its head holds the index and the id, where the server gives them.
func calls(head, name, arguments string) string {
	return delta(fmt.Sprintf(`"tool_calls":[{%s"function":{"name":%q,"arguments":%q}}]`, head, name, arguments))
}

func stream(t *testing.T, server http.Handler) (inference.Reply, error) {
	t.Helper()
	return connect(t, server, inference.Options{}).Stream(t.Context(), question, func(inference.Reply) {})
}

func TestAStreamShowsTheAnswerAsItGrowsAndNeverTheThought(t *testing.T) {
	server := events(says("<think>hm"), says("m</think>\n"), says("Yes"), says("."), stop, done)
	var shown []string
	reply, err := connect(t, server, inference.Options{}).Stream(t.Context(), question, func(soFar inference.Reply) {
		shown = append(shown, soFar.Content)
	})
	if reply.Reasoning != "hmm" || !slices.Equal(slices.Compact(shown), []string{"", "Yes", "Yes."}) {
		t.Errorf("got %+v and %v, shown as %q", reply, err, shown)
	}
}

func TestStreamedReplies(t *testing.T) {
	for name, test := range map[string]struct {
		server http.HandlerFunc
		want   inference.Reply
	}{
		"usage after the finish": {
			events(says("a"), stop, `{"choices":[],"usage":{"prompt_tokens":3}}`, done),
			inference.Reply{Content: "a", Finish: inference.FinishStop, Usage: inference.Usage{PromptTokens: 3}},
		},
		"thought under either name": {
			events(delta(`"reasoning":"a"`), delta(`"reasoning_content":"b"`), stop),
			inference.Reply{Reasoning: "ab", Finish: inference.FinishStop},
		},
		"a tag that is not at the start": {
			events(says("Use <think>"), stop),
			inference.Reply{Content: "Use <think>", Finish: inference.FinishStop},
		},
		"an end without a finish": {events(says("a")), inference.Reply{Content: "a"}},
		"all in one piece":        {ok(okReply), inference.Reply{Content: "ok", Finish: inference.FinishStop}},
	} {
		if got, err := stream(t, test.server); err != nil || !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v and %v", name, got, err)
		}
	}
}

func TestThePiecesOfCallsAreJoinedHoweverTheyAreNumbered(t *testing.T) {
	want := []inference.ToolCall{{ID: "x", Name: "f", Arguments: "{1}"}, {ID: "y", Name: "g", Arguments: "{2}"}}
	for name, pieces := range map[string][]string{
		"interleaved": {
			calls(`"index":0,"id":"x",`, "f", "{"), calls(`"index":1,"id":"y",`, "g", "{"),
			calls(`"index":0,`, "", "1}"), calls(`"index":1,`, "", "2}"),
		},
		"from one": {
			calls(`"index":1,"id":"x",`, "f", "{"), calls(`"index":1,`, "", "1}"),
			calls(`"index":2,"id":"y",`, "g", "{"), calls(`"index":2,`, "", "2}"),
		},
		"all as zero": {
			calls(`"index":0,"id":"x",`, "f", "{"), calls(`"index":0,`, "", "1}"),
			calls(`"index":0,"id":"y",`, "g", "{"), calls(`"index":0,`, "", "2}"),
		},
		"not at all": {
			calls(`"id":"x",`, "f", "{"), calls("", "", "1}"), calls(`"id":"y",`, "g", "{"), calls("", "", "2}"),
		},
		"with the name in each piece": {
			calls(`"index":0,"id":"x",`, "f", "{"), calls(`"index":0,"id":"x",`, "f", "1}"),
			calls(`"index":1,"id":"y",`, "g", "{2}"),
		},
	} {
		if got, err := stream(t, events(pieces...)); !slices.Equal(got.Calls, want) {
			t.Errorf("%s: got %+v and %v", name, got.Calls, err)
		}
	}
}

// Part of the reply has been shown by then, so none of these is repeated.
func TestAStreamThatGoesWrongIsAnError(t *testing.T) {
	for name, broken := range map[string]http.HandlerFunc{
		"no event":        events(),
		"an error event":  events(says("a"), `{"error":{"message":"oops"}}`, stop),
		"an event cut":    events(says("a"), `{"choices":[`, stop),
		"too many calls":  events(slices.Repeat([]string{calls("", "f", "{}")}, 65)...),
		"a broken socket": func(w http.ResponseWriter, r *http.Request) { events(says("a"))(w, r); hangUp(w, r) },
	} {
		t.Run(name, func(t *testing.T) {
			server := inTurn(broken)
			reply, err := stream(t, server)
			wantFault(t, err, inference.FaultServer)
			if reply.Finish != "" || len(server.requests()) != 1 {
				t.Errorf("got %+v after %d attempts", reply, len(server.requests()))
			}
		})
	}
}

func TestAStreamThatHasNotBegunIsAdaptedAndRepeated(t *testing.T) {
	server := inTurn(answer(400, "unknown field stream_options"), answer(502, ""), events(says("a"), stop))
	if reply, err := stream(t, server); reply.Content != "a" {
		t.Fatalf("got %+v and %v", reply, err)
	}
	wantFields(t, server.requests()[0], map[string]string{"stream_options": `{"include_usage":true}`})
	wantFields(t, server.requests()[2], map[string]string{"stream_options": "", "stream": "true"})
}
