// Package shell runs commands with limits, and detects command lines that may be destructive.
//
// A [Command] runs with a time limit and without orangu's keys, and its children are killed when it ends. An [Excerpt]
// limits how much of its output is kept. [Destructive] parses a line before it runs, to decide whether a person must
// approve it.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/orangu/orangu/internal/safe"

	"github.com/orangu/orangu/internal/secrets"
)

// Command is one program to run, with no input and no terminal.
type Command struct {
	Dir   string
	Args  []string
	Limit time.Duration
	// Keys are secret values. Any environment variable that contains one is removed.
	Keys []string
	// Environment, when set, replaces the environment that the command would inherit from orangu.
	Environment []string
	// Input, when set, is its standard input.
	Input *os.File
	// Errors, when set, receives its standard error.
	Errors io.Writer
}

// Line returns the arguments that run a command line in a shell. It does not use a login shell, whose profile could
// export the keys again.
func Line(line string) []string {
	if _, err := exec.LookPath("bash"); err != nil {
		return []string{"sh", "-c", line}
	}
	return []string{"bash", "-c", line}
}

// Run runs the command and writes its output to out, along with its standard error unless Errors is set. Its children
// are killed when it ends.
func (c Command) Run(ctx context.Context, out io.Writer) error {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Limit, fmt.Errorf("it was stopped at the limit of %s", c.Limit))
	defer cancel()
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Stdout, cmd.Stderr = out, out
	if c.Input != nil {
		cmd.Stdin = c.Input
	}
	if c.Errors != nil {
		cmd.Stderr = c.Errors
	}
	cmd.Env = slices.Clone(c.Environment)
	cmd.Env = slices.DeleteFunc(cmd.Environ(), c.containsKey)
	// In a new session, the command has no terminal to read from, and its children can be killed as one process group.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = 200 * time.Millisecond
	if err := cmd.Start(); err != nil {
		return err
	}
	release, err := watch(cmd.Process.Pid)
	if err != nil {
		cancel()
	}
	waitErr := cmd.Wait()
	release()
	switch {
	case err != nil:
		return err
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(waitErr, exec.ErrWaitDelay):
		return nil // the command succeeded, but a child kept its output open
	}
	return waitErr
}

// containsKey reports whether an entry of the environment is a key, by its name or by its value.
func (c Command) containsKey(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return secrets.IsVariable(name) ||
		slices.ContainsFunc(c.Keys, func(key string) bool { return strings.Contains(entry, key) })
}

// watch kills a process group when release is called or orangu dies, even by SIGKILL. It starts a shell that waits on a
// pipe, which closes in either case.
func watch(group int) (release func(), err error) {
	kill := func() { _ = syscall.Kill(-group, syscall.SIGKILL) }
	watcher := exec.Command("/bin/sh", "-c", fmt.Sprintf("read -r _; kill -s KILL -- -%d", group))
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	watcher.Env = []string{"PATH=" + os.Getenv("PATH")}
	pipe, err := watcher.StdinPipe()
	if err == nil {
		err = watcher.Start()
	}
	if err != nil {
		return kill, err
	}
	return func() {
		_ = pipe.Close()
		_ = watcher.Wait() // it fails if the group has ended already
	}, nil
}

// Excerpt keeps the start and the end of what is written to it.
type Excerpt struct {
	// Limit is how many bytes it keeps.
	Limit      int
	head, tail []byte
	total      int
}

func (e *Excerpt) Write(data []byte) (int, error) {
	room := min(e.Limit/2-len(e.head), len(data))
	e.total += len(data)
	e.head = append(e.head, data[:room]...)
	e.tail = append(e.tail, data[room:]...)
	e.tail = e.tail[max(len(e.tail)-e.Limit/2, 0):]
	return len(data), nil
}

func (e *Excerpt) String() string {
	if left := e.total - len(e.head) - len(e.tail); left > 0 {
		return fmt.Sprintf("%s\n[%d bytes are left out here]\n%s", e.head, left, e.tail)
	}
	return string(e.head) + string(e.tail)
}

// PlainExcerpt returns the start and the end of a program's output, in about limit bytes and without its styling.
func PlainExcerpt(output string, limit int) string {
	excerpt := Excerpt{Limit: limit}
	fmt.Fprintln(&excerpt, Plain(output))
	return strings.ToValidUTF8(strings.TrimSpace(excerpt.String()), "")
}

// Plain returns a program's output without its colours, and without what it has overwritten.
func Plain(output string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(output)) {
		lines = append(lines, safe.Unstyled(line))
	}
	return strings.Join(lines, "\n")
}
