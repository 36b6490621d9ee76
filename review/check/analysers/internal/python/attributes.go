package python

// This file decides how certain ty's diagnostics about a missing attribute are.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// declaredAnywhere matches a line that defines or assigns a name.
const declaredAnywhere = `(?:def|class) WORD\b|(?:^\s*|\.)WORD\s*(?::|=[^=])`

func (j judge) missingMember(r remark) tool.Certainty {
	// The other form of the message is about an assignment, which creates the attribute.
	if len(r.quoted) != 2 || !strings.Contains(r.message, " has no ") || strings.HasPrefix(r.quoted[1], "__") {
		return tool.Unfounded
	}
	owner, member := r.quoted[0], r.quoted[1]
	if module := r.module(); module != "" {
		return j.missingInModule(r, module, member)
	}
	isSelf := strings.Contains(owner, "Self@")
	name := classOf(owner)
	if isSelf {
		name = class{r.at().within("class_definition")}.name()
	}
	switch {
	case name == "":
		return tool.Unfounded
	case j.altered.removed[declared{name, member}] && !j.lineMatches(member, declaredAnywhere):
		return tool.Certain
	case len(j.classesNamed(name)) == 0 && areBuiltIn(name):
		return j.missingInBuiltIn(member)
	case !j.isPlain(name):
		return j.typoOnly(member)
	case j.isSetElsewhere(member) || j.mayGetFromHeir(name, member):
		return tool.Unfounded
	case isSelf && abstractName.MatchString(name) && !j.altered.removed[declared{name, member}]:
		return j.typoOnly(member)
	default:
		return tool.Certain
	}
}

// abstractName matches the name of a class that expects subclasses, possibly in other projects, to supply members.
var abstractName = regexp.MustCompile(`(?i)mixin|base|abstract`)

// isSetElsewhere reports whether any code assigns this member from outside a class, or names it in setattr or hasattr.
func (j judge) isSetElsewhere(member string) bool {
	if j.lineMatches(member, `(?:setattr|hasattr)\(.*["']WORD["']`) {
		return true
	}
	for _, file := range j.containing(member) {
		for offset := range occurrences(file.text, member) {
			isOwn := strings.HasSuffix(file.text[:offset], "self.")
			if !isOwn && strings.HasSuffix(file.text[:offset], ".") && assignment.MatchString(file.text[offset+len(member):]) {
				return true
			}
		}
	}
	return false
}

var assignment = regexp.MustCompile(`^[ \t]*(?::[^=\n]+)?=[^=]`)

// missingInBuiltIn allows for a value that is annotated as str or dict but is really something richer, such as an enum
// member.
func (j judge) missingInBuiltIn(member string) tool.Certainty {
	if member == "value" || member == "name" || j.lineMatches(member, declaredAnywhere) {
		return tool.Doubtful
	}
	return tool.Certain
}

// madeByDjango matches the attributes that Django derives from a field's name.
var madeByDjango = regexp.MustCompile(`_id$|_set$|^get_\w+_display$|^get_(?:next|previous)_by_|^(?:objects|id|pk)$`)

// typoOnly judges a member of a class that may have any member. If the name occurs only once in the project it is
// probably a typo, and is Doubtful; otherwise it is Unfounded.
func (j judge) typoOnly(member string) tool.Certainty {
	files := j.containing(member)
	isOnce := len(files) == 1 && len(slices.Collect(occurrences(files[0].text, member))) == 1
	return min(tool.Doubtful, tool.CertainIf(isOnce && !madeByDjango.MatchString(member)))
}
