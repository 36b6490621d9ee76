package javascript

// This file reads how a package's scripts start a framework. No script is run, since most also lint, build or watch.

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// script is how a package starts a framework.
type script struct {
	// environment lists NAME=VALUE pairs.
	environment []string
	// nodeOptions are for Node, and options for the framework.
	nodeOptions, options []string
	// patterns are the files, folders and globs that the script runs. If it is empty, the framework's settings decide.
	patterns []string
}

// runs reports whether the script runs a file of its package.
func (s script) runs(file string) bool {
	return len(s.patterns) == 0 || slices.ContainsFunc(s.patterns, func(pattern string) bool {
		pattern = path.Clean(pattern)
		return pattern == "." || strings.HasPrefix(file, pattern+"/") || doublestar.MatchUnvalidated(pattern, file)
	})
}

var builtPath = regexp.MustCompile(`(?:^|/)(?:dist|build|out)(?:[/-]|$)`)

func (s script) namesBuiltFiles() bool {
	return len(s.patterns) > 0 && builtPath.MatchString(s.patterns[0])
}

// command is one simple command of a package.json script. A word that only a running shell could expand is
// [unknownWord].
type command struct{ environment, words []string }

const unknownWord = "**"

// commandsOf returns the commands of a package's test scripts. The "test" script comes first, with the scripts that it
// calls.
func commandsOf(scripts map[string]string) (all []command) {
	isRead := map[string]bool{}
	var read func(name string)
	read = func(name string) {
		if _, isScript := scripts[name]; !isScript || isRead[name] {
			return
		}
		isRead[name] = true
		for _, next := range parseScript(scripts[name]) {
			all = append(all, next)
			for _, word := range next.words[1:] {
				read(strings.TrimPrefix(word, "npm:"))
			}
		}
	}
	for _, name := range slices.Concat([]string{"test", "test:unit", "test-unit", "unit"}, slices.Sorted(maps.Keys(scripts))) {
		if strings.Contains(name, "test") || strings.Contains(name, "unit") {
			read(name)
		}
	}
	return all
}

// maxScriptBytes is far above the size of any real script. It is needed because the shell parser has no recursion
// limit.
const maxScriptBytes = 8 << 10

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

func parseScript(text string) (commands []command) {
	if len(text) > maxScriptBytes {
		return nil
	}
	parsed, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	syntax.Walk(parsed, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall || len(call.Args) == 0 {
			return true
		}
		var next command
		for _, set := range call.Assigns {
			next.environment = append(next.environment, set.Name.Value+"="+literal(set.Value))
		}
		for _, arg := range call.Args {
			// Programs such as env and cross-env take the variables as arguments.
			if word := literal(arg); len(next.words) == 1 && strings.HasSuffix(next.words[0], "env") && assignment.MatchString(word) {
				next.environment = append(next.environment, word)
			} else {
				next.words = append(next.words, word)
			}
		}
		commands = append(commands, next)
		return false
	})
	return commands
}

// literal expands a word as a shell with no variables would, but without globbing or running commands.
func literal(word *syntax.Word) string {
	text, err := expand.Literal(&expand.Config{ProcSubst: func(*syntax.ProcSubst) (string, error) { return unknownWord, nil }}, word)
	if err != nil {
		return unknownWord
	}
	return text
}

func (f *framework) scriptsIn(commands []command) (scripts []script) {
	for _, next := range commands {
		if found, isStarted := f.recognise(next.words); isStarted {
			found.environment = next.environment
			scripts = append(scripts, found)
		}
	}
	return scripts
}

// around splits a command at the first word that is one of the named programs, which may follow a wrapper such as c8 or
// npx.
func around(words []string, names ...string) (before, after []string, isFound bool) {
	at := slices.IndexFunc(words, func(word string) bool { return slices.Contains(names, path.Base(word)) })
	if at < 0 {
		return nil, nil, false
	}
	return words[:at], words[at+1:], true
}

// nodeOptionsIn returns Node's options from a command such as "node --experimental-vm-modules jest.js", which Jest
// needs for ES modules.
func nodeOptionsIn(before []string) []string {
	_, options, _ := around(before, "node")
	return options
}

// pick returns the arguments that are known options. valued and switches are space-separated lists of the options that
// do and do not take a value.
func pick(args []string, valued, switches string) (options []string) {
	for i, arg := range args {
		name, _, hasValue := strings.Cut(arg, "=")
		switch takesValue := slices.Contains(strings.Fields(valued), name); {
		case takesValue && !hasValue && i+1 < len(args):
			options = append(options, arg, args[i+1])
		case takesValue && hasValue, slices.Contains(strings.Fields(switches), name):
			options = append(options, arg)
		}
	}
	return options
}
