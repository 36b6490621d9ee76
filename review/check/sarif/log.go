package sarif

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/orangu/orangu/internal/safe"
)

const (
	// MaxBytes is the size of the largest log that should be read.
	MaxBytes = 128 << 20

	maxTextBytes = 1000
)

// Log is one SARIF file, in which every run has finished.
type Log struct {
	path string
	runs []toolRun
}

// toolRun is what one linter reported.
type toolRun struct {
	// results are those that are still open, by the log's own account.
	results []Result
	// paths are all the paths that the run mentions. Together they reveal where the linter was started.
	paths []string
	// stopped is why the linter left code unchecked, though its log does not call that a failure.
	stopped string
}

func (l *Log) name() string { return filepath.Base(l.path) }

// Parse reads the text of the log that lies at path.
func Parse(path, text string) (*Log, error) {
	report, err := decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not SARIF 2.1.0: %s", path, plain(err.Error()))
	}
	if len(report.Runs) == 0 {
		return nil, fmt.Errorf("%s has no runs, so no linter has looked at the code", path)
	}
	log := &Log{path: path}
	for _, run := range report.Runs {
		read, err := readRun(run)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		log.runs = append(log.runs, read)
	}
	return log, nil
}

func decode(text string) (*sarif.Report, error) {
	var report sarif.Report
	if err := json.Unmarshal([]byte(text), &report); err != nil {
		return nil, err
	}
	if report.Version != "2.1.0" {
		return nil, fmt.Errorf("its version is %q", report.Version)
	}
	return &report, nil
}

func readRun(run *sarif.Run) (toolRun, error) {
	if err := requireFinished(run); err != nil {
		return toolRun{}, err
	}
	var read toolRun
	tool := newTool(run)
	for _, artifact := range run.Artifacts {
		file, _ := tool.pathsOf(value(artifact).Location, tool.sharedFolder)
		read.paths = append(read.paths, file)
	}
	for _, reported := range run.Results {
		if reported == nil {
			return toolRun{}, errors.New("a result is null")
		}
		if !isStillOpen(reported) {
			continue
		}
		claim, err := tool.claim(reported)
		if err != nil {
			return toolRun{}, err
		}
		// golangci-lint runs no linter on a package that does not compile, and says so only by this result.
		if claim.Rule == Name+"/golangci-lint/typecheck" {
			read.stopped = claim.Message
		}
		for _, found := range tool.atEachLocation(reported, claim) {
			read.results = append(read.results, found)
			read.paths = append(read.paths, found.Logged)
		}
	}
	return read, nil
}

func requireFinished(run *sarif.Run) error {
	if run == nil || run.Tool == nil || run.Tool.Driver == nil {
		return errors.New("a run names no tool")
	}
	tool := plain(value(run.Tool.Driver.Name))
	for _, invocation := range run.Invocations {
		if why, failed := failure(value(invocation)); failed {
			return fmt.Errorf("%s did not finish (%s); fix that and run it again", tool, why)
		}
	}
	// An empty list says that nothing was found. No list says that the tool did not get that far.
	if run.Results == nil {
		return fmt.Errorf("%s gave no list of results, so it did not finish", tool)
	}
	if len(value(run.ExternalPropertyFileReferences).Results) > 0 {
		return fmt.Errorf("%s keeps results in other files; have it write one file", tool)
	}
	return nil
}

// failure follows the standard, by which a notification of level error also means that the run failed.
func failure(invocation sarif.Invocation) (why string, failed bool) {
	for _, notice := range slices.Concat(invocation.ToolExecutionNotifications, invocation.ToolConfigurationNotifications) {
		if notice != nil && notice.Level == "error" {
			return plain(value(value(notice.Message).Text)), true
		}
	}
	succeeded := invocation.ExecutionSuccessful
	return "executionSuccessful is false", succeeded != nil && !*succeeded
}

// plain makes a log's text one short line that cannot act on a terminal.
func plain(text string) string { return safe.Clip(safe.Flat(text), maxTextBytes) }

// value reads an optional property, as nearly all of SARIF's are.
func value[T any](optional *T) T {
	if optional == nil {
		var zero T
		return zero
	}
	return *optional
}

// element returns the item that an index in a log refers to, or the zero value.
func element[T any](list []*T, index int) T {
	if index < 0 || index >= len(list) {
		return value[T](nil)
	}
	return value(list[index])
}
