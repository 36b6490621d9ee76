// Package analysers brings compilers, type checkers and linters into a review.
//
// Each is a row of data, in a package for its language under internal. Package internal/tool makes a checker of any
// row: it runs the tool on a copy of the head and of the base, and claims what the change causes. Package toolbox
// fetches the tools that are neither linked nor installed.
//
// No row may execute or fetch anything that a change chooses, and each has a test with a project that tries.
// The exceptions are the rows that say so. They run only under --run, and only in the sandbox.
package analysers

import (
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/analysers/internal/clippy"
	"github.com/orangu/orangu/review/check/analysers/internal/eslint"
	"github.com/orangu/orangu/review/check/analysers/internal/golang"
	"github.com/orangu/orangu/review/check/analysers/internal/java"
	"github.com/orangu/orangu/review/check/analysers/internal/javascript"
	"github.com/orangu/orangu/review/check/analysers/internal/php"
	"github.com/orangu/orangu/review/check/analysers/internal/python"
	"github.com/orangu/orangu/review/check/analysers/internal/ruby"
	"github.com/orangu/orangu/review/check/analysers/internal/shell"
	"github.com/orangu/orangu/review/check/analysers/internal/terraform"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/analysers/internal/workflows"
)

// Machine is what the tools get from the computer that runs the review.
type Machine = tool.Machine

// Group is the name by which policy speaks of all the analysers at once.
const Group = tool.Group

// table holds every tool, in the order in which they are listed.
var table = []tool.Tool{
	golang.Tool,
	python.Ruff,
	python.Ty,
	javascript.Compiler,
	javascript.Oxlint,
	eslint.Tool,
	workflows.Actionlint,
	workflows.Zizmor,
	shell.Tool,
	terraform.Tool,
	ruby.Tool,
	ruby.Names,
	php.Tool,
	php.Names,
	java.Tool,
	clippy.Tool,
}

// Checkers gives one checker for each tool. Policy can name each by itself, or all of them as "analysers".
func Checkers(on Machine) []check.Checker {
	var checkers []check.Checker
	for _, row := range table {
		checkers = append(checkers, row.Checker(on))
	}
	return checkers
}
