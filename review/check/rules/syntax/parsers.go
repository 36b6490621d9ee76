package syntax

import (
	"cmp"
	"errors"
	"go/parser"
	"go/scanner"
	"go/token"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/orangu/orangu/review/check/internal/boundedhcl"
	"github.com/orangu/orangu/review/check/rules/internal/boundedtoml"
)

// language is a parser, plus the patterns that recognise a template of its files.
type language struct {
	name string
	// parse returns nil for a valid text.
	parse func(file, text string) *failure
	// tags matches what a template engine would replace, and filler is a value that is valid in place of any tag.
	tags   *regexp.Regexp
	filler string
	// controls, if set, matches a line with a template's control statement, such as {% if %}. Such a file is excused,
	// since its branches need not parse when they are read together.
	controls *regexp.Regexp
	// repeats, if set, lists duplicate keys. It is for languages whose parser here does not report them.
	repeats func(text string) []repeat
}

var (
	golang       = &language{name: "Go", parse: parseGo, tags: goTags, filler: "x"}
	jsonLanguage = &language{name: "JSON", parse: parseJSON, tags: dataTags, filler: "0", controls: controlLine, repeats: repeatsInJSON}
	yamlLanguage = &language{name: "YAML", parse: parseYAML, tags: dataTags, filler: "x", controls: controlLine, repeats: repeatsInYAML}
	tomlLanguage = &language{name: "TOML", parse: parseTOML, tags: dataTags, filler: "0", controls: controlLine}
	shell        = &language{name: "a shell script", parse: parseShell, tags: engineTags, filler: "x", controls: controlLine}
	terraform    = &language{name: "Terraform", parse: parseHCL, tags: engineTags, filler: "x", controls: engineLine}
)

// languageOf returns nil if this package has no authoritative parser for the file.
func languageOf(file, text string) *language {
	switch strings.ToLower(path.Ext(file)) {
	case ".go":
		return golang
	case ".json", ".jsonc":
		return jsonLanguage
	case ".yaml", ".yml":
		return yamlLanguage
	case ".toml":
		return tomlLanguage
	case ".tf", ".tfvars", ".tofu":
		return terraform
	}
	if isShell(file, text) {
		return shell
	}
	return nil
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:max(0, min(offset, len(text)-1))], "\n")
}

// parseGo computes the error's line from its byte offset, because a //line comment can make the parser report any file
// and line.
func parseGo(_, text string) *failure {
	_, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	list, failed := errors.AsType[scanner.ErrorList](err)
	if !failed {
		return nil
	}
	first := slices.MinFunc(list, func(a, b *scanner.Error) int { return cmp.Compare(a.Pos.Offset, b.Pos.Offset) })
	return &failure{line: lineAt(text, first.Pos.Offset), message: first.Msg}
}

func hasPackageClause(text string) bool {
	_, err := parser.ParseFile(token.NewFileSet(), "", text, parser.PackageClauseOnly)
	return err == nil
}

var (
	yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	// The parser refuses two features of YAML 1.2, so they are rewritten first: the version directive and an escaped
	// slash.
	olderYAML = strings.NewReplacer("%YAML 1.2", "%YAML 1.1", `\\`, `\\`, `\/`, "/")
	// The parser also accepts only letters, digits and dashes in an anchor's name, although YAML allows more.
	wideAnchor = regexp.MustCompile(`[&*][\w-]+[./:@+$]\w`)
)

// parseYAML decodes into nodes instead of values, so it expands no aliases and accepts any tag.
func parseYAML(_, text string) *failure {
	decoder := yaml.NewDecoder(strings.NewReader(olderYAML.Replace(text)))
	for {
		err := decoder.Decode(new(yaml.Node))
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			parts := yamlError.FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(parts[1]) // 0 if there is none
			isAboutAnchor := strings.Contains(parts[2], "alphabetic")
			return &failure{line: line, message: parts[2], doubtful: isAboutAnchor && wideAnchor.MatchString(text)}
		}
	}
}

func parseTOML(_, text string) *failure {
	_, err := boundedtoml.Decode(text)
	if err == nil {
		return nil
	}
	failed := &failure{
		message:  strings.TrimPrefix(err.Error(), "toml: "),
		doubtful: errors.Is(err, boundedtoml.ErrTooManyKeys),
	}
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		failed.line, _ = placed.Position()
	}
	return failed
}

func parseHCL(_, text string) *failure {
	_, err := boundedhcl.ParseFile(text)
	if err == nil {
		return nil
	}
	problem, isInvalid := errors.AsType[*hcl.Diagnostic](err)
	if !isInvalid {
		return &failure{message: err.Error(), doubtful: true}
	}
	failed := &failure{message: problem.Summary + ". " + problem.Detail}
	if problem.Subject != nil {
		failed.line = problem.Subject.Start.Line
	}
	return failed
}
