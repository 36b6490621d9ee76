// Package custom runs the test command that a project's policy names. The entire project is its one unit.
package custom

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/runners/internal/junit"
)

const (
	everything execute.Unit = "."
	// reportFolder is a subfolder of the workspace's scratch folder.
	reportFolder = "junit"
)

// Runner returns a runner for a shell command that runs at the top of the project. The command must write JUnit XML
// into the folder $JUNIT_DIR. dependencies are folders of the checkout that git does not track, such as "vendor".
func Runner(line string, dependencies []string) execute.Runner {
	c := command{line: line, dependencies: dependencies}
	return execute.Runner{Name: "junit_command", Serves: testpath.IsCode, IsTest: isTest, Affected: affected, Prepare: c.prepare}
}

func isTest(file string) bool { return testpath.IsTest(file) || testpath.IsFixture(file) }

func affected(_ context.Context, head *execute.Workspace) (map[string][]execute.Unit, error) {
	units := map[string][]execute.Unit{}
	for _, file := range head.Changed {
		if !change.IsDocument(file) || isTest(file) {
			units[file] = []execute.Unit{everything}
		}
	}
	return units, nil
}

type command struct {
	line         string
	dependencies []string
}

func (c command) prepare(_ context.Context, head *execute.Workspace) (execute.Session, error) {
	stamp := []string{c.line}
	for _, folder := range c.dependencies {
		info, err := os.Stat(head.Installed(folder))
		if err != nil {
			return execute.Session{}, execute.Missing(fmt.Sprintf(
				"junit_dependencies names %s, which is not installed or is tracked by git. Install the project's dependencies there.", folder))
		}
		stamp = append(stamp, fmt.Sprintf("%s %s", folder, info.ModTime()))
	}
	return execute.Session{Tools: []string{"junit_command"}, Stamp: strings.Join(stamp, "\n"), Run: c.run}, nil
}

func (c command) run(ctx context.Context, in *execute.Workspace, _ []execute.Unit) (execute.Outcome, error) {
	if err := c.copyDependencies(in); err != nil {
		return nil, err
	}
	reports := filepath.Join(in.Scratch, reportFolder)
	if err := os.Mkdir(reports, 0o700); err != nil {
		return nil, err
	}
	printed, err := in.Run(ctx, execute.Command{Args: []string{"sh", "-c", c.line}, Environment: []string{"JUNIT_DIR=" + reports}})
	if err != nil {
		return nil, err
	}
	cases, err := casesIn(in)
	if err != nil {
		return nil, err
	}
	results := execute.Results{Cases: cases, Command: c.line}
	switch output := string(slices.Concat(printed.Stdout, printed.Stderr)); {
	case printed.Status == 0 && len(cases) == 0:
		results.Broken = &execute.Breakage{Output: output + "\nThe command wrote no test results into $JUNIT_DIR.", IsSilent: true}
	case printed.Status != 0 && !slices.ContainsFunc(cases, execute.Case.HasFailed):
		results.Broken = &execute.Breakage{Output: fmt.Sprintf("%s\nThe command ended with status %d.", output, printed.Status)}
	}
	return execute.Outcome{everything: results}, nil
}

// copyDependencies copies the dependency folders instead of linking them. Through a link, an autoloader would load the
// checkout's code instead of the version under test.
func (c command) copyDependencies(in *execute.Workspace) error {
	var err error
	for _, folder := range c.dependencies {
		// Installed returns "" if this version tracks the folder, and so already has its own copy.
		if installed := in.Installed(folder); installed != "" {
			err = errors.Join(err, os.CopyFS(filepath.Join(in.Dir, folder), os.DirFS(installed)))
		}
	}
	return err
}

// casesIn reads every XML file that the command has written.
func casesIn(in *execute.Workspace) (cases []execute.Case, _ error) {
	root, err := os.OpenRoot(in.Scratch)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	err = fs.WalkDir(root.FS(), reportFolder, func(file string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.EqualFold(path.Ext(file), ".xml") {
			return err
		}
		report, err := in.ReadScratch(file)
		if err != nil {
			return err
		}
		tests, err := junit.Read(report)
		for _, test := range tests {
			cases = append(cases, caseOf(in, test))
		}
		return err
	})
	return cases, err
}

func caseOf(in *execute.Workspace, test junit.Test) execute.Case {
	next := execute.Case{Name: strings.TrimSpace(test.Class + " " + test.Name), Declared: test.Name, State: test.State, Output: test.Output}
	if file := in.Relative(test.File); in.Has(file) {
		next.Place = review.Location{Path: file, Line: test.Line}
	}
	return next
}
