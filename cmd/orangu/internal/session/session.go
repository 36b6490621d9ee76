// Package session is the prompt without a screen.
//
// A [Session] takes lines, and runs each as a [Command] or as a turn of the agent, in one project at a time.
// All that it shows or asks goes through a [Front]: the terminal's screen, or [Headless].
// [Session.Serve] also runs the scheduled jobs that fall due between lines.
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

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/connect"
	"github.com/orangu/orangu/review/project"
)

// These errors are returned by the commands that end a session.
var (
	ErrExit    = errors.New("exit")
	ErrRestart = errors.New("restart")
)

// Verdict is the error of a command whose result is not a pass. The command has already shown that result.
type Verdict interface {
	error
	Shown()
}

// Options start a Session.
type Options struct {
	// Dir is the folder to start in, and Settings are those that every project is opened with.
	Dir      string
	Settings project.Options
	Commands []Command
	// Resume names a saved conversation.
	Resume string
	Mode   agent.Mode
	// Attended says that a person is at a terminal.
	Attended bool
	Colour   tty.Colour
	// Themes lists the names that /theme takes.
	Themes func(dir string) []string
	// Embedding and FollowReview, when set, show the progress of the agent's searches and reviews.
	Embedding    func(done, total int)
	FollowReview func(*project.RunOptions) (stop func())
}

// Session runs one line at a time. While a line runs, other goroutines may use only Interrupt and Approvals.
type Session struct {
	Options
	Project   *project.Project
	Approvals *agent.Approvals

	// approvals are those in force: a person's, or a scheduled job's.
	approvals *agent.Approvals
	// began holds the settings from before any /model or /server.
	began project.Options
	// scheduleProblems records the last warnings about the schedule, so that they are not repeated each minute.
	scheduleProblems string

	front        relay
	conversation *agent.Conversation
	// lock stops other instances from opening the conversation. It is nil until the first save.
	lock     io.Closer
	skills   []agent.Skill
	oriented orientation
	history  []string

	// model is nil until a turn needs it.
	model        *connect.Model
	profile      inference.Profile
	disconnected bool
	interrupt    atomic.Pointer[context.CancelFunc]
}

// Open reads the configuration. It starts no model and reads no index.
func Open(ctx context.Context, options Options, front Front) (*Session, error) {
	approvals := &agent.Approvals{}
	s := &Session{Options: options, Approvals: approvals, approvals: approvals}
	s.front = relay{Front: front, attended: func() bool { return s.Attended }, status: s.Status}
	if err := s.load(ctx, options.Dir); err != nil {
		return nil, err
	}
	s.anchorPaths()
	s.began = s.Settings
	s.begin(agent.NewConversation(s.Project.Root()), nil)
	if options.Resume != "" {
		return s, s.resume(ctx, options.Resume)
	}
	return s, nil
}

// anchorPaths makes the user's paths absolute. The session may move to another folder, where the same relative paths
// would select a different home, configuration or model.
func (s *Session) anchorPaths() {
	settings := s.Project.Settings()
	s.Settings.Home = settings.Home
	s.Settings.ConfigFile = settings.Abs(s.Settings.ConfigFile)
	// With a remote server, "x.gguf" is a model's name, not a path.
	if s.Settings.Model != nil && s.server().Endpoint == "" {
		s.Settings.Model = new(settings.StoreName(*s.Settings.Model))
	}
}

// load opens a folder's project, and rereads the configuration. On failure, the current project stays open.
func (s *Session) load(ctx context.Context, dir string) error {
	opened, err := project.Open(ctx, dir, s.Settings)
	if err != nil {
		return err
	}
	s.closeModel()
	s.Project = opened
	s.disconnected = false
	s.history = s.storage().History()
	s.findSkills()
	return nil
}

func (s *Session) home() store.Home { return store.Home(s.Project.Settings().Home) }

// storage is the folder of what orangu keeps for the project.
func (s *Session) storage() store.Workspace { return store.Workspace(s.Project.DataPath(".")) }

func (s *Session) findSkills() (unread []error) {
	folders := []string{s.home().Path("skills")}
	if user, err := os.UserHomeDir(); err == nil {
		folders = append(folders, filepath.Join(user, ".agents", "skills"))
	}
	tree := files.Tree{Dir: s.Project.Root(), Private: []string{string(s.home())}}
	s.skills, unread = agent.FindSkills(folders, tree)
	return unread
}

// Close closes the model and unlocks the conversation.
func (s *Session) Close() {
	s.closeModel()
	s.release()
}

// Began returns the settings that the session began with, before any /model or /server.
func (s *Session) Began() project.Options { return s.began }

// Saved returns the conversation's ID, or "" if there was nothing to save.
func (s *Session) Saved() string {
	if s.lock == nil {
		return ""
	}
	return s.conversation.ID
}

// Interrupt ends the line that is running.
func (s *Session) Interrupt() {
	if cancel := s.interrupt.Load(); cancel != nil {
		(*cancel)()
	}
}

// Run takes one line, and returns the model's answer if the line was for the model.
func (s *Session) Run(ctx context.Context, line string) (answer string, err error) {
	line = strings.TrimSpace(line)
	if line == "" {
		return "", errors.New("the prompt is empty")
	}
	command, args := s.match(line)
	if command != nil && command.Private {
		line = "/" + command.Name
	}
	s.front.Show(agent.Heard(line))
	s.conversation.Inputs = append(s.conversation.Inputs, line)
	if s.Attended {
		s.history = append(s.history, line)
		masked := secrets.Masker{}.With(connect.Keys(s.Project.Settings())...).Text(line)
		s.Project.WarnOn(s.storage().Remember(masked), "the history was not saved")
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

// Suspend releases the terminal while work runs.
func (s *Session) Suspend(work func() error) error {
	if !s.Attended {
		return errors.New("this needs a person at a terminal")
	}
	return s.front.Suspend(work)
}
