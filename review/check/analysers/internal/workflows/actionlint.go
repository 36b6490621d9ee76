package workflows

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// Our codes for actionlint's errors. actionlint has none of its own, so messages.go assigns them.
const (
	codeSyntax           = "syntax"
	codeStructure        = "structure"
	codeRepeatedKey      = "repeated-key"
	codeNeeds            = "needs"
	codeExpression       = "expression"
	codeUndefined        = "undefined"
	codeCall             = "call"
	codeActionInput      = "action-input"
	codeMisspelt         = "misspelt"
	codeAlwaysTrue       = "always-true"
	codeUnknown          = "unknown"
	codeIneffective      = "ineffective"
	codeDisabledCommands = "disabled-command"
)

var actionlintSettings = []string{".github/actionlint.yaml", ".github/actionlint.yml"}

// Actionlint is built into orangu. Its rules are listed one by one, leaving out those that start shellcheck and pyflakes.
var Actionlint = tool.Tool{
	Name: "actionlint", Version: 1, For: "Workflows",
	Finds:    map[change.Category]string{change.Code: "workflow errors"},
	Serves:   serves,
	Reads:    tool.NothingElse,
	Settings: func(file change.Side) bool { return slices.Contains(actionlintSettings, file.Path) },
	Program:  tool.Program{Linked: []tool.Module{{Name: "actionlint", Path: "github.com/rhysd/actionlint"}}},
	Affected: callers,
	Run:      runActionlint,
	Kinds: []tool.Kind{
		{Effect: tool.Blocks, Codes: []string{codeSyntax}, About: "The workflow is not valid YAML."},
		{Effect: tool.Blocks, Codes: []string{codeStructure}, About: "The workflow lacks a part that it needs, or has one in the wrong format."},
		{Effect: tool.Blocks, Codes: []string{codeRepeatedKey}, About: "The workflow has a key twice in one mapping."},
		{Effect: tool.Blocks, Codes: []string{codeNeeds}, About: "A job needs one that does not exist, or jobs wait for each other."},
		{Effect: tool.Blocks, Codes: []string{codeExpression}, About: "An expression cannot be evaluated."},
		{Effect: tool.Blocks, Codes: []string{codeCall}, About: "A local action or reusable workflow is missing or incomplete, or the call does not fit the workflow."},
		{Effect: tool.Blocks, Codes: []string{codeMisspelt}, About: "A key, an event, an input or another name is one letter from a known one."},
		{Effect: tool.Blocks, Codes: []string{codeAlwaysTrue}, About: "A condition has text outside its ${{ }}, and so is always true."},
		{Effect: tool.BlocksUnlessHabit, Codes: []string{codeUndefined}, About: "An expression reads a step, a job, an output, an input or a matrix key that is not defined there."},
		// GitHub only warns of these, and some actions read inputs that they do not declare.
		{Effect: tool.BlocksUnlessHabit, Codes: []string{codeActionInput}, About: "The project's own action has no such input, or requires another."},
		{Effect: tool.Advises, Codes: []string{codeUnknown}, About: "actionlint does not know this name. It is wrong, unless it is newer than actionlint."},
		{Effect: tool.Advises, Codes: []string{codeIneffective}, About: "A filter, an exclusion, a default or a schedule cannot work as it is written."},
		{Effect: tool.Advises, Codes: []string{codeDisabledCommands}, About: "A script uses set-env or add-path, which runners refuse."},
	},
}

// callers lists the workflows that name a changed action or workflow.
func callers(_ context.Context, head *tool.Workspace) ([]string, error) {
	var affected []string
	for _, file := range head.Files {
		if !isWorkflow(file) {
			continue
		}
		content, err := head.Read(file)
		if err != nil {
			return nil, err
		}
		isNamed := func(callee string) bool {
			if isAction(callee) {
				callee, _ = path.Split(callee)
			}
			return bytes.Contains(content, []byte("./"+strings.TrimSuffix(callee, "/")))
		}
		if slices.ContainsFunc(head.Changed, isNamed) {
			affected = append(affected, file)
		}
	}
	return affected, nil
}

func runActionlint(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	project, err := openProject(in)
	if err != nil {
		return tool.Output{}, err
	}
	output := tool.Output{Unread: map[string]string{}}
	for _, file := range in.Targets {
		if err := ctx.Err(); err != nil {
			return tool.Output{}, err
		}
		// actionlint reads an action only to check the calls of it.
		if isAction(file) {
			output.Foreign = append(output.Foreign, file)
			continue
		}
		content, err := in.ReadPlain(file)
		if err != nil {
			return tool.Output{}, err
		}
		text, err := newDocument(content)
		if errors.Is(err, errTooComplex) {
			output.Unread[file] = "It is too large for actionlint, once its aliases are expanded."
			continue
		}
		if err != nil {
			output.Unread[file] = "It is not valid YAML."
		}
		linted := lint{in: in, project: project, file: file, text: text}
		diagnostics, err := linted.run(content)
		if err != nil {
			return tool.Output{}, fmt.Errorf("%s: %w", file, err)
		}
		output.Diagnostics = append(output.Diagnostics, diagnostics...)
	}
	return output, nil
}

// openProject loads actionlint's settings, and drops them if actionlint cannot read them.
func openProject(in *tool.Workspace) (*actionlint.Project, error) {
	if project, err := actionlint.NewProject(in.Dir); err == nil {
		return project, nil
	}
	for _, file := range actionlintSettings {
		if err := os.RemoveAll(filepath.Join(in.Dir, file)); err != nil {
			return nil, err
		}
	}
	return actionlint.NewProject(in.Dir)
}

// lint is actionlint's work on one workflow.
type lint struct {
	in      *tool.Workspace
	project *actionlint.Project
	file    string
	text    document

	// workflow is nil if the file is not YAML.
	workflow *actionlint.Workflow
	actions  *actionlint.LocalActionsCache
	// mayBeNewer is set if the workflow has a key that actionlint does not know and that is not a misspelling. It may
	// be newer syntax, and whatever seems to be missing may be defined under it.
	mayBeNewer bool
}

func (l *lint) run(content []byte) ([]tool.Diagnostic, error) {
	var problems []*actionlint.Error
	l.workflow, problems = actionlint.Parse(content)
	if l.workflow != nil {
		more, err := l.applyRules()
		if err != nil {
			return nil, err
		}
		problems = slices.Concat(problems, more, l.missingActions())
	}
	settings := l.project.Config().PathConfigs(l.file)
	problems = slices.DeleteFunc(problems, func(problem *actionlint.Error) bool {
		return slices.ContainsFunc(settings, func(next actionlint.PathConfig) bool { return next.Ignore.Match(problem) })
	})
	return l.diagnose(problems), nil
}

func (l *lint) applyRules() ([]*actionlint.Error, error) {
	l.forgetCalleesOutside()
	// A cache reports a callee's fault only once, so each workflow has its own.
	l.actions = actionlint.NewLocalActionsCache(l.project, nil)
	workflows := actionlint.NewLocalReusableWorkflowCache(l.project, l.in.Dir, nil)
	rules := []actionlint.Rule{
		actionlint.NewRuleMatrix(), actionlint.NewRuleRunnerLabel(), actionlint.NewRuleEvents(), actionlint.NewRuleJobNeeds(),
		actionlint.NewRuleAction(l.actions), actionlint.NewRuleID(), actionlint.NewRuleGlob(), actionlint.NewRulePermissions(),
		actionlint.NewRuleShellName(), actionlint.NewRuleWorkflowCall(l.file, workflows),
		actionlint.NewRuleExpression(l.actions, workflows), actionlint.NewRuleDeprecatedCommands(), actionlint.NewRuleIfCond(),
	}
	visitor := actionlint.NewVisitor()
	for _, rule := range rules {
		rule.SetConfig(l.project.Config())
		visitor.AddPass(rule)
	}
	if err := visitor.Visit(l.workflow); err != nil {
		return nil, err
	}
	var problems []*actionlint.Error
	for _, rule := range rules {
		problems = append(problems, rule.Errs()...)
	}
	return problems, nil
}
