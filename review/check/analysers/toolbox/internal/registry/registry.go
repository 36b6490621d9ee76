// Package registry finds and downloads files on PyPI and npm.
package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

func get(ctx context.Context, address string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/vnd.pypi.simple.v1+json, */*;q=0.1")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		return nil, fmt.Errorf("%s answered with status %d", request.URL.Host, response.StatusCode)
	}
	return response.Body, nil
}

// Wheel opens a file of a project on PyPI.
func Wheel(ctx context.Context, project, file string) (io.ReadCloser, error) {
	page, err := get(ctx, "https://pypi.org/simple/"+project+"/")
	if err != nil {
		return nil, err
	}
	defer page.Close()
	var index struct {
		Files []struct{ Filename, URL string }
	}
	if err := json.NewDecoder(page).Decode(&index); err != nil {
		return nil, err
	}
	for _, listed := range index.Files {
		if listed.Filename == file {
			return get(ctx, listed.URL)
		}
	}
	return nil, fmt.Errorf("the index does not list %s", file)
}

// Tarball opens a file of a package on npm.
func Tarball(ctx context.Context, project, file string) (io.ReadCloser, error) {
	return get(ctx, "https://registry.npmjs.org/"+project+"/-/"+file)
}
