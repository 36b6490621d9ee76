package change

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/orangu/orangu/internal/bom"
)

const byteOrderMark = "\uFEFF"

// Encoding is a text encoding, by the name that browsers use. The zero value is UTF-8.
type Encoding string

// ParseEncoding reads a name such as "GBK", "Shift-JIS" or "latin1".
func ParseEncoding(name string) (Encoding, error) {
	known, err := htmlindex.Get(name)
	if err != nil {
		return "", fmt.Errorf("%q is not an encoding such as utf-8, gbk, shift_jis, latin1 or utf-16le", name)
	}
	canonical, err := htmlindex.Name(known)
	return Encoding(canonical), err
}

// Decode decodes a file that orangu itself reads, such as its configuration, according to its byte order mark.
// A file under review is instead decoded as its own tools would decode it; see [Compare].
func Decode(data []byte) string { return bom.Decode(data) }

// decoded is a file's bytes as text. The encoding is never guessed.
type decoded struct {
	text string
	// transcoded is set if the bytes were converted from an encoding other than UTF-8.
	// Invalid bytes then appear as U+FFFD.
	transcoded bool
}

// decode uses the encoding that policy names or, for the kinds of file whose tools honour one, a byte order mark.
// Otherwise the bytes stay as they are, so that a change to any of them shows in a diff.
func decode(side Side, data []byte) decoded {
	_, ext := nameAndExt(side.Path)
	// Never decode an executable as UTF-16: the system runs its raw bytes, whatever policy says.
	mayBeUTF16 := side.Kind == Regular
	isUTF16 := strings.HasPrefix(string(side.Encoding), "utf-16")
	// Real UTF-16 has a byte order mark, or a zero byte in each line ending.
	// Decoding any other file as UTF-16 would show the reviewer nonsense, and its code would pass unseen.
	mayBeUTF16 = mayBeUTF16 && (hasUTF16Mark(data) || bytes.IndexByte(data, 0) >= 0)
	named, err := htmlindex.Get(string(side.Encoding))
	switch {
	// Tools follow the byte order mark, so it overrides the byte order that policy names.
	// In the wrong order, code would be shown as nonsense.
	case isUTF16 && mayBeUTF16 && hasUTF16Mark(data):
		return decoded{text: Decode(data), transcoded: true}
	case err == nil && side.Encoding != "utf-8" && (mayBeUTF16 || !isUTF16):
		text, _ := named.NewDecoder().Bytes(data) // the decoder replaces invalid bytes instead of failing
		return decoded{text: strings.TrimPrefix(string(text), byteOrderMark), transcoded: true}
	case markedExts[ext] && mayBeUTF16 && hasUTF16Mark(data):
		return decoded{text: Decode(data), transcoded: true}
	default:
		return decoded{text: strings.TrimPrefix(string(data), byteOrderMark)}
	}
}

func hasUTF16Mark(data []byte) bool {
	start := string(data[:min(len(data), 2)])
	return start == "\xff\xfe" || start == "\xfe\xff"
}

// isText reports whether a reviewer who is shown this part of the file sees what its tools see.
func (d decoded) isText(part string) bool {
	if d.transcoded && strings.ContainsRune(part, utf8.RuneError) {
		return false
	}
	return utf8.ValidString(part) && !strings.Contains(part, "\x00")
}

// LinesOf returns a text's lines without their endings, and without a byte order mark.
func LinesOf(text string) (lines []string) {
	for line := range strings.Lines(strings.TrimPrefix(text, byteOrderMark)) {
		lines = append(lines, trimEnding(line))
	}
	return lines
}

// JoinLines ends each line with a newline.
func JoinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

func trimEnding(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}

// Endings is how a file's lines end.
type Endings string

// The forms of line endings.
const (
	LF    Endings = "LF"
	CRLF  Endings = "CRLF"
	Mixed Endings = "both LF and CRLF"
)

func endsInCRLF(line string) bool { return strings.HasSuffix(line, "\r\n") }

// endingsOf returns the style of the lines' endings, or "" if no line has an ending.
func endingsOf(lines []string) Endings {
	var found Endings
	for _, line := range lines {
		own := LF
		if endsInCRLF(line) {
			own = CRLF
		} else if !strings.HasSuffix(line, "\n") {
			continue
		}
		if found != "" && found != own {
			return Mixed
		}
		found = own
	}
	return found
}

// Parts splits a row at characters that some compilers or shells treat as line breaks, although git does not.
// If the row were shown as one line, code after such a character could look like the rest of a comment.
func (r Row) Parts() []string {
	const breaks = "\r\u0085\u2028\u2029"
	var parts []string
	rest := r.Text
	for {
		at := strings.IndexAny(rest, breaks)
		if at < 0 {
			return append(parts, rest)
		}
		_, size := utf8.DecodeRuneInString(rest[at:])
		parts = append(parts, rest[:at+size])
		rest = rest[at+size:]
	}
}

// DigestOf identifies a text by its lines, whatever their endings.
func DigestOf(lines []string) string {
	sum := sha256.New()
	for _, line := range lines {
		sum.Write([]byte(trimEnding(line) + "\n"))
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// WithEndingsOf converts text to the line endings that most of file uses.
func WithEndingsOf(file, text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if 2*strings.Count(file, "\r\n") > strings.Count(file, "\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
