package bundled

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync"
	"time"

	"github.com/orangu/orangu/inference/server"
)

// Endpoint is the address to use with a Transport.
const Endpoint = "http://localhost"

const (
	// maxStarts keeps an engine that always crashes from loading its model again for every request.
	maxStarts = 4
	// exitGrace lets a child whose connection has broken end by itself, so that we learn why.
	exitGrace = time.Second
)

var errClosed = errors.New("the engine has been closed")

// Transport starts the engine on the first request, and again after a crash. It is safe for concurrent use.
type Transport struct {
	// Settings are read each time that the engine starts.
	Settings server.Settings

	// argument replaces engineArgument in tests, whose child serves a stand-in.
	argument string

	mu     sync.Mutex
	engine *process
	starts int
	closed bool
}

// RoundTrip reports a crash as a server's error. It must not look like an
// outage, since a change's own content may have brought it about.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	engine, err := t.running()
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close() // a RoundTripper must, even if it sends nothing
		}
		return serverError(err), nil
	}
	// Only an http.Transport reports its connections. Without this report, a client would take a request that
	// timed out for one that reached no server.
	if trace := httptrace.ContextClientTrace(request.Context()); trace != nil && trace.GotConn != nil {
		trace.GotConn(httptrace.GotConnInfo{Conn: engine.socket})
	}
	response, err := engine.conn.RoundTrip(request)
	if err == nil || request.Context().Err() != nil {
		return response, err
	}
	return serverError(engine.stop(exitGrace)), nil
}

// running gives the engine, which it starts if there is none or the last has ended.
func (t *Transport) running() (*process, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil, errClosed
	}
	if t.engine != nil {
		if t.engine.conn.Err() == nil {
			return t.engine, nil
		}
		cause := t.engine.stop(exitGrace)
		if t.starts >= maxStarts {
			return nil, cause
		}
	}
	t.starts++
	engine, err := start(cmp.Or(t.argument, engineArgument), t.Settings)
	if err != nil {
		return nil, err
	}
	t.engine = engine
	return engine, nil
}

// Close ends the engine and waits until it has gone. Open requests and later ones fail.
func (t *Transport) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
	if t.engine != nil {
		_ = t.engine.stop(0) // it says only that we killed it
	}
}

func serverError(cause error) *http.Response {
	body, _ := json.Marshal(map[string]string{"error": cause.Error()}) // a string always encodes
	return &http.Response{
		StatusCode: http.StatusInternalServerError,
		Header:     http.Header{},
		Body:       io.NopCloser(bytes.NewReader(body)),
	}
}
