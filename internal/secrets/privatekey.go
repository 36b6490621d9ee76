package secrets

import (
	"encoding/base64"
	"regexp"
	"strings"
)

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
		if len(spans) == 0 {
			continue
		}
		secret := Secret{Kind: PrivateKey, Spans: spans, Certainty: Certain}
		if isElided(armoured) {
			secret.Certainty = Possible
		}
		found = append(found, secret)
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

var (
	// encodedDocument matches base64 that opens with a PEM's dashes or a JSON object, and may be wrapped over lines.
	encodedDocument = compileOnce(`\A(?:[A-Za-z0-9+/]{60,}\r?\n[ \t]*)*[A-Za-z0-9+/]+={0,2}`)
	encodedOpenings = []string{"LS0tLS1CRUdJTi", "eyJ0eXBlIj", "ewogICJ0eXBlIj"}
	base64Line      = regexp.MustCompile(`^[A-Za-z0-9+/]+={0,2}$`)
)

// findEncodedKeys finds a private key whose whole file is in base64, as in a kubeconfig or a variable of a pipeline.
func (d *document) findEncodedKeys() {
	for _, opening := range encodedOpenings {
		for at := 0; ; {
			distance := strings.Index(d.text[at:], opening)
			if distance < 0 {
				break
			}
			start := at + distance
			encoded := encodedDocument().FindString(d.text[start:])
			at = start + len(encoded)
			d.recordEncodedKey(lineSpans(encoded, start), strings.HasPrefix(d.text[at:], ":"))
		}
	}
}

// recordEncodedKey takes lines of base64. The last is the next key of a mapping if a colon follows it.
func (d *document) recordEncodedKey(lines []Span, endsInKey bool) {
	if endsInKey && len(lines) > 1 {
		lines = lines[:len(lines)-1]
	}
	var encoded strings.Builder
	for i := range lines {
		lines[i] = d.trimmed(lines[i])
		encoded.WriteString(d.at(lines[i]))
	}
	// What comes before a fault in the encoding is still decoded, and is enough to judge by.
	decoded, _ := base64.StdEncoding.DecodeString(encoded.String())
	_, key, isKey := strings.Cut(string(decoded), "PRIVATE KEY-----")
	if isKey && len(keyLines(key, 0)) > 0 {
		d.found = append(d.found, Secret{Kind: PrivateKey, Spans: lines, Certainty: Certain})
	}
}

// findKeyFragments finds the lines of a key that has lost its armour, as in a hunk or the output of head.
// They cannot be told from those of a certificate, which nobody needs to read either.
func (d *document) findKeyFragments() {
	const pemWidth, base64Width = 64, 76
	if d.syntax != unknown {
		return
	}
	afterFullLine := false
	for _, line := range d.lines {
		line = d.trimmed(line)
		text := d.at(line)
		isFull := len(text) >= pemWidth && len(text) <= base64Width && base64Line.MatchString(text) && entropy(text) > leastKeyEntropy
		if isFull || afterFullLine && len(text)%4 == 0 && base64Line.MatchString(text) {
			d.found = append(d.found, Secret{Kind: genericKind, Spans: []Span{line}})
		}
		afterFullLine = isFull
	}
}
