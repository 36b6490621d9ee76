package search_test

import (
	"io"
	"testing"

	"github.com/orangu/orangu/graph/search"
	"github.com/orangu/orangu/internal/testkit/golden"
)

func TestGoldenResults(t *testing.T) {
	results := []search.Result{
		{Path: "pay/retry.go", Line: 12, Name: "backoff", Owner: "Client", Excerpt: []search.Line{
			{Number: 12, Text: "func (c *Client) backoff(retry int) {", Matches: [][2]int{{17, 24}, {25, 30}}},
			{Number: 13, Text: "\treturn c.base << retry", Matches: [][2]int{{18, 23}}},
		}},
		{Path: "::a\x1b[2J.go", Line: 1, Name: "b\u202e", Via: "Client.backoff\n", Excerpt: []search.Line{
			{Number: 1, Text: "##[error] \x1b[31m"},
		}},
	}
	golden.Check(t, "results.txt", func(w io.Writer) error { return search.WriteText(w, results, false) })
	golden.Check(t, "results-colour.txt", func(w io.Writer) error { return search.WriteText(w, results, true) })
}
