package javascript

import (
	"context"
	_ "embed"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/nodejs"
)

const nodeName = "node:test"

var nodeTest = &framework{
	name: nodeName, module: "node:test", recognise: inNode, run: runNode,
	command: func(how script, file string) []string {
		return slices.Concat([]string{"node"}, how.nodeOptions, []string{"--test", file})
	},
}

// nodeValued are the options of Node whose value may be the next word.
var nodeValued = strings.Fields(`--import --require -r --loader --experimental-loader --conditions -C --env-file --env-file-if-exists
	--disable-warning --test-concurrency --test-timeout --test-name-pattern --test-skip-pattern --test-global-setup --test-isolation
	--test-reporter --test-reporter-destination --test-shard --test-coverage-include --test-coverage-exclude --tsconfig`)

// nodeDropped are prefixes of the options to drop: those about reports, coverage and watching, and those that would
// hide a failure.
var nodeDropped = strings.Fields("--test-reporter --test-coverage --experimental-test-coverage --test-shard --test-update --watch --inspect --tsconfig")

// nodeDefaults are the files that Node runs if it is given none.
var nodeDefaults = []string{"**/test/**", "**/test.*", "**/test-*", "**/*[._-]test.*"}

func inNode(words []string) (found script, _ bool) {
	_, args, isNode := around(words, "node", "tsx")
	if !isNode || !slices.Contains(args, "--test") {
		return script{}, false
	}
	if filepath.Base(words[len(words)-len(args)-1]) == "tsx" {
		found.nodeOptions = []string{"--import=tsx"}
	}
	for ; len(args) > 0; args = args[1:] {
		arg := args[0]
		if slices.Contains(nodeValued, arg) && len(args) > 1 {
			args = args[1:]
			arg = strings.NewReplacer("-r", "--require", "-C", "--conditions").Replace(arg[:2]) + arg[2:] + "=" + args[0]
		}
		switch {
		case !strings.HasPrefix(arg, "-"):
			found.patterns = append(found.patterns, arg)
		case arg == "--test", arg == "--", slices.ContainsFunc(nodeDropped, func(start string) bool { return strings.HasPrefix(arg, start) }):
		default:
			found.nodeOptions = append(found.nodeOptions, arg)
		}
	}
	if len(found.patterns) == 0 {
		found.patterns = nodeDefaults
	}
	return found, true
}

//go:embed node.mjs
var nodeDriver []byte

func runNode(ctx context.Context, in *execute.Workspace, project *nodejs.Project, tests batch) (execute.Outcome, error) {
	driver, err := writeModule(in, nodeDriver)
	if err != nil {
		return nil, err
	}
	options := tests.script.nodeOptions
	args := append([]string{driver, filepath.Join(in.Scratch, reportName), strconv.Itoa(len(options))}, options...)
	for _, file := range tests.files {
		args = append(args, relativeTo(tests.folder, file))
	}
	printed, err := tests.start(ctx, in, project, args...)
	if err != nil {
		return nil, err
	}
	return outcomeOf(in, tests, printed), nil
}
