package secrets

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Mask stands in the place of a secret. It holds no quote and no blank, so the text around it reads as before.
const Mask = "[masked-by-orangu]"

// IsMasked reports whether a text holds a mask, and so must not be written into code.
func IsMasked(text string) bool { return strings.Contains(text, Mask) }

// IsPlaceholder reports whether a value is too short to be a key, as "none" is.
// To mask it wherever it stands would garble ordinary text.
func IsPlaceholder(value string) bool { return len(value) < 8 }

// Masker hides secrets in a text before it is sent or stored. The zero value hides those that [Find] finds.
//
// A mask replaces the value and nothing else, so each line keeps its number and its code.
type Masker struct {
	// values are masked wherever they stand, the longest first.
	values   []string
	replacer *strings.Replacer
}

// With gives a masker that also hides these values, whatever their form.
func (m Masker) With(values ...string) Masker {
	unfit := func(value string) bool { return IsPlaceholder(value) || strings.ContainsAny(value, "\r\n") }
	values = slices.DeleteFunc(slices.Clone(values), unfit)
	if len(values) == 0 {
		return m
	}
	values = append(values, m.values...)
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	values = slices.Compact(values)
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, value, Mask)
	}
	return Masker{values: values, replacer: strings.NewReplacer(pairs...)}
}

// Text masks a text.
func (m Masker) Text(text string) string {
	masked, _ := m.File("", text)
	return masked
}

// Lines is [Masker.File] for a text that is split into lines. It gives as many as it got.
func (m Masker) Lines(path string, lines []string) ([]string, Masker) {
	text := strings.Join(lines, "\n")
	masked, knowing := m.File(path, text)
	if masked == text {
		return lines, knowing
	}
	return strings.Split(masked, "\n"), knowing
}

// File masks a file's text. It also gives a masker that knows the file's secrets by value,
// for what is said about the file: there a value may stand without the name that gave it away.
func (m Masker) File(path, text string) (string, Masker) {
	var masked strings.Builder
	var values []string
	copied := 0
	for _, secret := range Find(path, text) {
		for _, span := range secret.Spans {
			if mayBeCode(secret, text, span) {
				continue
			}
			masked.WriteString(text[copied:span.Start])
			masked.WriteString(Mask)
			copied = span.End
			if value := text[span.Start:span.End]; !isCalled(text, value) {
				values = append(values, value)
			}
		}
	}
	if copied > 0 {
		text = masked.String() + text[copied:]
	}
	knowing := m.With(values...)
	if knowing.replacer != nil {
		text = knowing.replacer.Replace(text)
	}
	return text, knowing
}

// isCalled keeps a change from hiding a function's name by calling it a password in a comment.
func isCalled(text, value string) bool {
	return name.MatchString(value) && strings.Contains(text, value+"(")
}

var (
	name = regexp.MustCompile(`^[A-Za-z_]\w{0,39}$`)
	// A bare value, as in a file of settings, is told from a name or a member by its digits.
	bareName = regexp.MustCompile(`^\D*$|^[A-Za-z_]+(\.[A-Za-z_]\w*)+$`)
	// command matches what a shell would run or split, even in quotes.
	command = regexp.MustCompile("\\s|`|\\$[({]|\\$IFS")
)

// mayBeCode keeps a change from hiding code from its reviewer by making it look like a secret.
func mayBeCode(secret Secret, text string, span Span) bool {
	before, value, after := text[:span.Start], text[span.Start:span.End], text[span.End:]
	switch {
	case secret.Certain && secret.Kind != PrivateKey:
		return false
	case strings.HasPrefix(after, "(") || command.MatchString(value):
		return true
	}
	isQuoted := strings.TrimRight(before, "\"'`") != before
	return secret.Kind == genericKind && !isQuoted && bareName.MatchString(value)
}
