package secrets

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Mask replaces the first secret in a text. The next different value gets [masked-by-orangu-2], and so on, so a change
// from one value to another is visible. Numbers are used because a hash could reveal a weak password. The same text
// always gets the same masks. A mask contains no quote or space, so the text around it parses as before.
const Mask = MaskPrefix + "]"

// MaskPrefix opens every mask.
const MaskPrefix = "[masked-by-orangu"

var maskForm = regexp.MustCompile(regexp.QuoteMeta(MaskPrefix) + `(?:-([1-9]\d{0,8}))?\]`)

func maskOf(number int) string {
	if number == 1 {
		return Mask
	}
	return MaskPrefix + "-" + strconv.Itoa(number) + "]"
}

// IsMasked reports whether a text contains a mask, and so must not be written into code.
func IsMasked(text string) bool { return strings.Contains(text, MaskPrefix) }

// Masks returns the places of a text's masks.
func Masks(text string) []Span {
	var spans []Span
	for _, match := range maskForm.FindAllStringIndex(text, -1) {
		spans = append(spans, Span{Start: match[0], End: match[1]})
	}
	return spans
}

// IsPlaceholder reports whether a value is too short to be a key, as "none" is. Masking every occurrence of such a
// value would garble ordinary text.
func IsPlaceholder(value string) bool { return len(value) < shortestKnown }

// Masker hides secrets in a text before it is sent or stored. The zero value hides those that [Find] finds.
// A Masker never changes, so it is safe for concurrent use.
//
// A mask replaces the value and nothing else, so each line keeps its number and its code.
type Masker struct {
	// keys are masked wherever they appear. So are the values in learned, except where they are used as an identifier.
	keys, learned valueSet
	// masks maps each value that has been masked to its mask.
	masks map[string]string
	// last is the highest number in use.
	last int
}

// With returns a masker that also hides these exact values, even if they do not look like secrets.
func (m Masker) With(values ...string) Masker {
	m.keys = m.keys.with(values)
	return m
}

// After returns a masker whose new masks differ from all those in a text.
func (m Masker) After(text string) Masker {
	for _, groups := range maskForm.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.Atoi(groups[1]) // the first mask has none
		m.last = max(m.last, number, 1)
	}
	return m
}

// Text masks a text of any kind, such as a message, a log or a command's output.
func (m Masker) Text(text string) string {
	masked, _ := m.File("", text)
	return masked
}

// Prompt masks a text that quotes code from files that were already masked as they were read. It is a second line of
// defence. It is more cautious than Text, because without the files' names it could mistake an identifier or a label
// for a secret.
func (m Masker) Prompt(text string) string {
	masked, _, _ := m.mask(newPrompt(text), text)
	return masked
}

// Lines is [Masker.File] for a text that is split into lines. It returns the same number of lines.
func (m Masker) Lines(path string, lines []string) ([]string, Masker) {
	text := strings.Join(lines, "\n")
	masked, knowing := m.File(path, text)
	if masked == text {
		return lines, knowing
	}
	return strings.Split(masked, "\n"), knowing
}

// File masks a file's text. It also returns a masker that recognises the file's secrets by value, and uses the same masks
// for them. Use that masker for other versions of the file and for text about it, where a value may appear without its name.
func (m Masker) File(path, text string) (string, Masker) {
	masked, _, knowing := m.mask(newDocument(path, text), text)
	return masked, knowing
}

// spans returns all that is to be masked in a text, and a masker that has learned its values.
func (m Masker) spans(d *document, text string) ([]Span, Masker) {
	var spans []Span
	var telling []string
	for _, secret := range d.find() {
		for _, span := range secret.Spans {
			spans = append(spans, span)
			// Learn only distinctive values. A plain word such as "postgres" has harmless uses elsewhere.
			if value := text[span.Start:span.End]; isDistinctive(value) {
				telling = append(telling, value)
			}
		}
	}
	m.learned = m.learned.with(telling)
	repeats := slices.DeleteFunc(m.learned.occurrences(text), d.isIdentifier)
	return union(slices.Concat(spans, repeats, m.keys.occurrences(text))), m
}

// mask returns the masked text, the values that it replaced, and a masker that has learned them.
func (m Masker) mask(d *document, text string) (masked string, values []string, knowing Masker) {
	spans, m := m.spans(d, text)
	if len(spans) == 0 {
		return text, nil, m
	}
	for _, span := range spans {
		values = append(values, text[span.Start:span.End])
	}
	m = m.After(text).numbering(values)

	var out strings.Builder
	copied := 0
	for i, span := range spans {
		out.WriteString(text[copied:span.Start])
		out.WriteString(m.masks[values[i]])
		copied = span.End
	}
	return out.String() + text[copied:], values, m
}

// numbering returns a masker that has a mask for each of the values.
func (m Masker) numbering(values []string) Masker {
	isShared := true
	for _, value := range values {
		if m.masks[value] != "" {
			continue
		}
		if isShared {
			own := make(map[string]string, len(m.masks)+1)
			maps.Copy(own, m.masks)
			m.masks, isShared = own, false
		}
		m.last++
		m.masks[strings.Clone(value)] = maskOf(m.last)
	}
	return m
}

// isIdentifier reports whether an occurrence of a learned secret is an identifier in code. Those are not masked, or a
// change could hide a function's name from the reviewer by also using that name as a password.
func (d *document) isIdentifier(span Span) bool {
	value := d.at(span)
	if !identifierForm.MatchString(value) || looksRandom(value) {
		return false
	}
	head := d.text[max(span.Start-reach, 0):span.Start]
	head = head[strings.LastIndexByte(head, '\n')+1:]
	isInString := strings.Count(head, `"`)%2 == 1 || strings.Count(head, "'")%2 == 1 || strings.Count(head, "`")%2 == 1
	isInCode := d.syntax == code && !isInString && !comment.MatchString(head)
	return isInCode || strings.HasPrefix(d.text[span.End:], "(")
}
