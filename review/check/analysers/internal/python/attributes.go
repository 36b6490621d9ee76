package python

// This file weighs what ty says about an attribute that is missing.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// declaredAnywhere matches a line that defines or assigns a name.
const declaredAnywhere = `(?:def|class) WORD\b|(?:^\s*|\.)WORD\s*(?::|=[^=])`

func (j judge) missingMember(r remark) tool.Certainty {
	// The other form of the message is about an assignment, which makes the attribute.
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

// abstractName marks a class that expects more from subclasses, which may lie in other projects.
var abstractName = regexp.MustCompile(`(?i)mixin|base|abstract`)

// isSetElsewhere reports whether any code gives a value such a member from outside its class, or asks whether it has one.
func (j judge) isSetElsewhere(member string) bool {
	if j.lineMatches(member, `(?:setattr|hasattr)\(.*["']WORD["']`) {
		return true
	}
	for _, file := range j.holding(member) {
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

// missingInBuiltIn allows for an annotation that says str or dict of a value that is richer, such as an enum's member.
func (j judge) missingInBuiltIn(member string) tool.Certainty {
	if member == "value" || member == "name" || j.lineMatches(member, declaredAnywhere) {
		return tool.Doubtful
	}
	return tool.Certain
}

// madeByDjango matches the attributes that Django derives from a field's name.
var madeByDjango = regexp.MustCompile(`_id$|_set$|^get_\w+_display$|^get_(?:next|previous)_by_|^(?:objects|id|pk)$`)

// typoOnly is for a class that may have any member. One that is written just once in the project is suspect all the same.
func (j judge) typoOnly(member string) tool.Certainty {
	holders := j.holding(member)
	isOnce := len(holders) == 1 && len(slices.Collect(occurrences(holders[0].text, member))) == 1
	return min(tool.Doubtful, tool.CertainIf(isOnce && !madeByDjango.MatchString(member)))
}
