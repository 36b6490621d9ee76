// Package session is the workspace prompt without a screen: it takes lines, and runs each as a command or a turn of the agent.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/agent"
	"github.com/orangu/orangu/internal/files"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/workspace"
	"github.com/orangu/orangu/review/config"
)

// The lines that end a sitting give these.
var (
	ErrExit    = errors.New("exit")
	ErrRestart = errors.New("restart")
)

// Verdict is a command's outcome that is no pass, and that it has shown already.
type Verdict interface {
	error
	Shown()
}

// Options start a Session.
type Options struct {
	Workspace workspace.Options
	Commands  []Command
	// Resume names a saved conversation.
	Resume string
	Mode   agent.Mode
	// Attended says that a person is at a terminal.
	Attended bool
	Colour   tty.Colour
	// Themes lists the names that /theme takes.
	Themes func(dir string) []string
	// Tools are offered beside the agent's own.
	Tools func(*Session) []agent.Tool
}

// Session runs one line at a time. Only Interrupt and Approvals may be used meanwhile.
type Session struct {
	Options
	Space     *workspace.Workspace
	Approvals *agent.Approvals

	// approvals are those in force: a person's, or a scheduled job's.
	approvals        *agent.Approvals
	started          config.Overrides
	scheduleProblems string
	front            relay
	talk             *agent.Conversation
	hold             io.Closer
	skills           []agent.Skill
	model            *workspace.Model
	profile          inference.Profile
	disconnected     bool
	history          []string
	interrupt        atomic.Pointer[context.CancelFunc]
}

// Open reads the configuration. It starts no model and reads no index.
func Open(ctx context.Context, options Options, front Front) (*Session, error) {
	approvals := &agent.Approvals{}
	s := &Session{Options: options, Approvals: approvals, approvals: approvals, started: options.Workspace.Overrides}
	s.front = relay{Front: front, session: s}
	if err := s.load(ctx); err != nil {
		return nil, err
	}
	s.begin(agent.NewConversation(s.Space.Root), nil)
	if options.Resume != "" {
		return s, s.resume(ctx, options.Resume)
	}
	return s, nil
}

// load opens the current folder's workspace anew. If it cannot, the last one stays.
func (s *Session) load(ctx context.Context) error {
	space, err := workspace.Open(ctx, s.Workspace)
	if err != nil {
		return err
	}
	s.hangUp()
	s.Space, s.disconnected = space, false
	s.history = space.Store().History()
	s.findSkills()
	return nil
}

func (s *Session) findSkills() (unread []error) {
	folders := []string{s.Space.Home.Path("skills")}
	if user, err := os.UserHomeDir(); err == nil {
		folders = append(folders, filepath.Join(user, ".agents", "skills"))
	}
	s.skills, unread = agent.FindSkills(folders, files.Tree{Dir: s.Space.Root, Private: []string{string(s.Space.Home)}})
	return unread
}

// Close ends the model and lets the conversation go.
func (s *Session) Close() {
	s.hangUp()
	s.release()
}

// Started gives the flags that the session began with.
func (s *Session) Started() config.Overrides { return s.started }

// Saved gives the conversation's ID, or "" if there was nothing to save.
func (s *Session) Saved() string {
	if s.hold == nil {
		return ""
	}
	return s.talk.ID
}

// Interrupt ends the line that is running.
func (s *Session) Interrupt() {
	if cancel := s.interrupt.Load(); cancel != nil {
		(*cancel)()
	}
}

// Run takes one line, and gives the model's answer if the line was for the model.
func (s *Session) Run(ctx context.Context, line string) (answer string, err error) {
	if line = strings.TrimSpace(line); line == "" {
		return "", errors.New("the prompt is empty")
	}
	command, args := s.match(line)
	if command != nil && command.Private {
		line = "/" + command.Name
	}
	s.front.Show(agent.Heard(line))
	if s.talk.Inputs = append(s.talk.Inputs, line); s.Attended {
		s.history = append(s.history, line)
		s.warnOn(s.Space.Store().Remember(line), "the history was not saved")
	}
	name, rest, isSlash := slashCommand(line)
	switch {
	case command != nil && command.Prompt != "":
		return s.Turn(ctx, command.Prompt)
	case command != nil:
		return "", command.Run(s, ctx, args)
	case !isSlash:
		return s.Turn(ctx, line)
	}
	s.findSkills()
	for _, skill := range s.skills {
		if skill.Name == strings.ToLower(name) {
			return s.Turn(ctx, skill.Instructions()+"\n\n"+cmp.Or(rest, "Follow this skill."))
		}
	}
	return "", fmt.Errorf("there is no command or skill /%s; /help lists them", name)
}

// Say shows untrusted text.
func (s *Session) Say(text string) {
	for line := range strings.Lines(text) {
		s.front.Print(safe.Line(strings.TrimRight(line, "\r\n")))
	}
}

func (s *Session) sayf(format string, args ...any) { s.Say(fmt.Sprintf(format, args...)) }

func (s *Session) warnOn(err error, consequence string) {
	if err != nil {
		s.Workspace.Warn(fmt.Sprintf("%s: %v", consequence, err))
	}
}

// Suspend lends the terminal to work.
func (s *Session) Suspend(work func() error) error {
	if !s.Attended {
		return errors.New("this needs a person at a terminal")
	}
	return s.front.Suspend(work)
}
