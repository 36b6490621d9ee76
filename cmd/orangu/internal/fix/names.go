package fix

// A name that is not defined is either misspelt or not imported, and a small model has to be told which.

import (
	"regexp"
	"strings"
)

// undefinedName matches what compilers and linters say of a name that they do not know. One group holds the name.
var undefinedName = regexp.MustCompile(`(?i)(?:undefined name|undefined:|undefined variable|cannot find name|has no class|` +
	`cannot find symbol\W+(?:symbol\W+)?(?:class|variable|method)) [\x60'"$]*([\w\\.]*\w)|` +
	`([\w.]+)[\x60'"]? (?:is not (?:defined|declared|imported)|used when not defined)`)

// missingName gives the last part of the name that a message calls undefined, or "".
func missingName(message string) string {
	groups := undefinedName.FindStringSubmatch(message)
	if groups == nil {
		return ""
	}
	name := groups[1] + groups[2]
	return name[strings.LastIndexAny(name, `.\`)+1:]
}

// similarName gives the word of the file that a name is likeliest to be a slip for, or "" if there is none.
// Such a word starts or ends like the name for two thirds of its length, or is the name with two letters swapped.
func similarName(name string, part passage) string {
	best, most := "", 0
	for _, other := range word.FindAllString(textOf(part.lines), -1) {
		shared := sharedEnds(name, other)
		isSwap := len(other) == len(name) && shared == len(name)-2 && len(name) > 3
		if other != name && shared > most && (isSwap || 3*shared >= 2*len(name) && len(other) <= 2*len(name)) {
			best, most = other, shared
		}
	}
	return best
}

// sharedEnds counts the bytes that two words have in common at their start and at their end.
func sharedEnds(a, b string) int {
	shortest := min(len(a), len(b))
	start := 0
	for start < shortest && a[start] == b[start] {
		start++
	}
	end := 0
	for start+end < shortest && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start + end
}
