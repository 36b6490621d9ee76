package cargo_test

import (
	"testing"

	"github.com/orangu/orangu/review/check/tests/teststest"
	"github.com/orangu/orangu/review/execute/runners/cargo"
)

func TestChanges(t *testing.T) { teststest.Run(t, cargo.Runner, "", "testdata/*.txtar") }

func TestInEachSandbox(t *testing.T) {
	teststest.RunInEach(t, cargo.Runner, "", "testdata/new-tests.txtar")
}
