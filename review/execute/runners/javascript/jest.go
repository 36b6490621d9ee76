package javascript

import (
	"context"
	_ "embed"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/nodejs"
)

const jestName = "Jest"

var jest = &framework{
	name: jestName, module: "@jest/globals", dependency: "jest", settings: regexp.MustCompile(`^jest\..*config\.`),
	recognise: inJest, run: runJest,
	command: func(how script, file string) []string {
		if len(how.nodeOptions) > 0 {
			return slices.Concat([]string{"node"}, how.nodeOptions, []string{"node_modules/jest/bin/jest.js", file}, how.options)
		}
		return slices.Concat([]string{"npx", "jest", file}, how.options)
	},
}

// These Jest options decide which tests run and how, so they are copied from the project's script. Other options are
// about reports, coverage and watching, and are dropped.
const (
	jestValued = "--config -c --rootDir --roots --env --testEnvironment --preset --testTimeout --testMatch --testRegex " +
		"--testPathIgnorePatterns --selectProjects --ignoreProjects --projects --setupFiles --setupFilesAfterEnv " +
		"--testNamePattern -t --maxWorkers -w"
	jestSwitches = "--runInBand -i --clearMocks --resetMocks --restoreMocks --resetModules --injectGlobals"
)

func inJest(words []string) (script, bool) {
	before, args, isFound := around(words, "jest", "jest.js")
	return script{nodeOptions: nodeOptionsIn(before), options: pick(args, jestValued, jestSwitches)}, isFound
}

//go:embed jest.mjs
var jestLauncher []byte

func runJest(ctx context.Context, in *execute.Workspace, project *nodejs.Project, tests batch) (execute.Outcome, error) {
	launcher, err := writeModule(in, jestLauncher)
	if err != nil {
		return nil, err
	}
	installed := project.Find(path.Join(tests.folder, nodejs.ManifestName), "jest")
	args := slices.Concat(tests.script.nodeOptions, []string{launcher, installed})
	// File patterns only filter the files that the project's settings include. They go before the options, since an
	// option that takes many values would swallow them.
	for _, file := range tests.files {
		args = append(args, regexp.QuoteMeta(filepath.Join(in.Dir, file))+"$")
	}
	args = slices.Concat(args, tests.script.options, []string{
		"--ci", "--passWithNoTests", "--coverage=false", "--bail=0", "--watchman=false", "--forceExit",
		"--reporters=default", "--testLocationInResults", "--json", "--outputFile=" + filepath.Join(in.Scratch, reportName),
	})
	printed, err := tests.start(ctx, in, project, args...)
	if err != nil {
		return nil, err
	}
	return outcomeOf(in, tests, printed), nil
}
