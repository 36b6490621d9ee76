// Package server offers the bundled engine over HTTP, in the shapes of
// OpenAI's API and of llama-server's own routes.
package server

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"github.com/orangu/orangu/inference/engine"
)

// Limits on what clients may ask.
const (
	MaxBodyBytes = 2 << 20
	// MaxRequests counts those that run and those that wait.
	MaxRequests = 64
	ioTimeout   = time.Minute
)

// Server answers 503 until it is given its models.
type Server struct {
	apiKey  string
	models  atomic.Pointer[Models]
	places  chan struct{}
	handler http.Handler
}

// New makes a server. With no API key, it answers only requests whose Host is localhost or a loopback address.
func New(apiKey string) *Server {
	s := &Server{apiKey: apiKey, places: make(chan struct{}, MaxRequests)}
	routes := http.NewServeMux()
	for pattern, route := range map[string]route{
		"POST /v1/chat/completions": s.queued(chat),
		"POST /v1/embeddings":       s.queued(embeddings),
		"POST /v1/score":            s.queued(score),
		"POST /tokenize":            s.queued(tokenize),
		"GET /v1/models":            listModels,
		"GET /health":               health,
		"GET /props":                props,
		"GET /slots":                slots,
		"GET /metrics":              metrics,
		"/":                         func(http.ResponseWriter, *http.Request, *Models) error { return errNotFound },
	} {
		routes.Handle(pattern, s.guarded(route))
	}
	s.handler = http.NewCrossOriginProtection().Handler(routes)
	return s
}

// Offer starts answering with these models.
func (s *Server) Offer(models *Models) { s.models.Store(models) }

// Serve answers until ctx ends, and then lets the open requests finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	web := &http.Server{Handler: s.handler, ReadHeaderTimeout: ioTimeout, Protocols: new(http.Protocols)}
	web.Protocols.SetHTTP1(true)
	web.Protocols.SetUnencryptedHTTP2(true)
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return web.Shutdown(context.WithoutCancel(ctx))
	}
}

// IsLoopback reports whether an address, with or without its port, stays on this machine.
func IsLoopback(address string) bool {
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	ip, err := netip.ParseAddr(strings.Trim(address, "[]"))
	return strings.EqualFold(address, "localhost") || err == nil && ip.IsLoopback()
}

// route answers a request, or returns an error without having written anything.
type route func(w http.ResponseWriter, r *http.Request, models *Models) error

func (s *Server) guarded(answer route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var err error
		switch models := s.models.Load(); {
		case !s.authorised(r):
			err = errUnauthorised
		case models == nil:
			err = errLoading
		default:
			err = answer(w, r, models)
		}
		if err != nil {
			problem := problemFor(err)
			if problem.Code == http.StatusTooManyRequests {
				w.Header().Set("Retry-After", "5")
			}
			writeJSON(w, problem.Code, problemBody{problem})
		}
	}
}

func (s *Server) authorised(r *http.Request) bool {
	if s.apiKey == "" {
		// Checking Host prevents DNS rebinding, in which a web page reaches loopback under its own domain name.
		return IsLoopback(r.Host)
	}
	return r.URL.Path == "/health" || subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.apiKey)) == 1
}

func (s *Server) queued(answer route) route {
	return func(w http.ResponseWriter, r *http.Request, models *Models) error {
		select {
		case s.places <- struct{}{}:
			defer func() { <-s.places }()
			return answer(w, r, models)
		default:
			return errBusy
		}
	}
}

func readJSON[T any](w http.ResponseWriter, r *http.Request) (T, error) {
	var request T
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(ioTimeout)) // net/http's own writers all support it
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return request, errTooLarge
	}
	_ = control.SetReadDeadline(time.Time{})
	if err == nil {
		err = json.Unmarshal(body, &request)
	}
	if err != nil {
		return request, invalid("the body cannot be read: %v", err)
	}
	return request, nil
}

// A failed write means that the client has gone, which ends the request's context.
func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(ioTimeout))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// problem is an error in llama-server's shape.
type problem struct {
	Code         int    `json:"code"`
	Message      string `json:"message"`
	Type         string `json:"type"`
	PromptTokens int    `json:"n_prompt_tokens,omitempty"`
	Context      int    `json:"n_ctx,omitempty"`
}

type problemBody struct {
	Error *problem `json:"error"`
}

func (p *problem) Error() string { return p.Message }

var (
	errNotFound     = &problem{Code: 404, Type: "not_found_error", Message: "no such route"}
	errLoading      = &problem{Code: 503, Type: "unavailable_error", Message: "Loading model"}
	errBusy         = &problem{Code: 429, Type: "unavailable_error", Message: fmt.Sprintf("%d requests are open already", MaxRequests)}
	errTooLarge     = &problem{Code: 413, Type: "invalid_request_error", Message: fmt.Sprintf("the body is over %d MiB", MaxBodyBytes>>20)}
	errUnauthorised = &problem{Code: 401, Type: "authentication_error", Message: "a valid API key is needed; a server without one answers only as localhost"}
	errNoChat       = &problem{Code: 501, Type: "not_supported_error", Message: "no chat model is loaded; start the server with --model"}
	errNoEmbedding  = &problem{Code: 501, Type: "not_supported_error", Message: "no embedding model is loaded; start the server with --embedding-model"}
)

func invalid(format string, args ...any) *problem {
	return &problem{Code: http.StatusBadRequest, Type: "invalid_request_error", Message: fmt.Sprintf(format, args...)}
}

func problemFor(err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	if overflow, ok := errors.AsType[*engine.OverflowError](err); ok {
		return &problem{Code: http.StatusBadRequest, Type: "exceed_context_size_error", Message: err.Error(), PromptTokens: overflow.Tokens, Context: overflow.Context}
	}
	return &problem{Code: http.StatusInternalServerError, Type: "server_error", Message: err.Error()}
}
