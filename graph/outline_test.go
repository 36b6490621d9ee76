package graph_test

import (
	"io"
	"testing"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/internal/testkit/golden"
)

func TestWriteNeighbours(t *testing.T) {
	closer := graph.Node{Name: "Close", Owner: "Server", Path: "server.go", Line: 3}
	main := graph.Node{Name: "main", Path: "a\x1b[2J.go", Line: 1}
	possible := []graph.Use{{Name: "Close", Kind: graph.Called, Path: "b\x1b.go", Line: 7, In: "stop"}}
	for want, found := range map[string]graph.Neighbours{
		"Server.Close  server.go:3\n  ← main  a\\x1b[2J.go:1  on lines 2, 5\nmain  a\\x1b[2J.go:1\n  no caller that can be resolved\n" +
			"\nPossible callers, matched by name only:\n  ? stop  b\\x1b.go:7  call\n": {
			Relation: graph.Caller, Possible: possible,
			Matches: []graph.Neighbourhood{{Symbol: closer, Neighbours: []graph.Neighbour{{Node: main, CallLines: []int{2, 5}}}}, {Symbol: main}},
		},
		"main  a\\x1b[2J.go:1\n  → Server.Close  server.go:3\n\nPossible callees, matched by name only:\n  ? Close  b\\x1b.go:7  call\n": {
			Relation: graph.Callee, Possible: possible,
			Matches: []graph.Neighbourhood{{Symbol: main, Neighbours: []graph.Neighbour{{Node: closer}}}},
		},
	} {
		if got := golden.Written(t, func(w io.Writer) error { return found.WriteText(w, false) }); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}
