package bom_test

import (
	"testing"

	"github.com/orangu/orangu/internal/bom"
)

func TestDecode(t *testing.T) {
	for name, test := range map[string]struct{ data, want string }{
		"nothing":               {"", ""},
		"no mark":               {"é\n", "é\n"},
		"no mark, and no UTF-8": {"\xe9\n", "\xe9\n"},
		"UTF-8":                 {"\xef\xbb\xbfé\n", "é\n"},
		"UTF-16LE":              {"\xff\xfe\xe9\x00\n\x00", "é\n"},
		"UTF-16BE":              {"\xfe\xff\x00\xe9\x00\n", "é\n"},
		"UTF-16 that is cut":    {"\xff\xfe\xe9\x00\n", "é\uFFFD"},
	} {
		if got := bom.Decode([]byte(test.data)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
