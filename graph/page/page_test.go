package page_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/page"
)

type symbol struct {
	Name string `json:"n"`
	File int    `json:"f"`
	Line int    `json:"l"`
}

// embedded is the graph as the page's script gets it.
type embedded struct {
	Nodes          []symbol
	Calls, Imports [][2]int
}

var dataScript = regexp.MustCompile(`<script>const graph = (.*?);</script>`)

func draw(t *testing.T, title string, g *graph.Graph) (html string, data embedded) {
	t.Helper()
	var out strings.Builder
	if err := page.Write(&out, title, g); err != nil {
		t.Fatal(err)
	}
	match := dataScript.FindStringSubmatch(out.String())
	if match == nil {
		t.Fatal("the page holds no graph")
	}
	if err := json.Unmarshal([]byte(match[1]), &data); err != nil {
		t.Fatal(err)
	}
	return out.String(), data
}

func TestEachSymbolPointsToItsFileAndEachEdgeKeepsItsKind(t *testing.T) {
	_, data := draw(t, "app", &graph.Graph{
		Nodes: []graph.Node{
			{Kind: graph.FileKind, Name: "a.go", Path: "cmd/a.go"},
			{Kind: "function", Name: "main", Path: "cmd/a.go", Line: 3},
			{Kind: graph.FileKind, Name: "b.go", Path: "b.go"},
			{Kind: "method", Name: "Open", Owner: "Box", Path: "b.go", Line: 7},
		},
		Edges: []graph.Edge{{From: 0, To: 2, Kind: graph.Imports}, {From: 1, To: 3, Kind: graph.Calls}},
	})
	want := []symbol{{"cmd/a.go", 0, 0}, {"main", 0, 3}, {"b.go", 2, 0}, {"Box.Open", 2, 7}}
	if !slices.Equal(data.Nodes, want) {
		t.Errorf("nodes %+v, want %+v", data.Nodes, want)
	}
	if !slices.Equal(data.Calls, [][2]int{{1, 3}}) || !slices.Equal(data.Imports, [][2]int{{0, 2}}) {
		t.Errorf("calls %v, imports %v", data.Calls, data.Imports)
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "</script><!--<img src=x>\u2028\"'.go"
	html, data := draw(t, name, &graph.Graph{Nodes: []graph.Node{{Kind: graph.FileKind, Path: name}}})
	if strings.Contains(html, "<img src=x>") || data.Nodes[0].Name != name {
		t.Errorf("the name became markup, or reached the script as %q", data.Nodes[0].Name)
	}
}

func TestThePageNeedsNoNetworkAndCreditsItsLibrary(t *testing.T) {
	html, _ := draw(t, "app", &graph.Graph{})
	for _, wanted := range []string{"default-src 'none'", "Permission is hereby granted"} {
		if !strings.Contains(html, wanted) {
			t.Errorf("the page lacks %q", wanted)
		}
	}
	for _, unwanted := range []string{"<script src", "sourceMappingURL"} {
		if strings.Contains(html, unwanted) {
			t.Errorf("the page has %q", unwanted)
		}
	}
}
