// Package github is GitHub as a forge, through go-gh.
package github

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
	"regexp"
	"strings"

	"github.com/cli/go-gh/v2/pkg/api"

	"github.com/orangu/orangu/forge"
)

var nextPage = regexp.MustCompile(`<([^>]+)>;\s*rel="next"`)

// Project is one repository.
type Project struct {
	address forge.Address
	rest    *api.RESTClient
	self    *forge.User
}

// New makes no request.
func New(address forge.Address) (*Project, error) {
	// go-gh derives URLs from a host name, which cannot express a port or plain
	// HTTP. So it is given whole URLs, and the host only to match the token.
	parsed, err := url.Parse(address.API)
	if err != nil {
		return nil, errors.New("GITHUB_API_URL is not a URL")
	}
	rest, err := api.NewRESTClient(api.ClientOptions{Host: parsed.Hostname(), AuthToken: address.Token, Transport: address.Transport(), LogIgnoreEnv: true})
	return &Project{address: address, rest: rest}, err
}

// Limits implements forge.Forge.
func (*Project) Limits() forge.Limits {
	return forge.Limits{BodyBytes: 65_000, Batch: 50, Suggestion: func(int) string { return "suggestion" }}
}

func (p *Project) url(format string, args ...any) string {
	return p.address.API + "/repos/" + p.address.Project + fmt.Sprintf(format, args...)
}

// none is the body of a request that has none, and an answer that is not read.
type none struct{}

func call[Answer, Body any](ctx context.Context, p *Project, method, address string, body Body) (answer Answer, next string, err error) {
	var payload io.Reader
	if method != http.MethodGet {
		data, _ := json.Marshal(body) // plain values
		payload = bytes.NewReader(data)
	}
	response, err := p.rest.RequestWithContext(ctx, method, address, payload)
	if refusal, ok := errors.AsType[*api.HTTPError](err); ok {
		return answer, "", &forge.StatusError{Code: refusal.StatusCode, Message: strings.ReplaceAll(refusal.Message, p.address.Token, "[redacted]")}
	}
	if err != nil {
		return answer, "", err
	}
	defer response.Body.Close()
	if link := nextPage.FindStringSubmatch(response.Header.Get("Link")); link != nil {
		next = link[1]
	}
	return answer, next, json.NewDecoder(response.Body).Decode(&answer)
}

func get[Answer any](ctx context.Context, p *Project, address string) (Answer, error) {
	answer, _, err := call[Answer](ctx, p, http.MethodGet, address, none{})
	return answer, err
}

func send[Body any](ctx context.Context, p *Project, method, address string, body Body) error {
	_, _, err := call[none](ctx, p, method, address, body)
	return err
}

func everyPage[Item any](ctx context.Context, p *Project, address string) (all []Item, err error) {
	for address += "?per_page=100"; address != "" && err == nil; {
		var page []Item
		page, address, err = call[[]Item](ctx, p, http.MethodGet, address, none{})
		all = append(all, page...)
	}
	return all, err
}

// variables are those of all our GraphQL documents.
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

func (p *Project) repository() variables {
	owner, name, _ := strings.Cut(p.address.Project, "/")
	return variables{Owner: owner, Name: name}
}

func graphQL[Data any](ctx context.Context, p *Project, document string, values variables) (Data, error) {
	if strings.HasPrefix(document, "query") {
		ctx = forge.ReadOnly(ctx)
	}
	answer, _, err := call[struct {
		Data   Data
		Errors []struct{ Type, Message string }
	}](ctx, p, http.MethodPost, p.address.GraphQL, struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}{document, values})
	if err == nil && len(answer.Errors) > 0 {
		codes := map[string]int{"FORBIDDEN": http.StatusForbidden, "NOT_FOUND": http.StatusNotFound, "RATE_LIMITED": http.StatusTooManyRequests}
		err = &forge.StatusError{Code: cmp.Or(codes[answer.Errors[0].Type], http.StatusBadRequest), Message: answer.Errors[0].Message}
	}
	return answer.Data, err
}
