package sandbox_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/sandbox"
	"github.com/orangu/orangu/internal/sandbox/sandboxtest"
)

func TestRunGivesStatusAndOutput(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		var stdout, stderr strings.Builder
		job := sandbox.Job{Args: []string{"sh", "-c", "echo out; echo err >/dev/stderr; exit 127"}, Stdout: &stdout, Stderr: &stderr}
		result, err := box.Run(t.Context(), job)
		if err != nil || result != (sandbox.Result{Status: 127}) || stdout.String() != "out\n" || stderr.String() != "err\n" {
			t.Errorf("got %+v, %v, %q and %q", result, err, &stdout, &stderr)
		}
		if _, err := box.Run(t.Context(), sandbox.Job{Args: []string{"no-such-program"}}); !errors.Is(err, sandbox.ErrNotFound) {
			t.Errorf("a missing program gave %v", err)
		}
	})
}
