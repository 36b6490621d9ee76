package forge

// This file replies to rejected dismissals, to tell their authors why.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

// maxAnswers limits the replies in one run, since anyone who may comment can trigger a reply.
const maxAnswers = 10

// A refusal is the reason why a command is rejected, worded for its author.
type refusal string

const (
	unknownCommand refusal = "The only command is `/orangu dismiss <id> <reason>`."
	noID           refusal = "Name the finding by the 16 digits of its id in the summary, " +
		"as in `/orangu dismiss <id> <reason>`, or reply in its thread."
	noReason   refusal = "Add a reason at the end. It is kept with the finding."
	notAllowed refusal = "Only someone with write access can dismiss a finding."
	unverified refusal = "orangu's token may not look up who has write access here. " +
		"Give the job the token of an account that is in your team."
	unmatched refusal = "No finding has that id now. It may be mistyped, or the code around the finding has changed; " +
		"the summary has the current ids."
)

// AnswerDismissals replies once to each comment with a dismissal that is malformed or not allowed. It reports whether
// the comment with the given ID contains an accepted dismissal.
func AnswerDismissals(ctx context.Context, project Forge, request int, comment int64) (counts bool, err error) {
	commands, err := readCommands(ctx, project, request)
	if err != nil {
		return false, err
	}
	counts = slices.ContainsFunc(commands, func(c command) bool { return c.comment.ID == comment && c.refusal == "" })
	return counts, answer(ctx, project, request, commands)
}

// replyMarksIn returns the first line of each of our comments. For a reply, that line is its marker.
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

// withUnmatched rejects the commands that match no finding. It does so only while the review still fails, since the
// finding of an old dismissal may simply have been fixed.
func withUnmatched(commands []command, report *review.Report) []command {
	// In an unfinished review, the finding may be one that an incomplete check would have reported.
	if report.State() != review.Failed || !report.Finished() {
		return commands
	}
	ids, waivers := map[string]bool{}, map[review.Waiver]bool{}
	for found := range report.Findings() {
		ids[found.ID()] = true
		if found.Dismissed != nil {
			waivers[*found.Dismissed] = true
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

// answer replies once to each comment that has a rejected command, explaining the first such command.
func answer(ctx context.Context, project Forge, request int, commands []command) error {
	var refused []command
	replied := map[int64]bool{}
	for _, command := range commands {
		if command.refusal == "" || command.answered || replied[command.comment.ID] || len(replied) == maxAnswers {
			continue
		}
		replied[command.comment.ID] = true
		refused = append(refused, command)
	}
	return failed("replying to a dismissal", Each(refused, func(c command) error {
		body := fmt.Sprintf("%s\nThe dismissal by %s does not count. %s\n",
			replyMark(c.comment), safe.Markdown(c.comment.Author.Name), c.refusal)
		return project.Reply(ctx, request, c.thread, body)
	}))
}
