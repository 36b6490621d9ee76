package change

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotText reports a file that may be source and cannot be read as text.
var ErrNotText = errors.New("it looks like source, or was text before, but is not UTF-8 text or UTF-16 with a byte order mark")

var lfsPointer = regexp.MustCompile(`\Aversion https://git-lfs\.github\.com/spec/v1\r?\n` +
	`oid sha256:[0-9a-f]{64}\r?\nsize [0-9]+\r?\n?\z`)

// Content is what one side of an entry holds.
type Content struct {
	// Data is the whole content or, if Oversize is set, its start.
	Data     []byte
	Oversize bool
}

// Decode turns bytes into text by their byte order mark. Bytes that are not
// UTF-8 are kept, so that a change to one of them still shows in a diff.
func Decode(data []byte) string {
	// Neither decoder fails: UTF-16 replaces what it cannot read.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(text)
}

// readSide gives a side's lines with their endings, or the reason why it has
// nothing to review.
func readSide(side Side, content Content) ([]string, Skip, error) {
	text := Decode(content.Data)
	switch {
	case lfsPointer.MatchString(text):
		return nil, SkipLFS, nil
	case isBinary(side.Path, text):
		if hasSourceName(side.Path) || strings.HasPrefix(text, "#!") || isTextAmongNULs(side.Path, text) {
			return nil, "", ErrNotText
		}
		return nil, SkipBinary, nil
	case content.Oversize || strings.Count(text, "\n") > MaxFileLines:
		return nil, "", ErrTooLarge
	default:
		return slices.Collect(strings.Lines(text)), "", nil
	}
}

// isBinary is stricter than git, for which one NUL is enough: a tenth of the
// content must be unprintable, unless the name says that it is an archive.
func isBinary(file, text string) bool {
	if !strings.Contains(text, "\x00") {
		return false
	}
	if _, ext := nameAndExt(file); archiveExts[ext] {
		return true
	}
	unprintable := countUnprintable(text)
	return unprintable > 1 && unprintable*10 > len(text)
}

// isTextAmongNULs picks out a padded script, and UTF-16 that has no byte order mark.
func isTextAmongNULs(file, text string) bool {
	_, ext := nameAndExt(file)
	rest := strings.ReplaceAll(text, "\x00", "")
	return !archiveExts[ext] && strings.Contains(rest, "\n") && countUnprintable(rest)*100 < len(rest)
}

func countUnprintable(text string) (count int) {
	for _, r := range text {
		if r == utf8.RuneError || r < ' ' && !strings.ContainsRune("\t\n\f\r\x1b", r) {
			count++
		}
	}
	return count
}

func trimEnding(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}

// DigestOf identifies a text by its lines, whatever their endings.
func DigestOf(lines []string) string {
	sum := sha256.New()
	for _, line := range lines {
		sum.Write([]byte(trimEnding(line) + "\n"))
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}
