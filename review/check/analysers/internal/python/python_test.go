package python_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/analysers/internal/python"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/analysers/internal/tool/tooltest"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/run"
)

func TestRuff(t *testing.T) { tooltest.Run(t, python.Ruff, "testdata/ruff/*.txtar") }

func TestTy(t *testing.T) { tooltest.Run(t, python.Ty, "testdata/ty/*.txtar") }

func TestTyReadsInstalledPackagesAndRunsNone(t *testing.T) {
	on := tooltest.Machine(t, python.Ty)
	on.Checkout = t.TempDir()
	ran := filepath.Join(on.Checkout, "ran")
	for name, text := range map[string]string{
		".venv/lib/python3.11/site-packages/mailer.py": "def send(to, text): pass\nclass Message: pass\n",
		".venv/lib/python3.11/site-packages/hook.pth":  "import os; open('" + ran + "', 'w')\n",
		".venv/bin/python": "#!/bin/sh\n: > " + ran + "\n",
	} {
		path := filepath.Join(on.Checkout, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", filepath.Join(on.Checkout, ".venv/bin")+":"+os.Getenv("PATH"))
	tooltest.RunOn(t, on, python.Ty, "testdata/installed/*.txtar")
	if _, err := os.Stat(ran); err == nil {
		t.Error("code of the virtual environment has run")
	}
}

func reviewOf(t *testing.T, row tool.Tool, added map[string]string) *review.Report {
	t.Helper()
	driver := run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{row.Checker(tooltest.Machine(t, row))}}
	report, err := driver.Review(t.Context(), run.Job{Change: checktest.Project{After: added}.Change(change.Rules{})})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestAFileAsWindowsSavesItGivesTheSameFindings(t *testing.T) {
	const text = "def f(a): pass\nprint('é', missing)\ntry:\n    f(1, 2)\nexcept TypeError:\n    f()\n"
	for _, row := range []tool.Tool{python.Ruff, python.Ty} {
		clean := checktest.Lines(reviewOf(t, row, map[string]string{"a.py": text}))
		saved := checktest.Lines(reviewOf(t, row, map[string]string{"a.py": "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")}))
		if len(clean) != 1 || !slices.Equal(clean, saved) {
			t.Errorf("%s: got %q for the clean file, and %q", row.Name, clean, saved)
		}
	}
}

func TestASafeFixIsOffered(t *testing.T) {
	report := reviewOf(t, python.Ruff, map[string]string{"a.py": "\uFEFFprint('é', len('a') is 1)\r\n"})
	want := []review.Edit{{Path: "a.py", Line: 1, Old: "print('é', len('a') is 1)\r\n", New: "print('é', len('a') == 1)\r\n"}}
	var got []review.Edit
	for _, finding := range report.Files[0].AllFindings() {
		got = append(got, finding.Fix...)
	}
	for i := range got {
		got[i].Old, got[i].New = strings.TrimPrefix(got[i].Old, "\uFEFF"), strings.TrimPrefix(got[i].New, "\uFEFF")
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAFileThatIsNotUTF8IsNotPassed(t *testing.T) {
	for _, row := range []tool.Tool{python.Ruff, python.Ty} {
		report := reviewOf(t, row, map[string]string{"a.py": "# coding: latin-1\nx = '\xe9'\n", "b.py": "x = 1\n"})
		if len(report.Unavailable) != 1 || report.Unavailable[0].Detail != "a.py. It is not UTF-8 text." {
			t.Errorf("%s: got %q", row.Name, checktest.Lines(report))
		}
	}
}
