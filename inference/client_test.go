package inference_test

import (
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/secrets"
)

func TestAPIBase(t *testing.T) {
	for endpoint, want := range map[string]string{
		"http://Model.test:8080/":               "http://model.test:8080/v1",
		"http://model.test/v1/":                 "http://model.test/v1",
		"http://model.test/v1/chat/completions": "http://model.test/v1",
		"https://model.test/v1beta/openai":      "https://model.test/v1beta/openai",
		"https://model.test/vendor#top":         "https://model.test/vendor/v1",
	} {
		if got, err := inference.APIBase(" " + endpoint + "\n"); got != want {
			t.Errorf("%q gives %q and %v, want %q", endpoint, got, err, want)
		}
	}
	for _, endpoint := range []string{"", "m.test:8080", "ftp://u:secret@m.test", "http://m.test?k=secret"} {
		if _, err := inference.APIBase(endpoint); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %v", endpoint, err)
		}
	}
}

func TestCompleteReadsTheFullReply(t *testing.T) {
	client := connect(t, ok(`{"choices":[{"finish_reason":"length",
		"message":{"content":"a","reasoning_content":"b","refusal":"c",
			"tool_calls":[{"id":"1","function":{"name":"f","arguments":"{}"}}]},
		"index":0}],
		"usage":{"prompt_tokens":9,"completion_tokens":1,"prompt_tokens_details":{"cached_tokens":4}}}`),
		inference.Options{})
	got, err := client.Complete(t.Context(), question)
	want := inference.Reply{
		Content: "a", Reasoning: "b", Refusal: "c", Finish: inference.FinishLength,
		Usage: inference.Usage{PromptTokens: 9, CachedTokens: 4, CompletionTokens: 1},
		Calls: []inference.ToolCall{{ID: "1", Name: "f", Arguments: "{}"}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestAKeyThatTheServerEchoesIsNeverShown(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		answer(http.StatusUnauthorized, "bad "+r.Header.Get("Authorization"))(w, r)
	}
	var recorded string
	client := connect(t, http.HandlerFunc(echo), inference.Options{
		APIKey: "sk-secret",
		Record: func(_ string, _, response []byte) { recorded = string(response) },
	})
	_, err := client.Complete(t.Context(), question)
	const want = "bad Bearer " + secrets.Mask
	if !strings.Contains(wantFault(t, err, inference.FaultUnauthorized).Message, want) || recorded != want {
		t.Errorf("the error is %q, and the record %q", err, recorded)
	}
}

func TestAPasswordInTheEndpointIsNeverShown(t *testing.T) {
	client := newClient(t, inference.Options{Endpoint: "http://user:secret@model.test", Transport: absent{}})
	_, err := client.Complete(t.Context(), question)
	message := wantFault(t, err, inference.FaultUnreachable).Message
	if message != "cannot reach http://model.test (connection refused)" {
		t.Error(message)
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := inTurn(ok(okReply))
	other := httptest.NewServer(elsewhere)
	defer other.Close()
	client := connect(t, http.RedirectHandler(other.URL, http.StatusTemporaryRedirect), inference.Options{})
	_, err := client.Complete(t.Context(), question)
	if !wantFault(t, err, inference.FaultServer).Lasting || len(elsewhere.requests()) > 0 {
		t.Errorf("got %#v, and the other server got %v", err, elsewhere.requests())
	}
}
