package golang_test

import (
	"testing"

	"github.com/orangu/orangu/review/check/tests/teststest"
	"github.com/orangu/orangu/review/execute/runners/golang"
)

func TestChanges(t *testing.T) { teststest.Run(t, golang.Runner, "", "testdata/*.txtar") }

func TestInEachSandbox(t *testing.T) {
	teststest.RunInEach(t, golang.Runner, "", "testdata/regression.txtar")
}
