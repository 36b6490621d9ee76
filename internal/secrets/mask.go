package secrets

import (
	"cmp"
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

// Lines masks a text that is split into lines. It gives as many as it got.
func (m Masker) Lines(path string, lines []string) []string {
	if len(lines) == 0 {
		return lines
	}
	masked, _ := m.File(path, strings.Join(lines, "\n"))
	return strings.Split(masked, "\n")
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
			values = append(values, text[span.Start:span.End])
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

// mayBeCode keeps a change from hiding code from its reviewer by making it look like a secret.
func mayBeCode(secret Secret, text string, span Span) bool {
	before, value, after := text[:span.Start], text[span.Start:span.End], text[span.End:]
	if strings.HasPrefix(after, "(") {
		return true
	}
	if secret.Kind != genericKind {
		return false
	}
	isQuoted := strings.TrimRight(before, "\"'`") != before
	// A bare value, as in a file of settings, is told from a name by its digits.
	return !isQuoted && (strings.Contains(value, ".") || !strings.ContainsAny(value, "0123456789"))
}
