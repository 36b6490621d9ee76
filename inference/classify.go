package inference

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/orangu/orangu/internal/safe"
)

const (
	maxExplanationBytes = 300
	// statusOverloaded is in no standard, but several services answer with it.
	statusOverloaded = 529
)

var (
	overflowText = regexp.MustCompile(`(?i)exceed_context_size|context_length_exceeded|maximum context length|` +
		`context (size|window|length) (has been |was |is )?exceeded|exceeds? the (available )?context|` +
		`prompt is too long|maximum model length|(greater|longer) than the context length|request too large|` +
		`loaded with context length of only|reduce the length of the messages|` +
		`input token count .{0,40}exceeds|max_new_tokens. must be <=`)
	quotaText = regexp.MustCompile(`(?i)insufficient[ _](quota|balance|credits?|funds)|billing_hard_limit|` +
		`exceeded_current_quota|credit balance|budget.{0,20}exceeded|spend(ing)? (limit|cap)`)
	contextSizeText = regexp.MustCompile(`(?i)(?:"n_ctx"\s*:|maximum context length is|maximum model length of|` +
		`context length of only)\s*([0-9]{3,8})\b`)
	// Gemini says this with status 400.
	badKeyText       = regexp.MustCompile(`API_KEY_INVALID|API key not valid`)
	unknownModelText = regexp.MustCompile(`(?i)model_not_found|DeploymentNotFound|(unknown|invalid|no such) model|` +
		`model.{0,200}(not found|does not exist)`)
)

// classify explains an exchange that brought no reply.
func (c *Client) classify(exchange *exchange, err error) *Error {
	if exchange.status == 0 {
		return c.classifyTransport(exchange, err)
	}
	status, body := statusOf(exchange), exchange.received
	said := c.quoted(explanation(body))
	var failure *Error
	switch {
	// A team may let reviews pass during an outage, so only a fault that clears by itself may count as an outage. An
	// exhausted quota does not.
	case status == http.StatusPaymentRequired || status >= 400 && quotaText.Match(body):
		failure = c.failure(FaultQuota, "%s says that the account has run out (%s)", c.Endpoint(), said)
		failure.Lasting = true
	case status == http.StatusTooManyRequests && !overflowText.Match(body):
		failure = c.failure(FaultRateLimited, "%s is limiting requests (%s)", c.Endpoint(), said)
		failure.limit = rateLimitOf(exchange)
	case status == http.StatusUnauthorized || status == http.StatusForbidden || status >= 400 && badKeyText.Match(body):
		failure = c.failure(FaultUnauthorized, "%s refused the API key with status %d (%s)", c.Endpoint(), status, said)
		failure.Lasting = true
	case status == http.StatusRequestEntityTooLarge || overflowText.Match(body):
		failure = c.failure(FaultOverflow, "the prompt does not fit the model's context (%s)", said)
		failure.AnotherLimit = status == http.StatusRequestEntityTooLarge || status == http.StatusTooManyRequests
		if size := contextSizeText.FindSubmatch(body); size != nil {
			failure.ContextSize, _ = strconv.Atoi(string(size[1])) // the pattern admits only digits
		}
	case status < 300:
		failure = c.failure(FaultGarbled, "%s answered with no reply in it (%s)", c.Endpoint(), said)
	case unknownModelText.Match(body):
		failure = c.failure(FaultUnknownModel, "%s does not have the model (%s)", c.Endpoint(), said)
		failure.Lasting = true
	default:
		failure = c.classifyStatus(status, said)
	}
	failure.status, failure.retryAfter = status, retryAfter(exchange.header)
	return failure
}

// statusOf returns the effective HTTP status. OpenRouter may already have sent status 200 when a provider refuses the
// request, and then puts the real status in the body.
func statusOf(exchange *exchange) int {
	reported, _ := errorIn(exchange.received)
	code, _ := strconv.Atoi(string(reported.Code)) // a non-numeric code becomes 0
	if exchange.status == http.StatusOK && (code == http.StatusBadRequest || code == http.StatusTooManyRequests) {
		return code
	}
	return exchange.status
}

// quoted makes a server's words fit for a message. They are masked first, since a clipped key would not be recognised.
func (c *Client) quoted(said string) string {
	return safe.Clip(safe.Flat(c.masker.Text(said)), maxExplanationBytes)
}

// classifyStatus explains an error whose body names no known cause.
func (c *Client) classifyStatus(status int, said string) *Error {
	var failure *Error
	switch status {
	case http.StatusBadGateway, http.StatusServiceUnavailable, statusOverloaded:
		failure = c.failure(FaultUnreachable, "%s is unavailable, status %d (%s)", c.Endpoint(), status, said)
		failure.transient, failure.loading = true, strings.Contains(strings.ToLower(said), "loading")
	case http.StatusGatewayTimeout, http.StatusRequestTimeout:
		failure = c.failure(FaultTimeout, "%s timed out with status %d (%s)", c.Endpoint(), status, said)
		failure.transient = true
	default:
		failure = c.failure(FaultServer, "%s answered with status %d (%s)", c.Endpoint(), status, said)
		failure.transient = status >= 500
		failure.Lasting = status < 400 || status == http.StatusNotFound || status == http.StatusMethodNotAllowed
	}
	return failure
}

func (c *Client) classifyTransport(exchange *exchange, err error) *Error {
	wrapped, isNetwork := errors.AsType[*url.Error](err)
	if isNetwork {
		err = wrapped.Err // without the address, which may hold a password
	}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	var failure *Error
	switch {
	case isLookup && lookup.IsNotFound:
		// This is not an outage. Otherwise, a mistyped host would permanently open a gate that lets outages through.
		failure = c.failure(FaultServer, "the host of %s does not exist, so correct the endpoint", c.Endpoint())
		failure.Lasting = true
	case badCertificate || errors.Is(err, http.ErrSchemeMismatch):
		failure = c.failure(FaultServer, "no secure connection to %s (%v)", c.Endpoint(), err)
		failure.Lasting = true
	case isNetwork && !exchange.connected.Load():
		failure = c.failure(FaultUnreachable, "cannot reach %s (%v)", c.Endpoint(), err)
		failure.Lasting = true
	case errors.Is(err, context.DeadlineExceeded):
		failure = c.failure(FaultTimeout, "%s gave no answer within %s", c.Endpoint(), c.options.Timeout)
	default:
		// The request itself may have brought the server down, so this does not count as an outage.
		failure = c.failure(FaultServer, "%s broke off its answer (%v)", c.Endpoint(), err)
		failure.transient = exchange.connected.Load()
	}
	return failure
}
