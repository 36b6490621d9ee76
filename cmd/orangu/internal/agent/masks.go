package agent

// The model sees and edits every file with its secrets masked, so no edit can match part of a secret. The secrets are
// restored only when the file is written.

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/secrets"
)

var errMaskInCommand = errors.New("a mask stands for a secret that you cannot see, and must not be written into a command")

func (a *Agent) masks() *secrets.Memory { return a.Conversation.masks(a.Keys) }

// masks returns the conversation's memory of secrets, after adding the user's keys to it.
func (c *Conversation) masks(keys []string) *secrets.Memory {
	if c.memory == nil {
		// A resumed conversation has masks whose secrets were never stored, so new masks must get other numbers.
		earlier := asText(slices.Concat(c.Earlier, c.Messages))
		c.memory = secrets.NewMemory(secrets.Masker{}.After(earlier))
	}
	c.memory.Add(keys...)
	return c.memory
}

// fileInOutput matches a file name in a diff's header, or at the start of a line that grep prints.
var fileInOutput = regexp.MustCompile(`(?m)^\+\+\+ b/(.+)$|^([\w./-]+):`)

// maskOutput masks a command's output. The output may contain a secret without the text that identifies it, such as
// "password =", so first the files named in the command or its output are scanned for secrets.
func (a *Agent) maskOutput(command, output string) string {
	const mostFiles = 100
	paths := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n\"';|&<>()", r) })
	for _, groups := range fileInOutput.FindAllStringSubmatch(output, -1) {
		paths = append(paths, groups[1]+groups[2])
	}
	read := map[string]bool{}
	for _, path := range paths {
		if read[path] || len(read) == mostFiles {
			continue
		}
		// Most words name no file.
		if content, err := a.Tree.Read(path); err == nil {
			read[path] = true
			if text, isText := textOf(content); isText {
				a.masks().File(path, text)
			}
		}
	}
	return a.masks().Text(output)
}

// occurrences returns the offsets of wanted in a masked text. A match that starts or ends inside a mask does not count,
// or an edit that replaces every "by" would corrupt the mask.
func occurrences(text, wanted string) []int {
	insideMask := map[int]bool{}
	for _, mask := range secrets.Masks(text) {
		for at := mask.Start + 1; at < mask.End; at++ {
			insideMask[at] = true
		}
	}
	var offsets []int
	for at := 0; ; {
		distance := strings.Index(text[at:], wanted)
		if distance < 0 {
			return offsets
		}
		at += distance
		if insideMask[at] || insideMask[at+len(wanted)] {
			at++
			continue
		}
		offsets = append(offsets, at)
		at += len(wanted)
	}
}
