// Package analysers brings compilers, type checkers and linters into a review.
//
// Each tool is described by a tool.Tool value, in a package for its language under internal. Package internal/tool
// turns that value into a checker, which runs the tool on copies of the head and the base, and reports the diagnostics
// that the change causes. Package toolbox downloads the tools that are neither linked into orangu nor installed.
//
// No tool may execute or download anything that a change controls, and each has a test with a project that tries to
// make it do so. The exceptions set Executes: they run only under --run, and only in the sandbox.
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

// Group is the name that refers to all the analysers at once in policy.
const Group = tool.Group

// table lists every tool, in the order in which they are listed.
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

// Checkers returns one checker for each tool. Policy can name each by itself, or all of them as "analysers".
func Checkers(on Machine) []check.Checker {
	var checkers []check.Checker
	for _, analyser := range table {
		checkers = append(checkers, analyser.Checker(on))
	}
	return checkers
}
