package terraform

// This file checks a module's names against each other.

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check/analysers/internal/spelling"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

func (p *project) check(m *module, output *tool.Output) {
	var undeclared []tool.Diagnostic
	calls := p.wrongCalls(m)
	for _, f := range m.files {
		for _, used := range f.references() {
			undeclared = append(undeclared, m.undeclared(f, used)...)
			calls = append(calls, p.missingOutput(m, f, used)...)
		}
	}
	output.Diagnostics = append(output.Diagnostics, calls...)

	names, isShared := p.duplicates(m), p.isShared(m)
	switch {
	case m.unparsed != "":
		for _, next := range p.members[m.folder] {
			output.Unread[next.real] = "Its module's names were not checked, since " + m.unparsed + " cannot be parsed."
		}
	case isShared:
		// The folder's files are checked as part of each module that links to them.
	case m.isOpen:
		for _, diagnostic := range undeclared {
			output.Unread[diagnostic.Path] = "It uses a name that no file in git declares, and that a generated one may."
		}
	default:
		names = append(names, undeclared...)
	}
	for _, diagnostic := range names {
		diagnostic.Doubtful = diagnostic.Doubtful || isShared || isSample(m.folder)
		output.Diagnostics = append(output.Diagnostics, diagnostic)
	}
}

// isSample reports whether a folder is likely to contain excerpts, which are not meant to run.
func isSample(folder string) bool {
	top, _, _ := strings.Cut(folder, "/")
	file := path.Join(folder, "main.tf")
	// A module that is itself named test is an environment.
	isTestInput := testpath.IsTest(file) && path.Base(folder) != "test"
	return top == "doc" || top == "docs" || testpath.IsExample(file) || isTestInput
}

// at makes a diagnostic. For a file reached through a symbolic link, the message names the link.
func (f *file) at(line int, code, message string) tool.Diagnostic {
	if f.path != f.real {
		message += fmt.Sprintf(" This file is read as %s.", f.path)
	}
	return tool.Diagnostic{Path: f.real, Line: line, Code: code, Message: message}
}

// written returns an address as people write it.
func written(address string) string { return strings.TrimPrefix(address, "resource.") }

func (m *module) undeclared(f *file, used reference) []tool.Diagnostic {
	kind, name := used.target()
	address := kind + "." + name
	if name == "" || m.has(address) {
		return nil
	}
	hint := spelling.Hint(name, m.namesOf(kind))
	// A resource type always contains an underscore, after its provider's name. A word without one may be a new keyword.
	root := used.RootName()
	mayBeNewer := kind == "resource."+root && !strings.Contains(root, "_")
	if mayBeNewer {
		hint = spelling.Hint(root, []string{"var", "local", "module", "data", "each", "count", "path"})
	}
	diagnostic := f.at(used.line(), codeUndeclared, fmt.Sprintf("%s is not declared in this module.%s", written(address), hint))
	diagnostic.Doubtful = mayBeNewer && hint == ""
	return []tool.Diagnostic{diagnostic}
}

func (p *project) duplicates(m *module) (found []tool.Diagnostic) {
	for address, all := range m.declared {
		// Declarations in changed files go last, so that they are the ones reported as duplicates.
		var unchanged, changed []declaration
		for _, next := range all {
			switch _, isChanged := slices.BinarySearch(p.in.Changed, next.file.real); {
			case next.file.isAlternative:
			case isChanged && next.line > 0:
				changed = append(changed, next)
			default:
				unchanged = append(unchanged, next)
			}
		}
		rivals := slices.Concat(unchanged, changed)
		for i, again := range rivals {
			if i > 0 {
				diagnostic := again.file.at(again.line, codeDuplicate, written(address)+" is declared twice in this module.")
				diagnostic.Related = []review.Location{{Path: rivals[0].file.real, Line: rivals[0].line, Message: "The other declaration."}}
				found = append(found, diagnostic)
			}
		}
	}
	return found
}
