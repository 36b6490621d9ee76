package safe_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/safe"
)

func TestJSONIsSafeToPrintAndKeepsItsValue(t *testing.T) {
	for _, text := range []string{"plain", "###[error]", "##vso[task]", "\x7f\u009b\u202e", "\U000E0041"} {
		var out bytes.Buffer
		if err := safe.WriteJSON(&out, text); err != nil {
			t.Fatal(err)
		}
		if line := strings.TrimSuffix(out.String(), "\n"); line != safe.Line(line) {
			t.Errorf("%q is written as %q", text, line)
		}
		var read string
		if err := json.Unmarshal(out.Bytes(), &read); err != nil || read != text {
			t.Errorf("%q is read back as %q, %v", text, read, err)
		}
	}
}
