// Package duplicates finds functions that are copies of each other.
//
// A [Search] compares the shapes in a graph's index, and finds those that reach a threshold (join.go). With a
// [Branch], only what that changes is compared with the project. [Search.Pairs] yields every similar pair, and
// [Search.Report] gathers the copies into groups, those that would save most first. outline.go writes either out.
package duplicates

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
)

// DefaultThreshold is the least similarity that is reported.
const DefaultThreshold = 0.8

// minNodes is the size below which a function is not compared at all.
const minNodes = 20

// ParseThreshold reads "90", "90%" or "0.9".
func ParseThreshold(text string) (float64, error) {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	value, err := strconv.ParseFloat(number, 64)
	if isPercent || value > 1 {
		value /= 100
	}
	if err != nil || strings.Trim(number, "0123456789.") != "" || !(value > 0 && value <= 1) {
		return 0, fmt.Errorf("%q is not a threshold; write it as 90, 90%% or 0.9, above 0 and up to 100%%", text)
	}
	return value, nil
}

// Function is where a function is.
type Function struct {
	Path      string `json:"path"`
	Name      string `json:"name"`
	Owner     string `json:"owner,omitempty"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
}

// FullName is the name with its owner.
func (f Function) FullName() string { return parse.Symbol{Name: f.Name, Owner: f.Owner}.FullName() }

// Location is "path:first-last".
func (f Function) Location() string { return fmt.Sprintf("%s:%d-%d", f.Path, f.StartLine, f.EndLine) }

// function is one that is large enough to compare.
type function struct {
	file     *graph.File
	index    int
	language *parse.Language
	*parse.Shape
	// changed is set if the branch touches it, and former to what it was before, if anything.
	changed bool
	former  *function
}

func (f *function) symbol() parse.Symbol { return f.file.Symbols[f.index] }
func (f *function) lines() int           { return f.symbol().EndLine - f.symbol().Line + 1 }

func (f *function) public() Function {
	symbol := f.symbol()
	return Function{f.file.Path, symbol.Name, symbol.Owner, symbol.Line, symbol.EndLine}
}

func (f *function) encloses(other *function) bool {
	at := other.index
	for f.file == other.file && at > f.index {
		at = f.file.Symbols[at].Parent
	}
	return f.file == other.file && at == f.index
}

// pairable reports whether two functions may be a pair.
func pairable(a, b *function) bool {
	return a.language == b.language && !a.encloses(b) && !b.encloses(a)
}

func functionsOf(files ...*graph.File) (functions []*function) {
	for _, file := range files {
		language := file.Language()
		for i := range file.Shapes {
			if file.Shapes[i].Nodes >= minNodes {
				functions = append(functions, &function{file: file, index: i, language: language, Shape: &file.Shapes[i]})
			}
		}
	}
	return functions
}

// The default report is about copies that a maintainer would unify. These
// bounds were set by reading its results on Go, Python and JavaScript projects.
const (
	tinyLines, tinyNodes = 5, 30
	// A function with no branch or loop is a wrapper up to this size.
	wrapperNodes = 60
	// Functions are copies if they share this much of their names and literals,
	// the more so the nearer their shape is to the threshold,
	sharedWords, wordsAtThreshold = 0.65, 0.9
	// or, as after a thorough renaming, if they are this large and this close in shape.
	renamedNodes, renamedSimilarity = 45, 0.97
)

var foreignFolders = []string{"vendor", "node_modules", "third_party", "testdata"}

func (f *function) generated() bool {
	return f.file.Generated || slices.ContainsFunc(strings.Split(path.Dir(f.file.Path), "/"), func(folder string) bool { return slices.Contains(foreignFolders, folder) })
}

func (f *function) tiny() bool {
	return f.lines() < tinyLines || f.Nodes < tinyNodes || !f.Decides && f.Nodes < wrapperNodes
}

// Likeness is how alike two functions are, each from 0 to 1.
type Likeness struct {
	Similarity float64 `json:"similarity"`
	// Overlap is that of their names and literals, their own locals aside.
	Overlap float64 `json:"overlap"`
}

// copies reports whether two listable functions are copies to a person's eye.
func copies(a, b *function, threshold float64) (Likeness, bool) {
	if !pairable(a, b) || !sizesAllow(a.Nodes-1, b.Nodes-1, threshold) {
		return Likeness{}, false
	}
	like := Likeness{Similarity: dice(a.Pairs, b.Pairs)}
	if like.Similarity < threshold-slack {
		return like, false
	}
	like.Overlap = overlap(a.Words, b.Words)
	if len(a.Words)+len(b.Words) == 0 {
		like.Overlap = 1
	}
	renamed := like.Similarity >= renamedSimilarity && min(a.Nodes, b.Nodes) >= renamedNodes && a.Decides
	return like, like.Overlap >= max(sharedWords, wordsAtThreshold-(like.Similarity-min(threshold, DefaultThreshold)))-slack || renamed
}
