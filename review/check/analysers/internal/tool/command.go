package tool

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/shell"
)

// maxOutputBytes bounds each stream of one run.
const maxOutputBytes = 256 << 20

var errTooMuchOutput = fmt.Errorf("it printed more than %d MiB", maxOutputBytes>>20)

// Command is one invocation of a tool's program.
type Command struct {
	// Program, when set, is started in place of the tool's own.
	Program string
	Args    []string
	// Dir is the working directory, relative to the project's root.
	Dir string
	// Outside starts the program in the file system's root instead, where no file of the project can tell a version
	// manager's shim which program to fetch or run. The arguments must then name files by their absolute paths.
	Outside bool
	// Environment is added to the few variables that every tool gets, as NAME=VALUE.
	Environment []string
}

// Printed is a program's output and exit status.
type Printed struct {
	Stdout, Stderr []byte
	// Status is its exit code.
	Status int
}

// Failure is the error of a run whose status or output shows that the tool has not done its job.
func (p Printed) Failure() error {
	words := cmp.Or(strings.TrimSpace(string(p.Stderr)), strings.TrimSpace(string(p.Stdout)))
	if words == "" {
		return fmt.Errorf("it ended with status %d and no output", p.Status)
	}
	return fmt.Errorf("it ended with status %d: %s", p.Status, excerpt(words))
}

func excerpt(words string) string {
	const maxExcerptBytes = 400
	return safe.Clip(strings.TrimSpace(words), maxExcerptBytes)
}

func (f found) process(top string, command Command, stderr io.Writer) shell.Command {
	if command.Outside {
		top = string(filepath.Separator)
	}
	return shell.Command{
		Dir:         filepath.Join(top, command.Dir),
		Args:        append([]string{cmp.Or(command.Program, f.path)}, command.Args...),
		Environment: slices.Concat(f.environment, command.Environment),
		Errors:      stderr,
		Limit:       defaultLimit,
	}
}

// run returns an error if the program cannot start, is killed or prints too much. The caller interprets the exit status.
func (f found) run(ctx context.Context, top string, command Command) (Printed, error) {
	var stdout, stderr boundedBuffer
	err := f.process(top, command, &stderr).Run(ctx, &stdout)
	printed := Printed{Stdout: stdout.data.Bytes(), Stderr: stderr.data.Bytes()}
	if stdout.isFull || stderr.isFull {
		return printed, errTooMuchOutput
	}
	if exit, hasEnded := errors.AsType[*exec.ExitError](err); hasEnded && exit.Exited() {
		printed.Status = exit.ExitCode()
		return printed, nil
	}
	return printed, err
}

// boundedBuffer refuses what is past [maxOutputBytes]. That closes the pipe, and so stops the program.
type boundedBuffer struct {
	data   bytes.Buffer
	isFull bool
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.data.Len()+len(data) > maxOutputBytes {
		b.isFull = true
		return 0, errTooMuchOutput
	}
	return b.data.Write(data)
}
