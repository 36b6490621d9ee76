package bundled

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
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
	// Outside, when set, runs the model in place of our own engine.
	Outside *Outside
	// Warn, when set, is told why the engine has ended before it is started again.
	Warn func(message string)

	// argument replaces engineArgument in tests, whose child serves a fake engine.
	argument string

	mu     sync.Mutex
	engine engine
	starts int
	closed bool
}

// engine is a child that answers requests.
type engine interface {
	roundTrip(*http.Request) (*http.Response, error)
	isRunning() bool
	// stop waits up to grace for the child to exit, kills it otherwise, and returns how it ended.
	stop(grace time.Duration) error
}

// Start starts the engine now, and not on the first request. An [Outside] has then loaded its model.
func (t *Transport) Start(ctx context.Context) error {
	_, err := t.running(ctx)
	return err
}

// RoundTrip reports a crash as a server error (status 500). A crash must not look like an outage, which a team may let
// through its gate, since the change under review may have caused it.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	engine, err := t.running(request.Context())
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close() // a RoundTripper must, even if it sends nothing
		}
		return serverError(err), nil
	}
	response, err := engine.roundTrip(request)
	if err == nil || request.Context().Err() != nil {
		return response, err
	}
	return serverError(engine.stop(exitGrace)), nil
}

// running returns the engine, starting it first if it has not started or has exited.
func (t *Transport) running(ctx context.Context) (engine, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil, errClosed
	}
	if t.engine != nil {
		if t.engine.isRunning() {
			return t.engine, nil
		}
		cause := t.engine.stop(exitGrace)
		if t.starts >= maxStarts {
			return nil, cause
		}
		if t.Warn != nil {
			t.Warn(fmt.Sprintf("restart %d of %d, as %v", t.starts, maxStarts-1, cause))
		}
	}
	t.starts++
	started, err := t.start(ctx)
	if err != nil {
		return nil, err
	}
	t.engine = started
	return started, nil
}

func (t *Transport) start(ctx context.Context) (engine, error) {
	if t.Outside != nil {
		return t.Outside.start(ctx)
	}
	return start(cmp.Or(t.argument, engineArgument), t.Settings)
}

// Close stops the engine and waits for it to exit. Open requests and later ones fail.
func (t *Transport) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
	if t.engine != nil {
		_ = t.engine.stop(0) // the error says only that we killed it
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
