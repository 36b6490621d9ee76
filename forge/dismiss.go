package forge

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

const (
	maxReasonBytes = 500
	// maxAnswers bounds the replies of one run, since anyone who may comment can ask for one.
	maxAnswers = 10
)

var (
	commandLine = regexp.MustCompile(`(?i)^/orangu(?:\s+(\S+)\s*(.*))?$`)
	namedID     = regexp.MustCompile("(?i)^`?([0-9a-f]{16,48})(?:`|\\b):?\\s*(.*)$")
)

// A refusal is why a command does not count, in the words that its author is told.
type refusal string

const (
	unknownCommand refusal = "The only command is `/orangu dismiss <id> <reason>`."
	noID           refusal = "Name the finding by the 16 digits of its id in the summary, " +
		"as in `/orangu dismiss <id> <reason>`, or reply in its thread."
	noReason   refusal = "Add a reason at the end. It is kept with the finding."
	notAllowed refusal = "Only someone with write access can dismiss a finding."
	unmatched  refusal = "No finding has that id now. It may be mistyped, or the code around the finding has changed; " +
		"the summary has the current ids."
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

// AnswerDismissals replies once to each comment with a dismissal that is malformed or not allowed.
// It reports whether the comment with this ID holds one that counts.
func AnswerDismissals(ctx context.Context, project Forge, request int, comment int64) (counts bool, err error) {
	commands, err := readCommands(ctx, project, request)
	if err != nil {
		return false, err
	}
	counts = slices.ContainsFunc(commands, func(c command) bool { return c.comment.ID == comment && c.refusal == "" })
	return counts, answer(ctx, project, request, commands)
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
	var commands []command
	writers := writerCache{project: project, known: map[User]bool{}}
	replies := replyMarksIn(threads, self)
	for _, thread := range threads {
		about, _ := subjectOf(thread, self)
		for _, comment := range thread.Comments {
			for _, command := range parseCommands(comment.Body, about.id) {
				allowed, err := writers.canWrite(ctx, comment.Author)
				if err != nil {
					return commands, err
				}
				if !allowed {
					command.refusal = notAllowed
				}
				command.comment, command.thread, command.answered = comment, thread, replies[replyMark(comment)]
				commands = append(commands, command)
			}
		}
	}
	return commands, nil
}

// replyMarksIn gives the first line of each of our comments, which in a reply is its mark.
func replyMarksIn(threads []Thread, self User) map[string]bool {
	marks := map[string]bool{}
	for _, thread := range threads {
		for _, comment := range thread.Comments {
			if comment.Author.Name == self.Name {
				first, _, _ := strings.Cut(comment.Body, "\n")
				marks[strings.TrimSpace(first)] = true
			}
		}
	}
	return marks
}

// withUnmatched refuses the commands that let nothing through. It does so only while something still blocks,
// since the finding of an old dismissal may simply have been mended.
func withUnmatched(commands []command, report *review.Report) []command {
	if report.State() != review.Failed {
		return commands
	}
	ids, waivers := map[string]bool{}, map[review.Waiver]bool{}
	for _, check := range report.Checks() {
		// The finding may be among those that this check would have made.
		if !check.Whole() {
			return commands
		}
		for _, finding := range check.Findings {
			ids[finding.ID()] = true
			if finding.Dismissed != nil {
				waivers[*finding.Dismissed] = true
			}
		}
	}
	for i, command := range commands {
		// In a finding's own thread, no id was typed that could be wrong.
		isTyped := command.thread.Path == ""
		if command.refusal == "" && isTyped && !ids[command.id] && !waivers[command.waiver()] {
			commands[i].refusal = unmatched
		}
	}
	return commands
}

// answer gives each comment with a refused command one reply, about the first of them.
func answer(ctx context.Context, project Forge, request int, commands []command) error {
	replied := map[int64]bool{}
	for _, command := range commands {
		if command.refusal == "" || command.answered || replied[command.comment.ID] || len(replied) == maxAnswers {
			continue
		}
		replied[command.comment.ID] = true
		body := fmt.Sprintf("%s\nThe dismissal by %s does not count. %s\n",
			replyMark(command.comment), safe.Markdown(command.comment.Author.Name), command.refusal)
		if err := project.Reply(ctx, request, command.thread, body); err != nil {
			return err
		}
	}
	return nil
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
			parsed.id, parsed.reason = review.ID(strings.ToLower(named[1])), named[2]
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
