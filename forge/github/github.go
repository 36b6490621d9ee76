// Package github is GitHub as a [forge.Forge], through go-gh. It serves github.com and Enterprise servers alike.
//
// Comments and statuses go through the REST API. GraphQL does what REST cannot do, or would need many calls for: finding an
// app's account name, resolving threads and listing the open pull requests. github.go makes both kinds of call, publish.go
// has the operations for publishing, requests.go lists pull requests, and runs.go handles workflow runs.
package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/cli/go-gh/v2/pkg/api"

	"github.com/orangu/orangu/forge"
)

var nextPage = regexp.MustCompile(`<([^>]+)>;\s*rel="next"`)

// Project is one repository. It is not safe for concurrent use.
type Project struct {
	address forge.Address
	rest    *api.RESTClient
	// self is nil until Self has found it.
	self *forge.User
}

// New opens the repository at the address. It makes no HTTP request.
func New(address forge.Address) (*Project, error) {
	// go-gh derives URLs from a host name, which cannot express a port or plain HTTP. So we pass it full URLs, and set
	// Host only because go-gh sends the token only to that host.
	parsed, err := url.Parse(address.API)
	if err != nil {
		return nil, errors.New("GITHUB_API_URL is not a URL")
	}
	// With no token, go-gh would look for one itself, and offer an Enterprise token to any host at all.
	if address.Token == "" {
		return nil, errors.New("there is no token for GitHub; set GITHUB_TOKEN")
	}
	rest, err := api.NewRESTClient(api.ClientOptions{
		Host:         parsed.Hostname(),
		AuthToken:    address.Token,
		Transport:    address.Transport(),
		LogIgnoreEnv: true,
	})
	if err != nil {
		return nil, err
	}
	return &Project{address: address, rest: rest}, nil
}

// Limits implements forge.Forge.
func (*Project) Limits() forge.Limits {
	return forge.Limits{
		BodyBytes:    65_000,
		Batch:        50,
		Suggestion:   func(int) string { return "suggestion" },
		ResolveNeeds: "`contents: write`, which a review should not be given",
	}
}

// url returns the address of a REST route below the repository.
func (p *Project) url(format string, args ...any) string {
	return p.address.API + "/repos/" + p.address.Project + fmt.Sprintf(format, args...)
}

// none is the type of an empty request body, and of a response that is not read.
type none struct{}

// call makes one HTTP request and decodes the response. next is the URL of the following page, if there is one.
func call[Answer, Body any](
	ctx context.Context, p *Project, method, address string, body Body,
) (answer Answer, next string, err error) {
	var payload io.Reader
	if method != http.MethodGet {
		data, _ := json.Marshal(body) // plain structs always marshal
		payload = bytes.NewReader(data)
	}
	response, err := p.rest.RequestWithContext(ctx, method, address, payload)
	if refusal, ok := errors.AsType[*api.HTTPError](err); ok {
		return answer, "", p.address.Refusal(refusal.StatusCode, refusal.Message)
	}
	if err != nil {
		return answer, "", err
	}
	defer response.Body.Close()
	if link := nextPage.FindStringSubmatch(response.Header.Get("Link")); link != nil {
		next = link[1]
	}
	// Some writes are answered with no body at all.
	if _, isUnread := any(answer).(none); !isUnread {
		err = json.NewDecoder(response.Body).Decode(&answer)
	}
	return answer, next, err
}

func get[Answer any](ctx context.Context, p *Project, address string) (Answer, error) {
	answer, _, err := call[Answer](ctx, p, http.MethodGet, address, none{})
	return answer, err
}

func send[Body any](ctx context.Context, p *Project, method, address string, body Body) error {
	_, _, err := call[none](ctx, p, method, address, body)
	return err
}

// everyPage fetches all pages of a REST list.
func everyPage[Item any](ctx context.Context, p *Project, address string) ([]Item, error) {
	var all []Item
	address += "?per_page=100"
	for address != "" {
		items, next, err := call[[]Item](ctx, p, http.MethodGet, address, none{})
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		address = next
	}
	return all, nil
}

// variables has the variables of all our GraphQL queries and mutations.
type variables struct {
	Owner  string `json:"owner,omitempty"`
	Name   string `json:"name,omitempty"`
	Number int    `json:"number,omitempty"`
	After  string `json:"after,omitempty"`
	ID     string `json:"id,omitempty"`
}

type pageInfo struct {
	HasNextPage bool
	EndCursor   string
}

// repository returns the variables that name this repository.
func (p *Project) repository() variables {
	owner, name, _ := strings.Cut(p.address.Project, "/")
	return variables{Owner: owner, Name: name}
}

// graphQL runs a query or a mutation.
func graphQL[Data any](ctx context.Context, p *Project, document string, values variables) (Data, error) {
	type request struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}
	type response struct {
		Data   Data
		Errors []struct{ Type, Message string }
	}
	if strings.HasPrefix(document, "query") {
		ctx = forge.ReadOnly(ctx)
	}
	answer, _, err := call[response](ctx, p, http.MethodPost, p.address.GraphQL, request{document, values})
	if err == nil && len(answer.Errors) > 0 {
		first := answer.Errors[0]
		err = p.address.Refusal(statusOf(first.Type), first.Message)
	}
	return answer.Data, err
}

// statusOf maps a GraphQL error type to the equivalent HTTP status. GraphQL errors themselves arrive with status 200.
func statusOf(errorType string) int {
	switch errorType {
	case "FORBIDDEN":
		return http.StatusForbidden
	case "NOT_FOUND":
		return http.StatusNotFound
	case "RATE_LIMITED":
		return http.StatusTooManyRequests
	default:
		return http.StatusBadRequest
	}
}
