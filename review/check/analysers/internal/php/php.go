// Package php has the installed PHP compile the changed files, which runs none of them. A second analyser, [Names],
// finds missing classes and undefined variables, and needs no PHP.
package php

import (
	"context"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/orangu/orangu/internal/parallel"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/langversion"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// Tool is the analyser that runs `php -l`.
var Tool = tool.Tool{
	Name: "php", Version: 1, For: "PHP",
	Finds:    map[change.Category]string{change.Code: "compile errors"},
	Serves:   isPHP,
	Settings: language.Settings,
	Program: tool.Program{
		Command: "php", VersionArgs: []string{"-n", "--version"},
		Install: "Install PHP from https://www.php.net/downloads.",
	},
	Run: run,
	Kinds: []tool.Kind{
		{Effect: tool.Blocks, Codes: []string{"syntax"}, About: "PHP cannot parse the file."},
		{Effect: tool.Blocks, Codes: []string{"compile"}, About: "PHP cannot compile the file, as when it declares a method or imports a name twice."},
		{Codes: []string{"continue-in-switch"}, About: "A continue inside a switch only leaves the switch, and does not go on with the loop."},
	},
}

var (
	hasExtension = tool.Named("*.php", "*.phtml")
	// isForAnotherReader matches Blade's templates, and the declarations that only an editor reads.
	isForAnotherReader = tool.Named("*.blade.php", "_ide_helper*.php", ".phpstorm.meta.php", "*.stub.php")
)

func isPHP(file change.Side) bool {
	return hasExtension(file) && !isForAnotherReader(file) && !testpath.IsFixture(file.Path)
}

var language = &langversion.Language{
	Name: "PHP", Extension: ".php",
	Declarations: map[string]*regexp.Regexp{
		"composer.json":  regexp.MustCompile(`"php"\s*:\s*"[\^~>= v]*(\d+(?:\.\d+)?)`),
		".php-version":   regexp.MustCompile(`^\s*(\d\.\d+)`),
		".tool-versions": regexp.MustCompile(`(?m)^php\s+(\d\.\d+)`),
	},
	Timeless: regexp.MustCompile(`Unclosed '|Unmatched '|Unterminated comment|Cannot redeclare \S+::|previously declared in|` +
		`because the name is already in use|Cannot redefine class constant|Redefinition of parameter|` +
		`not in the 'loop' or 'switch' context|must not return|must return a value|the very first statement|` +
		`cannot contain body|must contain body|must therefore be declared abstract|Cannot re-assign \$this|` +
		`Named parameter \S+ overwrites|Duplicate named parameter|Cannot use positional argument after`),
	Recent: regexp.MustCompile(strings.Join([]string{
		`\breadonly\b.*\bclass\b`,                // 8.2 and 8.3
		`\(\s*[\w\\]+\s*&\s*[\w\\]`,              // 8.2: an intersection in a union of types
		`\bconst\s+[^\s=]+\s+\w+\s*=`,            // 8.3: a typed constant
		`::\s*\{`,                                // 8.3: a constant that is picked at run time
		`unexpected token "\{"`,                  // 8.4: property hooks
		`unexpected token "(\??->|::|\[|\()"`,    // 8.4: a member of a new object, with no parentheses
		`\(set\)`,                                // 8.4: asymmetric visibility
		`\|>|\(void\)|\bfinal\b.*\$|^\s*const\b`, // 8.5: pipes, a cast, final parameters, attributes of constants
		`\bclone\s*\(|unexpected token ","`,      // 8.5: clone with properties
	}, "|")),
	Oldest: langversion.Version{Major: 8, Minor: 1}, Newest: langversion.Version{Major: 8, Minor: 5},
}

// errorStatus is PHP's exit code for a file that it rejects.
const errorStatus = 255

func run(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	project, err := language.Read(in)
	if err != nil {
		return tool.Output{}, err
	}
	// Start a separate process for each file, since PHP remembers the functions of files that it has already compiled.
	results := make([]result, len(in.Targets))
	parallel.Each(len(in.Targets), runtime.GOMAXPROCS(0), func(i int) { results[i] = lint(ctx, in, in.Targets[i]) })

	output := tool.Output{Unread: map[string]string{}}
	for i, next := range results {
		switch {
		case next.err != nil:
			return tool.Output{}, next.err
		case next.isTemplate:
			output.Foreign = append(output.Foreign, in.Targets[i])
		case next.failure != nil:
			if err := project.Reject(&output, *next.failure); err != nil {
				return tool.Output{}, err
			}
		default:
			output.Diagnostics = append(output.Diagnostics, next.warnings...)
		}
	}
	return output, nil
}

// result is what PHP makes of one file.
type result struct {
	warnings []tool.Diagnostic
	failure  *tool.Diagnostic
	// isTemplate is set if the failure lies at a placeholder that a code generator fills.
	isTemplate bool
	err        error
}

var (
	message = regexp.MustCompile(`(?ms)^(Parse error|Fatal error|Warning): (?:syntax error, )?(.*?) on line (\d+)$`)
	// otherLine is how a message names a second line, which an edit above it would alter.
	otherLine = regexp.MustCompile(` on line \d+|:\d+\b`)

	shortTag       = regexp.MustCompile(`<\?\s`)
	xmlDeclaration = regexp.MustCompile(`(?m)^\s*<\?xml`)

	templatePath = regexp.MustCompile(`(?i)stub|template|skeleton|\.tpl\.`)
	placeholder  = regexp.MustCompile(`\{\{|\{%|<%|\{@?\w+\}|%\w+%|\$\w+\$`)
)

func lint(ctx context.Context, in *tool.Workspace, path string) result {
	source, err := in.Read(path)
	if err != nil {
		return result{err: err}
	}
	// Whether "<?" opens PHP code depends on the server's settings, so infer from the file which it expects.
	hasShortTags := shortTag.Match(source) && !xmlDeclaration.Match(source)
	file := filepath.Join(in.Dir, path)
	printed, err := in.Run(ctx, tool.Command{Outside: true, Args: []string{
		"-n", "-d", "display_errors=stderr", "-d", "log_errors=0", "-d", "memory_limit=1G",
		"-d", "short_open_tag=" + strconv.FormatBool(hasShortTags), "-l", file,
	}})
	if err != nil {
		return result{err: err}
	}
	linted := read(path, strings.ReplaceAll(string(printed.Stderr), " in "+file+" on line ", " on line "))
	switch {
	case printed.Status == errorStatus && linted.failure != nil:
		linted.isTemplate = templatePath.MatchString(path) && placeholder.MatchString(langversion.LineOf(string(source), linted.failure.Line))
	case printed.Status != 0 || !strings.Contains(string(printed.Stdout), "No syntax errors detected"):
		linted.err = printed.Failure()
	}
	return linted
}

func read(path, printed string) (linted result) {
	for _, match := range message.FindAllStringSubmatch(printed, -1) {
		line, _ := strconv.Atoi(match[3]) // the pattern admits only digits
		level, words := match[1], otherLine.ReplaceAllString(match[2], "")
		switch {
		case level == "Parse error":
			linted.failure = &tool.Diagnostic{Path: path, Line: line, Code: "syntax", Message: "Syntax error: " + words}
		case level == "Fatal error":
			linted.failure = &tool.Diagnostic{Path: path, Line: line, Code: "compile", Message: words}
		case strings.Contains(words, "targeting switch"):
			linted.warnings = append(linted.warnings, tool.Diagnostic{Path: path, Line: line, Code: "continue-in-switch", Message: words})
		}
	}
	return linted
}
