package maven

// This file finds where a test is declared, which Surefire does not say.

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/runners/internal/junit"
)

// classes indexes the source files of one module.
type classes struct {
	in *execute.Workspace
	// files maps a file name, without folder or extension, to the paths that have it.
	files map[string][]string
	// methods caches, for each file read so far, the line of each method that could be a test.
	methods map[string]map[string]int
}

func classesIn(in *execute.Workspace, folder string) classes {
	found := classes{in: in, files: map[string][]string{}, methods: map[string]map[string]int{}}
	for _, file := range in.Below(folder) {
		if extension := path.Ext(file); slices.Contains([]string{".java", ".kt", ".groovy", ".scala"}, extension) {
			name := strings.TrimSuffix(path.Base(file), extension)
			found.files[name] = append(found.files[name], file)
		}
	}
	return found
}

// otherDeclaration is the Declared name shared by tests that are not methods in their class's own file, such as
// inherited ones. They come and go with edits to other files, which must not look like a disabled test.
const otherDeclaration = "inherited or generated tests"

var (
	method = regexp.MustCompile("^[^/\"]*\\b(?:void|fun|def)\\s+`?([^`(]+?)`?\\s*\\(")
	// parameters matches the parameters that follow a method's name in a report.
	parameters = regexp.MustCompile(`[(\[{].*`)
)

func (c classes) caseOf(test junit.Test) execute.Case {
	found := execute.Case{Name: strings.TrimSuffix(test.Class+"#"+test.Name, "#"), Declared: otherDeclaration, State: test.State, Output: test.Output}
	found.Place.Path = c.fileOf(test.Class)
	name := parameters.ReplaceAllString(test.Name, "")
	if line := c.methodsOf(found.Place.Path)[name]; line > 0 {
		found.Declared, found.Place.Line = name, line
	}
	return found
}

func (c classes) fileOf(class string) string {
	outermost, _, _ := strings.Cut(class, "$")
	suffix := "/" + strings.ReplaceAll(outermost, ".", "/")
	for _, file := range c.files[path.Base(suffix)] {
		if strings.HasSuffix(strings.TrimSuffix(file, path.Ext(file)), suffix) {
			return file
		}
	}
	return ""
}

func (c classes) methodsOf(file string) map[string]int {
	if c.methods[file] != nil {
		return c.methods[file]
	}
	content, _ := c.in.Read(file) // the tests of an unreadable file get no line number
	lines := map[string]int{}
	for i, line := range strings.Split(string(content), "\n") {
		if match := method.FindStringSubmatch(line); match != nil && lines[match[1]] == 0 {
			lines[match[1]] = i + 1
		}
	}
	c.methods[file] = lines
	return lines
}
