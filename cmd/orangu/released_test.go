package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/orangu/orangu/internal/secrets/secrettest"
	"github.com/orangu/orangu/internal/testkit/forgetest"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/internal/testkit/peertest"
	"github.com/orangu/orangu/review"
)

// These tests give the program the files that a release wrote. The README in testdata/released says how they were made.
const (
	releasedRoot         = "/tmp/project"
	releasedAddress      = "http://127.0.0.1:18080/v1"
	releasedConversation = "d4r2t2fsdtft"
)

// A release is the folder that holds what one version of the program wrote.
type release string

const (
	firstRelease  release = "../../testdata/released/v1"
	secondRelease release = "../../testdata/released/c86bc4d"
)

func TestReleasedReportsLoseNoField(t *testing.T) {
	p := releasedHome(t)
	names := []string{"duplicates-report", "duplicates-block", "shard-1", "shard-2", "merged", "overruled", "person"}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			path := firstRelease.path(t, "reports/"+name+".json")
			p.tb = t
			wantHolds(t, p.run(0, "export", "auto-review", "--from", path, "--format", "json"), readFile(t, path))
		})
	}
}

func TestAReleasedReportShowsEveryKindOfFinding(t *testing.T) {
	p := releasedHome(t)
	path := firstRelease.path(t, "reports/duplicates-block.json")
	wantText(t, p.run(0, "export", "auto-review", "--from", path, "--format", "markdown"),
		"halving drops the last cent", "the name says nothing", "is a copy of", "truncated", "go.sum",
		"dismissed by maintainer: A discount, on purpose.", "The rate is meant to be zero.")
}

func TestReleasedShardsStillMerge(t *testing.T) {
	p := releasedHome(t)
	p.run(1, "merge", "--no-publish", firstRelease.path(t, "reports/shard-2.json"), firstRelease.path(t, "reports/shard-1.json"))
	wantHolds(t, p.file("orangu-report/report.json"), firstRelease.text(t, "reports/merged.json"))
}

func TestTheLastReleasedReportsAndTranscriptAreStillKept(t *testing.T) {
	p := releasedHome(t)
	workspace := "home/data/" + workspaceFolder(releasedRoot)
	for _, kind := range []string{"auto-review", "review"} {
		wantHolds(t, p.run(0, "export", kind, "--format", "json"), firstRelease.text(t, workspace+"/"+kind+".json"))
	}
	wantText(t, p.run(0, "export", "console", "--format", "markdown"), "The first answer.", "The last answer.")
}

func TestAReleasedBaselineExcusesTheSameFindings(t *testing.T) {
	base := releasedBase(t)
	base["orangu.baseline.json"] = firstRelease.text(t, "orangu.baseline.json")
	p := newPipeline(t, true, base)
	p.push(firstRelease.files(t, "change/"))
	p.run(0, "ci", "--no-publish")

	var excused []string
	for file, check := range p.report().Checks() {
		for _, finding := range check.Findings {
			if finding.Dismissed != nil {
				excused = append(excused, fmt.Sprint(file.Path, ":", finding.Line))
			}
		}
	}
	// The finding in sum.go is the copied function.
	if want := []string{"fee.go:4", "refund.go:6", "sum.go:4", "tax.go:4"}; !slices.Equal(excused, want) {
		t.Errorf("the baseline excuses %q, want %q", excused, want)
	}

	p.push(gittest.Files{"new.go": "package pay // BUG\n"})
	p.run(1, "ci", "--no-publish")
}

func TestReleasedCommentsAreRecognised(t *testing.T) {
	onBothForges(t, releasedBase(t), func(t *testing.T, p *pipeline) {
		before := firstRelease.installComments(p)
		p.push(firstRelease.files(t, "change/"))
		p.run(1, "ci")
		p.wantOnlyTheSummaryEdited(before)
		wantText(t, p.Comments[0].Body, "dismissed by maintainer: A discount, on purpose.")
		p.wantInline("fee.go:4 resolved", "refund.go:6", "refund.go:7", "sum.go:12", "tax.go:4")

		p.push(gittest.Files{"refund.go": "package pay\n", "sum.go": "package pay\n", "tax.go": "package pay\n"})
		p.run(0, "ci")
		p.wantInline("fee.go:4 resolved", "refund.go:6 resolved", "refund.go:7 resolved", "sum.go:12 resolved",
			"tax.go:4 resolved")
	})
}

func TestReleasedModelsAreListed(t *testing.T) {
	p := releasedHome(t)
	listed := parsed[struct{ Models []json.RawMessage }](t, p.run(0, "models", "list", "--json")).Models
	folders := []string{"m-model", "m-sentence-transformers%2Fall-minilm-l6-v2"}
	if len(listed) != len(folders) {
		t.Fatalf("%d models are listed, want %d", len(listed), len(folders))
	}
	for i, folder := range folders {
		manifest := firstRelease.text(t, "home/data/models/ready/"+folder+"/manifest.json")
		wantHolds(t, string(listed[i]), without(t, manifest, "version", "path"))
	}
	// Removing a model shows that its name still leads to its folder.
	p.run(0, "models", "remove", "sentence-transformers/all-MiniLM-L6-v2")
	wantText(t, p.run(0, "models", "list"), "NOT MiniLM")
}

func TestAReleasedActivityLogGivesTheSameStatistics(t *testing.T) {
	p := releasedHome(t)
	// The current streak depends on the day on which the test runs.
	want := without(t, firstRelease.text(t, "statistics.json"), "current_streak")
	wantHolds(t, p.run(0, "statistics", "total", "--json"), want)
}

// A measurement holds for one version of the prompts, so this one is shown as outdated.
func TestAReleasedMeasurementShowsInANewReport(t *testing.T) {
	p := releasedHome(t)
	p.run(1, "auto-review")
	measured := p.lastMeasurement()
	stored := firstRelease.text(t, "home/data/measurements/52a89fd7fe205585a86acf208dabe288.json")
	wantHolds(t, measured, without(t, stored, "version", "model"))
	wantHolds(t, measured, `{"outdated":true}`)
}

func TestAReleasedKeyIsStillSent(t *testing.T) {
	p := releasedHome(t)
	p.model.Reset(modeltest.Obeys)
	wantText(t, p.run(0, "-p", "key"), "Key: Bearer not a real key\n")
}

func TestAReleasedConversationGoesOn(t *testing.T) {
	p := releasedHome(t)
	path := filepath.Join(p.home, "data", "conversations", releasedConversation+".json")
	before := readFile(t, path)
	p.model.Reset(modeltest.Obeys)
	p.run(0, "--resume", releasedConversation, "-p", "say One more.")

	type conversation struct {
		Messages []json.RawMessage
		Inputs   []string
		Usage    struct{ Requests int }
		Dollars  float64
	}
	after := readFile(t, path)
	old, resumed := parsed[conversation](t, before), parsed[conversation](t, after)
	if len(resumed.Messages) != len(old.Messages)+2 || resumed.Usage.Requests != old.Usage.Requests+1 {
		t.Fatalf("the conversation did not grow by one turn:\n%s", after)
	}
	for i, message := range old.Messages {
		wantHolds(t, string(resumed.Messages[i]), string(message))
	}
	if !slices.Equal(resumed.Inputs, append(old.Inputs, "say One more.")) || resumed.Dollars < old.Dollars {
		t.Errorf("the lines typed or their cost were lost:\n%s", after)
	}
	wantHolds(t, after, without(t, before, "messages", "inputs", "usage", "dollars", "updated"))
	wantText(t, p.model.Calls()[0].Prompt, "In short, a summary.", "func Fee()", "The last answer.", "say One more.")
}

func TestReleasedFilesOnTheScreens(t *testing.T) {
	peertest.Find(t, "tmux")
	testscript.Run(t, testscript.Params{
		Dir: "../../testdata/released/terminal",
		Setup: func(env *testscript.Env) error {
			p := releasedHome(env.T().(testing.TB))
			env.Cd = p.checkout.Dir
			env.Vars = append(env.Vars, gittest.Env()...)
			env.Setenv("ORANGU_HOME", p.home)
			env.Setenv("ORANGU_ENDPOINT", p.model.URL)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"terminal": terminal, "holds-files": holdsFiles},
	})
}

// holds-files REPORT RELEASED checks that a report says of its files all that a released report says.
func holdsFiles(ts *testscript.TestScript, _ bool, args []string) {
	released, err := os.ReadFile(filepath.Join(string(firstRelease), args[1]))
	ts.Check(err)
	var got, want struct{ Files any }
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &got))
	ts.Check(json.Unmarshal(released, &want))
	if lost := lostFields("files", got.Files, want.Files); len(lost) > 0 {
		ts.Fatalf("%s", strings.Join(lost, "\n"))
	}
}

// releasedHome sets up the released project on a developer's machine, with a copy of the released ORANGU_HOME.
func releasedHome(tb testing.TB) *pipeline {
	tb.Helper()
	p := newPipeline(tb, false, releasedBase(tb))
	p.origin.Git("config", "user.name", "Test")
	p.origin.Commit(firstRelease.files(tb, "change/"))
	p.checkout = p.origin
	firstRelease.installHome(p)
	p.renameStored(keyFile(releasedAddress), keyFile(p.model.URL+"/v1"))

	// A conversation goes on in the folder in which it began.
	conversation := filepath.Join(p.home, "data", "conversations", releasedConversation+".json")
	moved := strings.ReplaceAll(readFile(tb, conversation), releasedRoot, p.root())
	if err := os.WriteFile(conversation, []byte(moved), 0o600); err != nil {
		tb.Fatal(err)
	}
	return p
}

// workspaceFolder and keyFile spell out how the release named its files, which is a part of the format.
func workspaceFolder(root string) string {
	return fmt.Sprintf("workspaces/%.8x", sha256.Sum256([]byte(root)))
}

func keyFile(address string) string {
	return fmt.Sprintf("keys/v1-%.16x", sha256.Sum256([]byte(address)))
}

func releasedBase(tb testing.TB) gittest.Files {
	tb.Helper()
	files := firstRelease.files(tb, "base/")
	files["orangu.conf"] = "[policy]\nduplicates = block\n"
	return files
}

// files gives those in one folder of the release's project.txtar.
func (r release) files(tb testing.TB, folder string) gittest.Files {
	tb.Helper()
	files := gittest.Files{}
	for _, file := range txtar.Parse([]byte(r.text(tb, "project.txtar"))).Files {
		if name, ok := strings.CutPrefix(file.Name, folder); ok {
			files[name] = strings.ReplaceAll(string(file.Data), "$TOKEN", secrettest.Token())
		}
	}
	return files
}

func (r release) path(tb testing.TB, name string) string {
	tb.Helper()
	path, err := filepath.Abs(filepath.Join(string(r), name))
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

func (r release) text(tb testing.TB, name string) string {
	tb.Helper()
	return readFile(tb, r.path(tb, name))
}

// installHome copies the release's ORANGU_HOME, and gives its workspace to the pipeline's checkout.
func (r release) installHome(p *pipeline) {
	p.tb.Helper()
	if err := os.CopyFS(filepath.Join(p.home, "data"), os.DirFS(r.path(p.tb, "home/data"))); err != nil {
		p.tb.Fatal(err)
	}
	p.renameStored(workspaceFolder(releasedRoot), workspaceFolder(p.root()))
}

// installComments puts the comments that the release left on the pipeline's forge, and gives a copy of them.
func (r release) installComments(p *pipeline) []*forgetest.Comment {
	p.tb.Helper()
	stored := r.text(p.tb, "comments/gitlab.json")
	if p.isGitHub {
		stored = r.text(p.tb, "comments/github.json")
	}
	p.Comments = parsed[[]*forgetest.Comment](p.tb, stored)
	return parsed[[]*forgetest.Comment](p.tb, stored)
}

// wantOnlyTheSummaryEdited checks that a run has recognised every comment that was there before it.
func (p *pipeline) wantOnlyTheSummaryEdited(before []*forgetest.Comment) {
	p.tb.Helper()
	if len(p.Comments) != len(before) {
		p.tb.Fatalf("%d comments became %d", len(before), len(p.Comments))
	}
	for i, comment := range p.Comments[1:] {
		if comment.Body != before[i+1].Body {
			p.tb.Errorf("comment %d is not the summary, and was edited", comment.ID)
		}
	}
}

// lastReport is the one that the latest auto-review has kept.
func (p *pipeline) lastReport() *review.Report {
	p.tb.Helper()
	return parsed[*review.Report](p.tb, p.run(0, "export", "auto-review", "--format", "json"))
}

// lastMeasurement gives, as JSON, how that report says that its reviewer was measured.
func (p *pipeline) lastMeasurement() string {
	p.tb.Helper()
	report := parsed[struct {
		Reviewer struct{ Measured json.RawMessage }
	}](p.tb, p.run(0, "export", "auto-review", "--format", "json"))
	if report.Reviewer.Measured == nil {
		p.tb.Fatal("the reviewer is not measured")
	}
	return string(report.Reviewer.Measured)
}

// root is the checkout's folder as the program sees it, with no symbolic link in its path.
func (p *pipeline) root() string { return p.checkout.Git("rev-parse", "--show-toplevel") }

// renameStored takes paths below data/ in the pipeline's ORANGU_HOME.
func (p *pipeline) renameStored(from, to string) {
	p.tb.Helper()
	if err := os.Rename(filepath.Join(p.home, "data", from), filepath.Join(p.home, "data", to)); err != nil {
		p.tb.Fatal(err)
	}
}

func readFile(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// without gives a JSON object less some of its fields.
func without(tb testing.TB, document string, names ...string) string {
	tb.Helper()
	fields := parsed[map[string]json.RawMessage](tb, document)
	for _, name := range names {
		delete(fields, name)
	}
	data, err := json.Marshal(fields)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// wantHolds checks that the JSON in got has every field of want, with the same value. It may have more.
func wantHolds(tb testing.TB, got, want string) {
	tb.Helper()
	for _, lost := range lostFields("", parsed[any](tb, got), parsed[any](tb, want)) {
		tb.Error(lost)
	}
}

func lostFields(path string, got, want any) (lost []string) {
	switch want := want.(type) {
	case map[string]any:
		fields, ok := got.(map[string]any)
		if !ok {
			return []string{fmt.Sprintf("%s is %v, want an object", path, got)}
		}
		for _, name := range slices.Sorted(maps.Keys(want)) {
			lost = append(lost, lostFields(path+"."+name, fields[name], want[name])...)
		}
	case []any:
		items, ok := got.([]any)
		if !ok || len(items) != len(want) {
			return []string{fmt.Sprintf("%s is %v, want %v", path, got, want)}
		}
		for i := range want {
			lost = append(lost, lostFields(fmt.Sprintf("%s[%d]", path, i), items[i], want[i])...)
		}
	default:
		if got != want {
			lost = append(lost, fmt.Sprintf("%s is %v, want %v", path, got, want))
		}
	}
	return lost
}
