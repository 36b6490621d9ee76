package structure

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// branch is one top-level alternative of a regular expression (a or b in "a|b"), with facts about its matches that let
// a search skip most of the text.
type branch struct {
	template string
	// fixed is the compiled branch, if it has no {{capture}} placeholder. Otherwise it is nil.
	fixed *regexp.Regexp
	// quoted names a capture whose text appears in every match, or is empty.
	quoted string
	// reach is how many further lines a match can span, not counting blank ones. It may be unbounded.
	reach int
}

// unbounded is the reach of a branch that must be run on the entire text.
const unbounded = 1 << 20

// regexpToken matches quoted text, an escape, a class, a change of flags, a bracket or a bar.
var regexpToken = regexp.MustCompile(`(?s)\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|\(\?[imsU-]*\)|[()|]`)

// splitBranches splits a valid expression at its top-level "|" operators. A flag such as (?i) also applies to later
// alternatives, so it is copied into them.
func splitBranches(template string) []branch {
	var branches []branch
	var inherited, flags string
	start, depth := 0, 0
	for _, at := range regexpToken.FindAllStringIndex(template, -1) {
		switch token := template[at[0]:at[1]]; {
		case token == "(":
			depth++
		case token == ")":
			depth--
		case depth == 0 && strings.HasPrefix(token, "(?"):
			flags += token
		case depth == 0 && token == "|":
			branches = append(branches, newBranch(inherited+template[start:at[0]]))
			start, inherited = at[1], flags
		}
	}
	return append(branches, newBranch(inherited+template[start:]))
}

// standInPrefix starts the name of the group that replaces a placeholder while newBranch analyses the syntax.
const standInPrefix = "orangu_quoted_"

func newBranch(template string) branch {
	b := branch{template: template, reach: unbounded}
	// captures maps each such group's name to the name of its capture.
	captures := map[string]string{}
	sample := placeholder.ReplaceAllStringFunc(template, func(written string) string {
		group := standInPrefix + strconv.Itoa(len(captures))
		captures[group] = nameIn(written)
		return "(?P<" + group + ">x)"
	})
	if len(captures) == 0 {
		b.fixed = compileOrMatchNothing(template)
	}
	// If the branch does not parse, reach stays unbounded. The search is then slower, but still correct.
	if tree, err := syntax.Parse(sample, syntax.Perl); err == nil {
		b.quoted, b.reach = alwaysQuoted(tree, captures), reachOf(tree)
	}
	return b
}

// alwaysQuoted names a capture whose exact text is in every match, or returns "".
func alwaysQuoted(tree *syntax.Regexp, captures map[string]string) string {
	if name, isStandIn := captures[tree.Name]; isStandIn {
		if tree.Sub[0].Flags&syntax.FoldCase != 0 {
			return ""
		}
		return name
	}
	var names []string
	for _, part := range tree.Sub {
		names = append(names, alwaysQuoted(part, captures))
	}
	isSequence := tree.Op == syntax.OpConcat || tree.Op == syntax.OpCapture || tree.Op == syntax.OpPlus
	switch {
	case isSequence:
		return slices.Max(names)
	case tree.Op == syntax.OpAlternate && slices.Min(names) == slices.Max(names):
		return names[0]
	default:
		return ""
	}
}

func reachOf(tree *syntax.Regexp) int {
	ofParts := 0
	for _, part := range tree.Sub {
		ofParts = min(ofParts+reachOf(part), unbounded)
	}
	switch tree.Op {
	case syntax.OpBeginText, syntax.OpEndText:
		return unbounded
	case syntax.OpLiteral:
		return strings.Count(string(tree.Rune), "\n")
	case syntax.OpAnyChar:
		return 1
	case syntax.OpCharClass:
		if includesLineFeed(tree.Rune) {
			return 1
		}
		return 0
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		if ofParts == 0 || isWhiteSpace(tree.Sub[0]) {
			return ofParts
		}
		if tree.Op == syntax.OpRepeat && tree.Max >= 0 {
			return min(ofParts*tree.Max, unbounded)
		}
		return unbounded
	default:
		return ofParts
	}
}

// includesLineFeed reports whether a character class includes \n. The class is a list of (first, last) pairs.
func includesLineFeed(class []rune) bool {
	for pair := range slices.Chunk(class, 2) {
		if pair[0] <= '\n' && '\n' <= pair[1] {
			return true
		}
	}
	return false
}

func isWhiteSpace(tree *syntax.Regexp) bool {
	if tree.Op != syntax.OpCharClass {
		return false
	}
	for pair := range slices.Chunk(tree.Rune, 2) {
		for character := pair[0]; character <= pair[1]; character++ {
			if !unicode.IsSpace(character) {
				return false
			}
		}
	}
	return true
}
