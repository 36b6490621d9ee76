package registry

// This file reads a project's page in a Python package index, as JSON (PEP 691) or as HTML (PEP 503).

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/orangu/orangu/internal/download"
)

const (
	indexTypes = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"
	// maxIndexBytes leaves room to grow: ruff's page has 3 MB.
	maxIndexBytes = 64 << 20
)

// wheels returns the address of each file of a project, by the file's name.
func (m Mirror) wheels(ctx context.Context, client download.Client, project string) (map[string]string, error) {
	page, err := m.Authorize(client).Page(ctx, m.base.JoinPath(project+"/").String(), indexTypes, maxIndexBytes)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(page.Header.Get("Content-Type"), "json") {
		return filesInHTML(page), nil
	}
	var index struct {
		Files []struct{ Filename, URL string }
	}
	if err := json.Unmarshal(page.Body, &index); err != nil {
		return nil, fmt.Errorf("the page of %s on %s cannot be read (%w)", project, m.Host(), err)
	}
	files := map[string]string{}
	for _, file := range index.Files {
		if address, err := page.Address.Parse(file.URL); err == nil {
			files[file.Filename] = address.String()
		}
	}
	return files, nil
}

func filesInHTML(page download.Page) map[string]string {
	files := map[string]string{}
	base := page.Address
	tokens := html.NewTokenizer(bytes.NewReader(page.Body))
	for tokens.Next() != html.ErrorToken {
		tag := tokens.Token()
		address, ok := linkOf(tag, base)
		switch {
		case ok && tag.DataAtom == atom.Base:
			base = address
		case ok && tag.DataAtom == atom.A:
			files[path.Base(address.Path)] = address.String()
		}
	}
	return files
}

func linkOf(tag html.Token, base *url.URL) (*url.URL, bool) {
	for _, attribute := range tag.Attr {
		if attribute.Key == "href" {
			address, err := base.Parse(strings.TrimSpace(attribute.Val))
			return address, err == nil
		}
	}
	return nil, false
}
