// Package yamltree reads YAML as its users do, through aliases and merge keys, and keeps the line of each value.
package yamltree

import (
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

// Aliases may make a text this many times as large, plus an allowance for small files. Whoever walks the
// documents once then does work in proportion to the text.
const (
	mostGrowth = 50
	allowance  = 1 << 20
)

// templateTag matches the tags of Helm, Jinja, ERB and Terraform. It leaves out {{.Name}} and {{ $labels }},
// which Docker and Prometheus fill in themselves.
var templateTag = regexp.MustCompile(`\{\{-?\s*(?:\.(?:Values|Release|Chart)\b|[a-z_])|\{%|<%|%\{\s*(?:for|if)\b`)

// IsYAML tells by a path in lower case.
func IsYAML(file string) bool { return path.Ext(file) == ".yaml" || path.Ext(file) == ".yml" }

// Parse gives the documents of a text. Its errors are those of package format.
func Parse(text string) ([]Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	s := survey{sizes: map[*yaml.Node]int{}, limit: mostGrowth*len(text) + allowance}
	var documents []Node
	total := 0
	for {
		document := new(yaml.Node)
		err := decoder.Decode(document)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, format.ErrUnreadable
		}
		total += s.size(document)
		if s.isTemplate {
			return nil, format.ErrUnreadable
		}
		if total > s.limit {
			return nil, fmt.Errorf("%w, as its aliases make it over %d times as large", format.ErrTooComplex, mostGrowth)
		}
		for _, root := range document.Content {
			documents = append(documents, resolve(root))
		}
	}
}

// survey visits each node once, however many aliases name it.
type survey struct {
	// sizes holds those of the nodes that have an anchor.
	sizes      map[*yaml.Node]int
	limit      int
	isTemplate bool
}

// size is that of a node with its aliases written out, or just over the limit.
func (s *survey) size(n *yaml.Node) int {
	if n.Kind == yaml.AliasNode {
		size, isComplete := s.sizes[n.Alias]
		if !isComplete {
			return s.limit + 1 // the alias lies within its own anchor
		}
		return size
	}
	s.isTemplate = s.isTemplate || isTag(n)
	size := 1 + len(n.Value)
	for _, child := range n.Content {
		size = min(size+s.size(child), s.limit+1)
	}
	if n.Anchor != "" {
		s.sizes[n] = size
	}
	return size
}

// isTag reports whether a node shows that the text is a template. A block of text does not, since it is
// mostly another program's file.
func isTag(n *yaml.Node) bool {
	if n.Kind == yaml.MappingNode {
		// Outside quotes, {{ x }} parses as a mapping whose key is a mapping.
		return len(n.Content) > 0 && n.Content[0].Kind == yaml.MappingNode
	}
	isBlock := n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
	return !isBlock && templateTag.MatchString(n.Value)
}
