package php

// This file defines [Names]. project.go knows what the project declares, classes.go which classes a file uses, and
// variables.go which variables a function reads.

import (
	"context"
	"strings"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/spelling"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

const (
	codeMissingClass      = "missing-class"
	codeUndefinedVariable = "undefined-variable"
)

// Names finds missing classes and undefined variables. It is built into orangu, so it needs no PHP.
var Names = tool.Tool{
	Name: "php-names", Version: 1, For: "PHP",
	Finds:    map[change.Category]string{change.Code: "undefined names"},
	Serves:   isPHP,
	Reads:    tool.Named("*.php", "*.inc", "composer.json", "composer.lock"),
	Settings: tool.Named(".gitignore"),
	Program:  tool.Program{Linked: []tool.Module{tool.TreeSitter}},
	Affected: usersOfRemovedClasses,
	Run:      findUndefined,
	Kinds: []tool.Kind{
		{Effect: tool.BlocksUnlessHabit, Codes: []string{codeMissingClass}, About: "A class in the project's own namespace does not exist, as when an import is missing."},
		{Effect: tool.Blocks, Codes: []string{codeUndefinedVariable}, About: "A function reads a variable that it never assigns."},
	},
}

func findUndefined(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	p, err := readProject(in)
	if err != nil {
		return tool.Output{}, err
	}
	return in.EachTree(ctx, parse.LanguageOf(".php"), func(path string, tree *parse.Tree) []tool.Diagnostic {
		f := file{Tree: tree, path: path, project: p}
		return append(f.missingClasses(), f.undefinedVariables()...)
	})
}

// file is a target with its tree.
type file struct {
	*parse.Tree
	path    string
	project *project
}

func (f file) diagnostic(at parse.Node, code, message string) tool.Diagnostic {
	line, _ := f.Lines(at)
	return tool.Diagnostic{Path: f.path, Line: line, Code: code, Message: message}
}

// isFirst reports whether a node is its parent's first child.
func (f file) isFirst(node parse.Node) bool {
	for child := range f.Children(f.Parent(node)) {
		return child == node
	}
	return false
}

// usersOfRemovedClasses lists the files that mention a class which a changed file no longer declares.
func usersOfRemovedClasses(_ context.Context, head *tool.Workspace) (users []string, _ error) {
	removed := map[string]bool{}
	for _, path := range head.Changed {
		// A file that is missing on one side declares nothing there.
		before, _ := head.Before(path)
		after, _ := head.Read(path)
		kept := classesIn(string(after))
		for class := range classesIn(string(before)) {
			if !kept[class] {
				removed[shortName(class)] = true
			}
		}
	}
	if len(removed) == 0 {
		return nil, nil
	}
	texts, err := head.Texts()
	for path, text := range texts {
		for word := range spelling.Words(strings.ToLower(text)) {
			if removed[word] {
				users = append(users, path)
				break
			}
		}
	}
	return users, err
}
