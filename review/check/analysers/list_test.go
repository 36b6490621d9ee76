package analysers

import (
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/analysers/toolbox"
	"github.com/orangu/orangu/review/check/analysers/toolbox/toolboxtest"
)

// eachKind has a row for each way of having a tool.
var eachKind = []tool.Tool{
	{Name: "fetched", Program: tool.Program{Package: &toolbox.Oxlint}},
	{Name: "foreign", Program: tool.Program{Package: &toolbox.Package{Name: "foreign", Version: "1"}}},
	{Name: "installed", Program: tool.Program{Command: "git", VersionArgs: []string{"--version"}}},
	{Name: "missing", Program: tool.Program{Command: "no-such-program", Install: "Ask for it."}},
	{Name: "linked", Program: tool.Program{Linked: []tool.Module{{Name: "library"}}}},
}

func TestTheStateOfEachKindOfTool(t *testing.T) {
	all, err := list(t.Context(), eachKind, Machine{Box: toolbox.Box{Dir: t.TempDir()}})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []struct {
		state  State
		advice string
	}{{NotFetched, "pull oxlint"}, {NotInstalled, "not available for"}, {Ready, ""}, {NotInstalled, "Ask for it."}, {Ready, ""}} {
		if got := all[i]; got.State != want.state || !strings.Contains(got.Advice, want.advice) || want.advice == "" && got.Advice != "" {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}

	box := toolboxtest.Box(t)
	if err := box.Pull(t.Context(), toolbox.Oxlint); err != nil {
		t.Fatal(err)
	}
	if all, err = list(t.Context(), eachKind[:1], Machine{Box: box}); err != nil || all[0].State != Ready {
		t.Errorf("after a pull: %+v, %v", all, err)
	}
}

func TestWhatANamePulls(t *testing.T) {
	for names, want := range map[string]string{
		"":                    fmt.Sprint(toolbox.All()),
		"Ruff fetched oxlint": fmt.Sprint([]toolbox.Package{toolbox.Ruff, toolbox.Oxlint}),
		"ruff missing":        "Ask for it.",
		"linked":              "needs no pull",
		"rough":               "are ruff, ty",
	} {
		if got := fmt.Sprintln(packages(eachKind, strings.Fields(names))); !strings.Contains(got, want) {
			t.Errorf("%q gives %s", names, got)
		}
	}
}
