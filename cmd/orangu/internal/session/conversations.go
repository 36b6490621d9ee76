package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/connect"
	"github.com/orangu/orangu/review/project"
)

func archiveOf(p *project.Project) agent.Archive {
	return agent.Archive(store.Home(p.Settings().Home).Data("conversations"))
}

func (s *Session) archive() agent.Archive { return archiveOf(s.Project) }

// begin takes back all approvals, which were given for another conversation.
func (s *Session) begin(conversation *agent.Conversation, lock io.Closer) {
	s.release()
	s.conversation = conversation
	s.lock = lock
	s.approvals.Reset(s.Mode)
	s.front.Clear()
}

func (s *Session) release() {
	if s.lock != nil {
		_ = s.lock.Close() // the lock ends with the process anyway
	}
}

func (s *Session) save() {
	var err error
	if s.lock == nil {
		s.conversation.Branch = s.Project.Branch(context.Background())
		s.lock, err = s.archive().Hold(s.conversation.ID)
	}
	if err == nil {
		err = s.archive().Save(s.conversation, connect.Keys(s.Project.Settings())...)
	}
	s.Project.WarnOn(err, "the conversation was not saved")
}

func (s *Session) startAnew(context.Context, string) error {
	s.begin(agent.NewConversation(s.Project.Root()), nil)
	s.Say("This is a new conversation.")
	return nil
}

// enter moves the session to a folder, which may be relative to the one that it is in.
func (s *Session) enter(ctx context.Context, dir string) error {
	if dir == s.Project.Root() {
		return nil
	}
	if err := s.load(ctx, s.Project.Settings().Abs(dir)); err != nil {
		return fmt.Errorf("the workspace cannot be opened: %w", err)
	}
	return nil
}

// resume takes the start of an ID, and moves to that conversation's workspace.
func (s *Session) resume(ctx context.Context, prefix string) error {
	ids := s.archive().IDs(prefix)
	if len(ids) != 1 {
		return fmt.Errorf("%d conversations start with %q; /session lists them", len(ids), prefix)
	}
	if ids[0] == s.conversation.ID {
		return nil
	}
	lock, err := s.archive().Hold(ids[0])
	if err != nil {
		return err
	}
	conversation, err := s.archive().Load(ids[0])
	if err == nil {
		err = s.enter(ctx, conversation.Workspace)
	}
	if err != nil {
		return errors.Join(err, lock.Close())
	}
	s.begin(conversation, lock)
	for _, event := range conversation.Replay() {
		s.front.Show(event)
	}
	return nil
}

func (s *Session) conversations(keep func(*agent.Conversation) bool) []*agent.Conversation {
	all, unread := s.archive().List()
	s.Project.WarnOn(unread, "some conversations are left out")
	return slices.DeleteFunc(all, func(c *agent.Conversation) bool { return !keep(c) })
}

func title(c *agent.Conversation) string {
	for _, line := range c.Inputs {
		if !strings.HasPrefix(line, "/") {
			return safe.Clip(safe.Flat(line), 40)
		}
	}
	return "-"
}

func localTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func (s *Session) pickConversation(ctx context.Context, id string) error {
	if id == "" {
		question := agent.Question{Text: "Which conversation?"}
		earlierHere := func(c *agent.Conversation) bool {
			return c.Workspace == s.Project.Root() && c.ID != s.conversation.ID
		}
		for _, c := range s.conversations(earlierHere) {
			question.Options = append(question.Options, c.ID+"  "+localTime(c.Updated)+"  "+title(c))
		}
		if question.Options == nil {
			return errors.New("there is no earlier conversation here")
		}
		id, _, _ = strings.Cut(s.front.Ask(ctx, question), " ")
		if id == "" {
			return errors.New("no conversation was chosen")
		}
	}
	return s.resume(ctx, id)
}

func expandHome(path string) string {
	if user, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return user + path[1:]
	}
	return path
}

// switchSession takes a name as the start of an ID, as part of a workspace's path, and last as a folder.
// If it fits several conversations, they are listed.
func (s *Session) switchSession(ctx context.Context, name string) error {
	const shortestID = 4
	name = expandHome(strings.Trim(name, `"`))
	if len(name) >= shortestID && len(s.archive().IDs(name)) == 1 {
		return s.resume(ctx, name)
	}
	found := s.conversations(func(c *agent.Conversation) bool { return strings.Contains(c.Workspace, name) })
	switch {
	case name != "" && len(found) == 1:
		return s.resume(ctx, found[0].ID)
	case name != "" && len(found) == 0:
		if err := s.enter(ctx, name); err != nil {
			return err
		}
		return s.startAnew(ctx, "")
	}
	rows := [][]string{{"ID", "STARTED", "LAST", "LINES", "BRANCH", "WORKSPACE", "ABOUT"}}
	for _, c := range found {
		rows = append(rows, []string{
			c.ID, localTime(c.Started), localTime(c.Updated), strconv.Itoa(len(c.Inputs)),
			cmp.Or(c.Branch, "-"), c.Workspace, title(c),
		})
	}
	s.table(rows)
	return nil
}

// pruneRule reads which conversations to delete. The last word is the value, and any before it are the option.
func pruneRule(words []string) (func(*agent.Conversation) bool, error) {
	usage := errors.New("give /prune a conversation's full ID, all, -w TEXT or -o DAYS")
	if len(words) == 0 {
		return nil, usage
	}
	last := len(words) - 1
	option, value := strings.Join(words[:last], " "), words[last]
	// Every workspace's path contains "", so that would delete them all.
	if value == "" || strings.HasPrefix(value, "-") {
		return nil, usage
	}
	switch option {
	case "":
		return func(c *agent.Conversation) bool { return strings.EqualFold(value, "all") || c.ID == value }, nil
	case "-w", "--workspace", "in":
		return func(c *agent.Conversation) bool { return strings.Contains(c.Workspace, expandHome(value)) }, nil
	case "-o", "--older-than", "older than":
		days, err := strconv.ParseUint(value, 10, 16)
		if err != nil {
			return nil, usage
		}
		cutoff := time.Now().AddDate(0, 0, -int(days))
		return func(c *agent.Conversation) bool { return c.Updated.Before(cutoff) }, nil
	}
	return nil, usage
}

func (s *Session) prune(_ context.Context, args string) error {
	selected, err := pruneRule(Words(args))
	if err != nil {
		return err
	}
	removed, open := 0, 0
	for _, c := range s.conversations(selected) {
		failure := s.archive().Remove(c.ID)
		switch {
		case failure == nil:
			removed++
		case errors.Is(failure, agent.ErrInUse):
			open++
		default:
			err = errors.Join(err, failure)
		}
	}
	s.sayf("Conversations deleted: %d. Kept because they are open: %d.", removed, open)
	return err
}
