// Package boundedtoml decodes untrusted TOML in bounded time.
//
// The TOML library limits nesting, but it compares each key with all the others in its table, which would take hours on
// a few megabytes of keys.
package boundedtoml

import (
	"errors"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// maxComparisons is the limit on key comparisons. This many take about a second.
const maxComparisons = 1 << 30

// ErrTooManyKeys says that a document was not decoded, and nothing about whether it is valid.
var ErrTooManyKeys = errors.New("the document has too many different keys")

// Decode returns the document's top table.
func Decode(text string) (map[string]any, error) {
	data := []byte(text)
	if comparisons(data) > maxComparisons {
		return nil, ErrTooManyKeys
	}
	var document map[string]any
	err := toml.Unmarshal(data, &document)
	return document, err
}

// comparisons returns an upper bound on the key comparisons that decoding needs: the number of keys times the number of
// distinct key names, since no table can have more keys than that.
func comparisons(data []byte) int64 {
	var keys int64
	names := map[string]bool{}
	var count func(node *unstable.Node)
	count = func(node *unstable.Node) {
		if node.Kind == unstable.Key {
			keys++
			names[string(node.Data)] = true
		}
		children := node.Children()
		for children.Next() {
			count(children.Node())
		}
	}
	var parser unstable.Parser
	parser.Reset(data)
	for parser.NextExpression() {
		count(parser.Expression())
	}
	return keys * int64(len(names))
}
