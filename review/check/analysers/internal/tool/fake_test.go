package tool

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/run"
)

var marked = regexp.MustCompile(`(bad|odd|loose|style)\((\w*)\)`)

// lint is a linked tool for the files *.x. It reports each bad(WORD) and the like, unless the line says nolint or
// lint.conf has the word. It gives up on a file that says garbled.
var lint = Tool{
	Name: "lint", Version: 1, For: "X", Finds: map[change.Category]string{change.Code: "bad words"},
	Serves: Named("*.x"), Settings: Named("lint.conf"), Suppression: regexp.MustCompile(`nolint`), Run: runLint,
	Kinds: []Kind{
		{Effect: Blocks, Codes: []string{"bad"}},
		{Effect: BlocksUnlessHabit, Codes: []string{"odd"}},
		{Effect: Advises, Codes: []string{"loose"}},
	},
}

func runLint(_ context.Context, in *Workspace) (Output, error) {
	output := Output{Unread: map[string]string{}}
	allowed, _ := in.Read("lint.conf")
	for _, path := range in.Targets {
		content, err := in.Read(path)
		if err != nil {
			return Output{}, err
		}
		if strings.Contains(string(content), "garbled") {
			output.Unread[path] = "It is garbled"
			continue
		}
		for i, line := range strings.Split(string(content), "\n") {
			match := marked.FindStringSubmatch(line)
			if match != nil && !strings.Contains(line, "nolint") && !strings.Contains(string(allowed), match[2]) {
				output.Diagnostics = append(output.Diagnostics, Diagnostic{Path: in.Dir + "/" + path, Line: i + 1, Code: match[1], Message: match[2]})
			}
		}
	}
	return output, nil
}

type texts = map[string]string

func reviewChange(t *testing.T, checker check.Checker, whole check.Change, cache run.Cache) *review.Report {
	t.Helper()
	driver := run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{checker}, Cache: cache}
	report, err := driver.Review(t.Context(), run.Job{Change: whole})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func changeOf(before, after texts) check.Change {
	return checktest.Project{Before: before, After: after}.Change(change.Rules{})
}

func wantLines(t *testing.T, report *review.Report, want ...string) {
	t.Helper()
	got := checktest.Lines(report)
	if len(got) != len(want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	for i := range got {
		if !strings.HasPrefix(got[i], want[i]) {
			t.Errorf("got %q, want %q", got[i], want[i])
		}
	}
}
