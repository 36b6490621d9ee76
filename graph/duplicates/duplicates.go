// Package duplicates finds functions, and blocks of lines, that are copies of each other.
//
// A [Search] compares the shapes in a graph's index, and finds those that reach a threshold (join.go). With a
// [Branch], only what that changes is compared with the project. [Search.Pairs] yields every similar pair, and
// [Search.Report] gathers the copies into groups, those that would save most first. Only that looks at functions with
// no name, and at blocks (blocks.go). outline.go writes either out.
package duplicates

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/testpath"
)

// DefaultThreshold is the least similarity that is reported.
const DefaultThreshold = 0.8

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

// Function is where a function is. For a block, the name is that of the symbol around it, or "".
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

func (f Function) lines() int { return f.EndLine - f.StartLine + 1 }

// function is one that is large enough to compare.
type function struct {
	file   *graph.File
	symbol *parse.Symbol
	// index is the symbol's in its file, or unnamed.
	index    int
	language *parse.Language
	*parse.Shape
	// changed is set if the branch touches it, and former to what it was before, if anything.
	changed bool
	former  *function
}

const unnamed = -1

func (f *function) lines() int { return f.symbol.EndLine - f.symbol.Line + 1 }

func (f *function) public() Function {
	return Function{f.file.Path, f.symbol.Name, f.symbol.Owner, f.symbol.Line, f.symbol.EndLine}
}

func (f *function) encloses(other *function) bool {
	if f.file != other.file {
		return false
	}
	if f.index == unnamed || other.index == unnamed {
		return f.symbol.Line <= other.symbol.Line && other.symbol.EndLine <= f.symbol.EndLine
	}
	at := other.index
	for at > f.index {
		at = f.file.Symbols[at].Parent
	}
	return at == f.index
}

// pairable reports whether two functions may be a pair.
func pairable(a, b *function) bool {
	return a.language == b.language && !a.encloses(b) && !b.encloses(a)
}

func (s Search) leavesOut(file *graph.File) bool { return s.WithoutTests && testpath.IsTest(file.Path) }

func (s Search) functionsOf(files []*graph.File) (functions []*function) {
	for _, file := range files {
		if s.leavesOut(file) {
			continue
		}
		language := file.Language()
		add := func(symbol *parse.Symbol, index int, shape *parse.Shape) {
			if shape.Nodes >= parse.MinNodes {
				functions = append(functions, &function{file: file, symbol: symbol, index: index, language: language, Shape: shape})
			}
		}
		for i := range file.Shapes {
			add(&file.Symbols[i], i, &file.Shapes[i])
		}
		for i := range file.Unnamed {
			add(&file.Unnamed[i].Symbol, unnamed, &file.Unnamed[i].Shape)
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

// isGenerated reports whether a file is written by a tool or belongs to another project, so that nobody would unify its copies.
func (s Search) isGenerated(file *graph.File) bool {
	isForeign := func(folder string) bool { return slices.Contains(foreignFolders, folder) }
	return file.Generated || file.Scaffolded || s.MarkedGenerated[file.Path] ||
		slices.ContainsFunc(strings.Split(path.Dir(file.Path), "/"), isForeign)
}

// isMostlyText reports a function whose shape says little, such as one that prints a script.
func (f *function) isMostlyText() bool { return 2*f.TextLines > f.lines() }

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
	renamed := like.Similarity >= renamedSimilarity && min(a.Nodes, b.Nodes) >= renamedNodes && a.Decides &&
		!a.isMostlyText() && !b.isMostlyText()
	return like, like.Overlap >= max(sharedWords, wordsAtThreshold-(like.Similarity-min(threshold, DefaultThreshold)))-slack || renamed
}
