// Package yamltree reads YAML with aliases and merge keys resolved, as Compose and Kubernetes do, and keeps the line of
// each value.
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

// With its aliases expanded, a text may be at most maxGrowth times as large, plus an allowance for small files. This
// keeps one walk over the documents linear in the size of the text.
const (
	maxGrowth = 50
	allowance = 1 << 20
)

// templateTag matches the tags of Helm, Jinja, ERB and Terraform. It leaves out {{.Name}} and {{ $labels }},
// which Docker and Prometheus fill in themselves.
var templateTag = regexp.MustCompile(`\{\{-?\s*(?:\.(?:Values|Release|Chart)\b|[a-z_])|\{%|<%|%\{\s*(?:for|if)\b`)

// IsYAML reports whether a lower-case path has a YAML extension.
func IsYAML(file string) bool { return path.Ext(file) == ".yaml" || path.Ext(file) == ".yml" }

// Parse returns the documents in a text. Its errors match format.ErrUnreadable or format.ErrTooComplex.
func Parse(text string) ([]Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	s := survey{sizes: map[*yaml.Node]int{}, limit: maxGrowth*len(text) + allowance}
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
			return nil, fmt.Errorf("%w, as its aliases make it over %d times as large", format.ErrTooComplex, maxGrowth)
		}
		for _, root := range document.Content {
			documents = append(documents, resolve(root))
		}
	}
}

// survey measures a document and detects template tags. It visits each node once, however many aliases refer to it.
type survey struct {
	// sizes caches the size of each node that has an anchor.
	sizes      map[*yaml.Node]int
	limit      int
	isTemplate bool
}

// size returns the size of a node with its aliases expanded, capped at just over the limit.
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

// isTag reports whether a node contains a template tag. Tags in a block scalar do not count, since a block is usually
// an embedded file for another program.
func isTag(n *yaml.Node) bool {
	if n.Kind == yaml.MappingNode {
		// Outside quotes, {{ x }} parses as a mapping whose key is a mapping.
		return len(n.Content) > 0 && n.Content[0].Kind == yaml.MappingNode
	}
	isBlock := n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
	return !isBlock && templateTag.MatchString(n.Value)
}
