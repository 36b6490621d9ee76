package cargo

// This file finds where a test is declared, which Rust's test programs do not say.

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/rust"
)

// source indexes the functions of one package.
type source struct {
	workspace *execute.Workspace
	folder    string
	// functions maps a name to the places where a function with that name is declared.
	functions map[string][]review.Location
}

var function = regexp.MustCompile(`^[^/"]*\bfn\s+(?:r#)?(\w+)\s*[(<]`)

func readSource(in *execute.Workspace, packages rust.Packages, folder string) source {
	found := source{workspace: in, folder: folder, functions: map[string][]review.Location{}}
	for _, file := range in.Below(folder) {
		if path.Ext(file) != ".rs" || packages.Holding(file) != folder {
			continue
		}
		content, _ := in.Read(file) // the tests of an unreadable file get no line number
		for i, line := range strings.Split(string(content), "\n") {
			if !strings.Contains(line, "fn") {
				continue
			}
			if match := function.FindStringSubmatch(line); match != nil {
				found.functions[match[1]] = append(found.functions[match[1]], review.Location{Path: file, Line: i + 1})
			}
		}
	}
	return found
}

// shortened returns a path relative to the package's folder.
func (s source) shortened(file string) string { return strings.TrimPrefix(file, s.folder+"/") }

// generatedDeclaration is the Declared name shared by all tests that a macro or a harness generates. They come and go
// with its input, which must not look like a disabled test.
const generatedDeclaration = "generated tests"

// declaration finds a test by its name, such as "cart::tests::adds", in the program whose first file is root.
func (s source) declaration(root, name string) (declared string, _ review.Location) {
	steps := strings.Split(strings.ReplaceAll(name, "r#", ""), "::")
	file, folder := root, path.Dir(root)
	for _, step := range steps[:len(steps)-1] {
		folder = path.Join(folder, step)
		for _, candidate := range []string{folder + ".rs", path.Join(folder, "mod.rs")} {
			if s.workspace.Has(candidate) {
				file = candidate
			}
		}
	}
	// A parameterized test function becomes a module with one test for each case, so also try the second-to-last name.
	for _, step := range slices.Backward(steps[max(len(steps)-2, 0):]) {
		places := s.functions[step]
		if at := slices.IndexFunc(places, func(place review.Location) bool { return place.Path == file }); at >= 0 {
			return step, places[at]
		}
	}
	return generatedDeclaration, review.Location{Path: file}
}
