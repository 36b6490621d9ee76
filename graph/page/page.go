// Package page draws a code graph as one HTML file that needs no network.
//
// [Write] puts the graph into the page as data. Its names come from the code, so the page shows them only as text.
package page

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	"github.com/orangu/orangu/graph"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.js
	script string
	//go:embed vis-network/vis-network.min.js
	library string
	//go:embed vis-network/LICENSE-MIT
	licence string
)

// Write embeds the graph as data, which the page only ever shows as text.
func Write(w io.Writer, title string, g *graph.Graph) error {
	type symbol struct {
		Name string `json:"n"`
		Kind string `json:"k"`
		File int    `json:"f"`
		Line int    `json:"l"`
	}
	var data struct {
		Nodes   []symbol `json:"nodes"`
		Calls   [][2]int `json:"calls"`
		Imports [][2]int `json:"imports"`
	}
	file := 0
	for i, node := range g.Nodes {
		name := node.FullName()
		if node.Kind == graph.FileKind {
			file, name = i, node.Path
		}
		data.Nodes = append(data.Nodes, symbol{name, string(node.Kind), file, node.Line})
	}
	for _, edge := range g.Edges {
		if edge.Kind == graph.Calls {
			data.Calls = append(data.Calls, [2]int{edge.From, edge.To})
		} else {
			data.Imports = append(data.Imports, [2]int{edge.From, edge.To})
		}
	}
	page, err := template.New("page").Parse(layout)
	if err != nil {
		return err
	}
	code, _, _ := strings.Cut(library, "//# sourceMappingURL")
	return page.Execute(w, map[string]any{
		"Title": title, "Data": data, "Script": template.JS(script), "Library": template.JS("/*\n" + licence + "*/\n" + code),
	})
}
