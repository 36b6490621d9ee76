package python

// This file decides how far each of ty's diagnostics can be believed.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// remark is one of ty's diagnostics, with the code that it is about.
type remark struct {
	code, message string
	// quoted are the parts of the message in backticks.
	quoted       []string
	file         *source
	line, column int
}

var backticked = regexp.MustCompile("`([^`]*)`")

func newRemark(found tool.Diagnostic, file *source, column int) remark {
	r := remark{code: found.Code, message: found.Message, file: file, line: found.Line, column: column}
	for _, match := range backticked.FindAllStringSubmatch(r.message, -1) {
		r.quoted = append(r.quoted, match[1])
	}
	return r
}

// at returns the node at which the remark starts. It parses the file, so check the message first where that is enough.
func (r remark) at() node { return r.file.at(r.line, r.column) }

// judge decides how certain remarks are, given a project and the change to it.
type judge struct {
	*project
	altered alteration
}

func (j judge) weigh(r remark) tool.Certainty {
	weight := j.weighByCode(r)
	if weight == tool.Unfounded || r.at().expectsError() {
		return tool.Unfounded
	}
	return min(weight, j.allowForSearchPath(r))
}

func (j judge) weighByCode(r remark) tool.Certainty {
	switch r.code {
	case "import-not-found":
		return j.missingModule(r)
	case "missing-module-member", "missing-attribute":
		return j.missingMember(r)
	case "missing-argument", "unknown-argument", "too-many-positional-arguments", "parameter-already-assigned",
		"positional-only-parameter-as-kwarg":
		return j.wrongCall(r)
	case "unsupported-operator":
		// For an augmented assignment ty tries each type that the target may have, and reports any that fails.
		return tool.CertainIf(len(r.quoted) > 1 && areBuiltIn(r.quoted[1:]...) && !r.at().within("augmented_assignment").exists())
	case "not-callable":
		// ty does the same for a call, such as of an entry in a table of mixed values. Trust it only for an attribute,
		// which has one type.
		return tool.CertainIf(len(r.quoted) > 0 && areBuiltIn(r.quoted[0]) && r.at().within("call").field("function").kind() == "attribute")
	case "invalid-await", "not-iterable":
		return tool.CertainIf(len(r.quoted) > 0 && areBuiltIn(r.quoted[0]))
	case "invalid-argument-type":
		// An annotation is not enforced, and is often narrower than what the function takes.
		types := r.quoted[max(len(r.quoted)-2, 0):]
		return min(tool.Doubtful, tool.CertainIf(len(types) == 2 && areBuiltIn(types...) && classOf(types[0]) != classOf(types[1])))
	default:
		return tool.Certain
	}
}

// builtInTypes are those to which nothing can add an attribute or an operator.
var builtInTypes = strings.Fields("str LiteralString Literal bytes int float bool list dict set frozenset tuple " +
	"datetime date timedelta Decimal UUID Path Pattern Match deque defaultdict CoroutineType")

var simpleType = regexp.MustCompile(`^(\w+)(?:\[.*\])?(?: & ~\w+)*$`)

// classOf returns the class of a type as ty prints it, or "" for a union and the like.
func classOf(printed string) string {
	match := simpleType.FindStringSubmatch(printed)
	if match == nil || strings.Contains(printed, "] | ") {
		return ""
	}
	return match[1]
}

func areBuiltIn(types ...string) bool {
	return !slices.ContainsFunc(types, func(printed string) bool { return !slices.Contains(builtInTypes, classOf(printed)) })
}
