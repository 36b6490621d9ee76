package inference_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func geminiLimit(quota string) string {
	return `[{"error":{"code":429,"message":"You exceeded your current quota.","details":[` +
		`{"violations":[{"quotaId":"` + quota + `"}]},` +
		`{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay": "26s"}]}}]`
}

// synctest's clock starts at midnight on 1 January 2000, which is 946684800 in Unix time.
func TestAWaitIsReadWhereverItIsStated(t *testing.T) {
	const second = time.Second
	const reset, remaining = "x-ratelimit-reset", "x-ratelimit-remaining"
	headers := func(pairs ...string) http.HandlerFunc { return withHeaders(answer(429, ""), pairs...) }
	perMinute := geminiLimit("GenerateRequestsPerMinutePerProjectPerModel")
	for name, test := range map[string]struct {
		limit http.HandlerFunc
		want  time.Duration
	}{
		"over a minute":     {limited("61"), 61 * second},
		"milliseconds":      {headers("retry-after-ms", "1500"), 1500 * time.Millisecond},
		"a reset in Unix":   {headers(reset, "946684830"), 30 * second},
		"a reset as a time": {headers(reset+"-requests", "2000-01-01T00:00:12Z"), 12 * second},
		"the spent limit": {
			headers(reset+"-requests", "1m3s", remaining+"-requests", "0", reset+"-tokens", "2s", remaining+"-tokens", "9"), 63 * second,
		},
		"too few tokens": {
			headers(reset+"-requests", "3h", remaining+"-requests", "5", reset+"-tokens", "7s", remaining+"-tokens", "9"), 7 * second,
		},
		"Retry-After before a reset": {headers("Retry-After", "2", reset+"-tokens", "59s"), 2 * second},
		"Gemini":                     {answer(429, perMinute), 26 * second},
		"Gemini behind OpenRouter":   {answer(429, routed(429, perMinute)), 26 * second},
		"under status 200":           {ok(routed(429, perMinute)), 26 * second},
		"OpenRouter's own": {
			answer(429, `{"error":{"message":"no","metadata":{"headers":{"X-RateLimit-Reset":"946684840000"}}}}`), 40 * second,
		},
		"a duration in a message": {answer(429, "Please try again in 1m6.5s. Visit"), 66500 * time.Millisecond},
		"words in a message":      {answer(429, "Please retry after 37 seconds. Please"), 37 * second},
		"milliseconds in words":   {answer(429, "Try again in 900 milliseconds"), 900 * time.Millisecond},
		"nonsense":                {headers("Retry-After", "NaN", "retry-after-ms", "-5", reset, "soon"), second / 2},
	} {
		synctest.Test(t, func(t *testing.T) {
			client := through(t, inMemory{inTurn(test.limit, ok(okReply))})
			start := time.Now()
			if _, err := client.Complete(t.Context(), question); err != nil || time.Since(start) != test.want {
				t.Errorf("%s: got %v after %v, want a reply after %v", name, err, time.Since(start), test.want)
			}
		})
	}
}
