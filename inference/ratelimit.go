package inference

// Each service has its own way to say how long a rate limit lasts. throttle.go does the waiting.

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	resetHeader     = "X-Ratelimit-Reset"
	remainingHeader = "X-Ratelimit-Remaining"
	// longestStatedWait keeps an absurd number from overflowing a Duration.
	longestStatedWait = 366 * 24 * time.Hour
)

var (
	// retryDelayText is Gemini's RetryInfo. A router passes it on inside a string, with its quotes escaped.
	retryDelayText = regexp.MustCompile(`retryDelay\\*"\s*:\s*\\*"([0-9.]+s)`)
	// waitText matches "try again in 1m6.5s" and "retry after 37 seconds".
	waitText  = regexp.MustCompile(`(?i)(?:try again|retry|wait)(?: in| after)? ((?:[0-9.]+ ?(?:milli|ms|[hms])[a-z]* ?)+)`)
	unitWords = regexp.MustCompile(`(ms|[hms])[a-z]*`)

	perDayText    = regexp.MustCompile(`(?i)per[ _-]?day|daily`)
	perMinuteText = regexp.MustCompile(`(?i)per[ _-]?min`)
	allowanceText = regexp.MustCompile(`(?i)quota|token|per[ _-]?(sec|min|hour|day|month)|\b[RT]P[MD]\b`)
)

// rateLimit is what an answer with status 429 says of itself.
type rateLimit struct {
	// wait is 0 if none is stated.
	wait time.Duration
	// daily is set for a quota of a day whose end is not known. Gemini states a wait of seconds even for that.
	daily bool
	// onAccount is set if it states a wait or names an allowance. Otherwise the server may just be overloaded.
	onAccount bool
}

func rateLimitOf(exchange *exchange) rateLimit {
	body := exchange.received
	header := exchange.header.Clone()
	reported, _ := errorIn(body)
	for name, value := range reported.Metadata.Headers {
		header.Set(name, value)
	}
	wait := max(retryAfter(header), waitInBody(body))
	if wait == 0 {
		wait = untilReset(header)
	}
	isWaitTrue := wait > 0 && !retryDelayText.Match(body)
	return rateLimit{
		wait:      wait,
		daily:     perDayText.Match(body) && !perMinuteText.Match(body) && !isWaitTrue,
		onAccount: wait > 0 || allowanceText.Match(body),
	}
}

// retryAfter gives 0 if the header asks for no wait.
func retryAfter(header http.Header) time.Duration {
	return max(parseWait(header.Get("Retry-After")), parseWait(header.Get("Retry-After-Ms")+"ms"))
}

func waitInBody(body []byte) (wait time.Duration) {
	if found := retryDelayText.FindSubmatch(body); found != nil {
		wait = parseWait(string(found[1]))
	}
	if found := waitText.FindSubmatch(body); found != nil {
		words := strings.ReplaceAll(strings.ToLower(string(found[1])), "milli", "ms")
		units := unitWords.ReplaceAllString(words, "$1")
		wait = max(wait, parseWait(strings.ReplaceAll(units, " ", "")))
	}
	return wait
}

// untilReset reads the x-ratelimit-reset headers. A server sends one for each of its limits, reached or not.
func untilReset(header http.Header) time.Duration {
	var spent, partlySpent []time.Duration
	for name := range header {
		limit, isReset := strings.CutPrefix(name, resetHeader)
		wait := parseWait(header.Get(name))
		if !isReset || wait == 0 {
			continue
		}
		remaining := header.Get(remainingHeader + limit)
		switch {
		case remaining == "0":
			spent = append(spent, wait)
		case remaining == "" || strings.Contains(limit, "Token"):
			// Some tokens may be left, and still too few for this request.
			partlySpent = append(partlySpent, wait)
		}
	}
	switch {
	case len(spent) > 0:
		return slices.Max(spent)
	case len(partlySpent) > 0:
		return slices.Min(partlySpent)
	}
	return 0
}

// parseWait reads seconds, a duration such as 6m0s, or the time when the wait ends. It gives 0 for anything else.
func parseWait(text string) time.Duration {
	// No wait is as long as these, so such a number is a Unix time.
	const unixSeconds, unixMilliseconds = 1e8, 1e11
	var wait time.Duration
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		switch {
		case number > unixMilliseconds:
			wait = time.Until(time.UnixMilli(int64(min(number, 1e15))))
		case number > unixSeconds:
			wait = time.Until(time.Unix(int64(number), 0))
		case number > 0:
			wait = time.Duration(number * float64(time.Second))
		}
	} else if duration, err := time.ParseDuration(text); err == nil {
		wait = duration
	} else if end, err := http.ParseTime(text); err == nil {
		wait = time.Until(end)
	} else if end, err := time.Parse(time.RFC3339, text); err == nil {
		wait = time.Until(end)
	}
	return min(max(wait, 0), longestStatedWait)
}
