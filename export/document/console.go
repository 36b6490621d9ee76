package document

import (
	"strings"

	"github.com/orangu/orangu/internal/safe"
)

// ConsoleLines splits what a terminal showed into lines, without its styling.
func ConsoleLines(text string) []string {
	lines := []string{}
	for line := range strings.Lines(text) {
		lines = append(lines, safe.Unstyled(line))
	}
	return lines
}

// Console returns a document that shows terminal output verbatim.
func Console(stamp Stamp, lines []string) *Document {
	pages := stamp.OfBranch("Console")
	if len(lines) == 0 {
		pages.Front = []Block{Aside("There is no text.")}
		return pages
	}
	code := Code{Bare: true}
	for _, line := range lines {
		code.Lines = append(code.Lines, Plain(line))
	}
	pages.Front = []Block{code}
	return pages
}
