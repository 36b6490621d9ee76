package main

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
	"github.com/orangu/orangu/schemas"
)

var (
	verdictSeed     = flag.Uint64("verdict.seed", 1, "seeds the changes that every front end is tried on")
	verdictMixtures = flag.Int("verdict.mixtures", 4, "how many of those changes mix several causes of a verdict")
)

// TestEveryFrontEndGivesTheRightVerdict puts generated changes to each way of getting a verdict.
func TestEveryFrontEndGivesTheRightVerdict(t *testing.T) {
	for i, s := range scenarios(rand.New(rand.NewPCG(*verdictSeed, 0)), *verdictMixtures) {
		t.Run(s.String(), func(t *testing.T) {
			t.Parallel()
			model, want := s.serve(t), s.verdict(false)
			// A home of its own keeps a front end from being answered out of another's cache.
			fresh := func(repo *gittest.Repo) user {
				return user{t: t, dir: repo.Dir, home: hometest.New(t), endpoint: model.url}
			}
			repo := s.commit(t)
			developer, program := fresh(repo), fresh(repo).open()

			developer.reviewsAsText(want)
			developer.exports(want)
			developer.reviewsAsJSON(want)
			fresh(repo).runsPipeline(want)
			fresh(repo).runsShards(2+i%2, want)
			fresh(repo).asksAsAnAgent(want)
			report := reviewed(t, program, nil, want)
			if report.Finished() {
				return
			}
			report = reviewed(t, program, report, want)
			model.recovered.Store(true)
			reviewed(t, program, report, s.verdict(true))
			developer.reviewsAsJSON(s.verdict(true))
		})
	}
}

// TestAShardThatMeetsAnOutageMergesAsOne has shards that know different things about the same model.
func TestAShardThatMeetsAnOutageMergesAsOne(t *testing.T) {
	s := scenario{health: down, scores: true, edits: []edit{signature, code("sound", passes, review.Passed)}}
	model, out := s.serve(t), t.TempDir()
	runner := user{t: t, dir: s.commit(t).Dir, home: hometest.New(t), endpoint: model.url}
	runner.run(4, "ci", "--base", "main", "--shard", "1/2", "--out", out+"/1")
	model.recovered.Store(true)
	runner.run(0, "ci", "--base", "main", "--shard", "2/2", "--out", out+"/2")
	runner.run(4, "merge", out+"/1/report.json", out+"/2/report.json", "--out", out)
}

// exitCode is that of a command outside a pipeline.
func (v verdict) exitCode() int {
	return map[review.State]int{review.Passed: 0, review.Failed: 1, review.Incomplete: 3}[v.state]
}

func (v verdict) pipelineExitCode() int {
	if v.isOutage {
		return 4
	}
	return v.exitCode()
}

// holdsIn checks a document that has the states where a report has them. It does not go through package review.
func (v verdict) holdsIn(t *testing.T, frontEnd, document string) {
	t.Helper()
	got := parsed[struct {
		State review.State
		Files []struct {
			Path  string
			State review.State
		}
	}](t, document)
	files := map[string]review.State{}
	for _, file := range got.Files {
		files[file.Path] = file.State
	}
	if got.State != v.state || !maps.Equal(files, v.files) || len(got.Files) != len(files) {
		t.Errorf("%s gives %s with %v, want %s with %v", frontEnd, got.State, got.Files, v.state, v.files)
	}
}

func (v verdict) holdsInReport(t *testing.T, frontEnd, report string) {
	t.Helper()
	v.holdsIn(t, frontEnd, report)
	if err := schemas.Validate("report", []byte(report)); err != nil {
		t.Errorf("%s: %v", frontEnd, err)
	}
}

func (v verdict) holdsInWords(t *testing.T, text string) {
	t.Helper()
	const incomplete = "the review is incomplete"
	switch {
	case v.state == review.Failed:
		wantText(t, text, "rejects this patch", "NOT approves", "NOT "+incomplete)
	case v.state == review.Incomplete:
		wantText(t, text, incomplete, "NOT approves")
	case slices.Contains(slices.Collect(maps.Values(v.files)), review.Passed):
		wantText(t, text, "approves this patch", "NOT rejects")
	default:
		wantText(t, text, "Nothing was reviewed", "NOT approves", "NOT rejects")
	}
}

func (v verdict) holdsInJUnit(t *testing.T, frontEnd, text string) {
	t.Helper()
	var got struct {
		Failures []struct{} `xml:"testsuite>testcase>failure"`
		Errors   []struct{} `xml:"testsuite>testcase>error"`
	}
	if err := xml.Unmarshal([]byte(text), &got); err != nil {
		t.Fatal(err)
	}
	v.holdsInCounts(t, frontEnd+"'s JUnit", len(got.Failures), len(got.Errors))
}

func (v verdict) holdsInSARIF(t *testing.T, frontEnd, text string) {
	t.Helper()
	log := parsed[struct {
		Runs []struct {
			Results []struct{ RuleID, Level string }
		}
	}](t, text)
	var blockers, gaps int
	for _, result := range log.Runs[0].Results {
		switch {
		case result.Level != "error":
		case strings.Contains(result.RuleID, "incomplete"):
			gaps++
		default:
			blockers++
		}
	}
	v.holdsInCounts(t, frontEnd+"'s SARIF", blockers, gaps)
}

// holdsInCounts is for a format that has no verdict of its own. It must be clean only for a pass.
func (v verdict) holdsInCounts(t *testing.T, format string, blockers, gaps int) {
	t.Helper()
	if (blockers > 0) != (v.state == review.Failed) || (blockers+gaps == 0) != (v.state == review.Passed) {
		t.Errorf("%s of a review that is %s has %d blockers and %d gaps", format, v.state, blockers, gaps)
	}
}

// user runs the program in a repository.
type user struct {
	t                   *testing.T
	dir, home, endpoint string
}

func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), "orangu", args...)
	cmd.Dir = u.dir
	cmd.Env = append(gittest.Env(),
		"PATH="+os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0", "ORANGU_HOME="+u.home, "ORANGU_ENDPOINT="+u.endpoint, "ORANGU_MODEL=scripted")
	return cmd
}

// try gives the standard output of a command, its log and its exit code.
func (u user) try(args ...string) (out, log string, code int) {
	var stdout, stderr bytes.Buffer
	cmd := u.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	_ = cmd.Run() // the exit code tells
	return stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()
}

// run gives the standard output of a command that must exit with this code.
func (u user) run(code int, args ...string) string {
	u.t.Helper()
	out, log, got := u.try(args...)
	if got != code {
		u.t.Fatalf("orangu %v: exit code %d, want %d\n%s%s", args, got, code, log, out)
	}
	return out
}

func (u user) reviewsAsText(want verdict) {
	u.t.Helper()
	want.holdsInWords(u.t, u.run(want.exitCode(), "auto-review"))
}

func (u user) reviewsAsJSON(want verdict) {
	u.t.Helper()
	want.holdsInReport(u.t, "auto-review --json", u.run(want.exitCode(), "auto-review", "--json"))
}

func (u user) exports(want verdict) {
	u.t.Helper()
	as := func(format string) string { return u.run(0, "export", "auto-review", "--format", format) }
	want.holdsInReport(u.t, "export", as("json"))
	want.holdsInJUnit(u.t, "export", as("junit"))
	want.holdsInSARIF(u.t, "export", as("sarif"))
}

// leavesArtifacts runs a command of a pipeline.
func (u user) leavesArtifacts(want verdict, args ...string) {
	u.t.Helper()
	out := u.t.TempDir()
	want.holdsInWords(u.t, u.run(want.pipelineExitCode(), append(args, "--out", out)...))
	read := func(name string) string { return readFile(u.t, filepath.Join(out, name)) }
	want.holdsInReport(u.t, args[0], read("report.json"))
	want.holdsInWords(u.t, read("report.md"))
	want.holdsInJUnit(u.t, args[0], read("junit.xml"))
	want.holdsInSARIF(u.t, args[0], read("report.sarif"))
}

func (u user) runsPipeline(want verdict) {
	u.t.Helper()
	u.leavesArtifacts(want, "ci", "--base", "main")
}

// runsShards also checks each shard's own exit code, since that is what colours its job.
func (u user) runsShards(count int, want verdict) {
	u.t.Helper()
	merge, codes := []string{"merge"}, []int{}
	for index := count; index >= 1; index-- {
		out := u.t.TempDir()
		u.home = hometest.New(u.t)
		_, log, code := u.try("ci", "--base", "main", "--shard", fmt.Sprint(index, "/", count), "--out", out)
		if code == 2 {
			u.t.Fatalf("shard %d could not run:\n%s", index, log)
		}
		merge, codes = append(merge, filepath.Join(out, "report.json")), append(codes, code)
	}
	if slices.Contains(codes, 1) != (want.state == review.Failed) || (slices.Max(codes) == 0) != (want.state == review.Passed) {
		u.t.Errorf("the shards of a review that is %s exit with %v", want.state, codes)
	}
	u.leavesArtifacts(want, merge...)
}

func (u user) asksAsAnAgent(want verdict) {
	u.t.Helper()
	client := sdk.NewClient(&sdk.Implementation{Name: "agent"}, nil)
	session, err := client.Connect(u.t.Context(), &sdk.CommandTransport{Command: u.command("mcp")}, nil)
	if err != nil {
		u.t.Fatal(err)
	}
	defer session.Close()
	result, err := session.CallTool(u.t.Context(), &sdk.CallToolParams{Name: "review"})
	if err != nil {
		u.t.Fatal(err)
	}
	text, err := json.Marshal(result.StructuredContent)
	if err != nil {
		u.t.Fatal(err)
	}
	want.holdsIn(u.t, "mcp", string(text))
	want.holdsInWords(u.t, string(text))
}

func (u user) open() *project.Project {
	u.t.Helper()
	opened, err := project.Open(u.t.Context(), u.dir, project.Options{Endpoint: &u.endpoint, Model: new("scripted"), Home: u.home})
	if err != nil {
		u.t.Fatal(err)
	}
	return opened
}

// reviewed has the library review the branch or, with an earlier report, rerun its incomplete checks.
func reviewed(t *testing.T, p *project.Project, earlier *review.Report, want verdict) *review.Report {
	t.Helper()
	var report *review.Report
	var err error
	way := "Review"
	if earlier == nil {
		report, err = p.Review(t.Context(), git.Selection{}, project.ReviewOptions{})
	} else {
		way = "Rerun"
		report, err = p.Rerun(t.Context(), git.Selection{}, earlier, project.ReviewOptions{})
	}
	if err != nil {
		t.Fatalf("%s: %v", way, err)
	}
	text, err := json.Marshal(report)
	if err != nil {
		t.Fatal(err)
	}
	want.holdsInReport(t, way, string(text))
	if report.IsOutage() != want.isOutage {
		t.Errorf("%s calls it an outage: %t", way, report.IsOutage())
	}
	return report
}
