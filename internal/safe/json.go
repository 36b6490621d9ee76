package safe

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// CI runners treat these sequences as commands anywhere in a log, even inside a JSON string.
var logMarksInJSON = strings.NewReplacer("##[", `#\u0023[`, "##vso[", `#\u0023vso[`)

// WriteJSON writes a value as an indented document that is safe to print.
func WriteJSON[T any](w io.Writer, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	_, err = w.Write(JSON(append(data, '\n')))
	return err
}

// JSON escapes the characters that JSON allows in a string and that a terminal or a runner would
// act on. The result decodes to the same value.
func JSON(document []byte) []byte {
	hidden := func(r rune) bool { return r != '\n' && Hidden(r) }
	if !bytes.Contains(document, []byte("##")) && !bytes.ContainsFunc(document, hidden) {
		return document
	}
	escaped := make([]byte, 0, len(document))
	for _, r := range logMarksInJSON.Replace(string(document)) {
		if !hidden(r) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}
