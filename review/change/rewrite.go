package change

import (
	"regexp"
	"slices"
	"strings"
)

var word = regexp.MustCompile(`[\pL_][\pL\d_]+`)

// DropsUnrelatedLine reports whether a rewrite of some lines would delete an unrelated line. This happens when a model
// names a wider range than it rewrites. It is true if the rewrite has fewer lines, and some old line shares no word
// with the rewrite or with the reason given for it. A pure deletion, which has no new lines, does not count.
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
	return slices.ContainsFunc(old, func(line string) bool {
		return !slices.ContainsFunc(word.FindAllString(line, -1), func(name string) bool { return mentioned[name] })
	})
}
