package terraform

// This file checks the calls of modules that lie in the project.

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/orangu/orangu/review/check/analysers/internal/spelling"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// metaArguments are read by Terraform itself, and are not inputs of the module.
var metaArguments = []string{"source", "version", "count", "for_each", "providers", "depends_on", "ignore_nested_deprecations"}

// call is a module block whose source is a folder.
type call struct {
	declaration
	// source is the path as written, and folder is the folder that it resolves to.
	source, folder string
}

// callOf returns the call that a module block makes. isLocal is also false for a block that is in JSON or has an
// override, since its arguments are then not all known.
func (p *project) callOf(m *module, name string) (_ call, isLocal bool) {
	declared := m.declared["module."+name]
	if len(declared) != 1 || declared[0].block == nil {
		return call{}, false
	}
	source := literal(declared[0].block.Body.Attributes["source"])
	isLocal = strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
	return call{declaration: declared[0], source: source, folder: p.resolve(path.Join(m.folder, source))}, isLocal
}

// literal returns "" for anything but a plain string.
func literal(argument *hclsyntax.Attribute) string {
	if argument == nil {
		return ""
	}
	template, isTemplate := argument.Expr.(*hclsyntax.TemplateExpr)
	if !isTemplate || !template.IsStringLiteral() {
		return ""
	}
	value, _ := template.Value(nil) // a literal cannot fail
	if value.Type() != cty.String {
		return ""
	}
	return value.AsString()
}

func (p *project) wrongCalls(m *module) (found []tool.Diagnostic) {
	for _, name := range m.namesOf("module") {
		switch c, isLocal := p.callOf(m, name); {
		case !isLocal:
		case len(p.members[c.folder]) == 0:
			found = append(found, p.missingModule(c)...)
		default:
			found = append(found, c.wrongInputs(p.module(c.folder))...)
		}
	}
	return found
}

// missingModule reports a missing local module only if the change removes it, or if its name is misspelt. Any other may
// be checked out or generated before Terraform runs.
func (p *project) missingModule(c call) []tool.Diagnostic {
	if p.in.IsInLink(c.folder) || p.ignored.Match(path.Join(c.folder, "main.tf")) {
		return nil
	}
	isRemoved := slices.ContainsFunc(p.in.Changed, func(file string) bool { return path.Dir(file) == c.folder })
	hint := spelling.Hint(c.folder, slices.Collect(maps.Keys(p.members)))
	if !isRemoved && hint == "" {
		return nil
	}
	line := c.block.Body.Attributes["source"].NameRange.Start.Line
	return []tool.Diagnostic{c.file.at(line, codeModuleCall, fmt.Sprintf("There is no module at %s.%s", c.source, hint))}
}

func (c call) wrongInputs(callee *module) (found []tool.Diagnostic) {
	given, inputs := c.block.Body.Attributes, callee.namesOf("var")
	isMisspelt := map[string]bool{}
	for name, argument := range given {
		if !slices.Contains(metaArguments, name) && callee.lacks("var."+name) {
			isMisspelt[spelling.Meant(name, inputs)] = true
			message := fmt.Sprintf("%s has no input %q.%s", c.address, name, spelling.Hint(name, inputs))
			found = append(found, c.file.at(argument.NameRange.Start.Line, codeModuleCall, message))
		}
	}
	for _, name := range inputs {
		hasDefault := slices.ContainsFunc(callee.declared["var."+name], func(d declaration) bool { return d.hasDefault })
		if given[name] == nil && !hasDefault && !isMisspelt[name] {
			found = append(found, c.file.at(c.line, codeModuleCall, fmt.Sprintf("%s needs the input %q, which has no default.", c.address, name)))
		}
	}
	return found
}

func (p *project) missingOutput(m *module, f *file, used reference) []tool.Diagnostic {
	if used.RootName() != "module" || used.mayFail {
		return nil
	}
	c, isLocal := p.callOf(m, used.name(1))
	if !isLocal || len(p.members[c.folder]) == 0 {
		return nil
	}
	output := used.name(2)
	// With count or for_each, step 2 is the instance's index, so the output's name comes after it.
	if given := c.block.Body.Attributes; given["count"] != nil || given["for_each"] != nil {
		output = used.name(3)
	}
	callee := p.module(c.folder)
	if output == "" || !callee.lacks("output."+output) {
		return nil
	}
	message := fmt.Sprintf("%s has no output %q.%s", c.address, output, spelling.Hint(output, callee.namesOf("output")))
	return []tool.Diagnostic{f.at(used.line(), codeModuleCall, message)}
}
