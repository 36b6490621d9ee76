package golang_test

import (
	"testing"

	"github.com/orangu/orangu/internal/sandbox/sandboxtest"
	"github.com/orangu/orangu/review/check/tests/teststest"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/runners/golang"
)

// These share one stage, so that the standard library is compiled once.
func TestRunner(t *testing.T) {
	teststest.UseOwnStage(t)
	t.Run("changes", func(t *testing.T) { teststest.Run(t, golang.Runner, "", "testdata/*.txtar") })
	t.Run("in each sandbox", func(t *testing.T) { teststest.RunInEach(t, golang.Runner, "", "testdata/regression.txtar") })
	t.Run("a focus leaves out the other files", testFocus)
}

func testFocus(t *testing.T) {
	stage, err := execute.OpenStage(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer stage.Close()
	const start = "package shop\nimport \"testing\"\n"
	project := execute.Texts(map[string]string{
		"go.mod": "module shop\n", "a_test.go": start + "func TestA(*testing.T) {}\n", "b_test.go": start + "func TestAB(*testing.T) { panic(0) }\n",
	})
	in, err := execute.NewMachine(sandboxtest.Open(t), "").Open(t.Context(), stage, project, nil)
	if err != nil {
		t.Fatal(err)
	}
	session, err := golang.Runner.Prepare(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	in.Focus = "a_test.go"
	outcome, err := session.Run(t.Context(), in, []execute.Unit{"."})
	if got := outcome["."]; err != nil || got.HasFailure() || len(got.Cases) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}
