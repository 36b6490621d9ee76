package review

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// sameRemark is the share of words that two messages on one line must have in common.
const sameRemark = 0.4

// MarkEchoes marks each finding that repeats a weightier one of another
// category on the same line, so that people read it once. No state changes.
func (f *File) MarkEchoes() {
	type placed struct {
		*Finding
		check int
	}
	byLine := map[int][]placed{}
	for i, check := range f.Checks {
		for j := range check.Findings {
			if finding := &check.Findings[j]; finding.Stands() {
				finding.Echoes, byLine[finding.Line] = "", append(byLine[finding.Line], placed{finding, i})
			} else {
				finding.Echoes = ""
			}
		}
	}
	for _, findings := range byLine {
		slices.SortStableFunc(findings, func(a, b placed) int {
			return cmp.Or(rank(b.Blocking)-rank(a.Blocking), a.Severity.Compare(b.Severity))
		})
		for i, later := range findings {
			for _, earlier := range findings[:i] {
				if later.Echoes == "" && earlier.Echoes == "" && earlier.check != later.check && sharedWords(earlier.Message, later.Message) >= sameRemark {
					later.Echoes = earlier.Fingerprint
				}
			}
		}
	}
}

func sharedWords(a, b string) float64 {
	words := func(text string) []string {
		all := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(all, func(word string) bool { return len(word) < 4 }))))
	}
	first, second, shared := words(a), words(b), 0
	for _, word := range first {
		if _, ok := slices.BinarySearch(second, word); ok {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(len(first)+len(second), 1))
}
