package inference

// How the services differ, as far as their address tells. What a server says of itself is in discover.go, and what
// is learned from its refusals in dialect.go. docs/servers.md gives the same for users.

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// A service is a kind of server that is known by its address. The zero value is any other.
type service struct {
	// address matches the host and the path.
	address *regexp.Regexp
	// routes is the path of the OpenAI routes, for an address that has no path.
	routes string
	// unversioned is set where the path takes no /v1.
	unversioned bool
	// keyHeader is a header that carries the API key, beside Authorization.
	keyHeader string
	headers   map[string]string
	// fields go into every chat request.
	fields map[string]json.RawMessage
	// hosted is set for a service that refuses a prompt that is too long, and lacks local servers' routes such as /props.
	hosted bool
	// thinks is set if most of the service's models think by default, and that counts against the reply's token limit.
	thinks bool
}

var services = []service{
	{address: regexp.MustCompile(`^([a-z]+\.)?api\.openai\.com/`), hosted: true},
	{
		// Azure, with the model in the address.
		address: deploymentPath, unversioned: true, keyHeader: "api-key", hosted: true,
	},
	{
		address: regexp.MustCompile(`^[^/]+\.(openai|cognitiveservices|services\.ai)\.azure\.com/`),
		routes:  "/openai/v1", keyHeader: "api-key", hosted: true,
	},
	{
		// Anthropic's list of models is not an OpenAI-compatible route, so it needs Anthropic's own headers.
		address:   regexp.MustCompile(`^api\.anthropic\.com/`),
		keyHeader: "x-api-key", headers: map[string]string{"anthropic-version": "2023-06-01"}, hosted: true,
	},
	{
		address: regexp.MustCompile(`^generativelanguage\.googleapis\.com/`),
		routes:  "/v1beta/openai", hosted: true, thinks: true,
	},
	{
		// For some models, OpenRouter cuts the middle out of a long prompt unless "transforms" is empty.
		address: regexp.MustCompile(`^openrouter\.ai/`),
		routes:  "/api/v1", fields: map[string]json.RawMessage{"transforms": json.RawMessage("[]")}, hosted: true,
	},
	{address: regexp.MustCompile(`^api\.groq\.com/`), routes: "/openai/v1", hosted: true},
	{address: regexp.MustCompile(`^models\.github\.ai/`), routes: "/inference", unversioned: true, hosted: true},
}

var (
	versionedPath  = regexp.MustCompile(`/v[0-9]+[a-z0-9]*(/|$)`)
	deploymentPath = regexp.MustCompile(`/openai/deployments/([^/]+)`)
	// reasoningModel matches those of OpenAI's models that take neither max_tokens nor a temperature.
	reasoningModel = regexp.MustCompile(`^(openai/)?(o[1-9]|gpt-[5-9])\b`)
)

// versionParameter is the only query parameter that an endpoint may have. Any other could be an API key.
const versionParameter = "api-version"

// location is a parsed endpoint.
type location struct {
	service
	// api is the address of the OpenAI routes, and version the api-version that each request names, if any.
	api, version string
	// deployment is the model that the address names, if it does.
	deployment string
}

func locate(endpoint string) (location, error) {
	// The text is not echoed, since a mistyped address may hold a password.
	errForm := errors.New("the endpoint must be a URL such as http://127.0.0.1:8080, with no query but api-version")
	address, err := url.Parse(strings.TrimSpace(endpoint))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return location{}, errForm
	}
	at := location{version: address.Query().Get(versionParameter)}
	if address.RawQuery != "" && address.RawQuery != versionParameter+"="+at.version {
		return location{}, errForm
	}
	address.Host, address.RawQuery, address.Fragment = strings.ToLower(address.Host), "", ""
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/chat/completions")
	at.service = serviceAt(address)
	if address.Path == "" {
		address.Path = at.routes
	}
	if !at.unversioned && !versionedPath.MatchString(address.Path) {
		address.Path += "/v1"
	}
	if named := deploymentPath.FindStringSubmatch(address.Path); named != nil {
		at.deployment = named[1]
		if at.version == "" {
			return location{}, errors.New("the address of an Azure deployment needs its ?api-version=")
		}
	}
	at.api = address.String()
	return at, nil
}

func serviceAt(address *url.URL) service {
	for _, known := range services {
		if known.address.MatchString(address.Hostname() + address.Path + "/") {
			return known
		}
	}
	return service{}
}

// APIBase returns the address of an endpoint's OpenAI routes. For most servers, that adds /v1 unless the path already
// holds a version.
func APIBase(endpoint string) (string, error) {
	at, err := locate(endpoint)
	return at.api, err
}

// addressing is a transport that adds to each request the headers and query that its service needs.
type addressing struct {
	next http.RoundTripper
	at   location
	key  string
	// headers are the user's.
	headers http.Header
}

func (a addressing) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range a.at.headers {
		request.Header.Set(name, value)
	}
	if a.at.keyHeader != "" && a.key != "" {
		request.Header.Set(a.at.keyHeader, a.key)
	}
	for name, values := range a.headers {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	if a.at.version != "" {
		query := request.URL.Query()
		query.Set(versionParameter, a.at.version)
		request.URL.RawQuery = query.Encode()
	}
	return a.next.RoundTrip(request)
}
