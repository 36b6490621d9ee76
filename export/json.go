package export

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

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
	return writeInert(w, append(data, '\n'))
}

func compactJSON[T any](w io.Writer, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return writeInert(w, data)
}

func writeInert(w io.Writer, document []byte) error {
	hidden := func(r rune) bool { return r != '\n' && safe.Hidden(r) }
	text := string(document)
	if !strings.Contains(text, "##") && !strings.ContainsFunc(text, hidden) {
		_, err := w.Write(document)
		return err
	}
	escaped := make([]byte, 0, len(text))
	for _, r := range logMarks.Replace(text) {
		if !hidden(r) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	_, err := w.Write(escaped)
	return err
}
