package agent

// The model sees every file with its secrets masked, and edits it in that form. So no edit can match a part of a
// secret, and the secrets are put back only when the file is written.

import (
	"errors"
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
