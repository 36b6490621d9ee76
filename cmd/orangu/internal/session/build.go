package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/orangu/orangu/cmd/orangu/internal/build"
	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/shell"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/connect"
)

// commandLimit lets the user's commands run long, but stops a hung command from blocking an unattended job for ever.
const commandLimit = 2 * time.Hour

func (s *Session) execute(ctx context.Context, dir string, args []string) error {
	out := s.foreignOutput()
	defer out.Flush()
	command := shell.Command{
		Dir:   filepath.Join(s.Project.Root(), dir),
		Args:  args,
		Limit: commandLimit,
		Keys:  connect.Keys(s.Project.Settings()),
	}
	return command.Run(ctx, out)
}

func (s *Session) runShell(ctx context.Context, line string) error {
	if line == "" {
		return errors.New("give a command, as in /shell ls -la")
	}
	return s.execute(ctx, "", shell.Line(line))
}

// buildRequest parses the arguments of /build, and adds the project's files and the user's settings.
func (s *Session) buildRequest(ctx context.Context, args string) (build.Request, error) {
	request, err := build.Parse(Words(args))
	if err != nil {
		return request, err
	}
	configured := s.Project.Settings().File
	request.Root, request.Workers = s.Project.Root(), configured.CompileWorkers
	request.Command, request.TestCommand = configured.BuildCommand, configured.TestCommand
	request.Files, err = s.Project.Files(ctx)
	return request, err
}

// runStep shows a step and runs it. Its error names the step.
func (s *Session) runStep(ctx context.Context, step build.Step) error {
	line := strings.Join(step.Args, " ")
	s.front.Print(s.Colour.Paint(tty.Bold, safe.Line("$ "+line)))
	if err := s.execute(ctx, step.Dir, step.Args); err != nil {
		return fmt.Errorf("failed at `%s`: %w", line, err)
	}
	return nil
}

func (s *Session) build(ctx context.Context, args string) error {
	request, err := s.buildRequest(ctx, args)
	if err != nil {
		return err
	}
	stamp := func() []byte {
		files, _ := s.Project.Files(ctx) // on failure the stamp differs, so the next build configures again
		return []byte(request.Stamp(files))
	}
	stampPath := s.storage().Path("build-stamp")
	last, _ := os.ReadFile(stampPath) // a missing stamp means never configured
	request.Configured = string(last) == request.Stamp(request.Files)
	steps, err := request.Steps()
	if err != nil {
		return err
	}
	for _, step := range steps {
		if step.Configures {
			_ = os.Remove(stampPath) // so that a failed configure step is not taken as current
		}
		if err := s.runStep(ctx, step); err != nil {
			return fmt.Errorf("the build %w", err)
		}
		if step.Configures {
			s.Project.WarnOn(store.WritePrivate(stampPath, stamp()), "the next build will configure again")
		}
	}
	s.Say("The build succeeded.")
	return nil
}

func (s *Session) test(ctx context.Context, args string) error {
	if args != "" {
		return errors.New("/test runs all the tests, and takes no argument; /shell runs a command of your own")
	}
	request, err := s.buildRequest(ctx, "")
	if err != nil {
		return err
	}
	steps, err := request.TestSteps()
	if err != nil {
		return err
	}
	for _, step := range steps {
		if err := s.runStep(ctx, step); err != nil {
			return fmt.Errorf("the tests %w", err)
		}
	}
	s.Say("The tests passed.")
	return nil
}
