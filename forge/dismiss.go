package forge

import (
	"context"
	"regexp"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

const maxReasonBytes = 500

var (
	dismissLine = regexp.MustCompile(`(?i)^/orangu\s+dismiss\s+(\S.*)$`)
	namedID     = regexp.MustCompile("(?i)^`?([0-9a-f]{16,32})(?:`|\\b):?\\s*(.*)$")
)

// Dismissals reads the findings that people with write access have let
// through. If it fails part way, what it has found still holds.
func Dismissals(ctx context.Context, project Forge, request int) (review.Waivers, error) {
	waivers, writers := review.Waivers{}, map[User]bool{}
	self, err := project.Self(ctx)
	if err != nil {
		return waivers, err
	}
	threads, err := project.Threads(ctx, request)
	for _, thread := range threads {
		subject, _, _ := findingOf(thread, self)
		for _, comment := range thread.Comments {
			for id, reason := range commands(comment.Body, subject) {
				if _, known := writers[comment.Author]; !known {
					if writers[comment.Author], err = project.CanWrite(ctx, comment.Author); err != nil {
						return waivers, err
					}
				}
				if writers[comment.Author] {
					waivers[id] = review.Waiver{By: comment.Author.Name, Reason: safe.Clip(reason, maxReasonBytes)}
				}
			}
		}
	}
	return waivers, err
}

// commands gives the reasons by ID. Only a comment's opening lines count, so
// that quoting a command, as our own comments may, does nothing.
func commands(body, subject string) map[string]string {
	reasons := map[string]string{}
	for line := range strings.Lines(strings.TrimSpace(body)) {
		command := dismissLine.FindStringSubmatch(strings.TrimSpace(line))
		if command == nil {
			break
		}
		id, reason := subject, command[1]
		if named := namedID.FindStringSubmatch(reason); named != nil {
			id, reason = review.ID(strings.ToLower(named[1])), named[2]
		}
		if id != "" && reason != "" {
			reasons[id] = reason
		}
	}
	return reasons
}
