package change_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/orangu/orangu/review/change"
)

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func encoded(side change.Side, encoding change.Encoding) change.Side {
	side.Encoding = encoding
	return side
}

func TestEncodingsAreNamedAsPeopleTypeThem(t *testing.T) {
	for name, want := range map[string]change.Encoding{
		"UTF8": "utf-8", "GBK": "gbk", "Shift-JIS": "shift_jis", "latin1": "windows-1252", "UTF-16": "utf-16le",
	} {
		if got, err := change.ParseEncoding(name); got != want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for _, name := range []string{"", "ebcdic"} {
		if got, err := change.ParseEncoding(name); err == nil {
			t.Errorf("%q is taken for %q", name, got)
		}
	}
}

func TestAFileIsDecodedAsItsToolsWould(t *testing.T) {
	const line = "café\r\n"
	little, big := inUTF16(binary.LittleEndian, "\uFEFF"+line), inUTF16(binary.BigEndian, "\uFEFF"+line)
	for name, test := range map[string]struct {
		side change.Side
		data string
	}{
		"UTF-8 with a mark":               {regular("a.go"), "\uFEFF" + line},
		"UTF-16 where its mark counts":    {regular("a.PS1"), little},
		"the other byte order":            {regular("a.xml"), big},
		"Latin-1 by policy":               {encoded(regular("a.go"), "windows-1252"), "caf\xe9\n"},
		"UTF-16 by policy":                {encoded(regular("a.aspx"), "utf-16le"), little},
		"UTF-16 by policy, with no mark":  {encoded(regular("a.aspx"), "utf-16le"), inUTF16(binary.LittleEndian, line)},
		"UTF-8 where policy names UTF-16": {encoded(regular("a.aspx"), "utf-16le"), line},
		// Read in policy's order, it would be a line of Chinese nonsense, and the code would pass unseen.
		"a mark against policy's byte order": {encoded(regular("a.aspx"), "utf-16le"), big},
	} {
		wantList(t, name, compared(t, added(test.side), "", test.data).Lines, []string{"café"})
	}
}

func TestNoEncodingIsGuessed(t *testing.T) {
	marked, unmarked := inUTF16(binary.LittleEndian, "\uFEFFrun\n"), inUTF16(binary.LittleEndian, "run\n")
	for name, test := range map[string]struct {
		side change.Side
		data string
		want error
	}{
		"UTF-16 where its mark does not count":    {regular("a.sh"), marked, change.ErrNotText},
		"UTF-16 with no mark":                     {regular("a.ps1"), unmarked, change.ErrNotText},
		"executable UTF-16":                       {executable("a.ps1"), marked, change.ErrExecutable},
		"executable UTF-16, whatever policy says": {encoded(executable("a.ps1"), "utf-16le"), marked, change.ErrExecutable},
		"half a surrogate pair":                   {regular("a.ps1"), marked + "\x00\xd8\n\x00", change.ErrNotText},
		"bytes that policy's encoding lacks":      {encoded(regular("a.go"), "shift_jis"), "a\xff\n", change.ErrNotText},
	} {
		wantOutcome(t, name, added(test.side), change.Content{}, holding(test.data), refused(test.want))
	}
}

func TestDecodeGoesByTheByteOrderMark(t *testing.T) {
	for _, data := range []string{
		"café", "\uFEFFcafé", inUTF16(binary.LittleEndian, "\uFEFFcafé"), inUTF16(binary.BigEndian, "\uFEFFcafé"),
	} {
		if got := change.Decode([]byte(data)); got != "café" {
			t.Errorf("%q gives %q", data, got)
		}
	}
}

func TestPartsGiveBackTheLine(t *testing.T) {
	for text, want := range map[string]int{"": 1, "plain": 1, "a\rb\u2028c\u2029d\u0085e": 5, "a\r": 2} {
		if parts := (change.Row{Text: text}).Parts(); len(parts) != want || strings.Join(parts, "") != text {
			t.Errorf("%q: %q", text, parts)
		}
	}
}

func TestADigestFollowsTheLinesAndNotTheirEndings(t *testing.T) {
	// Reports and a person's marks store digests. This is the first half of the SHA-256 of "a\nb\n".
	const stored = "911169ddaaf146aff539f58c26c489af"
	for _, lines := range [][]string{{"a", "b"}, {"a\n", "b\n"}, {"a\r\n", "b"}} {
		if got := change.DigestOf(lines); got != stored {
			t.Errorf("%q gives %s", lines, got)
		}
	}
	for _, lines := range [][]string{{"ab"}, {"b", "a"}, {"a", "b", ""}, {"a ", "b"}} {
		if change.DigestOf(lines) == stored {
			t.Errorf("%q has the digest of another text", lines)
		}
	}
}
