package inference

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"regexp"
	"sync/atomic"
	"time"
)

const (
	maxResponseBytes = 16 << 20
	connectTimeout   = 5 * time.Second
)

var (
	streamType          = regexp.MustCompile(`^(text/event-stream|application/x-ndjson)`)
	errResponseTooLarge = fmt.Errorf("the response is over %d MiB", maxResponseBytes>>20)
)

func newTransport() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: 2 * connectTimeout,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 64,
		// This is shorter than llama-server's keep-alive, so that no connection is reused just as the server closes it.
		IdleConnTimeout: 2 * time.Second,
	}
}

// exchange is one HTTP round trip under go-openai. It adds the fields that the
// library drops or lacks, and keeps what the library throws away.
type exchange struct {
	client *http.Client
	extra  map[string]json.RawMessage
	// streams makes Do return a streaming response without reading its body.
	streams bool

	sent, received []byte
	connected      atomic.Bool
	status         int
	header         http.Header
}

// Do implements openai.HTTPDoer.
func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		if err := e.extend(request); err != nil {
			return nil, err
		}
	}
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { e.connected.Store(true) }}
	response, err := e.client.Do(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	if err != nil {
		return nil, err
	}
	if e.streams && response.StatusCode == http.StatusOK && streamType.MatchString(response.Header.Get("Content-Type")) {
		return response, nil
	}
	defer response.Body.Close()
	e.received, err = io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	if err != nil {
		return nil, err
	}
	e.status, e.header = response.StatusCode, response.Header
	if len(e.received) > maxResponseBytes {
		return nil, errResponseTooLarge
	}
	replay := *response
	replay.Body = io.NopCloser(bytes.NewReader(e.received))
	return &replay, nil
}

func (e *exchange) extend(request *http.Request) error {
	var fields map[string]json.RawMessage
	if err := json.NewDecoder(request.Body).Decode(&fields); err != nil {
		return err
	}
	maps.Copy(fields, e.extra)
	body, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	e.sent = body
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.ContentLength = int64(len(body))
	request.Body, err = request.GetBody()
	return err
}
