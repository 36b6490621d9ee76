package inference_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/orangu/orangu/inference"
)

func TestOnlyACompleteScoreIsAReply(t *testing.T) {
	request := inference.ScoreRequest{Continuations: []inference.Continuation{
		{Text: "abcd", Spans: []inference.Span{{Start: 1, End: 3}}, MaxTokens: 1},
	}}
	result := func(tokens string) string {
		return `{"results":[{"finish_reason":"length","tokens":[` + tokens + `]}]}`
	}
	for body, whole := range map[string]bool{
		result(`{"start":0,"end":2,"logprob":-1},{"start":2,"end":4}`): true,
		result(`{"start":0,"end":2}`):                                  false,
		result(`{"start":0,"end":5}`):                                  false,
		result(`{"start":-1,"end":4}`):                                 false,
		result(`{"start":2,"end":4},{"start":0,"end":2}`):              false,
		result(`{"start":0,"end":4,"logprob":1}`):                      false,
		`{"results":[{"tokens":[{"start":0,"end":4}]}]}`:               false,
		`{"results":[]}`:                                               false,
		`<html>`:                                                       false,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/v1/score" || r.Header.Get("Authorization") != "Bearer secret-key" {
				w.WriteHeader(http.StatusUnauthorized)
			}
			_, _ = io.WriteString(w, body)
		}))
		client, err := inference.NewClient(inference.Options{Endpoint: server.URL, APIKey: "secret-key"})
		if err != nil {
			t.Fatal(err)
		}
		_, err = client.Score(t.Context(), request)
		server.Close()
		failure, failed := errors.AsType[*inference.Error](err)
		if whole && err != nil || !whole && (!failed || failure.Fault != inference.FaultGarbled) {
			t.Errorf("%s: got %v", body, err)
		}
	}
}
