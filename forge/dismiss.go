package forge

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

const maxReasonBytes = 500

var (
	dismissLine = regexp.MustCompile(`(?i)^/orangu\s+dismiss\s+(\S.*)$`)
	namedID     = regexp.MustCompile("(?i)^`?([0-9a-f]{16,48})(?:`|\\b):?\\s*(.*)$")
)

// Dismissals reads the findings that people with write access have let
// through. If it fails part way, what it has found still holds.
func Dismissals(ctx context.Context, project Forge, request int) (review.Waivers, error) {
	waivers := review.Waivers{}
	self, err := project.Self(ctx)
	if err != nil {
		return waivers, err
	}
	threads, listErr := project.Threads(ctx, request)
	writers := writerCache{project: project, known: map[User]bool{}}
	for _, thread := range threads {
		about, _ := subjectOf(thread, self)
		for _, comment := range thread.Comments {
			reasons := commands(comment.Body, about.id)
			if len(reasons) == 0 {
				continue
			}
			allowed, err := writers.canWrite(ctx, comment.Author)
			if err != nil {
				return waivers, errors.Join(listErr, err)
			}
			if !allowed {
				continue
			}
			for id, reason := range reasons {
				waivers[id] = review.Waiver{By: comment.Author.Name, Reason: safe.Clip(reason, maxReasonBytes)}
			}
		}
	}
	return waivers, listErr
}

// writerCache asks the forge about each user once.
type writerCache struct {
	project Forge
	known   map[User]bool
}

func (c writerCache) canWrite(ctx context.Context, user User) (bool, error) {
	if allowed, ok := c.known[user]; ok {
		return allowed, nil
	}
	allowed, err := c.project.CanWrite(ctx, user)
	if err != nil {
		return false, err
	}
	c.known[user] = allowed
	return allowed, nil
}

// commands gives the reasons by ID. A command that names no ID is about threadID, the finding of its thread.
// Only a comment's opening lines count, so that quoting a command, as our own comments may, does nothing.
func commands(body, threadID string) map[string]string {
	reasons := map[string]string{}
	for line := range strings.Lines(strings.TrimSpace(body)) {
		command := dismissLine.FindStringSubmatch(strings.TrimSpace(line))
		if command == nil {
			break
		}
		id, reason := threadID, command[1]
		if named := namedID.FindStringSubmatch(reason); named != nil {
			id, reason = review.ID(strings.ToLower(named[1])), named[2]
		}
		if id != "" && reason != "" {
			reasons[id] = reason
		}
	}
	return reasons
}
