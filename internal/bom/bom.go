// Package bom decodes text by its byte order mark, which editors and shells on Windows write.
package bom

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads UTF-8 or UTF-16 as the mark says, and drops the mark. Bytes with no mark stay as they are.
func Decode(data []byte) string {
	// Neither decoder fails: UTF-16 replaces what it cannot read.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(text)
}
