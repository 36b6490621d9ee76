package secrets

import (
	"encoding/base64"
	"regexp"
	"strings"
)

const (
	// A key starts with a full line of base64, soon after its armour (the -----BEGIN line) and any headers.
	shortestFirstLine = 40
	farthestFirstLine = 500
	// Hexadecimal text has at most 4 bits of entropy a byte. A key's first line can have that little, but never the
	// entire key.
	leastKeyEntropy = 4.2
	shortestKeyLine = 16
)

// base64Run matches a run of base64. It matches an escape such as \n separately, or the "n" would be taken as part of
// the key.
var base64Run = compileOnce(`\\+[nrt]|[A-Za-z0-9+/=]+`)

// findPrivateKeys runs the pattern separately from each BEGIN line. The pattern matches anything between BEGIN and END
// lines, so in a single pass a BEGIN line quoted in code that parses keys would swallow the start of a real key.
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

// keyLines returns the base64 lines of a key, without the armour or the quotes and operators of any code around them.
// It returns nil if there is no key between the BEGIN and END lines.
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

// isElided reports whether a key is abbreviated with "...", as in documentation.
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

// findEncodedKeys finds a private key whose entire file is base64-encoded, as in a kubeconfig or a CI variable.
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

// recordEncodedKey records lines of base64 as a secret if they decode to a private key. endsInKey says that a colon
// follows the last line, which is therefore the next YAML key and is dropped.
func (d *document) recordEncodedKey(lines []Span, endsInKey bool) {
	if endsInKey && len(lines) > 1 {
		lines = lines[:len(lines)-1]
	}
	var encoded strings.Builder
	for i := range lines {
		lines[i] = d.trimmed(lines[i])
		encoded.WriteString(d.at(lines[i]))
	}
	// On an error, the part before it is still decoded, and is enough to recognise a key.
	decoded, _ := base64.StdEncoding.DecodeString(encoded.String())
	_, key, isKey := strings.Cut(string(decoded), "PRIVATE KEY-----")
	if isKey && len(keyLines(key, 0)) > 0 {
		d.found = append(d.found, Secret{Kind: PrivateKey, Spans: lines, Certainty: Certain})
	}
}

// findKeyFragments finds the lines of a key without its BEGIN and END lines, as in a diff hunk or the output of head. A
// certificate's lines look the same and are masked too, which is harmless because nobody needs to read them.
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
