package javascript_test

import (
	"testing"

	"github.com/orangu/orangu/review/check/tests/teststest"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/nodejs/nodejstest"
	"github.com/orangu/orangu/review/execute/runners/javascript"
)

var runners = map[string]execute.Runner{"vitest": javascript.Vitest, "jest": javascript.Jest, "node": javascript.Node}

func TestChanges(t *testing.T) {
	for name, runner := range runners {
		t.Run(name, func(t *testing.T) { teststest.Run(t, runner, nodejstest.Checkout(t), "testdata/"+name+"/*.txtar") })
	}
}

func TestTheCopysCodeRunsInEachSandbox(t *testing.T) {
	for name, runner := range runners {
		t.Run(name, func(t *testing.T) {
			teststest.RunInEach(t, runner, nodejstest.Checkout(t), "testdata/workspace-"+name+".txtar")
		})
	}
}
