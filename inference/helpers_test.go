package inference_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/orangu/orangu/inference"
)

const okReply = `{"choices":[{"message":{"content":"ok"},"finish_reason":"stop"}]}`

var question = inference.Request{Messages: []inference.Message{{Role: inference.User, Content: "Hello"}}}

// fields is the top level of a request's body.
type fields map[string]json.RawMessage

// script answers each request with its next handler, and all further ones with its last.
type script struct {
	answers []http.HandlerFunc

	mu       sync.Mutex
	received []fields
}

func inTurn(answers ...http.HandlerFunc) *script { return &script{answers: answers} }

func (s *script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body fields
	if r.Body != nil {
		text, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(text, &body) // a GET has none
	}
	s.mu.Lock()
	answer := s.answers[min(len(s.received), len(s.answers)-1)]
	s.received = append(s.received, body)
	s.mu.Unlock()
	answer(w, r)
}

func (s *script) requests() []fields {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.received
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func ok(body string) http.HandlerFunc { return answer(http.StatusOK, body) }

// withHeaders takes names and values in turn.
func withHeaders(next http.HandlerFunc, pairs ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for pair := range slices.Chunk(pairs, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		next(w, r)
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func newClient(t *testing.T, options inference.Options) *inference.Client {
	t.Helper()
	client, err := inference.NewClient(options)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// connect starts a server, and returns a client for it whose pauses are too short to matter.
func connect(t *testing.T, handler http.Handler, options inference.Options) *inference.Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	options.Endpoint = server.URL
	options.Backoff = cmp.Or(options.Backoff, time.Microsecond)
	return newClient(t, options)
}

// inMemory is a transport that calls a handler. It needs no socket, so it can run on synctest's clock.
type inMemory struct{ http.Handler }

func (m inMemory) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	m.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

// absent is a transport that never gets a connection.
type absent struct{}

func (absent) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("connection refused")
}

func through(t *testing.T, transport http.RoundTripper) *inference.Client {
	t.Helper()
	return newClient(t, inference.Options{Endpoint: "http://model.test", Model: "m", Transport: transport})
}

func wantFault(t *testing.T, err error, want inference.Fault) inference.Error {
	t.Helper()
	failure, typed := errors.AsType[*inference.Error](err)
	if !typed || failure.Fault != want {
		t.Fatalf("got %#v, want fault %d", err, want)
	}
	return *failure
}
