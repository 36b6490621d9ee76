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
	// refusal says why the command is rejected, and is empty if it is accepted.
	refusal refusal

	comment Comment
	thread  Thread
	// answered is set if we have already replied to the command's comment.
	answered bool
}

func (c command) waiver() review.Waiver {
	return review.Waiver{By: c.comment.Author.Name, Reason: safe.Clip(c.reason, maxReasonBytes)}
}

// Dismissals returns the findings that people with write access have dismissed in a pull request's comments. If it
// fails part way, the waivers that it returns with the error are still valid.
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

// commandsIn returns the commands in order. If looking up an author's access fails, it returns the error along with the
// other authors' commands.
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

// parseCommands returns the commands in a comment. A command without an id refers to threadID, the finding of the comment's
// thread. Only a comment's opening lines are read, so that quoting a command, as our own comments may, does nothing.
func parseCommands(body, threadID string) []command {
	var commands []command
	for line := range strings.Lines(strings.TrimSpace(body)) {
		words := commandLine.FindStringSubmatch(strings.TrimSpace(line))
		if words == nil {
			break
		}
		parsed := command{id: threadID, reason: words[2]}
		if named := namedID.FindStringSubmatch(parsed.reason); named != nil {
			parsed.id, parsed.reason = fullID(strings.ToLower(named[1]), threadID), named[2]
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

// fullID expands typed hex digits to a finding's id, or returns "". Fewer than 16 digits are accepted only as a prefix
// of threadID. Treating other short ids as the start of the reason would dismiss the thread's finding instead of the
// one that the author meant.
func fullID(digits, threadID string) string {
	const idDigits = 16
	switch {
	case len(digits) >= idDigits:
		return review.ID(digits)
	case strings.HasPrefix(threadID, digits):
		return threadID
	}
	return ""
}
