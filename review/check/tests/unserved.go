package tests

// This file distinguishes a change that affects no test from a project whose tests have no built-in runner, such as
// Mocha or RSpec.

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/execute"
)

// unserved reports each changed language in which the project has tests, but none that a runner can run.
func (b *bench) unserved(ctx context.Context, runners []execute.Runner) (coverage []check.Coverage, _ error) {
	samples, err := b.testsBesideUntested(ctx)
	if err != nil || len(samples) == 0 {
		return nil, err
	}
	// The runners are asked as if these tests had changed.
	probe, err := b.machine.Open(ctx, b.stage, b.entireChange.Head, slices.Concat(slices.Collect(maps.Values(samples))...))
	if err != nil {
		return nil, err
	}
	for _, runner := range runners {
		affected, err := runner.Affected(ctx, probe)
		if err != nil {
			return []check.Coverage{coverageOfFailure(ctx, runner, err)}, nil
		}
		for file, units := range affected {
			if len(units) > 0 && runner.Serves(file) {
				delete(samples, languageOf(file))
			}
		}
	}
	for _, language := range slices.Sorted(maps.Keys(samples)) {
		sentence := fmt.Sprintf("No built-in runner takes tests such as %s. Name their command as junit_command in policy.", quoted(samples[language][0]))
		coverage = append(coverage, check.Coverage{Unavailable: sentence})
	}
	return coverage, nil
}

// testsBesideUntested returns a sample of the project's test files by language, for each language with a changed source
// file that affects no unit.
func (b *bench) testsBesideUntested(ctx context.Context) (map[string][]string, error) {
	isUntested := map[string]bool{}
	for _, file := range b.changed {
		// Shell scripts occur in projects of every language, including in test folders, and do not imply a shell test suite.
		if testpath.IsCode(file) && path.Ext(file) != ".sh" && !b.hasUnits[file] {
			isUntested[languageOf(file)] = true
		}
	}
	if len(isUntested) == 0 {
		return nil, nil
	}
	files, err := b.entireChange.Head.Files(ctx)
	if err != nil {
		return nil, err
	}
	samples := map[string][]string{}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		language := languageOf(file)
		if isUntested[language] && testpath.IsTest(file) && !testpath.IsFixture(file) {
			samples[language] = append(samples[language], file)
		}
	}
	for language, all := range samples {
		samples[language] = spread(all)
	}
	return samples, nil
}

// languageOf maps the extensions of files that may test each other to one extension, such as .ts to .js.
func languageOf(file string) string {
	switch extension := path.Ext(file); extension {
	case ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".vue", ".svelte":
		return ".js"
	case ".h", ".cc", ".cpp":
		return ".c"
	case ".erb":
		return ".rb"
	default:
		return extension
	}
}

// spread samples files evenly across a list, since the first ones may all be helpers or browser tests.
func spread(files []string) (some []string) {
	const most = 50
	for chunk := range slices.Chunk(files, len(files)/most+1) {
		some = append(some, chunk[0])
	}
	return some
}
