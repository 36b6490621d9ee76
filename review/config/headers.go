package config

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/orangu/orangu/internal/secrets"
)

// reservedHeaders describe the request itself, so the HTTP client sets them.
var reservedHeaders = []string{"Connection", "Content-Length", "Content-Type", "Host", "Transfer-Encoding"}

// errHeader quotes nothing, since any part of a mistyped header may be its secret.
var errHeader = errors.New("each header must be NAME: VALUE, on a line of its own")

// addHeaders reads one header from each line, replacing any header of the same name. It copies the map first, since
// other Server values may share it.
func (s *Server) addHeaders(lines string) error {
	headers := http.Header{}
	maps.Copy(headers, s.Headers)
	for line := range strings.Lines(lines) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		name, value, _ := strings.Cut(line, ":")
		name = http.CanonicalHeaderKey(strings.TrimSpace(name))
		value = strings.TrimSpace(value)
		if value == "" || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return errHeader
		}
		if slices.Contains(reservedHeaders, name) {
			return fmt.Errorf("orangu sets %s itself", name)
		}
		headers.Set(name, value)
	}
	if len(headers) > 0 {
		s.Headers = headers
	}
	return nil
}

func (s *Server) addHeadersOfEnvironment() error {
	if err := s.addHeaders(os.Getenv(secrets.HeadersVariable)); err != nil {
		return fmt.Errorf("%s: %w", secrets.HeadersVariable, err)
	}
	return nil
}
