// Package cli turns command lines into calls, and outcomes into exit codes.
//
// Each subcommand has a file, in which Cobra only fills an options struct. The command then opens the project
// in the folder that -C names, calls one use case, and shows the result. commands.go is the one table of
// subcommands, from which the prompt's slash commands come too.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"syscall"

	"golang.org/x/term"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/cmd/orangu/internal/session"
	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/project"
)

// These are set by the Makefile. The repository is empty unless a runner could fetch the commit from it.
var version, repository, commit string

func programVersion() string {
	if version != "" {
		return version
	}
	// "go install" records the module's version, whereas a plain build records "(devel)".
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "dev"
}

// exitCode is an outcome that has been reported already. Any other error exits with exitCannotRun.
type exitCode int

const (
	exitPassed     exitCode = 0
	exitFailed     exitCode = 1
	exitCannotRun  exitCode = 2
	exitIncomplete exitCode = 3
	exitOutage     exitCode = 4
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// Shown implements session.Verdict.
func (exitCode) Shown() {}

// orNil returns the code as an error, or nil for success.
func (c exitCode) orNil() error {
	if c == exitPassed {
		return nil
	}
	return c
}

func verdictOf(report *review.Report) exitCode {
	switch report.State() {
	case review.Passed:
		return exitPassed
	case review.Failed:
		return exitFailed
	default:
		return exitIncomplete
	}
}

// Main runs the program and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// The first signal lets the command write its report. A second signal kills the process.
	context.AfterFunc(ctx, stop)
	app := &app{in: os.Stdin, out: os.Stdout, log: newLog(os.Stderr)}
	if _, isTerminal := terminalOf(os.Stdout); !isTerminal {
		app.out = &result{file: os.Stdout}
	}
	return app.execute(ctx, os.Args[1:])
}

// result wraps standard output when it is a file or a pipe. It records the first write error, so that a command whose
// output was lost does not exit with success.
type result struct {
	file *os.File
	lost atomic.Pointer[error]
}

func (r *result) Write(data []byte) (int, error) {
	written, err := r.file.Write(data)
	if err != nil {
		r.lost.CompareAndSwap(nil, &err)
	}
	return written, err
}

// app holds the streams and the flags that every command has.
type app struct {
	in      io.Reader
	out     io.Writer
	log     *log
	options project.Options
	// dir is the folder that the command works in, or empty for the current folder.
	dir string
	// theme, when set, overrides the configured theme.
	theme string
	// session is set for a command that the prompt runs.
	session *session.Session
}

// execute runs a command line, reports its error if that is not yet shown, and returns the exit code.
func (a *app) execute(ctx context.Context, args []string) int {
	err := a.run(ctx, args)
	if out, ok := a.out.(*result); ok && err == nil && out.lost.Load() != nil {
		err = *out.lost.Load()
	}
	if err == nil {
		return int(exitPassed)
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if ctx.Err() != nil || errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	for line := range strings.Lines("orangu: " + err.Error()) {
		a.log.println(safe.Line(strings.TrimSuffix(line, "\n")))
	}
	return int(exitCannotRun)
}

// open opens the project that the command is about.
func (a *app) open(ctx context.Context) (*project.Project, error) {
	return project.Open(ctx, a.dir, a.projectOptions())
}

func (a *app) projectOptions() project.Options {
	options := a.options
	options.Version = programVersion()
	options.Pipeline = ci.Runner() != ""
	options.Warn = a.log.warn
	options.Pulling = a.pullProgress()
	options.Indexing = a.counter("Reading the code")
	return options
}

// terminalOf reports whether a reader or a writer is a terminal that can be drawn on.
func terminalOf(stream any) (fd int, ok bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// colourOf reports whether to use colour on a stream. A session's output has a Colour method that decides.
func colourOf(w io.Writer) tty.Colour {
	if output, ok := w.(interface{ Colour() tty.Colour }); ok {
		return output.Colour()
	}
	_, isTerminal := terminalOf(w)
	return tty.Colour(isTerminal && os.Getenv("NO_COLOR") == "")
}
