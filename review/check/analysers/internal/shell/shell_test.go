package shell_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/analysers/internal/shell"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/analysers/internal/tool/tooltest"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/run"
)

func TestShellcheck(t *testing.T) { tooltest.Run(t, shell.Tool, "testdata/*.txtar") }

func TestOddFiles(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside.sh")
	if err := os.WriteFile(outside, []byte("private_name=1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	fill := strings.NewReplacer("$BOM", "\uFEFF", "$CR", "\r", "$OUTSIDE", outside, "$LONG", strings.Repeat("true\n", 20_001))
	checktest.RunFilled(t, shell.Tool.Checker(tooltest.Machine(t, shell.Tool)), "testdata/filled/*.txtar", fill)
}

// reviewCommand reviews a change that adds an executable with no ending.
func reviewCommand(t *testing.T, on tool.Machine, text string) []string {
	t.Helper()
	command := change.Side{Path: "bin/deploy", Kind: change.Executable}
	whole := checktest.Project{After: map[string]string{command.Path: text}}.Change(change.Rules{})
	whole.Items = change.Rules{}.Plan([]change.Entry{{New: command}})
	whole.Files = func(context.Context) (map[string]change.Side, error) {
		return map[string]change.Side{command.Path: command}, nil
	}
	driver := run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{shell.Tool.Checker(on)}}
	report, err := driver.Review(t.Context(), run.Job{Change: whole})
	if err != nil {
		t.Fatal(err)
	}
	return checktest.Lines(report)
}

func TestACommandIsAScriptByItsFirstLine(t *testing.T) {
	const script, other = "#!/usr/bin/env bash\n$name=1\n", "#!/usr/bin/env perl\n$name=1\n"
	got := reviewCommand(t, tooltest.Machine(t, shell.Tool), script)
	if !slices.ContainsFunc(got, func(line string) bool { return strings.HasPrefix(line, "bin/deploy:2 code major") }) {
		t.Errorf("a script: got %q", got)
	}

	t.Setenv("PATH", t.TempDir())
	if got := reviewCommand(t, tool.Machine{}, other); len(got) > 0 {
		t.Errorf("another language, with no shellcheck: got %q", got)
	}
	if got := reviewCommand(t, tool.Machine{}, script); len(got) != 1 || !strings.HasPrefix(got[0], "shellcheck unavailable") {
		t.Errorf("a script, with no shellcheck: got %q", got)
	}
}
