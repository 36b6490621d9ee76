// Package dockerfile finds mistakes in Dockerfiles, as BuildKit's own parser reads them.
package dockerfile

import (
	"bufio"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/command"
	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

// Format reads Dockerfile, Containerfile, and names such as Dockerfile.dev and api.dockerfile.
var Format = &format.Format{Name: "Dockerfile mistakes", Rules: rules, Matches: matches, Find: find}

var (
	fileName = regexp.MustCompile(`^(?:docker|container)file(?:[._-].*)?$|\.(?:docker|container)file$`)
	// otherExtensions mark templates, and files such as Dockerfile.md that are not Dockerfiles themselves.
	otherExtensions = strings.Fields(".dockerignore .erb .go .in .j2 .jinja .jinja2 .js .json .md .py .rb .rs .sh " +
		".template .tmpl .tpl .ts .txt .yaml .yml")
	// templateTag matches a template's tag, but not {{.Name}}, which Docker's own commands accept.
	templateTag = regexp.MustCompile(`\{\{-?\s+\S|\{%|<%`)
	commentLine = regexp.MustCompile(`(?m)^[ \t]*#.*`)
)

func withoutComments(text string) string { return commentLine.ReplaceAllString(text, "") }

func matches(file string, _ []string) bool {
	return fileName.MatchString(path.Base(file)) && !slices.Contains(otherExtensions, path.Ext(file))
}

// instruction is a Dockerfile instruction, with its continuation lines joined.
type instruction struct {
	// keyword is in lower case, like the constants of BuildKit's package command.
	keyword string
	flags   []string
	args    []string
	// isList is set for the exec form.
	isList bool
	// script is the content of its heredocs, without comments.
	script string
	line   int
}

func (i instruction) text() string { return strings.Join(i.args, " ") }

func (i instruction) subject() string { return strings.ToUpper(i.keyword) }

// stage is a FROM with the instructions under it.
type stage struct {
	// name and base are in lower case, since Docker ignores the case of a stage's name.
	name, base   string
	instructions []instruction
}

// last returns the stage's last instruction with the keyword, which is the one that takes effect, or the zero value.
func (s stage) last(keyword string) instruction {
	for _, in := range slices.Backward(s.instructions) {
		if in.keyword == keyword {
			return in
		}
	}
	return instruction{}
}

func find(_, text string) ([]format.Fault, error) {
	preamble, stages, err := read(text)
	if err != nil || len(stages) == 0 {
		return nil, err
	}
	var faults format.Faults
	checkStageNames(&faults, stages)
	checkArgScope(&faults, preamble, stages)
	checkUser(&faults, stages[len(stages)-1])
	checkCommands(&faults, stages)
	return faults, nil
}

// maxBytes bounds the work of the parser, which grows with the square of one instruction's length.
const maxBytes = 128 << 10

// read returns the instructions before the first FROM, and the stages.
func read(text string) (preamble []instruction, stages []stage, err error) {
	if len(text) > maxBytes {
		return nil, nil, fmt.Errorf("%w, as it has over %d KiB", format.ErrTooComplex, maxBytes>>10)
	}
	for line := range strings.Lines(text) {
		if len(line) >= bufio.MaxScanTokenSize {
			return nil, nil, fmt.Errorf("%w, as a line of it is too long for the parser", format.ErrTooComplex)
		}
	}
	parsed, err := parser.Parse(strings.NewReader(text))
	if err != nil || templateTag.MatchString(withoutComments(text)) {
		return nil, nil, format.ErrUnreadable
	}
	for _, node := range parsed.AST.Children {
		in := instructionOf(node)
		_, isKnown := command.Commands[in.keyword]
		switch {
		case !isKnown:
			return nil, nil, format.ErrUnreadable
		case in.keyword == command.From:
			stages = append(stages, stageOf(in))
		case len(stages) == 0:
			preamble = append(preamble, in)
		default:
			current := &stages[len(stages)-1]
			current.instructions = append(current.instructions, in)
		}
	}
	return preamble, stages, nil
}

func instructionOf(node *parser.Node) instruction {
	in := instruction{
		keyword: strings.ToLower(node.Value), flags: node.Flags, isList: node.Attributes["json"], line: node.StartLine,
	}
	for arg := node.Next; arg != nil; arg = arg.Next {
		in.args = append(in.args, arg.Value)
	}
	if in.keyword == command.Healthcheck && len(in.args) > 0 {
		in.args = in.args[1:] // the word CMD
	}
	var script strings.Builder
	for _, heredoc := range node.Heredocs {
		script.WriteString(heredoc.Content)
	}
	in.script = withoutComments(script.String())
	return in
}

// stageOf reads "FROM base AS name".
func stageOf(from instruction) stage {
	var s stage
	if len(from.args) > 0 {
		s.base = strings.ToLower(from.args[0])
	}
	if len(from.args) == 3 {
		s.name = strings.ToLower(from.args[2])
	}
	return s
}
