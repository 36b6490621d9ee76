package inference_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/orangu/orangu/inference"
)

func limited(retryAfter string) http.HandlerFunc {
	return withHeaders(answer(http.StatusTooManyRequests, ""), "Retry-After", retryAfter)
}

// synctest's clock starts at midnight on 1 January 2000, and moves only while everything waits.
func TestThePausesBeforeAReply(t *testing.T) {
	broken, loading := answer(500, "oops"), answer(503, "Loading model")
	for name, test := range map[string]struct {
		failures []http.HandlerFunc
		want     time.Duration
	}{
		"they double":          {[]http.HandlerFunc{broken, broken, broken}, 3500 * time.Millisecond},
		"up to two seconds":    {slices.Repeat([]http.HandlerFunc{loading}, 5), 7500 * time.Millisecond},
		"Retry-After":          {[]http.HandlerFunc{limited("7")}, 7 * time.Second},
		"Retry-After, a date":  {[]http.HandlerFunc{limited("Sat, 01 Jan 2000 00:00:20 GMT")}, 20 * time.Second},
		"Retry-After, no wait": {[]http.HandlerFunc{limited("0"), limited("soon")}, 1500 * time.Millisecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			client := through(t, inMemory{inTurn(append(test.failures, ok(okReply))...)})
			start := time.Now()
			reply, err := client.Complete(t.Context(), question)
			if reply.Content != "ok" || time.Since(start) != test.want {
				t.Errorf("%s: got %v after %v, want a reply after %v", name, err, time.Since(start), test.want)
			}
		})
	}
}

func TestAServerThatIsAwayForLongIsNotWaitedFor(t *testing.T) {
	server := inTurn(withHeaders(answer(503, ""), "Retry-After", "61"))
	_, err := through(t, inMemory{server}).Complete(t.Context(), question)
	if !wantFault(t, err, inference.FaultUnreachable).Lasting || len(server.requests()) != 1 {
		t.Errorf("got %#v after %d attempts", err, len(server.requests()))
	}
}

func TestAServerThatDiesOnARequestIsNoOutage(t *testing.T) {
	_, err := connect(t, inTurn(hangUp, answer(502, "")), inference.Options{}).Complete(t.Context(), question)
	wantFault(t, err, inference.FaultServer)
}

func TestEveryWaitEndsWithItsContext(t *testing.T) {
	for name, call := range map[string]func(context.Context, *inference.Client) error{
		"Complete": func(ctx context.Context, client *inference.Client) error {
			_, err := client.Complete(ctx, question)
			return err
		},
		"Stream": func(ctx context.Context, client *inference.Client) error {
			_, err := client.Stream(ctx, question, func(inference.Reply) {})
			return err
		},
		"Embed": func(ctx context.Context, client *inference.Client) error {
			_, err := client.Embed(ctx, []string{"a"})
			return err
		},
		"Discover": func(ctx context.Context, client *inference.Client) error {
			_, err := client.Discover(ctx)
			return err
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			start := time.Now()
			err := call(ctx, through(t, inMemory{answer(503, "Loading model")}))
			if !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != time.Second {
				t.Errorf("%s: got %v after %v", name, err, time.Since(start))
			}
		})
	}
}
