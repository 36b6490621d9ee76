package structure

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// branch is one of the outermost alternatives of an expression, with what is known of all its matches.
type branch struct {
	template string
	// fixed is set if it quotes no capture.
	fixed *regexp.Regexp
	// quoted names a capture whose text every match holds, or is empty.
	quoted string
	// reach is the most lines, not counting blank ones, that a match can run on for. It may be unbounded.
	reach int
}

// unbounded is the reach of a branch that must see the whole of a text.
const unbounded = 1 << 20

// regexpToken matches quoted text, an escape, a class, a change of flags, a bracket or a bar.
var regexpToken = regexp.MustCompile(`(?s)\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|\(\?[imsU-]*\)|[()|]`)

// splitBranches cuts a valid expression at its outermost bars. Flags such as (?i) hold on past a bar.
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

// standInPrefix starts the name of the group that stands for a placeholder while a branch is studied.
const standInPrefix = "orangu_quoted_"

func newBranch(template string) branch {
	b := branch{template: template, reach: unbounded}
	// captures holds each capture's name by that of its group.
	captures := map[string]string{}
	sample := placeholder.ReplaceAllStringFunc(template, func(written string) string {
		group := standInPrefix + strconv.Itoa(len(captures))
		captures[group] = nameIn(written)
		return "(?P<" + group + ">x)"
	})
	if len(captures) == 0 {
		b.fixed = compileOrMatchNothing(template)
	}
	// What is not understood is searched in full, which is slower and never wrong.
	if tree, err := syntax.Parse(sample, syntax.Perl); err == nil {
		b.quoted, b.reach = alwaysQuoted(tree, captures), reachOf(tree)
	}
	return b
}

// alwaysQuoted names a capture whose exact text is in every match, or gives "".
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
		if holdsLineFeed(tree.Rune) {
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

// holdsLineFeed looks at a class, which is pairs of a first and a last character.
func holdsLineFeed(class []rune) bool {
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
