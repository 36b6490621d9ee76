// Package cargo runs a project's Rust tests, with its doc tests. A unit is a package's folder.
package cargo

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/rust"
)

// Runner runs `cargo test`.
var Runner = execute.Runner{Name: "cargo test", Serves: execute.ByExtension(".rs"), IsTest: isTest, Selects: selects, Affected: affected, Prepare: prepare}

func isTest(file string) bool {
	name := path.Base(file)
	return strings.Contains("/"+file, "/tests/") || name == "tests.rs" || name == "test.rs" || path.Ext(name) == ".snap"
}

// selects matches the declarations, the attributes and the keys of a manifest by which tests are compiled or left out.
var selects = regexp.MustCompile(`\bmod\s+\w+\s*;|#!?\[.*(?:cfg|test)|^\s*(?:\w*tests?|harness|members|exclude|default|required-features)\s*=`)

func affected(_ context.Context, head *execute.Workspace) (map[string][]execute.Unit, error) {
	packages, units := rust.PackagesIn(head), map[string][]execute.Unit{}
	for _, file := range head.Changed {
		for _, folder := range packages.AffectedBy(file) {
			units[file] = append(units[file], execute.Unit(folder))
		}
	}
	return units, nil
}

func prepare(ctx context.Context, head *execute.Workspace) (execute.Session, error) {
	packages, installed := rust.PackagesIn(head), &rust.Toolchains{}
	var folders, tools []string
	for _, file := range head.Changed {
		folders = append(folders, packages.AffectedBy(file)...)
	}
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		toolchain, err := installed.For(ctx, head, folder)
		if err != nil {
			return execute.Session{}, err
		}
		tools = append(tools, "rust "+toolchain.Version)
	}
	return execute.Session{
		Tools: slices.Compact(slices.Sorted(slices.Values(tools))),
		Run: func(ctx context.Context, in *execute.Workspace, units []execute.Unit) (execute.Outcome, error) {
			return run(ctx, in, installed, units)
		},
	}, nil
}

func run(ctx context.Context, in *execute.Workspace, installed *rust.Toolchains, units []execute.Unit) (execute.Outcome, error) {
	job, packages := rust.Job{Name: "cargo-test", Compile: []string{"test", "--no-run"}}, rust.PackagesIn(in)
	for _, unit := range units {
		if packages.Has(string(unit)) {
			job.Folders = append(job.Folders, string(unit))
		}
	}
	cargo, err := rust.Open(ctx, in, installed, job)
	if err != nil {
		return nil, err
	}
	outcome := execute.Outcome{}
	for _, folder := range job.Folders {
		// Read the source before running anything, since tests may rewrite it.
		source := readSource(in, packages, folder)
		printed, err := cargo.Run(ctx, folder, "cargo", append([]string{"test", "--no-fail-fast", rust.JSON}, packages.Select(folder)...)...)
		if err != nil {
			return nil, err
		}
		results := resultsOf(rust.ReadBuild(in, printed), printed, source)
		results.Command = execute.CommandLine(folder, append([]string{"cargo", "test"}, packages.Select(folder)...)...)
		if len(results.Cases) > 0 || results.Broken != nil {
			outcome[execute.Unit(folder)] = results
		}
	}
	return outcome, cargo.Keep()
}
