package change

import (
	"regexp"
	"slices"
	"strings"
)

var word = regexp.MustCompile(`[\pL_][\pL\d_]+`)

// DropsUnrelatedLine reports whether a rewrite of some lines loses one that has nothing to do with it. A model does that
// when it names a wider range than it rewrites. The sign is a rewrite with fewer lines, and an old line none of whose
// words is in the rewrite or in the reason given for it. A deletion, which has no new lines, does not count.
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
