package change

import (
	"regexp"
	"slices"
	"strings"
)

var word = regexp.MustCompile(`[\pL_][\pL\d_]+`)

// DropsUnrelatedLine reports whether a rewrite of some lines also deletes a line that has nothing to do with it.
// A model does that when it names three lines and rewrites only one of them.
//
// The sign is a rewrite with fewer lines, where some old lines share a word with the rewrite or its reason, and another
// shares none. A plain deletion does not count, and neither does new code that resembles none of the old lines.
func DropsUnrelatedLine(old, rewritten []string, reason string) bool {
	hasNoWord := func(line string) bool { return !word.MatchString(line) }
	old, rewritten = slices.DeleteFunc(slices.Clone(old), hasNoWord), slices.DeleteFunc(slices.Clone(rewritten), hasNoWord)
	if len(rewritten) == 0 || len(rewritten) >= len(old) {
		return false
	}
	mentioned := map[string]bool{}
	for _, name := range word.FindAllString(strings.Join(rewritten, "\n")+"\n"+reason, -1) {
		mentioned[name] = true
	}
	unrelated := 0
	for _, line := range old {
		if !slices.ContainsFunc(word.FindAllString(line, -1), func(name string) bool { return mentioned[name] }) {
			unrelated++
		}
	}
	return unrelated > 0 && unrelated < len(old)
}
