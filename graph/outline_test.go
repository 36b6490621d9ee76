package graph_test

import (
	"io"
	"testing"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/internal/testkit/golden"
)

func TestWriteNeighbours(t *testing.T) {
	g := &graph.Graph{
		Nodes: []graph.Node{
			{Name: "Close", Owner: "Server", Path: "server.go", Line: 3},
			{Name: "Close", Owner: "File", Path: "file.go", Line: 8},
			{Name: "main", Path: "a\x1b[2J.go", Line: 1},
		},
		Edges: []graph.Edge{{From: 2, To: 0, Kind: graph.Calls}},
	}
	for _, test := range []struct {
		name     string
		relation graph.Relation
		want     string
	}{
		{"Close", graph.Caller, "Server.Close  server.go:3\n  ← main  a\\x1b[2J.go:1\n" +
			"File.Close  file.go:8\n  no caller that can be resolved\n"},
		{"main", graph.Callee, "main  a\\x1b[2J.go:1\n  → Server.Close  server.go:3\n"},
	} {
		got := golden.Written(t, func(w io.Writer) error {
			return g.WriteNeighbours(w, test.name, test.relation, false)
		})
		if got != test.want {
			t.Errorf("got\n%swant\n%s", got, test.want)
		}
	}
	if err := g.WriteNeighbours(io.Discard, "Open", graph.Caller, false); err == nil {
		t.Error("an unknown name is no error")
	}
}
