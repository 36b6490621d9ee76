package terraform_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/analysers/internal/terraform"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/analysers/internal/tool/tooltest"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/check/rules/syntax"
	"github.com/orangu/orangu/review/run"
)

func TestTerraform(t *testing.T) { tooltest.Run(t, terraform.Tool, "testdata/*.txtar") }

// wantReview reviews a project beside the syntax rule. The files named as links contain their targets, and do not change.
func wantReview(t *testing.T, project checktest.Project, links []string, want ...string) {
	t.Helper()
	whole := project.Change(change.Rules{})
	files, err := whole.Files(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, link := range links {
		files[link] = change.Side{Path: link, Kind: change.Symlink}
	}
	whole.Files = func(context.Context) (map[string]change.Side, error) { return files, nil }
	checkers := []check.Checker{syntax.Checker, terraform.Tool.Checker(tool.Machine{})}
	driver := run.Driver{Reviewer: checktest.Approver(), Checkers: checkers}
	report, err := driver.Review(t.Context(), run.Job{Change: whole})
	if err != nil {
		t.Fatal(err)
	}
	if got := checktest.Lines(report); !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBrokenSyntaxIsOneFinding(t *testing.T) {
	const sound, broken, user = "variable \"a\" {}\n", "variable \"a\" {\n", "locals { b = var.a }\n"
	for name, before := range map[string]map[string]string{"edited": {"a.tf": sound, "b.tf": user}, "new": {"b.tf": user}} {
		t.Run(name, func(t *testing.T) {
			project := checktest.Project{Before: before, After: map[string]string{"a.tf": broken, "b.tf": user}}
			wantReview(t, project, nil, "a.tf:1 code major syntax", "terraform unavailable: a.tf")
		})
	}
}

func TestALinkedFileIsJudgedInEachModuleThatHasIt(t *testing.T) {
	state := func(shared string) map[string]string {
		return map[string]string{
			"shared/tags.tf": shared, "live/tags.tf": "../shared/tags.tf", "test/tags.tf": "../shared/tags.tf",
			"live/main.tf": "variable \"team\" {}\nlocals { all = local.tags }\n", "test/main.tf": "locals { all = local.tags }\n",
		}
	}
	project := checktest.Project{Before: state("locals { tags = 1 }\n"), After: state("locals { tags = var.team }\n")}
	wantReview(t, project, []string{"live/tags.tf", "test/tags.tf"},
		"shared/tags.tf:1 code major terraform/undeclared: var.team is not declared in this module. This file is read as test/tags.tf.")
}

func TestNothingOutsideTheProjectIsRead(t *testing.T) {
	outside := t.TempDir()
	if err := os.WriteFile(filepath.Join(outside, "main.tf"), []byte("variable \"private\" {}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	links := map[string]string{"linked": outside, "other/main.tf": filepath.Join(outside, "main.tf")}
	project := checktest.Project{Before: links, After: map[string]string{
		"linked": links["linked"], "other/main.tf": links["other/main.tf"],
		"main.tf": "module \"a\" { source = \"" + strings.Repeat("../", 20) + outside + "\" }\n" +
			"module \"b\" { source = \"./linked\" }\nmodule \"c\" { source = \"./other\" }\n",
	}}
	wantReview(t, project, []string{"linked", "other/main.tf"})
}

func TestAFileSavedOnWindowsGivesTheSameResult(t *testing.T) {
	project := checktest.Project{After: map[string]string{"-a [b]*.tf": "\uFEFFvariable \"a\" {}\r\nlocals { b = var.c }\r\n"}}
	wantReview(t, project, nil, "-a [b]*.tf:2 code major terraform/undeclared: var.c")
}
