package forge

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"golang.org/x/time/rate"

	"github.com/orangu/orangu/internal/retry"
)

const (
	maxAttempts = 4
	firstPause  = 500 * time.Millisecond
	longestWait = 90 * time.Second
	// GitHub allows 80 content-creating requests a minute. The burst plus one minute's refill stays under that.
	writeBurst      = 40
	writesPerMinute = 38
)

type readOnlyKey struct{}

// ReadOnly marks the requests made under ctx as safe to repeat, as a GraphQL query is.
func ReadOnly(ctx context.Context) context.Context {
	return context.WithValue(ctx, readOnlyKey{}, true)
}

// transport restricts HTTP requests to the forge's own host, and respects its rate limits.
type transport struct {
	origins []string
	next    http.RoundTripper
	writes  *rate.Limiter
}

// Transport returns a transport that sends requests only to the address's own hosts, whatever a link or a redirect
// says. It retries a write only after a rate limit response, which shows that the write was not carried out.
func (a Address) Transport() http.RoundTripper {
	next := &http.Transport{Proxy: http.ProxyFromEnvironment, ResponseHeaderTimeout: time.Minute, TLSHandshakeTimeout: 10 * time.Second, ForceAttemptHTTP2: true}
	t := &transport{next: next, writes: rate.NewLimiter(rate.Every(time.Minute/writesPerMinute), writeBurst)}
	if a.Platform == GitLab || a.Platform == Gitea {
		t.writes.SetLimit(rate.Inf) // each site sets its own limits, and names them in a 429
	}
	for _, address := range []string{a.API, a.GraphQL} {
		if parsed, err := url.Parse(address); err == nil {
			t.origins = append(t.origins, parsed.Scheme+"://"+parsed.Host)
		}
	}
	return t
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if origin := request.URL.Scheme + "://" + request.URL.Host; !slices.Contains(t.origins, origin) {
		return nil, &StatusError{http.StatusMisdirectedRequest, fmt.Sprintf("the forge points to %s, which is not its own address", origin)}
	}
	reads := request.Method == http.MethodGet || ctx.Value(readOnlyKey{}) != nil
	body, err := readBody(request)
	if err != nil {
		return nil, err
	}
	attempts := 0
	return retry.Do(ctx, retry.Pauses{First: firstPause, Longest: longestWait}, func() (*http.Response, error) {
		if !reads {
			if err := t.writes.Wait(ctx); err != nil {
				return nil, err
			}
		}
		attempts++
		attempt := request.Clone(ctx)
		attempt.Body = body()
		response, err := t.next.RoundTrip(attempt)

		wait, limited := limitedFor(response)
		broken := err != nil || response.StatusCode >= http.StatusInternalServerError
		// A write that broke may have been carried out, and repeating it would post a comment twice.
		repeatable := limited || reads && broken
		if !repeatable || attempts == maxAttempts || wait > longestWait {
			return response, err
		}
		if response != nil {
			_ = response.Body.Close() // the error response is not needed
		}
		return nil, retry.Again{NotBefore: wait}
	})
}

func readBody(request *http.Request) (func() io.ReadCloser, error) {
	if request.Body == nil || request.Body == http.NoBody {
		return func() io.ReadCloser { return nil }, nil
	}
	defer request.Body.Close()
	data, err := io.ReadAll(request.Body)
	return func() io.ReadCloser { return io.NopCloser(bytes.NewReader(data)) }, err
}

// limitedFor reports whether a response is a rate limit, and how long to wait. GitHub sends some rate limits as 403.
func limitedFor(response *http.Response) (time.Duration, bool) {
	if response == nil || response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusForbidden {
		return 0, false
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if reset, err := strconv.ParseInt(response.Header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && response.Header.Get("X-Ratelimit-Remaining") == "0" {
		return time.Until(time.Unix(reset, 0)), true
	}
	return 0, response.StatusCode == http.StatusTooManyRequests
}
