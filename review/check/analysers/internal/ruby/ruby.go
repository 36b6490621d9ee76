// Package ruby has the installed Ruby compile the changed files, which runs none of them. A second analyser, [Names],
// finds misspelt variables, and needs no Ruby.
package ruby

import (
	"bytes"
	"context"
	_ "embed"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/langversion"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// Tool is the analyser that runs the installed Ruby's compiler.
var Tool = tool.Tool{
	Name: "ruby", Version: 3, For: "Ruby",
	Finds:    map[change.Category]string{change.Code: "syntax"},
	Serves:   func(file change.Side) bool { return isRuby(file) && !testpath.IsFixture(file.Path) },
	Settings: language.Settings,
	Program: tool.Program{
		Command: "ruby", VersionArgs: []string{"--version"},
		Install: "Install Ruby from https://www.ruby-lang.org.",
	},
	Run: run,
	Kinds: []tool.Kind{
		{Effect: tool.Blocks, Codes: []string{"syntax"}, About: "Ruby cannot load the file."},
		{Effect: tool.Blocks, Codes: []string{"repeated-key"}, About: "A hash has the same key twice, so the first value is lost."},
		{Effect: tool.Blocks, Codes: []string{"assignment-in-condition"}, About: "A condition assigns a literal with = where == is meant."},
		{Codes: []string{"duplicate-when"}, About: "An earlier when has the same value, so this one never matches it."},
		{Codes: []string{"unreachable"}, About: "A statement follows a return or a jump, and never runs."},
		{Codes: []string{"literal-in-condition"}, About: "A condition is a literal, so it does not test what it seems to."},
		{Codes: []string{"unused-comparison"}, About: "The result of a comparison is thrown away."},
	},
}

var isRuby = tool.Named("*.rb", "*.rake", "*.gemspec", "*.ru", "*.jbuilder", "Gemfile", "Rakefile")

var language = &langversion.Language{
	Name: "Ruby", Extension: ".rb",
	// A Gemfile is code under review, so it is not listed as a setting. Bundler copies its Ruby version into Gemfile.lock.
	Declarations: map[string]*regexp.Regexp{
		".ruby-version":  regexp.MustCompile(`^\s*(?:ruby-)?(\d\.\d+)`),
		".tool-versions": regexp.MustCompile(`(?m)^ruby\s+(\d\.\d+)`),
		"Gemfile.lock":   regexp.MustCompile(`RUBY VERSION\s+ruby (\d\.\d+)`),
	},
	Timeless: regexp.MustCompile(`unexpected end-of-input|unexpected .end', (expecting end-of-input|ignoring it)|expected an .end. to close|` +
		`unterminated \w+ meets end of file|duplicated argument name|dynamic constant assignment|definition in method body`),
	Recent: regexp.MustCompile(strings.Join([]string{
		`[*&]\s*([,)\]}]|$)`,       // 3.1 and 3.2: arguments that are passed on with no name
		`\w:\s*([,)}#]|$)`,         // 3.1: a key with no value
		`\^[(@$]`,                  // 3.1: a pinned expression
		`\bdef\s.*\s=\s`,           // 3.1 and 4.0: a command as the body of an endless method
		`^\s*(&&|\|\||and\b|or\b)`, // 4.0: a line that starts with a logical operator
	}, "|")),
	Oldest: langversion.Version{Major: 3}, Newest: langversion.Version{Major: 4},
}

//go:embed check.rb
var script string

// noCompilerStatus is the script's exit code on another implementation of Ruby.
const noCompilerStatus = 3

func run(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	project, err := language.Read(in)
	if err != nil {
		return tool.Output{}, err
	}
	answers, err := compile(ctx, in)
	if err != nil {
		return tool.Output{}, err
	}
	output := tool.Output{Unread: map[string]string{}}
	for i, path := range in.Targets {
		if answers[i].failure == "" {
			output.Diagnostics = append(output.Diagnostics, warningsIn(path, answers[i].warnings)...)
			continue
		}
		source, err := in.Read(path)
		if err != nil {
			return tool.Output{}, err
		}
		// Rails and Thor generators keep ERB templates under the name of the Ruby file that they produce.
		if strings.Contains(path, "template") && bytes.Contains(source, []byte("<%")) {
			output.Foreign = append(output.Foreign, path)
			continue
		}
		if err := project.Reject(&output, firstError(path, answers[i].failure)); err != nil {
			return tool.Output{}, err
		}
	}
	return output, nil
}

// answer is what Ruby prints about one file.
type answer struct{ warnings, failure string }

// compile returns an answer for each target.
func compile(ctx context.Context, in *tool.Workspace) ([]answer, error) {
	var paths bytes.Buffer
	for _, path := range in.Targets {
		paths.WriteString(filepath.Join(in.Dir, path) + "\x00")
	}
	list := filepath.Join(in.Scratch, "files")
	if err := os.WriteFile(list, paths.Bytes(), 0o600); err != nil {
		return nil, err
	}
	printed, err := in.Run(ctx, tool.Command{Args: []string{"--disable=gems,rubyopt", "-e", script, list}, Outside: true})
	if err != nil {
		return nil, err
	}
	if printed.Status == noCompilerStatus {
		return nil, tool.Unavailable("The installed ruby is not CRuby. Put CRuby first on the PATH.")
	}
	texts := strings.Split(string(printed.Stdout), "\x00")
	if printed.Status != 0 || len(texts) != 2*len(in.Targets)+1 {
		return nil, printed.Failure()
	}
	answers := make([]answer, len(in.Targets))
	for i := range answers {
		answers[i] = answer{warnings: texts[2*i], failure: texts[2*i+1]}
	}
	return answers, nil
}
