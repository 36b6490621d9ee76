package php

import (
	"testing"

	"github.com/orangu/orangu/review/check/analysers/internal/tool/tooltest"
)

func TestChanges(t *testing.T) { tooltest.Run(t, Tool, "testdata/*.txtar") }

func TestNames(t *testing.T) { tooltest.Run(t, Names, "testdata/names/*.txtar") }
