package agent

// The model sees every file with its secrets masked, and edits it in that form. So no edit can match a part of a
// secret, and the secrets are put back only when the file is written.

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/secrets"
)

var errMaskInCommand = errors.New("a mask stands for a secret that you cannot see, and must not be written into a command")

func (a *Agent) masks() *secrets.Memory { return a.Conversation.masks(a.Keys) }

// masks gives what the conversation knows of secrets, with these keys of the user's.
func (c *Conversation) masks(keys []string) *secrets.Memory {
	if c.memory == nil {
		// The values behind the masks of a resumed conversation were never stored, so those masks are not used again.
		earlier := asText(slices.Concat(c.Earlier, c.Messages))
		c.memory = secrets.NewMemory(secrets.Masker{}.After(earlier))
	}
	c.memory.Add(keys...)
	return c.memory
}

// fileInOutput matches the name of a file in the heading of a diff, or in the margin that grep prints.
var fileInOutput = regexp.MustCompile(`(?m)^\+\+\+ b/(.+)$|^([\w./-]+):`)

// maskOutput masks what a command has printed. That may be a value without the line that names it, so the files that
// the command or its output name are first read for their secrets.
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

// occurrences gives the offsets at which a masked text holds another. One that cuts into a mask does not count,
// or an edit that replaces every "by" would spoil the mask.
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
