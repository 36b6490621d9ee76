package terraform

// This file reads what one file declares.

import (
	"encoding/json"
	"errors"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/orangu/orangu/review/check/internal/boundedhcl"
)

type file struct {
	member
	// blocks are the file's top-level blocks. A file in JSON has none.
	blocks       hclsyntax.Blocks
	declarations []declaration
	// isAlternative is set for a file that may declare a name again: an override, and one that OpenTofu reads in
	// place of another.
	isAlternative bool
}

type declaration struct {
	address string
	file    *file
	// block is nil for a local value and in JSON, and line is 0 in JSON.
	block *hclsyntax.Block
	line  int
	// hasDefault is set for a variable that a caller may leave out.
	hasDefault bool
}

// blockKind is how a type of block is addressed: by a prefix, and then by its labels.
type blockKind struct {
	prefix string
	labels int
}

var blockKinds = map[string]blockKind{
	"variable": {"var.", 1}, "output": {"output.", 1}, "module": {"module.", 1},
	"resource": {"resource.", 2}, "data": {"data.", 2}, "ephemeral": {"ephemeral.", 2}, "action": {"action.", 2},
}

func isJSON(file string) bool { return path.Ext(file) == ".json" }

func (p *project) readFile(from member) (*file, error) {
	content, err := p.in.ReadPlain(from.real)
	if err != nil {
		return nil, err
	}
	f := &file{member: from, isAlternative: p.isAlternative(from.path)}
	if isJSON(from.path) {
		return f, f.declareJSON(content)
	}
	body, err := boundedhcl.ParseFile(string(content))
	if err != nil {
		return nil, err
	}
	f.blocks = body.Blocks
	for _, block := range body.Blocks {
		f.declare(block)
	}
	return f, nil
}

func (p *project) isAlternative(file string) bool {
	plain := strings.TrimSuffix(file, ".json")
	stem := strings.TrimSuffix(plain, path.Ext(plain))
	if path.Base(stem) == "override" || strings.HasSuffix(stem, "_override") {
		return true
	}
	_, hasTwin := slices.BinarySearch(p.in.Paths, stem+".tf"+strings.TrimPrefix(file, plain))
	return path.Ext(plain) == ".tofu" && hasTwin
}

func (f *file) declare(block *hclsyntax.Block) {
	switch kind, isNamed := blockKinds[block.Type]; {
	case isNamed && len(block.Labels) == kind.labels:
		f.declarations = append(f.declarations, declaration{
			address: kind.prefix + strings.Join(block.Labels, "."), file: f, block: block, line: block.TypeRange.Start.Line,
			hasDefault: block.Body.Attributes["default"] != nil,
		})
	case block.Type == "locals":
		for name, value := range block.Body.Attributes {
			f.declarations = append(f.declarations, declaration{address: "local." + name, file: f, line: value.NameRange.Start.Line})
		}
	case block.Type == "check":
		for _, inner := range block.Body.Blocks {
			f.declare(inner)
		}
	}
}

func (f *file) declareJSON(content []byte) error {
	if !json.Valid(content) {
		return errors.New("it is not JSON")
	}
	for blockType, blocks := range properties(content) {
		if kind, isNamed := blockKinds[blockType]; isNamed {
			f.declareLabels(kind.prefix, kind.labels, blocks)
		} else if blockType == "locals" {
			f.declareLabels("local.", 1, blocks)
		}
	}
	return nil
}

// declareLabels declares the names in a JSON block, descending one level of objects for each label.
func (f *file) declareLabels(prefix string, labels int, object json.RawMessage) {
	for label, inner := range properties(object) {
		if labels > 1 {
			f.declareLabels(prefix+label+".", labels-1, inner)
			continue
		}
		declared := declaration{address: prefix + label, file: f}
		for name := range properties(inner) {
			declared.hasDefault = declared.hasDefault || name == "default"
		}
		f.declarations = append(f.declarations, declared)
	}
}

// properties yields the properties of an object, or of each object in a list, which Terraform treats alike. Any other
// value has none.
func properties(value json.RawMessage) iter.Seq2[string, json.RawMessage] {
	const comment = "//"
	objects := make([]map[string]json.RawMessage, 1)
	if json.Unmarshal(value, &objects[0]) != nil && json.Unmarshal(value, &objects) != nil {
		objects = nil
	}
	return func(yield func(string, json.RawMessage) bool) {
		for _, object := range objects {
			for name, inner := range object {
				if name != comment && !yield(name, inner) {
					return
				}
			}
		}
	}
}
