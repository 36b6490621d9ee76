package export

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/orangu/orangu/internal/safe"
)

// Pipeline runners act on "##[" anywhere in a log.
var logMarks = strings.NewReplacer("##[", `#\u0023[`, "##vso[", `#\u0023vso[`)

// JSON writes an indented document that is also safe to print: it escapes the
// characters that JSON allows and that a terminal or a runner would act on.
func JSON[T any](w io.Writer, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	var text strings.Builder
	text.Grow(len(data) + 1)
	for _, r := range logMarks.Replace(string(data)) {
		if r == '\n' || !safe.Hidden(r) {
			text.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&text, `\u%04x`, unit)
		}
	}
	text.WriteByte('\n')
	_, err = io.WriteString(w, text.String())
	return err
}
