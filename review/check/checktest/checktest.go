// Package checktest tests a checker on changes that are written as txtar archives.
//
// An archive's comment says what the case is about, and its files are these:
//
//	-- before/pay.go --   a file as it was; with no after/pay.go, the change deletes it
//	-- after/pay.go --    a file as it is now; with no before/pay.go, the change adds it
//	-- lib/util.go --     a file of the project that the change leaves alone
//	-- renamed --         "old.go new.go" on a line makes one rename of before/old.go and after/new.go
//	-- want --            one line for each finding and for each check that is incomplete
//
// The lines of want are in the report's order. Each may be just a prefix of the actual line:
//
//	pay.go:3-4 security major sql-injection: The query is built from a variable.
//	pay.go:9 code minor: This is never read.
//	pay.go code incomplete checker_error: The checker sql failed
//	change test_suite major: A finding that belongs to no file.
//	tests incomplete timeout: A cross-file checker's own check.
//	ruff unavailable: What a checker left unexamined because its tool is missing.
//
// An empty want says that the checker covers the entire change and finds nothing. The checker runs under
// the real driver and the default policy, beside a reviewer that passes everything.
package checktest

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/run"
)

// Run tests the checker on each archive that matches the pattern, such as "testdata/*.txtar".
func Run(t *testing.T, checker check.Checker, pattern string) {
	t.Helper()
	RunFilled(t, checker, pattern, strings.NewReplacer())
}

// RunFilled is like Run, but first replaces placeholders in the archives.
// Use it for text that must not be committed, such as an API key.
func RunFilled(t *testing.T, checker check.Checker, pattern string, placeholders *strings.Replacer) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no archive matches %s", pattern)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for i, file := range archive.Files {
				archive.Files[i].Data = []byte(placeholders.Replace(string(file.Data)))
			}
			if err := Verify(t.Context(), checker, archive); err != nil {
				t.Error(err)
			}
		})
	}
}

// Verify runs the checker on one archive, and returns an error if the result differs from the archive's want file.
func Verify(ctx context.Context, checker check.Checker, archive *txtar.Archive) error {
	at := slices.IndexFunc(archive.Files, func(file txtar.File) bool { return file.Name == wantName })
	if at < 0 {
		return fmt.Errorf("the archive has no file named %s; an empty one says that nothing is found", wantName)
	}
	var want []string
	for line := range strings.Lines(string(archive.Files[at].Data)) {
		if strings.TrimSpace(line) != "" {
			want = append(want, strings.TrimSpace(line))
		}
	}
	entireChange := Change(archive)
	if len(entireChange.Items) == 0 {
		return fmt.Errorf("the archive changes nothing; put files under %s or %s", beforeFolder, afterFolder)
	}
	checker.OptIn = false
	driver := run.Driver{Reviewer: Approver(), Checkers: []check.Checker{checker}}
	report, err := driver.Review(ctx, run.Job{Change: entireChange})
	if err != nil {
		return err
	}
	got := Lines(report)
	if !slices.EqualFunc(got, want, startsWith) {
		return fmt.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	return nil
}

// startsWith reports whether want is a prefix of got that ends at a word boundary, so "pay.go:1" does
// not match "pay.go:12".
func startsWith(got, want string) bool {
	rest, found := strings.CutPrefix(got, want)
	return found && (rest == "" || strings.ContainsAny(rest[:1], " :.,"))
}

// Approver is a reviewer that covers every file and finds nothing.
func Approver() check.Reviewer {
	approve := func(context.Context, *check.File) (check.Result, error) { return check.Finished(), nil }
	return check.Reviewer{
		Checker:  check.Checker{Name: "approver", Version: 1, File: approve},
		Describe: func() review.Reviewer { return review.Reviewer{Model: "approver", Weights: "none"} },
	}
}

// Lines lists a report's findings and incomplete checks, in the format of a want file.
func Lines(report *review.Report) []string {
	var lines []string
	for _, file := range report.Files {
		for _, check := range file.Checks {
			for _, finding := range check.Findings {
				lines = append(lines, lineOf(file.Path, check.Category, finding))
			}
			if !check.Whole() {
				lines = append(lines, fmt.Sprintf("%s %s incomplete %s: %s", file.Path, check.Category, check.Reason, check.Detail))
			}
		}
		for _, finding := range file.Findings {
			lines = append(lines, lineOf(file.Path, finding.Category, finding))
		}
	}
	for _, check := range report.ChangeChecks {
		for _, finding := range check.Findings {
			lines = append(lines, lineOf("", finding.Category, finding))
		}
		if !check.Finished() {
			lines = append(lines, fmt.Sprintf("%s incomplete %s: %s", check.Checker, check.Reason, check.Detail))
		}
	}
	for _, missing := range report.Unavailable {
		lines = append(lines, fmt.Sprintf("%s unavailable: %s", missing.Checker, missing.Detail))
	}
	return lines
}

func lineOf(path string, category change.Category, finding review.Finding) string {
	place := fmt.Sprintf("%s:%d", path, finding.Line)
	switch {
	case path == "":
		place = "change"
	case finding.EndLine > finding.Line:
		place += fmt.Sprintf("-%d", finding.EndLine)
	}
	kind := strings.TrimSpace(fmt.Sprintf("%s %s %s", category, finding.Severity, finding.Rule))
	return fmt.Sprintf("%s %s: %s", place, kind, finding.Message)
}
