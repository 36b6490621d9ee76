package workflows

// This file judges an expression that reads a property which actionlint does not know. The message names only the
// property, but how certain the error is depends on the object that it is read from.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/spelling"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

var (
	propertyChain = regexp.MustCompile(`^[\w-]+(?:\.[\w*-]+|\['[^']*'\])*`)
	chainPart     = regexp.MustCompile(`[\w*-]+`)
	// typeToken matches a bracket or a property's name in a type such as {a: string; b: {c: bool}}.
	typeToken = regexp.MustCompile(`[{}]|[^\s{};]+:`)
)

// definedByWorkflow maps each object whose properties the project itself defines to the explanation for a missing
// property. An asterisk stands for the ID of a job.
var definedByWorkflow = map[string]string{
	"steps":               "no earlier step of this job has that ID",
	"matrix":              "this job's matrix has no such key",
	"inputs":              "the workflow has no such input",
	"github.event.inputs": "the workflow has no such input",
	"needs":               `that job is not in this job's "needs"`,
	"needs.*.outputs":     "that job has no such output",
	"jobs":                "the workflow has no such job",
	"jobs.*.outputs":      "that job has no such output",
}

func (l *lint) undefinedProperty(p problem, diagnostic *tool.Diagnostic) {
	chain := propertyChain.FindString(p.spot.after)
	parts := chainPart.FindAllString(strings.ToLower(chain), -1)
	name, known := strings.ToLower(p.names[0]), propertiesIn(p.Message)
	if len(parts) < 2 || !slices.Contains(parts[1:], name) {
		diagnostic.Code, diagnostic.Message = codeUnknown, fmt.Sprintf("The property %q is not defined here.", name)
		return
	}
	owner := parts[:1+slices.Index(parts[1:], name)]
	written := strings.Join(owner, ".") + "." + name
	hint := spelling.Hint(name, known)

	reason := definedByWorkflow[pattern(owner)]
	if pattern(owner) == "steps.*.outputs" && l.isComposite(owner[1], p.Line) {
		reason = "that step's action has no such output"
	}
	switch {
	case reason != "":
		diagnostic.Message = fmt.Sprintf("%s is always empty: %s.%s", written, reason, hint)
		// An expression with a || fallback expects the value to be missing sometimes, such as one that is shared
		// between jobs.
		hasFallback := strings.HasPrefix(strings.TrimSpace(p.spot.after[len(chain):]), "||")
		// So does a switch such as DEBUG: ${{ matrix.DEBUG }}, which is left for an entry of the matrix to set.
		isSwitch := owner[0] == "matrix" && p.spot.key == strings.ToUpper(name)
		diagnostic.Doubtful = hint == "" && (hasFallback || isSwitch || l.mayBeNewer)
	case owner[0] == "secrets":
		// A workflow may inherit secrets that it does not declare, or get them from an environment.
		diagnostic.Code = ""
		if hint != "" {
			diagnostic.Code, diagnostic.Message = codeUnknown, written+" is not declared."+hint
		}
	default:
		diagnostic.Code, diagnostic.Message = codeUnknown, written+" is not a known property."
		markMisspelt(diagnostic, name, known)
	}
}

// pattern joins the parts of a name, with an asterisk for the ID of a job or a step.
func pattern(parts []string) string {
	if len(parts) > 1 && parts[0] != "github" {
		parts = slices.Concat(parts[:1], []string{"*"}, parts[2:])
	}
	return strings.Join(parts, ".")
}

// propertiesIn lists the properties of the object whose type a message spells out.
func propertiesIn(message string) (names []string) {
	depth := 0
	for _, token := range typeToken.FindAllString(message, -1) {
		switch {
		case token == "{":
			depth++
		case token == "}":
			depth--
		case depth == 1:
			names = append(names, strings.TrimSuffix(token, ":"))
		}
	}
	return names
}
