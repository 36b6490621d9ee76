package php

// This file finds the classes that a file uses, and resolves their names to namespaces as PHP does.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

var (
	// reserved are the keywords that can appear in place of a class name.
	reserved = strings.Fields("self static parent array bool callable false float int iterable mixed never null object string true void")
	// importsNoClass matches an import of a function or a constant.
	importsNoClass = regexp.MustCompile(`(?i)^(use\s+)?(function|const)\s`)
	// testsExistence captures the class name in a call such as class_exists('Foo').
	testsExistence = regexp.MustCompile(`_exists\(\s*['"]?(?:\w*\\+)*(\w+)`)
)

// usage is how a class is used.
type usage int

const (
	notAClass usage = iota
	// named is as in Foo::class, which works with no such class.
	named
	needed
)

// namespace is the one that some code lies in, with its imports by their alias in lower case.
type namespace struct {
	name    string
	imports map[string]string
}

func (n namespace) resolve(written string) string {
	first, rest, isQualified := strings.Cut(written, `\`)
	imported, isImported := n.imports[strings.ToLower(first)]
	switch {
	case first == "":
		return rest
	case isImported:
		return imported + written[len(first):]
	case isQualified && strings.EqualFold(first, "namespace"):
		written = rest
	}
	return strings.TrimPrefix(n.name+`\`+written, `\`)
}

// missingClasses reports each missing class once, where it is first needed or else first named.
func (f file) missingClasses() (diagnostics []tool.Diagnostic) {
	var optional []string
	for _, match := range testsExistence.FindAllStringSubmatch(f.Source, -1) {
		optional = append(optional, match[1])
	}
	for _, use := range f.classUses() {
		// Tests name classes that do not exist on purpose.
		if slices.Contains(optional, shortName(use.class)) || use.usage == named && testpath.IsTest(f.path) {
			continue
		}
		isMissing, isCertain := f.project.lacks(use.class)
		if !isMissing {
			continue
		}
		message := fmt.Sprintf("The project has no class %s.", use.class)
		if !use.isImported {
			message += " Is an import missing?"
		}
		diagnostic := f.diagnostic(use.node, codeMissingClass, message)
		// A test may trigger the error on purpose. If it writes the fully qualified name, it has not just forgotten an
		// import.
		mayBeMeant := testpath.IsTest(f.path) && strings.HasPrefix(f.Text(use.node), `\`)
		diagnostic.Doubtful = !isCertain || use.usage == named || mayBeMeant
		diagnostics = append(diagnostics, diagnostic)
	}
	return diagnostics
}

type classUse struct {
	node       parse.Node
	class      string
	usage      usage
	isImported bool
}

// classUses returns one use of each class: the first that needs it, or else the first that names it.
func (f file) classUses() (uses []classUse) {
	current, index := namespace{imports: map[string]string{}}, map[string]int{}
	for node := range f.Len() {
		switch f.Kind(node) {
		case "namespace_definition":
			current = namespace{name: f.Text(f.Field(node, "name")), imports: map[string]string{}}
		case "namespace_use_declaration":
			f.addImports(node, "", current.imports)
		case "name", "qualified_name":
			written, how := f.Text(node), f.usageOf(node)
			if how == notAClass || slices.Contains(reserved, strings.ToLower(written)) {
				continue
			}
			use := classUse{node: node, class: current.resolve(written), usage: how, isImported: current.imports[strings.ToLower(written)] != ""}
			if at, isSeen := index[use.class]; !isSeen {
				index[use.class] = len(uses)
				uses = append(uses, use)
			} else if how > uses[at].usage {
				uses[at] = use
			}
		}
	}
	return uses
}

// addImports reads a use statement, or the group in one.
func (f file) addImports(statement parse.Node, prefix string, imports map[string]string) {
	if importsNoClass.MatchString(f.Text(statement)) {
		return
	}
	for clause := range f.Children(statement) {
		switch f.Kind(clause) {
		case "namespace_name":
			prefix = f.Text(clause) + `\`
		case "namespace_use_group":
			f.addImports(clause, prefix, imports)
		default:
			if importsNoClass.MatchString(f.Text(clause)) {
				continue
			}
			// The last name is the alias if there is one.
			imports[strings.ToLower(f.Text(f.End(clause)-1))] = strings.TrimPrefix(prefix+f.Text(clause+1), `\`)
		}
	}
}

func (f file) usageOf(name parse.Node) usage {
	parent := f.Parent(name)
	isNeeded := false
	switch f.Kind(parent) {
	case "named_type", "base_clause", "class_interface_clause", "use_declaration", "object_creation_expression":
		isNeeded = true
	case "scoped_call_expression", "scoped_property_access_expression":
		isNeeded = f.IsField(name, "scope")
	case "binary_expression":
		isNeeded = f.IsField(name, "right") && strings.EqualFold(f.operator(parent), "instanceof")
	case "class_constant_access_expression":
		isNeeded = f.isFirst(name)
		if isNeeded && strings.EqualFold(f.Text(f.End(parent)-1), "class") {
			return named
		}
	case "attribute":
		return named
	}
	if isNeeded {
		return needed
	}
	return notAClass
}

// operator returns the text between the operands of a binary expression.
func (f file) operator(binary parse.Node) string {
	left, right := f.Field(binary, "left"), f.Field(binary, "right")
	if left == parse.None || right == parse.None {
		return ""
	}
	_, start := f.Span(left)
	end, _ := f.Span(right)
	return strings.TrimSpace(f.Source[start:end])
}
