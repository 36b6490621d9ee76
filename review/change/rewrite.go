package change

import (
	"regexp"
	"slices"
	"strings"
)

var (
	word = regexp.MustCompile(`[\pL_][\pL\d_]*`)
	// codeInProse matches the code in a sentence: text in backticks, a name such as log_order or logOrder, and words
	// that are joined as in shell=True, log(order) or self.log.
	codeInProse = regexp.MustCompile("`[^`]*`|" + `\w*(_|[a-z][A-Z])\w*|\w+([.=(]\w+)+|\w+\(`)
	// commonWords occur all over a program, so two lines that share one need not be related.
	commonWords = strings.Fields("self this err ctx if else for in not and or return await new const let var nil null None true false True False")
)

// DropsUnrelatedLine reports whether a rewrite of some lines also deletes a line that has nothing to do with it.
// A model does that when it names three lines and rewrites only one of them.
//
// The sign is a rewrite with fewer lines that loses some of the old lines, as [LostLines] defines it, and keeps others.
// A plain deletion does not count, and neither does new code that resembles none of the old lines.
func DropsUnrelatedLine(old, rewritten []string, reason string) bool {
	hasNoWord := func(line string) bool { return !word.MatchString(line) }
	old, rewritten = slices.DeleteFunc(slices.Clone(old), hasNoWord), slices.DeleteFunc(slices.Clone(rewritten), hasNoWord)
	if len(rewritten) >= len(old) {
		return false
	}
	lost := LostLines(old, rewritten, reason)
	return len(lost) > 0 && len(lost) < len(old)
}

// LostLines returns the indexes of the old lines that a rewrite neither keeps, nor edits, nor merges into another line.
//
// Each new line is paired with the most similar old line. An unpaired line is lost unless one of its distinctive words
// is in the rewrite, or in code that the reason names. A word is distinctive if no other old line has it, and it is not
// as common as "self". A line without words, such as a closing brace, is never lost.
func LostLines(old, rewritten []string, reason string) (lost []int) {
	words := make([]wordSet, len(old))
	linesWith := map[string]int{}
	for i, line := range old {
		words[i] = wordsOf(line)
		for name := range words[i] {
			linesWith[name]++
		}
	}
	isPaired := pair(words, rewritten)
	mentioned := wordsOf(slices.Concat(rewritten, codeInProse.FindAllString(reason, -1))...)
	explains := func(name string) bool {
		return mentioned[name] && linesWith[name] == 1 && !slices.Contains(commonWords, name)
	}
	for i, line := range old {
		if len(words[i]) > 0 && !isPaired[i] && !slices.ContainsFunc(word.FindAllString(line, -1), explains) {
			lost = append(lost, i)
		}
	}
	return lost
}

// pair marks, for each new line, the old line that is most similar to it. Among equals it prefers an unmarked line.
func pair(old []wordSet, rewritten []string) []bool {
	isPaired := make([]bool, len(old))
	for _, line := range rewritten {
		words := wordsOf(line)
		best, highest := 0, 0.0
		for i, candidate := range old {
			if score := words.similarity(candidate); score > highest || score == highest && isPaired[best] {
				best, highest = i, score
			}
		}
		if highest > 0 {
			isPaired[best] = true
		}
	}
	return isPaired
}

type wordSet map[string]bool

func wordsOf(lines ...string) wordSet {
	words := wordSet{}
	for _, name := range word.FindAllString(JoinLines(lines), -1) {
		words[name] = true
	}
	return words
}

// similarity is the Sørensen–Dice coefficient, from 0 for no shared word to 1 for the same words.
func (s wordSet) similarity(other wordSet) float64 {
	shared := 0
	for name := range s {
		if other[name] {
			shared++
		}
	}
	return float64(2*shared) / float64(max(len(s)+len(other), 1))
}
