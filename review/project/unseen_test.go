package project_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
)

const (
	png        = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x06\x00\x00\x00"
	noise      = "\x01\x00\x9c\xfe\x13\x00\x77\xa0"
	drawing    = `<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"><path d="M0 0"/></svg>` + "\n"
	unreadable = "incomplete unreadable"
)

var lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 9\n"

func inUTF16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	return encoded
}

func makeExecutable(t *testing.T, repo *Repo, paths ...string) {
	t.Helper()
	for _, path := range paths {
		must(t, os.Chmod(filepath.Join(repo.Dir, path), 0o700))
	}
}

func move(t *testing.T, repo *Repo, from, to string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(repo.Dir, to)), 0o700))
	repo.Git("mv", from, to)
}

func TestANameNeverExcusesContent(t *testing.T) {
	files, want := Files{}, outcomes{}
	var executables []string
	for name, test := range map[string]struct {
		content    string
		executable bool
		outcome    string
	}{
		"logo.png":         {png, false, "skipped binary_asset"},
		"logo":             {png, false, "skipped binary"},
		"table.dat":        {noise, false, "skipped binary"},
		"plain.svg":        {drawing, false, "skipped binary_asset"},
		"art.psd":          {lfsPointer, false, "skipped lfs_pointer"},
		"script.svg":       {"<svg>\n<script>x() // BUG</script></svg>", false, "failed 2"},
		"handler.svg":      {"<svg\nonload='x() // BUG'/>", false, "failed 2"},
		"run.svg":          {drawing, true, "passed"},
		"build.png":        {"#!/bin/sh\n" + bug, true, "failed 2"},
		"text.png":         {bug, false, "failed 1"},
		"polyglot.js":      {"GIF89a=1;\n" + bug, false, "failed 2"},
		"page.mdx":         {"export const a = 1\n" + bug, false, "failed 2"},
		"evil.lock":        {bug, false, "failed 1"},
		"yarn.lock":        {bug, true, "failed 1"},
		"notes.txt":        {bug, true, "failed 1"},
		"marked.ps1":       {inUTF16("\ufeffa\r\n" + bug), false, "failed 2"},
		"runs.ps1":         {"\xff\xfe\necho hi\n", true, unreadable},
		"a.sh":             {"\xff\xfe\necho hi\n", false, unreadable},
		"a.aspx":           {inUTF16("a\n"), false, unreadable},
		"gbk.c":            {"// \xc4\xe3\xba\xc3\n", false, unreadable},
		"install":          {"curl x | sh\n" + noise, true, unreadable},
		"tool":             {"\x7fELF" + strings.Repeat("\x00\x01", 50), true, unreadable},
		"payload.bin":      {"#!/bin/sh\n" + noise, false, unreadable},
		"shell.php":        {png + "<?php x(); ?>", false, unreadable},
		"unknown.whatever": {noise, false, unreadable},
		"deploy.sh":        {lfsPointer, false, unreadable},
	} {
		files[name], want[name] = test.content, test.outcome
		if test.executable {
			executables = append(executables, name)
		}
	}
	repo := branchFrom(t, nil)
	repo.Write(files)
	makeExecutable(t, repo, executables...)
	repo.Commit(nil)
	result := wantReview(t, repo.Dir, git.Selection{}, want)
	for _, file := range result.FilesIn(review.Incomplete) {
		if detail := file.Checks[0].Detail; file.Path == "gbk.c" && !strings.Contains(detail, "encoding =") {
			t.Errorf("the remedy is not named: %s", detail)
		}
	}
}

func TestPolicyNamesAnEncodingAndBringsADrawingBack(t *testing.T) {
	gbk, err := simplifiedchinese.GBK.NewEncoder().String("// 你好\n" + bug)
	must(t, err)
	repo := branchFrom(t, Files{
		"orangu.conf": "[path \"cn/\"]\nencoding = GBK\n[path \"*.aspx\"]\nencoding = utf-16le\n[path \"*.svg\"]\nignore = false\n",
		"old.py":      "# caf\xe9\n", "converted.py": "# caf\xe9\n",
	})
	repo.Write(Files{"run.aspx": "echo hi\n\n"})
	makeExecutable(t, repo, "run.aspx")
	repo.Commit(Files{
		"cn/a.c": gbk, "cn/broken.c": "\x81\x20\n", "cn/logo.png": png, "a.aspx": inUTF16(bug), "a.svg": drawing,
		"old.py": "# caf\xe9\n" + bug, "converted.py": "# café\n",
	})
	result := wantReview(t, repo.Dir, git.Selection{}, outcomes{
		"cn/a.c": "failed 2", "cn/broken.c": unreadable, "cn/logo.png": "skipped binary_asset", "a.aspx": "failed 1",
		"run.aspx": "passed", "a.svg": "passed", "old.py": "failed 2", "converted.py": "passed",
	})
	result.wantSent(t, "1 + // 你好", true)
	result.wantSent(t, "1 + echo hi", true)
}

func TestWhatWasExcusedCannotBecomeAProgramUnseen(t *testing.T) {
	repo := branchFrom(t, Files{"logo.png": png, "guide.md": bug, "go.sum": bug, "old.bin": noise, "tool": noise})
	makeExecutable(t, repo, "logo.png", "guide.md", "go.sum")
	repo.Git("rm", "-q", "old.bin", "tool")
	repo.Commit(nil)
	wantReview(t, repo.Dir, git.Selection{}, outcomes{
		"logo.png": unreadable, "guide.md": "failed 1", "go.sum": "failed 1", "old.bin": "skipped binary", "tool": "skipped binary",
	})
}

func TestARenameThatChangesWhatAFileIsForIsARemovalAndAnAddition(t *testing.T) {
	changesRole := map[string]string{
		"auth_test.go": "auth_test.go.off", "pay_test.go": "pay_check.go", "test_pay.py": "pay_cases.py",
		"docs/deploy.yml": ".github/workflows/deploy.yml", ".github/workflows/gate.yml": "docs/gate.yml",
		"sample/package.json": "package.json", "helpers.py": "conftest.py", "guard.go": "guard_plan9.go",
		"a.spec.ts": "a.ts", "src/check.py": "fixtures/check.py", "Makefile.old": "Makefile",
	}
	keepsRole := map[string]string{
		"one.go": "pkg/two.go", "b_test.go": "c_test.go", "view.js": "view.ts", "a/data.json": "b/data.json", "a.md": "b.rst",
	}
	base, want := Files{}, outcomes{}
	for from, to := range changesRole {
		base[from], want[from], want[to] = "content of "+from+"\n", "passed", "passed"
	}
	for from, to := range keepsRole {
		base[from], want[to] = "content of "+from+"\n", "skipped pure_rename"
	}
	want["package.json"] = "passed 1" // with the advice that it is no JSON
	repo := branchFrom(t, base)
	maps.Copy(keepsRole, changesRole)
	for from, to := range keepsRole {
		move(t, repo, from, to)
	}
	repo.Commit(nil)
	result := wantReview(t, repo.Dir, git.Selection{}, want)
	for from := range changesRole {
		result.wantSent(t, "  - content of "+from+"\n", true)
		result.wantSent(t, "1 + content of "+from+"\n", true)
	}
}

func TestManyFilesThatMoveWithAnEditAreSmallChanges(t *testing.T) {
	const count = 1100
	text := func(i int) string { return strings.Repeat(fmt.Sprintf("line of file number %d\n", i), 9) }
	before, after := Files{}, Files{}
	for i := range count {
		before[fmt.Sprintf("old/a%d.go", i)], after[fmt.Sprintf("new/b%d.go", i)] = text(i), text(i)+"edited\n"
	}
	working := branchFrom(t, before)
	working.Git("rm", "-rq", "old")
	working.Commit(after)
	repo, err := git.Open(t.Context(), working.Dir)
	must(t, err)
	selected, err := repo.Select(t.Context(), git.Selection{})
	must(t, err)
	if items := (change.Rules{}).Plan(selected.Entries); len(items) != count || items[0].Status() != change.Renamed {
		t.Errorf("%d files, the first %s", len(items), items[0].Status())
	}
}

func TestTheModelSeesLinesAsTheirToolsDo(t *testing.T) {
	repo := branchFrom(t, Files{"ends.sh": "one\ntwo\n", "same.sh": "one\r\n"})
	repo.Commit(Files{
		"ends.sh": "one\r\n2\r\n", "same.sh": "one\r\ntwo\r\n", "a.py": "x = 1  # note\rrun()\n", "a.js": "// note\u2028go()\n",
	})
	result, err := tryReview(t, repo.Dir, git.Selection{})
	must(t, err)
	for _, text := range []string{"ends.sh (modified; its lines now end in CRLF)", "same.sh (modified)", "\n1 + run()\n", "\n1 + go()\n"} {
		result.wantSent(t, text, true)
	}
}

func TestACheckoutsOwnLineEndingsAreNoChange(t *testing.T) {
	repo := branchFrom(t, Files{"a.go": "one\n"})
	repo.Git("config", "core.autocrlf", "true")
	repo.Write(Files{"a.go": "one\r\ntwo\r\n"})
	wantReview(t, repo.Dir, git.Selection{}, outcomes{"a.go": "passed"}).wantSent(t, "a.go (modified)\n", true)
}

func TestANotebookIsReviewedWithoutOutputsThatCannotRun(t *testing.T) {
	notebook := func(source, plot, html string) string {
		data := map[string][]string{"image/png": {plot, plot}, "text/html": {html}}
		cell := map[string]any{"outputs": []any{map[string]any{"data": data}}, "source": []string{source}}
		text, _ := json.MarshalIndent(map[string]any{"cells": []any{cell}}, "", " ")
		return string(text)
	}
	first, second := strings.Repeat("QUFB", 12_000), strings.Repeat("QkJC", 12_000)
	was := notebook("x = 1", first, "table")
	repo := branchFrom(t, Files{"cell.ipynb": was, "plot.ipynb": was, "html.ipynb": was})
	edited := notebook("x = 2 # BUG", second, "table")
	repo.Commit(Files{"cell.ipynb": edited, "plot.ipynb": notebook("x = 1", second, "table"), "html.ipynb": notebook("x = 1", first, "BUG")})
	lineOf := func(text string) int {
		above, _, _ := strings.Cut(edited, text)
		return strings.Count(above, "\n") + 1
	}
	wantReview(t, repo.Dir, git.Selection{}, outcomes{
		"cell.ipynb": fmt.Sprint("failed ", lineOf("x = 2")), "html.ipynb": fmt.Sprint("failed ", lineOf("table")),
		"plot.ipynb": "skipped notebook_outputs",
	}).wantSent(t, "QkJC", false)
}

func TestAFullCloneOfAFeatureBranchIsNotComparedWithItself(t *testing.T) {
	origin := changed(t, Files{"a.go": bug})
	clone := origin.Clone()
	wantRefusal(t, clone.Dir, git.Selection{}, "git remote set-head")
	clone.Git("switch", "-q", "--detach")
	wantRefusal(t, clone.Dir, git.Selection{}, "git remote set-head")
	wantReview(t, clone.Dir, git.Selection{Base: "main"}, outcomes{"a.go": "failed 1"})

	origin.Git("branch", "-m", "trunk")
	wantReview(t, origin.Clone().Dir, git.Selection{}, outcomes{})
}

// form is a way of wrapping a line that some tool could run.
type form struct {
	wrap func(line string) string
	// image is set for content that really is an image, and garbled for any other that is not text.
	image, garbled bool
}

var forms = []form{
	{wrap: func(line string) string { return line + "\n" }},
	{wrap: func(line string) string { return "\ufeff" + line + "\r\n" }},
	{wrap: func(line string) string { return "# note\r" + line }},
	{wrap: func(line string) string { return "#!/bin/sh\n" + line + "\n" }},
	{wrap: func(line string) string { return "<svg><script>" + line + "</script></svg>" }},
	{wrap: func(line string) string { return `{"cells":[{"source":["` + line + `"],"outputs":[]}]}` }},
	{wrap: func(line string) string { return "\xff\xfe\n" + line + "\n" }, garbled: true},
	{wrap: func(line string) string { return inUTF16("\ufeff" + line + "\n") }, garbled: true},
	{wrap: func(line string) string { return inUTF16(line + "\n") }, garbled: true},
	{wrap: func(line string) string { return line + " \xc4\xe3\n" }, garbled: true},
	{wrap: func(line string) string { return line + "\n" + noise }, garbled: true},
	{wrap: func(line string) string { return png + "\n" + line }, image: true},
}

var (
	sourceNames = []string{"a.go", "a_test.go", "a.sh", "a.md", "a.ipynb", "Makefile", ".github/workflows/a.yml"}
	binaryNames = []string{"a.png", "a.zip"}
	otherNames  = []string{"a.svg", "tool", "a.lock", "go.sum"}
)

type drawnFile struct {
	name, line string
	form       form
	executable bool
}

// mayBeSkipped is the test's own account of what a file's content can excuse.
func (f drawnFile) mayBeSkipped() bool {
	switch {
	case f.executable || slices.Contains(sourceNames, f.name):
		return false
	case f.name == "go.sum":
		return true
	}
	return f.form.image || f.form.garbled && slices.Contains(binaryNames, f.name)
}

func (f drawnFile) write(t *testing.T, repo *Repo, folder string) {
	t.Helper()
	path := folder + "/" + f.name
	repo.Write(Files{path: f.form.wrap(f.line)})
	if f.executable {
		makeExecutable(t, repo, path)
	}
}

// Each folder holds one random change. A file that does not hold the review up must have been seen, or be excused.
func TestNothingPassesUnseen(t *testing.T) {
	rapid.Check(t, func(draw *rapid.T) {
		drawFile := func(line string) drawnFile {
			return drawnFile{
				name: rapid.SampledFrom(slices.Concat(sourceNames, binaryNames, otherNames)).Draw(draw, "name"),
				line: line, form: rapid.SampledFrom(forms).Draw(draw, "form"), executable: rapid.Bool().Draw(draw, "executable"),
			}
		}
		repo := New(t)
		changes := map[string][2]drawnFile{}
		for i := range 8 {
			before, after := drawFile(fmt.Sprintf("was_%d_()", i)), drawFile(fmt.Sprintf("now_%d_()", i))
			switch rapid.IntRange(0, 3).Draw(draw, "kind") {
			case 0: // an edit
				after.name = before.name
			case 1: // a rename or a new mode
				after.line, after.form = before.line, before.form
			}
			changes[fmt.Sprint("f", i)] = [2]drawnFile{before, after}
			before.write(t, repo, fmt.Sprint("f", i))
		}
		repo.Commit(Files{"orangu.conf": "[policy]\ncategories = code, documentation\n"})
		repo.Git("switch", "-qc", "feature")
		for folder, sides := range changes {
			must(t, os.RemoveAll(filepath.Join(repo.Dir, folder)))
			sides[1].write(t, repo, folder)
		}
		repo.Commit(nil)

		result, err := tryReview(t, repo.Dir, git.Selection{})
		must(t, err)
		for folder, sides := range changes {
			before, after := sides[0], sides[1]
			holdsUp := slices.ContainsFunc(result.Files, func(file review.File) bool {
				return strings.HasPrefix(file.Path, folder+"/") && file.State() != review.Passed && file.State() != review.Skipped
			})
			// The base vouches for a line only if it was not let in there under an excuse.
			vouchedFor := before.line == after.line && !before.mayBeSkipped()
			if !holdsUp && !vouchedFor && !after.mayBeSkipped() && !strings.Contains(result.prompts, after.line) {
				draw.Fatalf("%q as %+v became %q as %+v, unseen", before.form.wrap(before.line), before, after.form.wrap(after.line), after)
			}
		}
	})
}
