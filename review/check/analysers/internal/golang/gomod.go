package golang

// This file compares a go.mod with the base's.

import (
	"errors"
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/review/check/analysers/internal/golang/diagnose"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// altersBuild reports whether a file is a go.mod or a go.work that has lost or altered a line.
func altersBuild(in *tool.Workspace, file string) bool {
	if name := path.Base(file); name != "go.mod" && name != "go.work" {
		return false
	}
	// A file that one side lacks has no lines there.
	before, _ := in.Before(file)
	after, _ := in.Read(file)
	return !includes(statements(after), statements(before))
}

// statements returns the lines of a go.mod without their comments and spaces.
func statements(text []byte) map[string]bool {
	all := map[string]bool{"": true}
	for line := range strings.Lines(string(text)) {
		code, _, _ := strings.Cut(line, "//")
		all[strings.Join(strings.Fields(strings.TrimPrefix(code, "require")), " ")] = true
	}
	return all
}

// brokenModules reports each go.mod that the change makes unreadable. Nothing in such a module can be checked.
// A new one is left alone, since it may be a template.
func brokenModules(in *tool.Workspace) (diagnostics []tool.Diagnostic) {
	for _, file := range in.Targets {
		if path.Base(file) != "go.mod" {
			continue
		}
		before, err := in.Before(file)
		if err != nil || len(errorsOfModule(before)) > 0 {
			continue
		}
		now, _ := in.Read(file) // a target is in the copy
		for _, next := range errorsOfModule(now) {
			diagnostics = append(diagnostics, tool.Diagnostic{Path: file, Line: next.Pos.Line, Code: diagnose.SyntaxError, Message: next.Err.Error()})
		}
	}
	return diagnostics
}

// errorsOfModule returns a go.mod's syntax errors. It accepts unknown directives, since a newer Go may know them.
func errorsOfModule(content []byte) modfile.ErrorList {
	_, err := modfile.ParseLax("go.mod", []byte(bom.Decode(content)), nil)
	list, _ := errors.AsType[modfile.ErrorList](err) // the parser has no other kind
	return list
}
