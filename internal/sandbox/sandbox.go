// Package sandbox runs untrusted programs. A job sees the system's programs and the paths that it is given, and nothing
// else of the machine: no other files, no environment, no network and no other processes. (Landlock hides only the
// contents of other files: a job can still learn their names, sizes and times.)
//
// Three processes take part in a run. The last two are this same executable, started again and taken over by init in
// helper.go.
//
//   - The caller (run.go) turns the job into a plan, and copies the job's output.
//   - The supervisor (supervisor.go) stays outside the sandbox. It enforces the limits, and when the job or the caller
//     ends, it kills what is left and cleans up. It is a process of its own so that it can do so after the caller
//     has been killed. On Linux it also carries out the few system calls that need a decision (broker_linux.go).
//   - The launcher (launcher.go) confines itself, and then becomes the job's program.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// Method is a way to confine a job.
type Method string

// The methods. The first two are for Linux, and the last is for macOS.
const (
	Bubblewrap Method = "bubblewrap" // namespaces, with seccomp
	Landlock   Method = "landlock"   // Landlock with seccomp, for where namespaces are refused
	Seatbelt   Method = "seatbelt"   // sandbox-exec
)

// probeTime bounds the trial run that shows whether a method works.
const probeTime = 30 * time.Second

// Sandbox runs jobs by one method. It is safe for concurrent use.
type Sandbox struct {
	method          Method
	tool            string // the absolute path of bwrap or sandbox-exec
	landlockVersion int
}

// Methods lists this operating system's methods, strongest first. Some may not work on this machine.
func Methods() []Method {
	return slices.Clone(methods)
}

// Open returns a sandbox that uses the first method that works here. If none does, the error says what each one needs.
func Open(ctx context.Context) (*Sandbox, error) {
	var failures []error
	for _, method := range methods {
		sandbox, err := OpenWith(ctx, method)
		if err == nil {
			return sandbox, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		failures = append(failures, err)
	}
	return nil, fmt.Errorf("no sandbox works on this machine:\n%w", errors.Join(failures...))
}

// OpenWith returns a sandbox that uses the given method, after checking that a trial job runs in it.
func OpenWith(ctx context.Context, method Method) (*Sandbox, error) {
	if !slices.Contains(methods, method) {
		return nil, fmt.Errorf("%s has no sandbox method %q", runtime.GOOS, method)
	}
	sandbox := &Sandbox{method: method, landlockVersion: landlockVersion()}
	if err := sandbox.probe(ctx); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("%s: %w. %s", method, err, requirements[method])
	}
	return sandbox, nil
}

func (s *Sandbox) probe(ctx context.Context) error {
	tool, err := findTool(s.method)
	if err != nil {
		return err
	}
	s.tool = tool
	hidden, err := os.CreateTemp("", "orangu-probe-")
	if err != nil {
		return err
	}
	defer os.Remove(hidden.Name()) //nolint:errcheck // an empty file that stays does no harm
	defer hidden.Close()
	path, err := filepath.Abs(hidden.Name())
	if err != nil {
		return err
	}
	result, err := s.Run(ctx, Job{Args: []string{"/bin/sh", "-c", probeScript, "sh", path}, Limits: Limits{Time: probeTime}})
	switch {
	case err != nil:
		return err
	case result.Status == probeUnconfined:
		return fmt.Errorf("a trial job could read %s, which it was not given", path)
	case result.Status != 0:
		return fmt.Errorf("a trial job failed with status %d", result.Status)
	}
	return nil
}

// probeScript succeeds only if the caller, the supervisor, the launcher and, where it is used, the broker all work. It
// exits with probeUnconfined if it can read the file that is its argument.
const (
	probeScript     = `(: < "$1") && exit 99; : > "$TMPDIR/probe" && chmod 600 "$TMPDIR/probe"`
	probeUnconfined = 99
)

// Method tells how jobs are confined.
func (s *Sandbox) Method() Method {
	return s.method
}

// HasLoopback reports whether a job has a loopback interface of its own. Without one it cannot use IP sockets at all,
// since the only loopback would be the host's.
func (s *Sandbox) HasLoopback() bool {
	return s.method == Bubblewrap
}
