package workflows

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/analysers/toolbox"
)

const (
	codeInjection = "template-injection"
	codeTriggers  = "dangerous-triggers"
)

// zizmorSettings are in the order in which zizmor looks for them.
var zizmorSettings = []string{".github/zizmor.yml", ".github/zizmor.yaml", "zizmor.yml", "zizmor.yaml"}

// Zizmor always runs offline. Its best-practice audits, which most safe workflows fail, are dropped.
var Zizmor = tool.Tool{
	Name: "zizmor", Version: 3, For: "Workflows",
	Finds:    map[change.Category]string{change.Security: "script injection"},
	Serves:   serves,
	Settings: func(file change.Side) bool { return slices.Contains(zizmorSettings, file.Path) },
	Program:  tool.Program{Package: &toolbox.Zizmor},
	Run:      runZizmor,
	Kinds: []tool.Kind{
		{
			Effect: tool.Blocks, Category: change.Security, Codes: []string{codeInjection},
			About: "Text that an outsider writes is pasted into a script, where it can run as code.",
		},
		securityAdvice(codeTriggers), securityAdvice("bot-conditions"), securityAdvice("unsound-contains"),
		securityAdvice("insecure-commands"), securityAdvice("overprovisioned-secrets"), securityAdvice("unredacted-secrets"),
	},
	Suppression: regexp.MustCompile(`# zizmor: ignore\[`),
}

// zizmorAdvice replaces zizmor's own messages, which make sense only beside the excerpt that it prints.
var zizmorAdvice = map[string]string{
	codeTriggers:              "A fork can start this trigger, and it runs with the repository's secrets. Run none of the fork's code in it.",
	"bot-conditions":          "The actor is whoever acted last, so an outsider can make it a bot. Test the pull request's author instead.",
	"unsound-contains":        "contains() on a string also matches substrings. Give it a list, or compare with ==.",
	"insecure-commands":       "With this setting, whatever a step prints can set the variables and the PATH of later steps.",
	"overprovisioned-secrets": "This hands every secret to the runner. Name the ones that are needed.",
	"unredacted-secrets":      "A part that is taken from a secret is not masked in the log. Keep it in a secret of its own.",
}

func securityAdvice(code string) tool.Kind {
	return tool.Kind{Effect: tool.Advises, Category: change.Security, Codes: []string{code}, About: zizmorAdvice[code]}
}

// audit is one finding in zizmor's JSON.
type audit struct {
	Ident     string
	Locations []auditLocation
}

type auditLocation struct {
	Symbolic struct {
		Kind string
		Key  struct {
			Local struct {
				Path string `json:"verbatim_path"`
			}
		}
	}
	Concrete struct {
		// Feature is the entire value in which the location lies.
		Feature  string
		Location struct {
			Start struct{ Row int }        `json:"start_point"`
			Span  struct{ Start, End int } `json:"offset_span"`
		}
	}
}

// The statuses with which zizmor gives up.
const (
	zizmorFailed   = 1
	zizmorNoInputs = 3
)

// mayDefineAction reports whether an action.yml may define an action, rather than belong to another program. Only valid
// YAML with no "runs" key is ruled out.
func mayDefineAction(content []byte) bool {
	text, err := newDocument(content)
	return err != nil || slices.Contains(text.topKeys, "runs")
}

var uncommentedLine = regexp.MustCompile(`(?m)^\s*(?:[^#\s-]|-[^-])`)

// isOnlyComments reports whether a file is empty or wholly commented out, which is a common way to turn a workflow off.
func isOnlyComments(content []byte) bool { return !uncommentedLine.Match(content) }

func runZizmor(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	output := tool.Output{Unread: map[string]string{}}
	contents := map[string][]byte{}
	var inputs []string
	for _, file := range in.Targets {
		content, err := in.ReadPlain(file)
		if err != nil {
			return tool.Output{}, err
		}
		if isOnlyComments(content) || isAction(file) && !mayDefineAction(content) {
			output.Foreign = append(output.Foreign, file)
			continue
		}
		// Rewrite the file without its byte order mark, or zizmor would skip it.
		if err := os.WriteFile(filepath.Join(in.Dir, file), content, 0o600); err != nil {
			return tool.Output{}, err
		}
		contents[file], inputs = content, append(inputs, file)
	}
	for _, batch := range tool.Arguments(inputs) {
		audits, log, err := startZizmor(ctx, in, batch)
		if err != nil {
			return tool.Output{}, err
		}
		for _, input := range batch {
			if !strings.Contains(log, " completed "+input+"\n") {
				output.Unread[path.Clean(input)] = "It does not fit zizmor's schema. It is invalid, or uses syntax that is newer than zizmor."
			}
		}
		for _, next := range audits {
			output.Diagnostics = append(output.Diagnostics, next.diagnostics(contents)...)
		}
	}
	return output, nil
}

// startZizmor passes the settings file explicitly, since zizmor would otherwise also search above the copy. It retries
// without settings if zizmor cannot read them.
func startZizmor(ctx context.Context, in *tool.Workspace, inputs []string) (_ []audit, log string, _ error) {
	start := func(settings string) (tool.Printed, error) {
		options := []string{"--offline", "--format=json-v1", "--no-progress", "--no-exit-codes", "--color=never", settings}
		return in.Run(ctx, tool.Command{Args: slices.Concat(options, inputs)})
	}
	const noSettings = "--no-config"
	settings := noSettings
	if at := slices.IndexFunc(zizmorSettings, func(file string) bool { return slices.Contains(in.Files, file) }); at >= 0 {
		settings = "--config=" + zizmorSettings[at]
	}
	printed, err := start(settings)
	if err == nil && printed.Status == zizmorFailed && settings != noSettings {
		printed, err = start(noSettings)
	}
	if err != nil || printed.Status == zizmorNoInputs {
		return nil, "", err
	}
	if printed.Status != 0 {
		return nil, "", printed.Failure()
	}
	var audits []audit
	if err := json.Unmarshal(printed.Stdout, &audits); err != nil {
		return nil, "", fmt.Errorf("its output cannot be read: %w", err)
	}
	return audits, string(printed.Stderr), nil
}

func (a audit) diagnostics(contents map[string][]byte) (diagnostics []tool.Diagnostic) {
	for _, at := range a.Locations {
		if at.Symbolic.Kind != "Primary" {
			continue
		}
		diagnostic := tool.Diagnostic{
			Path: path.Clean(at.Symbolic.Key.Local.Path), Line: at.Concrete.Location.Start.Row + 1,
			Code: a.Ident, Message: zizmorAdvice[a.Ident],
		}
		// The other triggers that zizmor warns of are the usual ways to answer a comment or to follow a build.
		if a.Ident == codeTriggers && !strings.Contains(at.Concrete.Feature, "pull_request_target") {
			continue
		}
		if a.Ident == codeInjection && !judgeInjection(&diagnostic, at, contents[diagnostic.Path]) {
			continue
		}
		diagnostics = append(diagnostics, diagnostic)
	}
	return diagnostics
}
