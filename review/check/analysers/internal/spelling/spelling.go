// Package spelling distinguishes a typo from a name that is merely unknown.
package spelling

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
)

// Meant returns the known name that name is a misspelling of, or "". A misspelling has one letter wrong, missing, added or
// out of place, ignoring case and treating "_" and "-" alike. Names with different digits, such as v1 and v2, never match.
func Meant(name string, known []string) string {
	written := plain(name)
	for _, candidate := range slices.Sorted(slices.Values(known)) {
		if candidate != name && isSlip(written, plain(candidate)) {
			return candidate
		}
	}
	return ""
}

// Hint returns a "Did you mean" question to append to a message, or "" if the name is not a misspelling.
func Hint(name string, known []string) string {
	if meant := Meant(name, known); meant != "" {
		return fmt.Sprintf(" Did you mean %q?", meant)
	}
	return ""
}

// Untwisted returns what a name may have been before two of its letters were swapped, or one was doubled.
// It is stricter than [Meant], for names that people vary by a letter on purpose, as in json, ujson and bson.
func Untwisted(name string) (meant []string) {
	const shortest, longest = 4, 100
	letters := []rune(name)
	if len(letters) < shortest || len(letters) > longest {
		return nil
	}
	for i := 1; i < len(letters); i++ {
		before, after := string(letters[:i-1]), string(letters[i+1:])
		switch first, second := letters[i-1], letters[i]; {
		case !unicode.IsLetter(first) || !unicode.IsLetter(second):
		case first == second:
			meant = append(meant, before+string(first)+after)
		default:
			meant = append(meant, before+string(second)+string(first)+after)
		}
	}
	return meant
}

// AreForms reports whether two names differ only in case, separators or a plural ending.
// People choose such names on purpose, for things that belong together.
func AreForms(one, other string) bool { return stem(one) == stem(other) }

func stem(name string) string {
	words := strings.Split(plain(name), "-")
	for i, word := range words {
		words[i] = strings.TrimSuffix(word, "s")
	}
	return strings.TrimRight(strings.Join(words, ""), "s")
}

func plain(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

func isSlip(written, meant string) bool {
	// Short names are all alike, and comparing long ones takes quadratic time.
	const shortest, longest = 3, 100
	if len(meant) < shortest || len(meant) > longest || len(written) > len(meant)+1 || digits(written) != digits(meant) {
		return false
	}
	distance := levenshtein.Distance(written, meant, nil)
	return distance <= 1 || distance == 2 && slices.Equal(letters(written), letters(meant))
}

func digits(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsDigit(r) }), "")
}

func letters(name string) []rune { return slices.Sorted(slices.Values([]rune(name))) }

// Words yields each run of letters, digits and underscores in a text.
func Words(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
