package session

// This file tells the person and the model what is uncommitted.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// uncommitted selects everything that differs from HEAD, including untracked files.
func uncommitted(paths ...string) git.Selection {
	return git.Selection{Base: "HEAD", Untracked: true, Paths: paths}
}

func (s *Session) showDiff(ctx context.Context, args string) error {
	plan, err := s.Project.Plan(ctx, uncommitted(Words(args)...))
	if err != nil {
		return err
	}
	defer plan.Close()
	items := plan.Items()
	if len(items) == 0 {
		s.Say("Nothing is uncommitted.")
	}
	for i, item := range items {
		s.front.Print(s.Colour.Line(tty.Bold, fmt.Sprintf("%s (%s)", item.Path(), item.Status())))
		s.showContent(plan.Read(i))
	}
	return nil
}

var diffStyles = map[byte]tty.Style{'+': tty.Green, '-': tty.Red, '@': tty.Cyan}

func (s *Session) showContent(content project.Content) {
	switch {
	case content.Err != nil:
		s.Say("It cannot be shown: " + content.Err.Error())
	case content.Diff == nil:
		s.Say(content.Skip.Title())
	default:
		for line := range strings.Lines(change.Unified(textOf(content.Diff.Before()), textOf(content.Diff.Lines))) {
			style := cmp.Or(diffStyles[line[0]], tty.Normal)
			s.front.Print(s.Colour.Paint(style, tty.Code(strings.TrimRight(line, "\r\n"))))
		}
	}
}

func textOf(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// orientation caches the project overview (branch, files, changes) for one conversation. The overview is at the start
// of every request, so changing it each turn would invalidate the server's prompt cache.
type orientation struct {
	of *agent.Conversation
	agent.Orientation
}

// orientation returns the conversation's overview. It omits whatever cannot be read, since the model's tools report why.
func (s *Session) orientation(ctx context.Context) agent.Orientation {
	if s.oriented.of != s.conversation {
		files, _ := s.Project.Shareable(ctx)
		now := agent.Orientation{Branch: s.Project.Branch(ctx), Files: files, Changed: s.changedAmong(ctx, files)}
		s.oriented = orientation{of: s.conversation, Orientation: now}
	}
	return s.oriented.Orientation
}

func (s *Session) changedAmong(ctx context.Context, shareable []string) (changed []string) {
	repo, err := s.Project.Repo()
	if err != nil {
		return nil
	}
	selected, err := repo.Select(ctx, uncommitted())
	if err != nil {
		return []string{"unknown"}
	}
	for _, entry := range selected.Entries {
		if _, found := slices.BinarySearch(shareable, entry.Path()); found {
			changed = append(changed, fmt.Sprint(entry.Status(), " ", entry.Path()))
		}
	}
	return changed
}
