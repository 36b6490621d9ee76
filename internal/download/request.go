package download

// This file makes one request, with its credentials and its time limits.

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"time"
)

const (
	defaultConnect = time.Minute
	defaultSilence = 5 * time.Minute
	maxRedirects   = 10
)

var errSilent = errors.New("it did not answer in time")

// get returns a successful response, whose body must be closed.
func (c Client) get(ctx context.Context, address string, header http.Header) (*http.Response, error) {
	connect, silence := cmp.Or(c.Connect, defaultConnect), cmp.Or(c.Silence, defaultSilence)
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(connect, func() { cancel(errSilent) })
	release := func() {
		timer.Stop()
		cancel(nil)
	}
	// One timer alternates between the connect and silence limits, because a redirect makes a new connection.
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { timer.Reset(connect) },
		GotConn: func(httptrace.GotConnInfo) { timer.Reset(silence) },
	})
	response, err := c.send(ctx, address, header)
	if err != nil {
		release()
		return nil, err
	}
	response.Body = &watchedBody{
		body: response.Body, ctx: ctx, host: response.Request.URL.Host,
		heard: func() { timer.Reset(silence) }, release: release,
	}
	return response, nil
}

func (c Client) send(ctx context.Context, address string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || !IsHTTP(request.URL) {
		return nil, ErrAddress
	}
	request.Header = header
	c.authorize(request)
	host := request.URL.Host
	client := &http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return errors.New("too many redirects")
		}
		host = next.URL.Host
		c.authorize(next)
		// Referer would reveal the previous URL, including any token in its path.
		next.Header.Del("Referer")
		return nil
	}}
	response, err := client.Do(request)
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		return nil, &UnreachableError{Host: host, Err: cmp.Or(context.Cause(ctx), withAddress.Err)}
	}
	if err != nil || response.StatusCode < 300 {
		return response, err
	}
	defer response.Body.Close()
	return nil, &StatusError{Host: host, Code: response.StatusCode}
}

// IsHTTP reports whether the address is an http or https URL with a host.
func IsHTTP(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}

// authorize is stricter than net/http, which would pass credentials on to a subdomain or another port.
func (c Client) authorize(request *http.Request) {
	request.Header.Del("Authorization")
	own, err := url.Parse(c.Origin)
	if c.Authorization != "" && err == nil && originOf(own) == originOf(request.URL) {
		request.Header.Set("Authorization", c.Authorization)
	}
}

func originOf(address *url.URL) string {
	port := address.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[address.Scheme]
	}
	return address.Scheme + "://" + strings.ToLower(address.Hostname()) + ":" + port
}

// watchedBody restarts the limit on silence whenever bytes arrive.
type watchedBody struct {
	body           io.ReadCloser
	ctx            context.Context
	host           string
	heard, release func()
}

func (b *watchedBody) Read(buffer []byte) (int, error) {
	read, err := b.body.Read(buffer)
	b.heard()
	if err != nil && errors.Is(context.Cause(b.ctx), errSilent) {
		err = &UnreachableError{Host: b.host, Err: errSilent}
	}
	return read, err
}

func (b *watchedBody) Close() error {
	defer b.release()
	return b.body.Close()
}
