package fix

// A name that is not defined is either misspelt or not imported, and a small model has to be told which.

import (
	"regexp"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// undefinedName matches the messages of compilers and linters about an unknown name. One of its two groups captures the
// name.
var undefinedName = regexp.MustCompile(`(?i)(?:undefined name|undefined:|undefined variable|cannot find name|has no class|` +
	`cannot find symbol\W+(?:symbol\W+)?(?:class|variable|method)) [\x60'"$]*([\w\\.]*\w)|` +
	`([\w.]+)[\x60'"]? (?:is not (?:defined|declared|imported)|used when not defined)`)

// missingName returns the last part of the name that a message calls undefined, or "".
func missingName(message string) string {
	groups := undefinedName.FindStringSubmatch(message)
	if groups == nil {
		return ""
	}
	name := groups[1] + groups[2]
	return name[strings.LastIndexAny(name, `.\`)+1:]
}

// similarName returns the word in the file that name is most likely a misspelling of, or "" if there is none. Such a
// word shares two thirds of name's bytes at its start and end, or differs only in two adjacent letters.
func similarName(name string, part passage) string {
	best, most := "", 0
	for _, other := range word.FindAllString(change.JoinLines(part.lines), -1) {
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
