package sandbox

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
)

// AsOnOldestKernel returns a sandbox that uses only what the oldest kernel that its method accepts would offer.
func (s *Sandbox) AsOnOldestKernel() *Sandbox {
	old := *s
	old.landlockVersion = 0
	if s.method == Landlock {
		old.landlockVersion = landlockSignals
	}
	return &old
}

// HasUnixSockets reports whether a job can make Unix sockets of its own.
func (s *Sandbox) HasUnixSockets() bool {
	return s.method == Bubblewrap || s.landlockVersion >= landlockSockets
}

// SetBubblewrapFolder makes a folder the only one in which bwrap is looked for, until the test ends.
func SetBubblewrapFolder(tb testing.TB, folder string) {
	tb.Helper()
	before := bubblewrapSearchPath
	bubblewrapSearchPath = folder
	tb.Cleanup(func() { bubblewrapSearchPath = before })
}

// OnlyChild returns the ID of the one process that this one has started.
func OnlyChild() (int, error) {
	processes, err := newProcessTable(0).list()
	children := slices.DeleteFunc(processes, func(p process) bool { return p.parent != os.Getpid() })
	if err != nil || len(children) != 1 {
		return 0, errors.Join(err, fmt.Errorf("this process has %d children", len(children)))
	}
	return children[0].id, nil
}
