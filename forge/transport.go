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
)

const (
	maxAttempts = 4
	firstPause  = 500 * time.Millisecond
	longestWait = 90 * time.Second
	// GitHub allows 80 requests a minute that create content. No minute holds more than the sum of these.
	writeBurst      = 40
	writesPerMinute = 38
)

type readOnlyKey struct{}

// ReadOnly marks the requests made under ctx as safe to repeat, as a GraphQL query is.
func ReadOnly(ctx context.Context) context.Context {
	return context.WithValue(ctx, readOnlyKey{}, true)
}

// transport keeps requests to the forge's own host, within its rate limits.
type transport struct {
	origins []string
	next    http.RoundTripper
	writes  *rate.Limiter
}

// Transport carries requests to the address and nowhere else, whatever a link
// or a redirect says. It repeats a write only if it was turned away unread.
func (a Address) Transport() http.RoundTripper {
	next := &http.Transport{Proxy: http.ProxyFromEnvironment, ResponseHeaderTimeout: time.Minute, TLSHandshakeTimeout: 10 * time.Second, ForceAttemptHTTP2: true}
	t := &transport{next: next, writes: rate.NewLimiter(rate.Every(time.Minute/writesPerMinute), writeBurst)}
	if a.Platform == GitLab {
		t.writes.SetLimit(rate.Inf) // its limits are set by each site, and it names them in a 429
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
	for attempt := 1; err == nil; attempt++ {
		if !reads {
			if err := t.writes.Wait(ctx); err != nil {
				return nil, err
			}
		}
		again := request.Clone(ctx)
		again.Body = body()
		response, failure := t.next.RoundTrip(again)
		pause, limited := limitedFor(response)
		broken := failure != nil || response.StatusCode >= http.StatusInternalServerError
		if attempt == maxAttempts || pause > longestWait || !limited && (!reads || !broken) {
			return response, failure
		}
		if response != nil {
			_ = response.Body.Close() // unread, as it is only a refusal
		}
		err = sleep(ctx, max(pause, firstPause<<(attempt-1)))
	}
	return nil, err
}

func readBody(request *http.Request) (func() io.ReadCloser, error) {
	if request.Body == nil || request.Body == http.NoBody {
		return func() io.ReadCloser { return nil }, nil
	}
	defer request.Body.Close()
	data, err := io.ReadAll(request.Body)
	return func() io.ReadCloser { return io.NopCloser(bytes.NewReader(data)) }, err
}

// limitedFor reads a rate limit, which GitHub also gives as 403.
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

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
