package golang

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/analysers/internal/tool/tooltest"
	"github.com/orangu/orangu/review/check/checktest"
	driver "github.com/orangu/orangu/review/run"
)

const goMod = "module example.com/shop\n\ngo 1.24\n"

func TestArchives(t *testing.T) { tooltest.Run(t, Tool, "testdata/*.txtar") }

// folderOf writes the files of an archive to a new folder.
func folderOf(t *testing.T, archive string) string {
	t.Helper()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	folder := t.TempDir()
	if err := errors.Join(err, os.CopyFS(folder, files)); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestInstalledModules(t *testing.T) {
	const source = "package odd\n\nfunc Charge(cents int) {}\n"
	outside := folderOf(t, "-- odd.go --\n"+source)
	t.Setenv("GOMODCACHE", folderOf(t, "-- example.org/!cached@v1.2.0/odd.go --\n"+source+"-- example.org/fork@v1.0.1/odd.go --\n"+source))
	on := tooltest.Machine(t, Tool)
	on.Checkout = folderOf(t, `
-- vendor/modules.txt --
# example.org/vendored v1.0.0
# example.org/stale v0.9.0
# example.org/linked v1.0.0
-- vendor/example.org/vendored/odd.go --
`+source+"-- vendor/example.org/stale/odd.go --\n"+source+"-- built/generated.go --\npackage built\n")
	if err := os.Symlink(outside, filepath.Join(on.Checkout, "vendor/example.org/linked")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOFLAGS", "-toolexec=false -mod=mod")
	checktest.RunFilled(t, Tool.Checker(on), "testdata/installed/*.txtar", strings.NewReplacer("$OUTSIDE", outside))
}

// reviewOf runs the row on a change.
func reviewOf(ctx context.Context, t *testing.T, row tool.Tool, project checktest.Project) *review.Report {
	t.Helper()
	reviewer := driver.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{row.Checker(tooltest.Machine(t, row))}}
	report, err := reviewer.Review(ctx, driver.Job{Change: project.Change(change.Rules{})})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func adding(name, text string) checktest.Project {
	return checktest.Project{Before: map[string]string{"go.mod": goMod}, After: map[string]string{"go.mod": goMod, name: text}}
}

func TestFixesInFilesAsPeopleSaveThem(t *testing.T) {
	for name, test := range map[string]struct {
		lines string
		want  review.Edit
	}{
		"-my [new] file.go": {"import \"os\"\n", review.Edit{Line: 5, Old: "import \"os\"\r\n"}},
		"layout.go": {
			"import \"time\"\nvar _ = time.Now().Format(\"2006-02-01\")\n",
			review.Edit{Line: 6, Old: "var _ = time.Now().Format(\"2006-02-01\")\r\n", New: "var _ = time.Now().Format(\"2006-01-02\")\r\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.want.Path = "some folder/" + name
			text := strings.ReplaceAll("\ufeff//go:build windows\n\npackage shop\n\n"+test.lines, "\n", "\r\n")
			var fixes []review.Edit
			for _, next := range reviewOf(t.Context(), t, Tool, adding(test.want.Path, text)).Files[0].Checks {
				for _, finding := range next.Findings {
					fixes = append(fixes, finding.Fix...)
				}
			}
			if !slices.Equal(fixes, []review.Edit{test.want}) {
				t.Errorf("got %+v, want %+v", fixes, test.want)
			}
		})
	}
}

const slowToLoad = "package shop\n\nimport \"net/http\"\n\nvar _ http.Server\n"

func TestRunningOutOfMemoryIsIncomplete(t *testing.T) {
	defer func(limit int64) { memoryLimit = limit }(memoryLimit)
	memoryLimit = 1 << 20
	lines := strings.Join(checktest.Lines(reviewOf(t.Context(), t, Tool, adding("pay.go", slowToLoad))), "\n")
	if !strings.Contains(lines, "incomplete") || !strings.Contains(lines, "more than 1 MiB of memory") {
		t.Errorf("got %q", lines)
	}
}

func TestCancellingStopsTheChild(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	row := Tool
	var err error
	row.Run = func(ctx context.Context, in *tool.Workspace) (output tool.Output, _ error) {
		go func() {
			for ctx.Err() == nil {
				if _, err := os.Stat(filepath.Join(in.Scratch, requestFile)); !errors.Is(err, fs.ErrNotExist) {
					cancel()
				}
				time.Sleep(time.Millisecond)
			}
		}()
		output, err = run(ctx, in)
		return output, err
	}
	lines := strings.Join(checktest.Lines(reviewOf(ctx, t, row, adding("pay.go", slowToLoad))), "\n")
	if err == nil || !strings.Contains(lines, "incomplete cancelled") {
		t.Errorf("the analysis gave %v, and the review %q", err, lines)
	}
}

func TestImportersAreCheckedOnlyIfTheyCanBreak(t *testing.T) {
	const before = "package price\n\ntype cents int\n\nfunc New() cents { return round() }\n\nfunc round() cents { return 1 }\n"
	for name, test := range map[string]struct {
		old, replacement string
		reachesImporters bool
	}{
		"a body":                   {"return round()", "return 2", false},
		"a private function":       {"round()", "floor()", false},
		"a comment and a newcomer": {"func New", "var Zero = 0\n\n// New is cheap.\nfunc New", false},
		"a signature":              {"New()", "New(int)", true},
		"a private type in use":    {"cents int", "cents float64", true},
		"a build constraint":       {"package", "//go:build linux\n\npackage", true},
	} {
		t.Run(name, func(t *testing.T) {
			files := func(price string) map[string]string {
				return map[string]string{
					"go.mod": goMod, "price/price.go": price, "price/more.go": "package price\n", "other/other.go": "package other\n",
					"main.go": "package main\n\nimport _ \"example.com/shop/price\"\n",
				}
			}
			var got []string
			row := Tool
			row.Run = func(_ context.Context, in *tool.Workspace) (tool.Output, error) {
				got = in.Targets
				return tool.Output{}, nil
			}
			reviewOf(t.Context(), t, row, checktest.Project{Before: files(before), After: files(strings.ReplaceAll(before, test.old, test.replacement))})
			want := []string{"price/more.go", "price/price.go"}
			if test.reachesImporters {
				want = slices.Insert(want, 0, "main.go")
			}
			if !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}
