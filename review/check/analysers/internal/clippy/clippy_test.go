package clippy

import (
	"testing"

	"github.com/orangu/orangu/review/check/analysers/internal/tool/tooltest"
)

func TestChanges(t *testing.T) { tooltest.Run(t, Tool, "testdata/*.txtar") }
