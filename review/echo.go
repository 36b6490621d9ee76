package review

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/orangu/orangu/review/change"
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

// markEchoes marks each finding that repeats a weightier one on the same line, of another category
// or of the whole-change check, or the repair pass's beside a rule's, so that people read it once. No state changes.
func (f *File) markEchoes() {
	byLine, ruled := map[int][]remark{}, f.linesWithRules()
	for category, finding := range f.AllFindings() {
		finding.Echoes = ""
		if finding.Stands() {
			line := finding.lineAmong(ruled)
			byLine[line] = append(byLine[line], remark{finding, category, tellingWords(finding.Message)})
		}
	}
	for _, remarks := range byLine {
		slices.SortStableFunc(remarks, func(a, b remark) int {
			return cmp.Or(byWeight(*a.finding, *b.finding), cmp.Compare(b.finding.Rule, a.finding.Rule))
		})
		for i, later := range remarks {
			if original := slices.IndexFunc(remarks[:min(i, mostOriginals)], later.repeats); original >= 0 {
				later.finding.Echoes = remarks[original].finding.Fingerprint
			}
		}
	}
}

// linesWithRules gives the lines on which the finding of a rule stands.
func (f *File) linesWithRules() map[int]bool {
	lines := map[int]bool{}
	for _, finding := range f.AllFindings() {
		lines[finding.Line] = lines[finding.Line] || finding.Rule != "" && finding.Stands()
	}
	return lines
}

// lineAmong gives the line on which a finding is compared with others. A repair may start above the faulty line.
func (f Finding) lineAmong(ruled map[int]bool) int {
	for line := f.Line; line <= f.EndLine && f.Checker == Repair; line++ {
		if ruled[line] {
			return line
		}
	}
	return f.Line
}

// remark is a finding that stands, with its category and the words of its message.
type remark struct {
	finding  *Finding
	category change.Category
	words    []string
}

func (r remark) repeats(earlier remark) bool {
	if earlier.finding.Echoes != "" {
		return false
	}
	// The repair pass only guesses at what is wrong, so it has nothing to add on a line where a rule knows.
	if r.finding.Checker == Repair && earlier.finding.Rule != "" && r.finding.Line > 0 {
		return true
	}
	checkers := []string{r.finding.Checker, earlier.finding.Checker}
	least := sameRemark
	if slices.Contains(checkers, Ask) && slices.Contains(checkers, WholeChecker) {
		least = sameRemarkAnew
	} else if earlier.category == r.category {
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
