package review

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// sameRemark is the share of words that two messages on one line must have in common.
	sameRemark = 0.4
	// A file's review and the whole-change check see other code, and so say the same in fewer of the same words.
	sameRemarkAnew = 0.25
	// Shorter words are mostly articles and the like, which any two messages share.
	shortestTellingWord = 4
	// mostOriginals keeps the work linear where many findings share a line, as all those on a whole file do.
	mostOriginals = 64
)

// MarkEchoes marks each finding that repeats a weightier one on the same line, of another category
// or of the whole-change check, so that people read it once. No state changes.
func (f *File) MarkEchoes() {
	byLine := map[int][]remark{}
	for i, check := range f.Checks {
		for j := range check.Findings {
			finding := &check.Findings[j]
			finding.Echoes = ""
			if finding.Stands() {
				byLine[finding.Line] = append(byLine[finding.Line], remark{finding, i, tellingWords(finding.Message)})
			}
		}
	}
	for _, remarks := range byLine {
		slices.SortStableFunc(remarks, func(a, b remark) int { return byWeight(*a.finding, *b.finding) })
		for i, later := range remarks {
			if original := slices.IndexFunc(remarks[:min(i, mostOriginals)], later.repeats); original >= 0 {
				later.finding.Echoes = remarks[original].finding.Fingerprint
			}
		}
	}
}

// remark is a finding that stands, with the index of its check and the words of its message.
type remark struct {
	finding *Finding
	check   int
	words   []string
}

func (r remark) repeats(earlier remark) bool {
	if earlier.finding.Echoes != "" {
		return false
	}
	checkers := []string{r.finding.Checker, earlier.finding.Checker}
	least := sameRemark
	if slices.Contains(checkers, Ask) && slices.Contains(checkers, WholeChecker) {
		least = sameRemarkAnew
	} else if earlier.check == r.check {
		return false
	}
	shared := 0
	for _, word := range r.words {
		if _, found := slices.BinarySearch(earlier.words, word); found {
			shared++
		}
	}
	return 2*float64(shared)/float64(max(len(r.words)+len(earlier.words), 1)) >= least
}

// tellingWords gives a message's longer words, sorted and each once.
func tellingWords(message string) []string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(message), isSeparator)
	words = slices.DeleteFunc(words, func(word string) bool { return len(word) < shortestTellingWord })
	slices.Sort(words)
	return slices.Compact(words)
}
