package workflows_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/analysers/internal/tool/tooltest"
	"github.com/orangu/orangu/review/check/analysers/internal/workflows"
	"github.com/orangu/orangu/review/check/checktest"
)

func TestActionlint(t *testing.T) {
	tooltest.Run(t, workflows.Actionlint, "testdata/actionlint/*.txtar")
}

func TestZizmor(t *testing.T) { tooltest.Run(t, workflows.Zizmor, "testdata/zizmor/*.txtar") }

func TestFilesSavedOnWindowsGiveTheSameResult(t *testing.T) {
	for _, row := range []tool.Tool{workflows.Actionlint, workflows.Zizmor} {
		windows := strings.NewReplacer("$BOM", "\uFEFF", "$CR", "\r")
		checktest.RunFilled(t, row.Checker(tooltest.Machine(t, row)), "testdata/"+row.Name+"-windows.txtar", windows)
	}
}

func TestActionlintReadsNoCalleeOutsideTheProject(t *testing.T) {
	outside := t.TempDir()
	for name, text := range map[string]string{
		"action.yml":   "name: x\ninputs: {private: {required: true}}\nruns: {using: composite, steps: []}\n",
		"reusable.yml": "on: {workflow_call: {inputs: {private: {required: true, type: string}}}}\n",
	} {
		if err := os.WriteFile(filepath.Join(outside, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	fill := strings.NewReplacer("$OUTSIDE", "."+strings.Repeat("/..", 20)+outside)
	checktest.RunFilled(t, workflows.Actionlint.Checker(tool.Machine{}), "testdata/outside.txtar", fill)
}

func TestActionlintRefusesWhatWouldExhaustIt(t *testing.T) {
	var aliases strings.Builder
	for i := range 70 {
		fmt.Fprintf(&aliases, "&a%d [*a%d, *a%[2]d], ", i+1, i)
	}
	fill := strings.NewReplacer("$ALIASES", aliases.String(), "$BRACKETS", strings.Repeat("(", 500_000))
	checktest.RunFilled(t, workflows.Actionlint.Checker(tool.Machine{}), "testdata/exhausting.txtar", fill)
}
