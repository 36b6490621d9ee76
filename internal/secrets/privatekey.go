package secrets

import "strings"

const (
	// A key opens with a full line of base64, which comes soon after the armour and its headers.
	shortestFirstLine = 40
	farthestFirstLine = 500
	// Hexadecimal cannot exceed 4 bits a byte. The first line of a key can have less, but never all of it.
	leastKeyEntropy = 4.2
	shortestKeyLine = 16
)

// base64Run passes over an escaped line break, whose letter would otherwise open the next line of the key.
var base64Run = compileOnce(`\\+[nrt]|[A-Za-z0-9+/=]+`)

// findPrivateKeys tries each opening line by itself. The pattern takes anything between two lines of armour, so
// in one pass the mere name of the armour, in code that reads keys, would swallow the start of a real key.
func (r *rule) findPrivateKeys(text string, openings []int) []Secret {
	var found []Secret
	for _, at := range openings {
		armoured := r.pattern().FindString(text[at:])
		spans := keyLines(armoured, at)
		if len(spans) > 0 {
			found = append(found, Secret{Kind: PrivateKey, Spans: spans, Certain: !isElided(armoured)})
		}
	}
	return found
}

// keyLines picks the key out of its armour, and out of the quotes and operators of any code that spells it.
// It gives nothing if the armour holds no key.
func keyLines(armoured string, offset int) []Span {
	var spans []Span
	var key strings.Builder
	afterLongLine := false
	for _, run := range base64Run().FindAllStringIndex(armoured, -1) {
		line := armoured[run[0]:run[1]]
		if line[0] == '\\' || line == "+" {
			continue
		}
		if len(spans) == 0 && (len(line) < shortestFirstLine || run[0] > farthestFirstLine) {
			continue
		}
		isLong := len(line) >= shortestKeyLine
		isLastLine := afterLongLine && len(line)%4 == 0
		afterLongLine = isLong
		if isLong || isLastLine {
			spans = append(spans, Span{Start: offset + run[0], End: offset + run[1]})
			key.WriteString(line)
		}
	}
	if entropy(key.String()) < leastKeyEntropy {
		return nil
	}
	return spans
}

// isElided picks out a key of which a document shows only a piece.
func isElided(armoured string) bool {
	const longestExcerpt = 400
	return len(armoured) < longestExcerpt && (strings.Contains(armoured, "...") || strings.Contains(armoured, "…"))
}
