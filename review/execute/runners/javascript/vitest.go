package javascript

import (
	"context"
	_ "embed"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/nodejs"
)

const vitestName = "Vitest"

var vitest = &framework{
	name: vitestName, module: "vitest", dependency: "vitest", settings: regexp.MustCompile(`^vite(?:st)?\..*config\.`),
	recognise: inVitest, run: runVitest,
	command: func(how script, file string) []string {
		return slices.Concat([]string{"npx", "vitest", "run", file}, how.options)
	},
}

// These Vitest options decide which tests run and how, so they are copied from the project's script. Other options are
// about reports, coverage, types and watching, and are dropped.
const (
	vitestValued = "--config -c --root -r --dir --project --workspace --environment --mode --pool --exclude " +
		"--testTimeout --test-timeout --hookTimeout --retry --testNamePattern -t --maxWorkers --configLoader"
	vitestSwitches = "--globals --dom --isolate --no-isolate --no-threads --fileParallelism --no-file-parallelism --allowOnly " +
		"--dangerouslyIgnoreUnhandledErrors"
)

func inVitest(words []string) (script, bool) {
	before, args, isFound := around(words, "vitest", "vitest.mjs")
	isOtherCommand := slices.Contains(args, "bench") || slices.Contains(args, "typecheck")
	return script{nodeOptions: nodeOptionsIn(before), options: pick(args, vitestValued, vitestSwitches)}, isFound && !isOtherCommand
}

//go:embed vitest.mjs
var vitestHook []byte

func runVitest(ctx context.Context, in *execute.Workspace, project *nodejs.Project, tests batch) (execute.Outcome, error) {
	hook, err := writeModule(in, vitestHook)
	if err != nil {
		return nil, err
	}
	installed := project.Find(path.Join(tests.folder, nodejs.ManifestName), "vitest")
	args := slices.Concat(tests.script.nodeOptions, []string{filepath.Join(installed, "vitest.mjs"), "run"})
	// File arguments only filter the files that the project's settings include.
	for _, file := range tests.files {
		args = append(args, filepath.Join(in.Dir, file))
	}
	args = slices.Concat(args, tests.script.options, []string{
		"--passWithNoTests", "--coverage.enabled=false", "--bail=0",
		"--reporter=" + hook, "--reporter=dot", "--reporter=json", "--outputFile=" + filepath.Join(in.Scratch, reportName),
	})
	if semver.Compare("v"+nodejs.ManifestIn(installed).Version, "v3.1.0") >= 0 {
		args = append(args, "--includeTaskLocation")
	}
	printed, err := tests.start(ctx, in, project, args...)
	if err != nil {
		return nil, err
	}
	return outcomeOf(in, tests, printed), nil
}
