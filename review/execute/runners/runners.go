// Package runners lists the test runners. Each is an [execute.Runner], defined in a subpackage.
package runners

import (
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/runners/cargo"
	"github.com/orangu/orangu/review/execute/runners/golang"
	"github.com/orangu/orangu/review/execute/runners/javascript"
	"github.com/orangu/orangu/review/execute/runners/maven"
	"github.com/orangu/orangu/review/execute/runners/python"
)

// All returns the runners, in the order in which they run.
func All() []execute.Runner {
	return []execute.Runner{
		golang.Runner,
		python.Pytest,
		python.Unittest,
		javascript.Vitest,
		javascript.Jest,
		javascript.Node,
		cargo.Runner,
		maven.Runner,
	}
}
