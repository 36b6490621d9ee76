package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/cmd/orangu/internal/schedule"
	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/internal/safe"
)

// Serve runs the lines as they come, and between them the scheduled jobs that
// are due. It ends with ctx, or with ErrExit or ErrRestart.
func (s *Session) Serve(ctx context.Context, lines <-chan string) error {
	clock := schedule.Clock{Dir: s.home().Data("schedule"), Checked: time.Now()}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	s.front.refresh(false)
	for {
		select {
		case <-ctx.Done():
			return nil
		case line := <-lines:
			if err := s.attend(ctx, line); errors.Is(err, ErrExit) || errors.Is(err, ErrRestart) {
				return err
			}
		case now := <-ticker.C:
			s.runDue(ctx, &clock, now)
		}
	}
}

// attend runs a line so that Interrupt can cancel it, and shows any error.
func (s *Session) attend(ctx context.Context, line string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.interrupt.Store(&cancel)
	s.front.refresh(true)
	answer, err := s.Run(ctx, line)
	_, shown := errors.AsType[Verdict](err)
	switch {
	case errors.Is(err, ErrRestart):
		s.save()
		return err
	case errors.Is(err, ErrExit):
		return err
	case ctx.Err() != nil:
		err = ctx.Err()
		s.front.Show(agent.Notice("Interrupted."))
	case err != nil && !shown:
		for line := range strings.Lines("✗ " + err.Error()) {
			s.front.Print(s.Colour.Paint(tty.Red, safe.Line(strings.TrimSuffix(line, "\n"))))
		}
	}
	// A screen has already streamed the answer, so only a headless front prints it here.
	if _, headless := s.front.Front.(Headless); headless {
		for line := range strings.Lines(answer) {
			s.front.Front.Print(safe.Line(strings.TrimSuffix(line, "\n")))
		}
	}
	if s.lock != nil {
		s.save()
	}
	s.Project.WarnOn(s.front.saveTranscript(s.Project), "the transcript was not saved")
	s.front.refresh(false)
	return err
}

func (s *Session) runDue(ctx context.Context, clock *schedule.Clock, now time.Time) {
	if !now.Truncate(time.Minute).After(clock.Checked) {
		return
	}
	jobs, bad, err := schedule.Read(s.Project.Settings().Home)
	if problems := fmt.Sprint(bad, err); problems != s.scheduleProblems {
		s.scheduleProblems = problems
		s.Project.WarnOn(err, "the schedule cannot be read")
		for _, line := range bad {
			s.Project.Warn("the schedule's " + line.String())
		}
	}
	job, due, err := clock.Next(jobs, now)
	s.Project.WarnOn(err, "a job was missed")
	if due {
		s.RunJob(ctx, job)
	}
}

// RunJob runs a job's commands unattended, in a new conversation, so that a person's approvals do not apply to it.
// After a review that does not pass, only commands that send its report (export and comment) may still run.
func (s *Session) RunJob(ctx context.Context, job schedule.Job) {
	restore := s.leaveUnattended()
	defer restore()
	now := time.Now().UTC().Format("2006-01-02 15:04")
	s.front.Show(agent.Notice(fmt.Sprintf("%s UTC, scheduled in %s: %s", now, s.Project.Root(), job.Command)))
	chain := s.chain(job)
	reportOnly := false
	for i, line := range chain {
		command, _ := s.match(line)
		var err error
		switch {
		case command != nil && slices.Contains(personal, command.Name):
			err = fmt.Errorf("/%s cannot be scheduled", command.Name)
			s.Project.Warn(err.Error())
		case reportOnly && !sendsReport(command):
			s.sayf("The review did not pass. Commands skipped: %d.", len(chain)-i)
			return
		default:
			err = s.attend(ctx, line)
		}
		if _, verdict := errors.AsType[Verdict](err); verdict {
			reportOnly = true
		} else if err != nil {
			s.sayf("The job failed. Commands skipped: %d.", len(chain)-i-1)
			return
		}
	}
}

// leaveUnattended sets aside the person's conversation and approvals, until restore is called.
func (s *Session) leaveUnattended() (restore func()) {
	attended, approvals := s.Attended, s.approvals
	conversation, lock := s.conversation, s.lock
	s.Attended = false
	s.approvals = &agent.Approvals{}
	s.conversation = agent.NewConversation(s.Project.Root())
	s.lock = nil
	// If the session was never attended, --yolo can only have been meant for the jobs.
	if !attended {
		s.approvals.Reset(s.Mode)
	}
	return func() {
		s.release()
		s.Attended, s.approvals = attended, approvals
		s.conversation, s.lock = conversation, lock
		s.front.refresh(false)
	}
}

func sendsReport(command *Command) bool {
	return command != nil && (command.Name == "export" || command.Name == "comment")
}

// personal lists the commands that a job may not run, because they would change the person's session.
var personal = strings.Fields("session resume restart exit new clear reload disconnect model server theme login logout")

// chain splits a job into commands at &&. After /shell, a part that is not a command stays in the shell's command line.
func (s *Session) chain(job schedule.Job) (lines []string) {
	inShell := false
	for _, part := range job.Chain() {
		command, _ := s.match(part)
		_, _, isSlash := slashCommand(part)
		if inShell && command == nil && !isSlash {
			lines[len(lines)-1] += " && " + part
			continue
		}
		lines = append(lines, part)
		inShell = command != nil && command.Name == "shell"
	}
	return lines
}
