// Package terraform is the analyser that checks the names in Terraform and OpenTofu modules.
//
// It reads the files with HashiCorp's parser, and never starts terraform, which would fetch and run the providers that
// a change chooses. So it knows nothing of resources' arguments, or of modules from a registry.
//
// A module is a folder (module.go). Each of its files declares names (file.go) and refers to names (references.go). The
// references must match the declarations (check.go) and the local modules that are called (calls.go), unless some of
// the module's files are generated (generated.go). The syntax rule reports broken syntax.
package terraform

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

const (
	codeUndeclared = "undeclared"
	codeDuplicate  = "duplicate"
	codeModuleCall = "module-call"
)

// Tool is the Terraform analyser. It is built into orangu, so it needs nothing installed.
var Tool = tool.Tool{
	Name: "terraform", Version: 1, For: "Terraform",
	Finds:    map[change.Category]string{change.Code: "undeclared names"},
	Serves:   func(file change.Side) bool { return isConfiguration(file.Path) },
	Reads:    tool.Named("*.hcl", "*.tf.*"),
	Settings: tool.Named(".gitignore"),
	Program:  tool.Program{Linked: []tool.Module{{Name: "hcl", Path: "github.com/hashicorp/hcl/v2"}}},
	Affected: affected,
	Run:      run,
	Kinds: []tool.Kind{
		{Effect: tool.BlocksUnlessHabit, Codes: []string{codeUndeclared}, About: "The module declares no such variable, local value, resource, data source or module."},
		{Effect: tool.BlocksUnlessHabit, Codes: []string{codeDuplicate}, About: "The module declares this name twice."},
		{Effect: tool.Blocks, Codes: []string{codeModuleCall}, About: "A local module lacks this input or output, needs another input, or is not there."},
	},
}

// isConfiguration reports whether Terraform or OpenTofu reads a file. Both ignore hidden files.
func isConfiguration(file string) bool {
	ending := path.Ext(strings.TrimSuffix(file, ".json"))
	return (ending == ".tf" || ending == ".tofu") && !strings.HasPrefix(path.Base(file), ".")
}

// localSource finds the calls of local modules without parsing every file of the project.
var localSource = regexp.MustCompile(`source\s*=\s*"(\.\.?/[^"]*)"`)

// affected lists the files of the modules that the change touches, and of those that call one.
func affected(_ context.Context, head *tool.Workspace) ([]string, error) {
	p := newProject(head)
	isChanged := map[string]bool{}
	for _, file := range head.Changed {
		if p.generators().copied[file] {
			return head.Files, nil
		}
		isChanged[path.Dir(file)] = true
		for _, folder := range p.foldersWith[file] {
			isChanged[folder] = true
		}
	}
	var files []string
	for folder, members := range p.members {
		isAffected := isChanged[folder]
		for _, next := range members {
			content, _ := head.Read(next.real) // a missing file marks its module as unread later
			for _, match := range localSource.FindAllSubmatch(content, -1) {
				isAffected = isAffected || isChanged[p.resolve(path.Join(folder, string(match[1])))]
			}
		}
		if isAffected {
			for _, next := range members {
				files = append(files, next.real)
			}
		}
	}
	return files, nil
}

func run(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	p := newProject(in)
	output := tool.Output{Unread: map[string]string{}}
	folders := map[string]bool{}
	for _, file := range in.Targets {
		// JSON files are read only for their declarations, so they do not count as checked.
		if isJSON(file) {
			output.Foreign = append(output.Foreign, file)
		}
		for _, folder := range p.foldersWith[file] {
			folders[folder] = true
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		if err := ctx.Err(); err != nil {
			return tool.Output{}, err
		}
		p.check(p.module(folder), &output)
	}
	return output, nil
}
