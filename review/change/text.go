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

// Encoding names how a file's bytes are text, as browsers name it. The zero value is UTF-8.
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

// Decode turns the bytes of a file that orangu itself obeys into text, by their byte order mark.
// A file under review is decoded as its own tools would do it; see [Compare].
func Decode(data []byte) string { return bom.Decode(data) }

// decoded is a file's bytes as text. Nothing about it is guessed.
type decoded struct {
	text string
	// transcoded is set if the bytes were not taken for UTF-8. What could not be read then shows as U+FFFD.
	transcoded bool
}

// decode uses the encoding that policy names or, for the kinds of file whose tools honour one, a byte order mark.
// Otherwise the bytes stay as they are, so that a change to any of them shows in a diff.
func decode(side Side, data []byte) decoded {
	_, ext := nameAndExt(side.Path)
	// The system runs an executable's bytes as they are, whatever anyone says of them.
	mayBeUTF16 := side.Kind == Regular
	isUTF16 := strings.HasPrefix(string(side.Encoding), "utf-16")
	// Each line ending of UTF-16 holds a zero byte. A file with none would be shown as nonsense, and pass unseen.
	mayBeUTF16 = mayBeUTF16 && (hasUTF16Mark(data) || bytes.IndexByte(data, 0) >= 0)
	named, err := htmlindex.Get(string(side.Encoding))
	switch {
	// Tools go by the mark, whichever byte order policy names. In the other order, code would be shown as nonsense.
	case isUTF16 && mayBeUTF16 && hasUTF16Mark(data):
		return decoded{text: Decode(data), transcoded: true}
	case err == nil && side.Encoding != "utf-8" && (mayBeUTF16 || !isUTF16):
		text, _ := named.NewDecoder().Bytes(data) // it replaces what it cannot read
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

// endingsOf gives "" for lines of which none has an ending.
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

// Parts splits a line where some compiler or shell would start a new one though git does not.
// Shown as one line, the code after such a character could pass for the rest of a comment.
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

// WithEndingsOf gives text the line endings that most of a file has.
func WithEndingsOf(file, text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if 2*strings.Count(file, "\r\n") > strings.Count(file, "\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
