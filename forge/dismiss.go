package forge

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

const maxReasonBytes = 500

var (
	commandLine = regexp.MustCompile(`(?i)^/orangu(?:\s+(\S+)\s*(.*))?$`)
	namedID     = regexp.MustCompile("(?i)^`?([0-9a-f]{8,48})(?:`|\\b):?\\s*(.*)$")
)

// command is one line of a comment that starts with /orangu.
type command struct {
	id, reason string
	// refusal is empty if the command counts.
	refusal refusal

	comment Comment
	thread  Thread
	// answered is set if its comment has had our reply.
	answered bool
}

func (c command) waiver() review.Waiver {
	return review.Waiver{By: c.comment.Author.Name, Reason: safe.Clip(c.reason, maxReasonBytes)}
}

// Dismissals reads the findings that people with write access have let
// through. If it fails part way, what it has found still holds.
func Dismissals(ctx context.Context, project Forge, request int) (review.Waivers, error) {
	commands, err := readCommands(ctx, project, request)
	waivers := review.Waivers{}
	for _, command := range commands {
		if command.refusal == "" {
			waivers[command.id] = command.waiver()
		}
	}
	return waivers, err
}

func readCommands(ctx context.Context, project Forge, request int) ([]command, error) {
	self, err := project.Self(ctx)
	if err != nil {
		return nil, err
	}
	threads, listErr := project.Threads(ctx, request)
	commands, err := commandsIn(ctx, project, self, threads)
	return commands, errors.Join(listErr, err)
}

// commandsIn gives the commands in order. With an error, it gives those whose authors' access is known.
func commandsIn(ctx context.Context, project Forge, self User, threads []Thread) ([]command, error) {
	var (
		commands []command
		failures []error
	)
	known := map[User]access{}
	replies := replyMarksIn(threads, self)
	for _, thread := range threads {
		about, _ := subjectOf(thread, self)
		for _, comment := range thread.Comments {
			for _, command := range parseCommands(comment.Body, about.id) {
				author, isKnown := known[comment.Author]
				if !isKnown {
					author = accessOf(ctx, project, comment.Author)
					known[comment.Author] = author
					failures = append(failures, author.err)
				}
				if author.err != nil {
					continue
				}
				command.refusal = cmp.Or(author.refusal, command.refusal)
				command.comment, command.thread, command.answered = comment, thread, replies[replyMark(comment)]
				commands = append(commands, command)
			}
		}
	}
	return commands, errors.Join(failures...)
}

// access is the forge's answer about one user. The zero value is that of someone who may dismiss.
type access struct {
	refusal refusal
	err     error
}

func accessOf(ctx context.Context, project Forge, user User) access {
	switch allowed, err := project.CanWrite(ctx, user); {
	case errors.Is(err, ErrAccessUnknown):
		return access{refusal: unverified}
	case err != nil:
		return access{err: failed("looking up the access of "+safe.Flat(user.Name), err)}
	case !allowed:
		return access{refusal: notAllowed}
	}
	return access{}
}

// parseCommands reads a comment. A command that names no ID is about threadID, the finding of its thread.
// Only a comment's opening lines count, so that quoting a command, as our own comments may, does nothing.
func parseCommands(body, threadID string) []command {
	var commands []command
	for line := range strings.Lines(strings.TrimSpace(body)) {
		words := commandLine.FindStringSubmatch(strings.TrimSpace(line))
		if words == nil {
			break
		}
		parsed := command{id: threadID, reason: words[2]}
		if named := namedID.FindStringSubmatch(parsed.reason); named != nil {
			parsed.id, parsed.reason = wholeID(strings.ToLower(named[1]), threadID), named[2]
		}
		switch {
		case !strings.EqualFold(words[1], "dismiss"):
			parsed.refusal = unknownCommand
		case parsed.id == "":
			parsed.refusal = noID
		case parsed.reason == "":
			parsed.refusal = noReason
		}
		commands = append(commands, parsed)
	}
	return commands
}

// wholeID gives the id that typed digits stand for, or "". Too few count only for their own thread's finding.
// If they were taken for the start of a reason, that finding would be dismissed in place of the one that was meant.
func wholeID(digits, threadID string) string {
	const idDigits = 16
	switch {
	case len(digits) >= idDigits:
		return review.ID(digits)
	case strings.HasPrefix(threadID, digits):
		return threadID
	}
	return ""
}
