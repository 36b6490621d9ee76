package inference

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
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
	// Keys are masked in all that is sent or received, like APIKey and whatever has the form of a secret.
	Keys []string
	// Timeout bounds one attempt at a request; 0 means no bound.
	Timeout time.Duration
	// ContextSize and Slots, when set, replace what the server says of itself.
	ContextSize, Slots int
	// Backoff is the first pause before a retry; 0 means the default.
	Backoff time.Duration
	// Transport, when set, replaces the network.
	Transport http.RoundTripper
	// Name, when set, stands for the endpoint in messages and reports.
	Name string
	// Native says that the server takes llama-server's fields, without asking it.
	Native bool
	// Embedding picks, where no model is named, one that is listed as an embedder.
	Embedding bool
	// Record, when set, receives the bodies of each exchange, never its headers.
	Record func(label string, request, response []byte)
}

// Client talks to one model on one server. It is safe for concurrent use.
type Client struct {
	options Options
	// root is the server's address, and api the address of its OpenAI routes.
	root, api string
	http      *http.Client
	masker    secrets.Masker

	mu      sync.Mutex
	dialect dialect
}

// NewClient checks the options and makes no request.
func NewClient(options Options) (*Client, error) {
	api, err := APIBase(options.Endpoint)
	if err != nil {
		return nil, err
	}
	transport := options.Transport
	if transport == nil {
		transport = newTransport()
	}
	options.Backoff = cmp.Or(options.Backoff, defaultBackoff)
	return &Client{
		options: options,
		root:    strings.TrimSuffix(api, "/v1"),
		api:     api,
		masker:  secrets.Masker{}.With(options.Keys...).With(options.APIKey),
		dialect: dialect{model: options.Model, native: options.Native},
		http: &http.Client{
			Transport: transport,
			// A redirect would carry the code to an address that nobody configured.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// APIBase gives the address of an endpoint's OpenAI routes. It adds /v1
// unless the path already holds a version.
func APIBase(endpoint string) (string, error) {
	address, err := url.Parse(strings.TrimSpace(endpoint))
	isWeb := err == nil && (address.Scheme == "http" || address.Scheme == "https")
	if !isWeb || address.Hostname() == "" || address.RawQuery != "" {
		// The text is not echoed, since a mistyped address may hold a password.
		return "", errors.New("the endpoint must be a URL such as http://127.0.0.1:8080, with no query")
	}
	address.Host, address.Fragment = strings.ToLower(address.Host), ""
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/chat/completions")
	if !versionedPath.MatchString(address.Path) {
		address.Path += "/v1"
	}
	return address.String(), nil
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

// Complete asks for one reply. It retries what may pass, and asks again in
// another form when the server refuses a parameter. Its error is an *Error
// unless ctx has ended.
func (c *Client) Complete(ctx context.Context, request Request) (Reply, error) {
	request = c.maskedRequest(request)
	reply, err := c.persist(ctx, func(form dialect) (Reply, *Error) {
		reply, failure := c.attempt(ctx, request, form)
		if failure != nil {
			return Reply{}, failure
		}
		return reply, form.answeredInThought(request, reply)
	})
	return c.maskedReply(reply), err
}

// persist makes attempts until one brings a reply. A refused parameter is dropped at once, and is no retry.
func (c *Client) persist(ctx context.Context, attempt func(dialect) (Reply, *Error)) (Reply, error) {
	return withRetries(ctx, c.options.Backoff, func() (Reply, *Error) {
		for {
			form := c.currentDialect()
			reply, failure := attempt(form)
			if failure == nil || !c.adapt(form, failure) {
				return reply, failure
			}
		}
	})
}

func (c *Client) attempt(ctx context.Context, request Request, form dialect) (Reply, *Error) {
	ctx, cancel := c.bounded(ctx)
	defer cancel()
	if form.ollamaWindow > 0 {
		return c.askOllama(ctx, request, form, nil)
	}
	exchange := &exchange{client: c.http, extra: form.extraFields(request)}
	response, err := c.openAI(exchange).CreateChatCompletion(ctx, form.request(request))
	c.record(request.Label, exchange)
	// go-openai's message lacks some of the fields and forms that servers use, so the body is read again.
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
	}
	for _, call := range message.ToolCalls {
		function := call.Function
		reply.Calls = append(reply.Calls, ToolCall{ID: call.ID, Name: function.Name, Arguments: function.Arguments})
	}
	return reply, nil
}

func usageOf(counted openai.Usage) Usage {
	usage := Usage{PromptTokens: counted.PromptTokens, CompletionTokens: counted.CompletionTokens}
	if details := counted.PromptTokensDetails; details != nil {
		usage.CachedTokens = details.CachedTokens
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

// send makes a request outside go-openai. With no body, that is a GET.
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
