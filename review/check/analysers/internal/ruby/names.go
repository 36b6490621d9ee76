package ruby

// This file finds misspelt local variables. Ruby treats a name that is not a variable as a method call, and any gem could
// define that method. So a name is reported only if it is close to a variable's, and occurs nowhere else in the project.

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/spelling"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

const codeMisspelt = "misspelt-local"

// Names finds misspelt local variables. It is built into orangu, so it needs no Ruby.
var Names = tool.Tool{
	Name: "ruby-names", Version: 1, For: "Ruby",
	Finds:  map[change.Category]string{change.Code: "misspelt variables"},
	Serves: tool.Named("*.rb", "*.rake"),
	// These can define a method, a column or a setting, or show that a gem does.
	Reads:   tool.Any(isRuby, tool.Named("*.erb", "*.haml", "*.slim", "*.rbi", "*.rbs", "*.sql", "*.yml", "*.yaml", "*.proto", "*.c")),
	Program: tool.Program{Linked: []tool.Module{tool.TreeSitter}},
	// A variable and its uses lie in one file.
	Affected: func(context.Context, *tool.Workspace) ([]string, error) { return nil, nil },
	Run:      findMisspelt,
	Kinds: []tool.Kind{
		{Effect: tool.BlocksUnlessHabit, Codes: []string{codeMisspelt}, About: "A name is close to that of a local variable, and nothing in the project defines it."},
	},
}

// inherited are methods with no arguments that code gets from Ruby and from the common frameworks.
var inherited = strings.Fields(`
	abort binding caller clone display dup exit fail fork freeze gets hash inspect itself lambda loop methods print proc putc puts
	raise rand readline readlines sleep srand warn name ancestors constants superclass allocate new private public protected
	all any chars bytes clear close compact count each empty entries first flatten flush keys last length lines max min next pop
	read reverse rewind shift size sort split strip sum uniq values message cause backtrace day hour month year zone
	action_name arguments attributes body changed changes config connection content context controller cookies current delete
	destroy env errors flash flunk format formats head headers helpers ids locale logger mail model notice alert object
	options page params pass path record reload render request resource response root routes save scope session settings
	skip status subject take touch transaction update url user`)

// definesUnseen matches code that can define a method whose name is written nowhere.
var definesUnseen = regexp.MustCompile(`\b(method_missing|define_method|(instance|class|module)_(eval|exec)|prefix:|OpenStruct|Delegator|DelegateClass)`)

func findMisspelt(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	var suspects []suspect
	output, err := in.EachTree(ctx, parse.LanguageOf(".rb"), func(path string, tree *parse.Tree) []tool.Diagnostic {
		for node := range tree.Len() {
			if isMethod(tree, node) {
				suspects = append(suspects, suspectsIn(path, tree, node)...)
			}
		}
		return nil
	})
	if err != nil || len(suspects) == 0 {
		return output, err
	}
	texts, err := in.Texts()
	if err != nil {
		return tool.Output{}, err
	}
	mentions := countMentions(texts, suspects)
	for _, next := range suspects {
		if mentions[next.name] == 0 {
			output.Diagnostics = append(output.Diagnostics, tool.Diagnostic{
				Path: next.path, Line: next.line, Code: codeMisspelt,
				Message:  fmt.Sprintf("%s is not a variable, and nothing in the project defines it. Did you mean %s?", next.name, next.meant),
				Doubtful: spelling.AreForms(next.name, next.meant) || definesUnseen.MatchString(texts[next.path]),
			})
		}
	}
	return output, nil
}

// suspect is a bare name that is close to a variable's.
type suspect struct {
	path, name, meant string
	// line is that of the first of its uses in one method.
	line, uses int
}

// countMentions counts each suspect name's occurrences in the project, minus its uses in the method that uses it most.
func countMentions(texts map[string]string, suspects []suspect) map[string]int {
	counts := map[string]int{}
	for _, next := range suspects {
		counts[next.name] = min(counts[next.name], -next.uses)
	}
	for _, text := range texts {
		for word := range spelling.Words(text) {
			if _, isSuspect := counts[word]; isSuspect {
				counts[word]++
			}
		}
	}
	return counts
}

func isMethod(tree *parse.Tree, node parse.Node) bool {
	return tree.Kind(node) == "method" || tree.Kind(node) == "singleton_method"
}

func suspectsIn(path string, tree *parse.Tree, method parse.Node) (suspects []suspect) {
	// usableFrom has the first node at which each variable has a value.
	usableFrom, bare := map[string]parse.Node{}, map[string][]parse.Node{}
	for node := method + 1; node < tree.End(method); node++ {
		name, parent := tree.Text(node), tree.Parent(node)
		switch {
		case isMethod(tree, node), tree.Kind(node) == "unary" && strings.HasPrefix(name, "defined?"):
			node = tree.End(node) - 1
		case tree.Kind(node) != "identifier" || tree.IsField(node, "method") || parent == method && !tree.IsField(node, "body"):
		case !isBinding(tree, node):
			bare[name] = append(bare[name], node)
		case usableFrom[name] != 0:
		case tree.IsField(node, "left"):
			usableFrom[name] = tree.End(parent)
		default:
			usableFrom[name] = node
		}
	}
	variables := slices.Sorted(maps.Keys(usableFrom))
	for _, name := range slices.Sorted(maps.Keys(bare)) {
		if usableFrom[name] != 0 || slices.Contains(inherited, name) || strings.ContainsAny(name, "?!") {
			continue
		}
		first := bare[name][0]
		at := slices.IndexFunc(variables, func(variable string) bool { return usableFrom[variable] <= first && isNearMiss(name, variable) })
		if at >= 0 {
			line, _ := tree.Lines(first)
			suspects = append(suspects, suspect{path: path, name: name, meant: variables[at], line: line, uses: len(bare[name])})
		}
	}
	return suspects
}

// isBinding reports whether an identifier defines a variable.
func isBinding(tree *parse.Tree, node parse.Node) bool {
	switch kind := tree.Kind(tree.Parent(node)); kind {
	case "assignment", "operator_assignment":
		return tree.IsField(node, "left")
	case "optional_parameter", "keyword_parameter":
		return tree.IsField(node, "name")
	case "left_assignment_list", "destructured_left_assignment", "rest_assignment", "exception_variable":
		return true
	default:
		return tree.IsField(node, "pattern") && kind != "when" ||
			strings.HasSuffix(kind, "_pattern") || strings.HasSuffix(kind, "_parameter") || strings.HasSuffix(kind, "_parameters")
	}
}

// isNearMiss allows a second wrong letter only in a long name, since short words that differ in two are just other words.
func isNearMiss(name, variable string) bool {
	const shortest, long, longest = 3, 8, 100
	if len(name) < shortest || len(name) > longest {
		return false
	}
	return spelling.Meant(name, []string{variable}) != "" ||
		len(variable) >= long && len(variable) <= longest && name[0] == variable[0] && levenshtein.Distance(name, variable, nil) <= 2
}
