package inference

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"github.com/orangu/orangu/internal/secrets"
)

// Options configures a Client.
type Options struct {
	// Endpoint is the server's address, with or without /v1.
	Endpoint string
	// Model may be empty if the server offers only one.
	Model  string
	APIKey string
	// Headers are sent with each request, and replace any headers of the same name.
	Headers http.Header
	// Keys are masked in everything sent or received, as are APIKey, the values of Headers and anything that looks like a
	// secret.
	Keys []string
	// Timeout bounds one attempt at a request; 0 means no bound.
	Timeout time.Duration
	// ContextSize and Slots, when set, replace what the server says of itself.
	ContextSize, Slots int
	// Effort, when set, says how hard a reasoning model is to think.
	Effort Effort
	// Backoff is the first pause before a retry; 0 means the default.
	Backoff time.Duration
	// Warn, when set, is told why requests are waiting. It may be called from any goroutine.
	Warn func(message string)
	// Transport, when set, replaces the network.
	Transport http.RoundTripper
	// Name, when set, replaces the endpoint in messages and reports.
	Name string
	// Native declares that the server accepts llama-server's extra fields, so that no discovery is needed for that.
	Native bool
	// Embedding makes discovery pick a model that is listed as an embedder, if no model is named.
	Embedding bool
	// Record, when set, receives the bodies of each exchange, never its headers.
	Record func(label string, request, response []byte)
}

// Client talks to one model on one server. It is safe for concurrent use.
type Client struct {
	options Options
	// root is the server's address, and api the address of its OpenAI routes.
	root, api string
	service   service
	http      *http.Client
	masker    secrets.Masker
	throttle  *throttle

	mu      sync.Mutex
	dialect dialect
}

// NewClient checks the options and makes no request.
func NewClient(options Options) (*Client, error) {
	at, err := locate(options.Endpoint)
	if err != nil {
		return nil, err
	}
	transport := options.Transport
	if transport == nil {
		transport = newTransport()
	}
	options.Backoff = cmp.Or(options.Backoff, defaultBackoff)
	options.Model = cmp.Or(options.Model, at.deployment)
	first := dialect{
		native: options.Native, effort: options.Effort, window: options.ContextSize,
		thinks: options.Effort.thinks() || at.thinks && options.Effort != NoEffort,
	}
	masker := secrets.Masker{}.With(options.Keys...).With(options.APIKey)
	for _, values := range options.Headers {
		masker = masker.With(secrets.InHeader(values...)...)
	}
	return &Client{
		options:  options,
		root:     strings.TrimSuffix(at.api, "/v1"),
		api:      at.api,
		service:  at.service,
		masker:   masker,
		throttle: newThrottle(options.Backoff, options.Warn),
		dialect:  first.naming(options.Model),
		http: &http.Client{
			Transport: addressing{next: transport, at: at, key: options.APIKey, headers: options.Headers},
			// A redirect would carry the code and the headers to an address that nobody configured.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// Endpoint is the server's address without any credentials in it.
func (c *Client) Endpoint() string {
	address, err := url.Parse(c.root)
	if err != nil || c.options.Name != "" {
		return c.options.Name
	}
	address.User = nil
	return address.String()
}

// Complete asks for one reply. It retries transient failures, waits out a rate limit, and adjusts the request when the
// server refuses a parameter. Its error is an *Error unless ctx has ended.
func (c *Client) Complete(ctx context.Context, request Request) (Reply, error) {
	request = c.maskedRequest(request)
	reply, err := c.persist(ctx, func(used dialect) (Reply, *Error) {
		reply, failure := c.attempt(ctx, request, used)
		if failure != nil {
			return Reply{}, failure
		}
		c.noteThinking(reply)
		reply.OutOfBounds = used.refusedBounds.brokenBy(reply.Content, request.Schema)
		return reply, used.answeredInThought(request, reply)
	})
	return c.maskedReply(reply), err
}

// persist repeats attempt until it succeeds or the retries run out. When the server refuses a parameter, the request is
// resent at once without it, which does not count as a retry.
func (c *Client) persist(ctx context.Context, attempt func(dialect) (Reply, *Error)) (Reply, error) {
	return withRetries(ctx, c.options.Backoff, func() (Reply, *Error) {
		for {
			var used dialect
			reply, failure := metered(ctx, c.throttle, func() (Reply, *Error) {
				used = c.currentDialect()
				return attempt(used)
			})
			if failure == nil || !c.adapt(used, failure) {
				return reply, failure
			}
		}
	})
}

func (c *Client) attempt(ctx context.Context, request Request, used dialect) (Reply, *Error) {
	ctx, cancel := c.bounded(ctx)
	defer cancel()
	if used.ollamaWindow > 0 {
		return c.askOllama(ctx, request, used, nil)
	}
	exchange := &exchange{client: c.http, extra: used.extraFields(request, c.service)}
	response, err := c.openAI(exchange).CreateChatCompletion(ctx, used.request(request))
	c.record(request.Label, exchange)
	if reply, failed := failedGeneration(exchange); failed {
		return reply, nil
	}
	// go-openai's message type lacks some of the fields and formats that servers use, so the body is decoded again.
	var whole chunk
	if err != nil || json.Unmarshal(exchange.received, &whole) != nil || len(whole.Choices) == 0 || whole.Error != nil {
		return Reply{}, c.classify(exchange, err)
	}
	message := whole.Choices[0].Message
	reply := Reply{
		Content:   string(message.Content),
		Reasoning: cmp.Or(message.ReasoningContent, message.Reasoning),
		Refusal:   message.Refusal,
		Finish:    finishOf(whole.Choices[0].Finish),
		Usage:     usageOf(response.Usage),
		Model:     response.Model,
		Signature: signatureOf(encryptedThoughts(message.Thoughts)),
	}
	for _, call := range message.ToolCalls {
		reply.Calls = append(reply.Calls, ToolCall{
			ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments, Signature: string(call.Signature),
		})
	}
	return reply, nil
}

// failedGeneration converts an error about the model's output into the reply that other servers would return. Groq
// sends such an error for a reply that is cut off or breaks the schema, and Azure for its content filter.
func failedGeneration(exchange *exchange) (_ Reply, failed bool) {
	var body struct {
		Error struct {
			Code, Message string
			Generation    string `json:"failed_generation"`
		}
	}
	if exchange.status != http.StatusBadRequest || json.Unmarshal(exchange.received, &body) != nil {
		return Reply{}, false
	}
	switch failure := body.Error; {
	case failure.Code == "content_filter":
		return Reply{Finish: FinishFiltered}, true
	case failure.Code != "json_validate_failed":
		return Reply{}, false
	case failure.Generation == "" || strings.Contains(failure.Message+failure.Generation, "max completion tokens"):
		return Reply{Finish: FinishLength}, true
	case json.Valid([]byte(failure.Generation)):
		return Reply{Content: failure.Generation, Finish: FinishStop}, true
	default:
		return Reply{Content: failure.Generation, Finish: FinishLength}, true
	}
}

func usageOf(counted openai.Usage) Usage {
	usage := Usage{PromptTokens: counted.PromptTokens, CompletionTokens: counted.CompletionTokens}
	if details := counted.PromptTokensDetails; details != nil {
		usage.CachedTokens = details.CachedTokens
	}
	if details := counted.CompletionTokensDetails; details != nil {
		usage.ReasoningTokens = details.ReasoningTokens
	}
	// Gemini bills for thinking, and counts it only in the total.
	if unlisted := counted.TotalTokens - counted.PromptTokens - counted.CompletionTokens; unlisted > usage.CachedTokens {
		usage.ReasoningTokens = unlisted
		usage.CompletionTokens += unlisted
	}
	return usage
}

func (c *Client) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.options.Timeout > 0 {
		return context.WithTimeout(ctx, c.options.Timeout)
	}
	return context.WithCancel(ctx)
}

func (c *Client) openAI(doer openai.HTTPDoer) *openai.Client {
	config := openai.DefaultConfig(c.options.APIKey)
	config.BaseURL, config.HTTPClient = c.api, doer
	return openai.NewClientWithConfig(config)
}

// send makes a request without go-openai: a POST, or a GET if body is nil.
func (c *Client) send(ctx context.Context, exchange *exchange, address string, body []byte) (*http.Response, error) {
	method, content := http.MethodGet, io.Reader(nil)
	if body != nil {
		method, content = http.MethodPost, bytes.NewReader(body)
	}
	request, err := http.NewRequestWithContext(ctx, method, address, content)
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.options.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+c.options.APIKey)
	}
	return exchange.Do(request)
}

func (c *Client) failure(fault Fault, format string, args ...any) *Error {
	return &Error{Fault: fault, Message: c.masker.Text(fmt.Sprintf(format, args...))}
}
