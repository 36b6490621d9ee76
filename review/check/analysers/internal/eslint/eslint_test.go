package eslint_test

import (
	"testing"

	"github.com/orangu/orangu/review/check/analysers/internal/eslint"
	"github.com/orangu/orangu/review/check/analysers/internal/tool/tooltest"
	"github.com/orangu/orangu/review/execute/nodejs/nodejstest"
)

func TestChanges(t *testing.T) {
	on := tooltest.Machine(t, eslint.Tool)
	on.Sandbox.Checkout = nodejstest.Checkout(t)
	tooltest.RunOn(t, on, eslint.Tool, "testdata/*.txtar")
}
