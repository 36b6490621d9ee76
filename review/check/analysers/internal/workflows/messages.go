package workflows

// This file says what each of actionlint's messages means for a review.

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/orangu/orangu/review/check/analysers/internal/spelling"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// A reading says how to interpret some of actionlint's messages.
type reading struct {
	// says are parts of such messages, with %q for each quoted name.
	says []string
	code string
	// onlyGitHub is set for what Gitea or Forgejo may allow.
	onlyGitHub bool
	// refine, when set, looks closer and amends the diagnostic. It drops the diagnostic by emptying its code.
	refine func(*lint, problem, *tool.Diagnostic)
}

// readings are tried in order. A message that fits none is dropped.
var readings = []reading{
	{code: codeSyntax, says: []string{"could not parse as YAML"}},
	{code: codeNeeds, says: []string{"needs job %q which does not exist"}, refine: (*lint).missingJob},
	{code: codeNeeds, says: []string{"cyclic dependencies in"}},
	{code: codeUndefined, says: []string{"property %q is not defined in object type"}, refine: (*lint).undefinedProperty},
	{code: codeAlwaysTrue, onlyGitHub: true, says: []string{"is always evaluated to true"}},
	{code: codeExpression, onlyGitHub: true, says: []string{
		"while lexing", "while parsing variable access", "while parsing arguments", "while parsing closing",
		"while parsing object property", "parser did not reach end of input", "contains placeholder {", "broken JSON string",
		"number of arguments is wrong",
	}},
	{code: codeExpression, onlyGitHub: true, says: []string{"%q is not allowed here"}, refine: (*lint).misplacedContext},

	{code: codeActionInput, says: []string{"is not defined in action %q defined at", "is required by action %q defined at"}},
	{code: codeCall, says: []string{
		"there is no action at", "%q reusable workflow", "could not read reusable workflow", "is missing in local action",
	}},
	{code: codeCall, onlyGitHub: true, says: []string{"is required in %q section because"}},
	{code: codeStructure, onlyGitHub: true, says: []string{"in invalid format because ref is missing"}, refine: (*lint).missingRef},

	// The following rely on actionlint's lists of known names, which go out of date.
	{code: codeUnknown, says: []string{"unexpected key %q for"}, refine: (*lint).unknownKey},
	{code: codeUnknown, says: []string{"unknown Webhook event"}, refine: (*lint).unknownEvent},
	{code: codeUnknown, says: []string{"label %q is unknown"}, refine: (*lint).unknownLabel},
	{code: codeUnknown, refine: (*lint).unknownName, says: []string{
		"undefined variable", "undefined function", "unknown permission scope", "is invalid as permission of scope",
		"is invalid for permission for all", "invalid activity type", "is not defined in action", "shell name %q is invalid",
	}},
	{code: codeUnknown, onlyGitHub: true, says: []string{"is required by action", "filter is not available for"}},

	{code: codeRepeatedKey, says: []string{"key %q is duplicated in"}},
	{code: codeStructure, says: []string{"step ID %q duplicates"}},
	{code: codeStructure, onlyGitHub: true, refine: (*lint).missingPart, says: []string{
		"section is missing in", "is missing at %q", "name is missing in",
	}},
	{code: codeStructure, says: []string{"step must run script with"}, refine: (*lint).idleStep},
	{code: codeStructure, onlyGitHub: true, says: []string{
		"ID must start with a letter", "filters cannot be used for the same event", "is only available for a reusable workflow call",
		"schedule event must be configured with mapping",
	}},
	// GitHub has more than once allowed a new form for a key's value, so a wrong form is not certainly an error.
	{code: codeUnknown, onlyGitHub: true, says: []string{
		"must be sequence node", "but mapping node is expected", "expected scalar node for", "but found plain text node",
		"when a reusable workflow is called with", "does not support YAML merge key", "is not following the format",
	}},
	{code: codeStructure, onlyGitHub: true, says: []string{"invalid CRON format"}, refine: (*lint).invalidSchedule},
	{code: codeIneffective, onlyGitHub: true, says: []string{
		"does not exist in matrix", "does not match in matrix", "is not included in its options",
		"are not allowed in glob path", "is invalid for branch and tag names", "runs too frequently",
	}},
	{code: codeDisabledCommands, onlyGitHub: true, says: []string{"$GITHUB_ENV` instead", "$GITHUB_PATH` instead"}},
}

// problem is one of actionlint's errors, taken apart.
type problem struct {
	*actionlint.Error
	// shape is the message with %q in place of each quoted name. names are those names, in order.
	shape string
	names []string
	// spot is known for an error in an expression.
	spot spot
}

var (
	quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// afterthought matches where a message's trailing links, positions and lists begin. They are cut off, since they
	// differ between the base and the head.
	afterthought = regexp.MustCompile(`\. (?:see |note|previously |available |expected one|defined |all |no \w+ is defined|only following)|: open `)
)

func (l *lint) takeApart(from *actionlint.Error) problem {
	p := problem{Error: from, spot: spot{line: from.Line}}
	p.shape = quoted.ReplaceAllStringFunc(from.Message, func(literal string) string {
		name, _ := strconv.Unquote(literal) // "" if these quotes are not a name's
		p.names = append(p.names, name)
		return "%q"
	})
	if from.Kind == "expression" {
		p.spot = l.text.spotAt(from.Line, from.Column)
	}
	return p
}

func (p problem) says(part string) bool { return strings.Contains(p.shape, part) }

// alternatives returns the names that the message lists in its last sentence.
func (p problem) alternatives() []string {
	at := afterthought.FindStringIndex(p.shape)
	if at == nil {
		return nil
	}
	return p.names[min(strings.Count(p.shape[:at[0]], "%q"), len(p.names)):]
}

func (p problem) sentence() string {
	message := p.Message
	if at := afterthought.FindStringIndex(message); at != nil {
		message = message[:at[0]]
	}
	return strings.ToUpper(message[:1]) + message[1:] + "."
}

func (l *lint) diagnose(found []*actionlint.Error) (diagnostics []tool.Diagnostic) {
	// The errors about keys come first, since they set mayBeNewer for the others.
	var keys, others []problem
	for _, next := range found {
		if p := l.takeApart(next); p.says("unexpected key") || p.says("step must run") {
			keys = append(keys, p)
		} else {
			others = append(others, p)
		}
	}
	for _, p := range slices.Concat(keys, others) {
		at := slices.IndexFunc(readings, func(r reading) bool { return slices.ContainsFunc(r.says, p.says) })
		if at < 0 {
			continue
		}
		taken := readings[at]
		diagnostic := tool.Diagnostic{Path: l.file, Line: p.spot.line, Code: taken.code, Message: p.sentence()}
		if taken.refine != nil {
			taken.refine(l, p, &diagnostic)
		}
		isAllowed := isForGitea(l.file) && (taken.onlyGitHub || diagnostic.Code == codeUnknown)
		if diagnostic.Code != "" && !isAllowed {
			diagnostics = append(diagnostics, diagnostic)
		}
	}
	return diagnostics
}

// markMisspelt makes a diagnostic block if name is a typo for a known name, and reports whether it is.
func markMisspelt(diagnostic *tool.Diagnostic, name string, known []string) bool {
	hint := spelling.Hint(name, known)
	if hint != "" {
		diagnostic.Code = codeMisspelt
		diagnostic.Message += hint
	}
	return hint != ""
}

func (l *lint) unknownName(p problem, diagnostic *tool.Diagnostic) {
	// Gitea and Forgejo also run the workflows in .github, and add these contexts.
	if p.says("undefined variable") && slices.Contains([]string{"gitea", "forge", "forgejo"}, p.names[0]) {
		diagnostic.Code = ""
		return
	}
	markMisspelt(diagnostic, p.names[0], p.alternatives())
}

func (l *lint) unknownKey(p problem, diagnostic *tool.Diagnostic) {
	// A step either runs a script or uses an action, and takes no key of the other kind.
	isOfOtherKind := p.says("for step to") && slices.Contains([]string{"run", "shell", "working-directory", "uses", "with"}, p.names[0])
	if isOfOtherKind && !isForGitea(l.file) {
		diagnostic.Code = codeStructure
		return
	}
	if !markMisspelt(diagnostic, p.names[0], p.alternatives()) {
		l.mayBeNewer = true
	}
}

// idleStep checks the keys of a step that has neither run nor uses. actionlint does not report unknown keys there.
func (l *lint) idleStep(p problem, diagnostic *tool.Diagnostic) {
	known := []string{"id", "if", "name", "env", "continue-on-error", "timeout-minutes", "with", "shell", "working-directory"}
	for _, key := range l.text.keys[[2]int{p.Line, p.Column}] {
		if !slices.Contains(known, key) && !markMisspelt(diagnostic, key, append(known, "run", "uses")) {
			diagnostic.Code, l.mayBeNewer = codeUnknown, true
		}
	}
}

// missingJob moves the diagnostic from the job's first line to the name that is wrong.
func (l *lint) missingJob(p problem, diagnostic *tool.Diagnostic) {
	jobID, missing := p.names[0], p.names[1]
	diagnostic.Message += spelling.Hint(missing, slices.Collect(maps.Keys(l.workflow.Jobs)))
	if job := l.workflow.Jobs[jobID]; job != nil {
		for _, needed := range job.Needs {
			if strings.EqualFold(needed.Value, missing) {
				diagnostic.Line = needed.Pos.Line
			}
		}
	}
}

func (l *lint) unknownEvent(p problem, diagnostic *tool.Diagnostic) {
	known := []string{"schedule", "workflow_call", "workflow_dispatch", "repository_dispatch"}
	for event := range actionlint.AllWebhookTypes {
		known = append(known, event)
	}
	markMisspelt(diagnostic, p.names[0], known)
}

// unknownLabel never blocks, since anyone can give a runner any label.
func (l *lint) unknownLabel(p problem, diagnostic *tool.Diagnostic) {
	hint := spelling.Hint(p.names[0], p.alternatives())
	diagnostic.Message += hint
	if hint == "" {
		diagnostic.Code = ""
	}
}

func (l *lint) missingPart(_ problem, diagnostic *tool.Diagnostic) {
	diagnostic.Doubtful = l.mayBeNewer
}

var ownerAndRepository = regexp.MustCompile(`^\w[\w.-]*/[\w./-]+$`)

// missingRef keeps the diagnostic only for the OWNER/REPOSITORY form, since GitHub may add new ways to name an action.
func (l *lint) missingRef(p problem, diagnostic *tool.Diagnostic) {
	if !ownerAndRepository.MatchString(p.names[0]) {
		diagnostic.Code = ""
	}
}

// misplacedContext blocks only in a condition. GitHub keeps allowing more contexts elsewhere.
func (l *lint) misplacedContext(p problem, diagnostic *tool.Diagnostic) {
	diagnostic.Doubtful = p.spot.key != "if"
}

// invalidSchedule blocks only for a wrong number of fields. GitHub accepts values that actionlint's parser does not.
func (l *lint) invalidSchedule(p problem, diagnostic *tool.Diagnostic) {
	const fields = 5
	diagnostic.Doubtful = len(strings.Fields(p.names[0])) == fields
}
