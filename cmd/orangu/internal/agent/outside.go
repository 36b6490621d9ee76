package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"github.com/k3a/html2text"
	"golang.org/x/net/html/charset"

	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/internal/shell"
)

const (
	defaultCommandSeconds = 120
	maxCommandSeconds     = 600
	fetchTimeout          = 30 * time.Second
	maxPageBytes          = 2 << 20
)

type commandArguments struct {
	Command string `json:"command"`
	Seconds int    `json:"timeout_seconds,omitempty"`
}

func (a *Agent) runCommand(args commandArguments) (Action, error) {
	if secrets.IsMasked(args.Command) {
		return Action{Subject: args.Command}, errMaskInCommand
	}
	if args.Seconds <= 0 {
		args.Seconds = defaultCommandSeconds
	}
	limit := time.Duration(min(args.Seconds, maxCommandSeconds)) * time.Second
	command := shell.Command{Dir: a.Tree.Dir, Args: shell.Line(args.Command), Limit: limit, Keys: a.Keys}
	action := Action{Subject: args.Command, Needs: Commanding, Run: func(ctx context.Context) (string, error) {
		out := shell.Excerpt{Limit: a.resultLimit()}
		err := command.Run(ctx, &out)
		return a.maskOutput(args.Command, out.String()), err
	}}
	if shell.Destructive(args.Command, a.Tree.Dir, a.Tree.Private...) {
		action.Needs = Destructive
	}
	return action, nil
}

type fetchArguments struct {
	URL string `json:"url"`
}

func (a *Agent) fetchURL(args fetchArguments) (Action, error) {
	address, err := url.Parse(args.URL)
	if err != nil || !isWebAddress(address) {
		return Action{Subject: args.URL}, errors.New("the address must be http or https, with no user in it")
	}
	action := Action{Subject: address.String(), Needs: Fetching, Run: func(ctx context.Context) (string, error) {
		return fetch(ctx, address)
	}}
	return action, reachable(address.Hostname())
}

func isWebAddress(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != "" && address.User == nil
}

// Cloud providers serve a machine's credentials at link-local addresses, and at these hosts.
var metadataHosts = map[string]bool{"fd00:ec2::254": true, "100.100.100.200": true, "metadata.google.internal": true}

func reachable(host string) error {
	ip, err := netip.ParseAddr(host)
	ip = ip.Unmap()
	forbiddenIP := err == nil && (ip.IsLinkLocalUnicast() || metadataHosts[ip.String()])
	if forbiddenIP || metadataHosts[strings.ToLower(host)] {
		return errors.New("link-local and cloud metadata addresses are never fetched")
	}
	return nil
}

func fetch(ctx context.Context, address *url.URL) (string, error) {
	// The address is checked again as it is dialled, since a harmless name may resolve to a forbidden one.
	dialer := net.Dialer{Control: func(_, resolved string, _ syscall.RawConn) error {
		host, _, _ := net.SplitHostPort(resolved)
		return reachable(host)
	}}
	client := http.Client{
		Timeout: fetchTimeout,
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, DisableKeepAlives: true,
		},
		// Only this host was approved.
		CheckRedirect: func(next *http.Request, before []*http.Request) error {
			if next.URL.Host != address.Host || len(before) > 5 {
				return fmt.Errorf("the page has moved to %s, which was not followed", next.URL)
			}
			return nil
		},
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return "", errors.New("the server answered " + response.Status)
	}
	kind := response.Header.Get("Content-Type")
	decoded, err := charset.NewReader(response.Body, kind)
	if err != nil {
		return "", fmt.Errorf("the page is empty or unreadable: %w", err)
	}
	page, err := io.ReadAll(io.LimitReader(decoded, maxPageBytes+1))
	switch text := string(page); {
	case len(page) > maxPageBytes || strings.Contains(text, "\x00"):
		return "", fmt.Errorf("the page is not text of at most %d MiB", maxPageBytes>>20)
	case strings.Contains(kind, "html"):
		return html2text.HTML2TextWithOptions(text, html2text.WithUnixLineBreaks(), html2text.WithLinksInnerText()), err
	default:
		return text, err
	}
}
