package tests

// This file tells a change that affects no test from a project whose tests have no runner, such as Mocha's or RSpec's.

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

// unserved reports each changed language in which the project has tests, but none that a runner takes.
func (b *bench) unserved(ctx context.Context, runners []execute.Runner) (coverage []check.Coverage, _ error) {
	samples, err := b.testsBesideUntested(ctx)
	if err != nil || len(samples) == 0 {
		return nil, err
	}
	// The runners are asked as if these tests had changed.
	probe, err := b.machine.Open(ctx, b.stage, b.whole.Head, slices.Concat(slices.Collect(maps.Values(samples))...))
	if err != nil {
		return nil, err
	}
	for _, runner := range runners {
		affected, err := runner.Affected(ctx, probe)
		if err != nil {
			// It has already said why, if the change concerns it.
			return nil, ctx.Err()
		}
		for file, units := range affected {
			if len(units) > 0 && runner.Serves(file) {
				delete(samples, path.Ext(file))
			}
		}
	}
	for _, extension := range slices.Sorted(maps.Keys(samples)) {
		sentence := fmt.Sprintf("No built-in runner takes tests such as %s. Name their command as junit_command in policy.", quoted(samples[extension][0]))
		coverage = append(coverage, check.Coverage{Unavailable: sentence})
	}
	return coverage, nil
}

// testsBesideUntested gives some of the project's tests for the extension of each changed source file that affects no unit.
func (b *bench) testsBesideUntested(ctx context.Context) (map[string][]string, error) {
	isUntested := map[string]bool{}
	for _, file := range b.changed {
		if testpath.IsCode(file) && !b.hasUnits[file] {
			isUntested[path.Ext(file)] = true
		}
	}
	if len(isUntested) == 0 {
		return nil, nil
	}
	files, err := b.whole.Head.Files(ctx)
	samples := map[string][]string{}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		extension := path.Ext(file)
		if isUntested[extension] && testpath.IsTest(file) && !testpath.IsFixture(file) {
			samples[extension] = append(samples[extension], file)
		}
	}
	for extension, all := range samples {
		samples[extension] = spread(all)
	}
	return samples, err
}

// spread picks files from all over a list, since its first may all be helpers or browser tests.
func spread(files []string) (some []string) {
	const most = 50
	for chunk := range slices.Chunk(files, len(files)/most+1) {
		some = append(some, chunk[0])
	}
	return some
}
