package server

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestWhoIsAnswered(t *testing.T) {
	// With no model loaded yet, 503 is the answer to whoever is let in.
	const letIn = http.StatusServiceUnavailable
	for _, test := range []struct {
		key, address, header, value string
		want                        int
	}{
		{"", "http://127.0.0.1:8080/props", "", "", letIn},
		{"", "http://[::1]:8080/props", "", "", letIn},
		{"", "http://rebound.example:8080/props", "", "", http.StatusUnauthorized},
		{"", "http://localhost/tokenize", "Origin", "http://page.example", http.StatusForbidden},
		{"key", "http://localhost/metrics", "", "", http.StatusUnauthorized},
		{"key", "http://runner.example/props", "Authorization", "Bearer ke", http.StatusUnauthorized},
		{"key", "http://runner.example/props", "Authorization", "Bearer key", letIn},
		{"key", "http://runner.example/health", "", "", letIn},
	} {
		request, response := httptest.NewRequest(http.MethodPost, test.address, nil), httptest.NewRecorder()
		request.Header.Set(test.header, test.value)
		New(test.key).handler.ServeHTTP(response, request)
		if response.Code != test.want {
			t.Errorf("%+v: got %d", test, response.Code)
		}
	}
}
