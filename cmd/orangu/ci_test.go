package main

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/orangu/orangu/internal/testkit/forgetest"
	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/schemas"
)

const bug = "x() // BUG\n"

func TestARequestFromFindingToFix(t *testing.T) {
	long := numbered(40, "line %d")
	onBothForges(t, Files{"a.go": long}, func(t *testing.T, p *pipeline) {
		for range 25 {
			p.origin.Commit(nil) // deeper than either runner's checkout
		}
		// The base has moved on, so lines in the merge commit are not those of the head.
		p.origin.Git("switch", "-q", "main")
		p.Base = p.origin.Commit(Files{"a.go": "new first line\n" + long})
		p.origin.Git("switch", "-q", "feature")
		for i := range 230 {
			p.Add(forgetest.Comment{Author: "stranger", Body: "<!-- orangu:summary -->\nMine.", Path: []string{"", "old.go"}[i%2]})
		}
		p.push(Files{"a.go": long + bug, "b c.go": bug})
		before := p.checkout.Git("rev-parse", "HEAD")
		out := p.run(1, "ci")
		p.wantInline("a.go:41", "b c.go:1")
		wantText(t, p.summary(), "rejects this patch", "1 commit behind", "| a.go | failed | ✗ | ✓ |")
		if !strings.HasPrefix(p.status(), "fail") || p.checkout.Git("rev-parse", "HEAD") != before || p.checkout.Git("status", "--porcelain") != "?? orangu-report/" {
			t.Errorf("statuses %v, or the checkout was touched", p.Statuses)
		}
		if p.isGitHub {
			wantText(t, out+p.file(".git/output")+p.file(".git/summary"), "\n::error file=a.go,line=41,", "state=failed\nexit-code=1\nblocking=2\n", "| a.go |")
		}

		p.Writes = 0
		p.run(1, "ci")
		if p.Writes != 1 {
			t.Errorf("a rerun made %d writes, want only the status", p.Writes)
		}

		// A check that did not finish resolves nothing.
		p.model.Reset(modeltest.Say("?"))
		p.push(Files{"a.go": long + "moved\n" + bug, "b c.go": "fine\n"})
		p.run(3, "ci")
		p.wantInline("a.go:41", "b c.go:1")
		p.model.Reset(modeltest.Marks)
		p.run(1, "ci")
		p.wantInline("a.go:41", "b c.go:1 resolved")

		stale := *p
		p.push(Files{"a.go": long})
		p.run(0, "ci")
		newest := p.PipelineCommit
		p.PipelineCommit = stale.checkout.Git("rev-parse", "HEAD")
		wantText(t, stale.run(1, "ci"), "newer commit")
		p.PipelineCommit = newest
		wantText(t, p.summary(), "approves this patch")
		p.wantInline("a.go:41 resolved", "b c.go:1 resolved")
		if p.status() != "success" {
			t.Errorf("statuses %v", p.Statuses)
		}
	})
}

// inCode gives a reply about each file. Its findings name no category, and so go under the first.
func inCode(reply string) modeltest.Script {
	return func(w http.ResponseWriter, call modeltest.Call) {
		if call.Schema == modeltest.WholeChange {
			modeltest.Marks(w, call)
			return
		}
		modeltest.Say(reply)(w, call)
	}
}

func TestWhereFindingsGoAndThatTheyStayText(t *testing.T) {
	long := numbered(40, "line %d")
	onBothForges(t, Files{"@team.go": long}, func(t *testing.T, p *pipeline) {
		span := func(from, to int, more string) string {
			return fmt.Sprintf(`{"line":%d,"end_line":%d,"severity":"major","confidence":90,"message":"Lines %[1]d."%[3]s}`, from, to, more)
		}
		p.model.Reset(inCode(modeltest.Verdict("fail", span(20, 20, ""), span(2, 40, ""), span(1, 3, `,"replacement":"better()"`),
			span(39, 39, `,"replacement":"a\n`+"```"+`\n/merge"`),
			modeltest.Finding(41, "major", 90, "@team\n/merge\n::error::x ![i](http://a.example/i) <img src=x> \x1b[2J ##[error]"))))
		p.push(Files{"@team.go": "top\n" + long + "end\n"})
		out := p.run(1, "ci")
		p.wantInline("@team.go:3", "@team.go:39", "@team.go:41")
		all := p.summary()
		wantText(t, all, "Lines 20.", "Lines 2.")
		for _, comment := range p.Own(true) {
			all += comment.Body
		}
		wantText(t, all, map[bool]string{true: "```suggestion\nbetter()\n```", false: "```suggestion:-2+0\nbetter()\n```"}[p.isGitHub],
			"NOT @team", "NOT \n/merge", "NOT ![", "NOT <img", "NOT \x1b")
		wantText(t, out, "NOT \x1b", "NOT ::error::x\n", "NOT ##[")
	})
}

func TestDismissals(t *testing.T) {
	onBothForges(t, nil, func(t *testing.T, p *pipeline) {
		p.push(Files{"a.go": bug, "b.go": bug})
		p.run(1, "ci")
		thread, other := p.Own(true)[0], p.report().Files[1].Checks[0].Findings[0].ID()
		reply := func(author, body string) {
			p.Add(forgetest.Comment{Author: author, Body: body, Path: thread.Path, ReplyTo: thread.ID})
		}
		reply(forgetest.Reader, "/orangu dismiss I say so")
		p.run(1, "ci")
		if len(p.report().FilesIn(review.Failed)) != 2 {
			t.Error("a finding was dismissed")
		}
		reply(forgetest.Maintainer, "/orangu dismiss Checked upstream.\r\n")
		p.run(1, "ci")
		p.Add(forgetest.Comment{Author: forgetest.Maintainer, Body: "/orangu dismiss `" + other + "` Test code."})
		p.run(0, "ci")
		wantText(t, p.summary(), "dismissed by maintainer: Checked upstream.", "dismissed by maintainer: Test code.")

		p.model.Reset(inCode(modeltest.Verdict("fail", modeltest.Finding(1, "critical", 90, "Graver."))))
		p.run(1, "ci", "--no-cache")
		p.model.Reset(modeltest.Marks)
		p.push(Files{"a.go": "y() // BUG\n"})
		p.run(1, "ci")
	})
}

func TestADismissalHoldsWhileItsFunctionIsUnchanged(t *testing.T) {
	const code = "package a\n%s\nfunc purge() {\n\tq := %s\n\trun(q)\n\tdone()\n}\n"
	objectTo := func(line, endLine int) modeltest.Script {
		finding := `{"line":%d,"end_line":%d,"severity":"major","confidence":90,"message":"Unsafe."}`
		return inCode(modeltest.Verdict("fail", fmt.Sprintf(finding, line, endLine)))
	}
	onBothForges(t, nil, func(t *testing.T, p *pipeline) {
		p.model.Reset(objectTo(5, 6))
		p.push(Files{"a.go": fmt.Sprintf(code, "", "one")})
		p.run(1, "ci")
		p.push(Files{"a.go": fmt.Sprintf(code, "", "fixed")})
		p.run(1, "ci")
		thread := p.Own(true)[0]
		p.Add(forgetest.Comment{Author: forgetest.Maintainer, Body: "/orangu dismiss Fine.", Path: "a.go", ReplyTo: thread.ID})

		p.model.Reset(objectTo(6, 6))
		p.push(Files{"a.go": fmt.Sprintf(code, "func other() {}\n", "fixed")})
		p.run(0, "ci")
		if threads := p.Own(true); len(threads) != 1 {
			t.Errorf("%d threads, want 1", len(threads))
		}
		p.model.Reset(objectTo(5, 6))
		p.push(Files{"a.go": fmt.Sprintf(code, "", "input()")})
		p.run(1, "ci")
	})
}

func TestABaselineComesFromTheBase(t *testing.T) {
	p := newPipeline(t, false, Files{"old.go": bug})
	p.push(nil)
	p.run(1, "ci", "--all")
	baseline := p.run(0, "export", "auto-review", "--format", "baseline")
	if err := schemas.Validate("baseline", []byte(baseline)); err != nil {
		t.Error(err)
	}
	p.push(Files{"orangu.baseline.json": baseline})
	p.run(1, "ci", "--all")
	p.origin.Git("branch", "-f", "main")
	p.Base = p.Head
	p.push(nil)
	p.run(0, "ci", "--all")
	p.push(Files{"old.go": bug + "y() // BUG\n"})
	p.run(1, "ci", "--all")
}

func TestEvents(t *testing.T) {
	onBothForges(t, Files{"old.go": "old\n"}, func(t *testing.T, p *pipeline) {
		none := strings.Repeat("0", 40)
		first := p.origin.Commit(Files{"a.go": bug, "orangu.conf": "[policy]\nignore = a.go\n"})
		second := p.origin.Commit(Files{"b.go": "b\n"})
		for _, before := range []string{none, first} {
			p.pushed("feature", before, second)
			p.run(1, "ci")
			p.wantFiles("a.go", "b.go", "orangu.conf")
		}
		if p.isGitHub {
			p.job(second, "merge_group", fmt.Sprintf(`{"merge_group":{"head_sha":%q,"base_sha":%q}}`, second, first))
			p.run(0, "ci")
			p.wantFiles("b.go")
		}
		p.origin.Git("branch", "-f", "main")
		p.pushed("main", p.Base, second)
		p.run(1, "ci")
		p.wantFiles("a.go", "b.go", "orangu.conf")
		p.pushed("main", none, p.Base)
		p.run(0, "ci")
		p.wantFiles("old.go")

		p.job(second, "release", "{}", "CI_PIPELINE_SOURCE=schedule", "CI_COMMIT_BRANCH=main")
		wantText(t, p.run(2, "ci"), "does not say what changed")
		p.env = nil
		p.run(2, "ci")
		for _, base := range []string{"HEAD~1", first} {
			p.run(0, "ci", "--base", base)
			p.wantFiles("b.go")
		}
		if len(p.Comments) > 0 {
			t.Error("a push got a comment")
		}
	})
}

func TestTroubleWithTheForgeNeverMovesTheVerdict(t *testing.T) {
	onBothForges(t, nil, func(t *testing.T, p *pipeline) {
		p.push(Files{"a.go": "x // NIT\n"})
		p.ReadOnly = true
		if out := p.run(0, "ci"); strings.Count(out, "warning:") != 1 || !strings.Contains(out, "read-only") {
			t.Errorf("with a read-only token:\n%s", out)
		}
		p.ReadOnly = false
		withToken := p.env
		p.env = append(p.env, "GITHUB_TOKEN=", "GITLAB_TOKEN=")
		wantText(t, p.run(0, "ci"), "nothing was posted")
		p.env = withToken

		// Each route is first rate limited, and each kind of comment then lands but gets a 502.
		tries := map[string]int{}
		p.Fault = func(w http.ResponseWriter, r *http.Request, act func(http.ResponseWriter)) {
			tries[r.Method+r.URL.Path]++
			switch try := tries[r.Method+r.URL.Path]; {
			case try == 1 && r.Method == http.MethodPost:
				w.Header().Set("Retry-After", "0")
				w.WriteHeader(http.StatusTooManyRequests)
			case try == 2 && r.Method == http.MethodPost && !strings.Contains(r.URL.Path, "graphql"):
				act(httptest.NewRecorder())
				w.WriteHeader(http.StatusBadGateway)
			default:
				act(w)
			}
		}
		wantText(t, p.run(0, "ci"), "NOT warning:")
		p.summary()
		p.wantInline("a.go:1")

		elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("followed a redirect off the forge") }))
		defer elsewhere.Close()
		p.Fault = func(w http.ResponseWriter, r *http.Request, _ func(http.ResponseWriter)) {
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		}
		wantText(t, p.run(0, "ci"), "not its own address")
	})
}

func TestALongSummaryIsCutAtAFinding(t *testing.T) {
	p := newPipeline(t, true, nil)
	files := Files{"a.go": numbered(150, "x%d // BUG "+strings.Repeat("long ", 120))}
	for i := range 310 {
		files[fmt.Sprintf("lock/%d.lock", i)] = "x\n"
	}
	p.push(files)
	p.run(1, "ci")
	wantText(t, p.summary(), "311 files", "</sub>\n\nSee the artifact `report.json` for", "more findings", "more files")
	if len(p.Own(true)) != 100 || p.Writes > 5 {
		t.Errorf("%d comments in %d writes", len(p.Own(true)), p.Writes)
	}
}

func TestAnIncompleteCheckShowsInEveryArtifact(t *testing.T) {
	p := newPipeline(t, false, nil)
	p.push(Files{"a b#.go": bug, "go.sum": "x\n"})
	p.model.Reset(func(w http.ResponseWriter, call modeltest.Call) {
		if call.Category == "Memory" || call.Schema == modeltest.WholeChange {
			modeltest.Finish("{", "length")(w, call)
			return
		}
		modeltest.Marks(w, call)
	})
	p.run(1, "ci", "--no-publish", "--deep")
	for format, name := range map[string]string{
		"json": "report.json", "markdown": "report.md", "sarif": "report.sarif", "code-quality": "gl-code-quality-report.json", "junit": "junit.xml",
	} {
		text := p.file("orangu-report/" + name)
		wantText(t, text, "truncated", "Marked.")
		if p.run(0, "export", "auto-review", "--from", "orangu-report/report.json", "--format", format) != text {
			t.Errorf("export renders %s differently", name)
		}
	}
	// The library holds the official schema.
	if err := new(parsed[sarif.Report](t, p.file("orangu-report/report.sarif"))).Validate(); err != nil {
		t.Error(err)
	}
	var junit struct {
		Suite struct {
			Cases []struct {
				Error *struct{} `xml:"error"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	if err := xml.Unmarshal([]byte(p.file("orangu-report/junit.xml")), &junit); err != nil || len(junit.Suite.Cases) != 8 ||
		junit.Suite.Cases[2].Error == nil || junit.Suite.Cases[7].Error == nil || p.Writes > 0 {
		t.Errorf("%+v, %v, %d writes", junit, err, p.Writes)
	}
}

func TestOnlyAnOutageExitsWith4(t *testing.T) {
	p := newPipeline(t, false, nil)
	p.push(Files{"a.go": "a\n"})
	p.model.Reset(modeltest.Hang)
	p.run(3, "ci", "--time-limit", "1s")
	p.model.Close()
	p.run(4, "ci")
	p.push(Files{"huge.go": strings.Repeat("\n", 300_000)})
	p.run(3, "ci")
	p.env = append(p.env, "ORANGU_ENDPOINT=")
	p.run(2, "ci")
}

func TestShards(t *testing.T) {
	p := newPipeline(t, true, nil)
	p.push(Files{"a.go": numbered(900, "a%d"), "b.go": "b\n", "c.go": "c // NIT\n", "d.md": "d\n", "go.sum": "x\n", "theirs/report.json": "{}"})
	for shard := range 2 {
		p.run(0, "ci", "--shard", fmt.Sprint(shard+1, "/2"), "--out", fmt.Sprint(shard+1))
	}
	if p.Writes > 0 {
		t.Error("a shard published")
	}
	wantText(t, p.run(3, "merge", "1/report.json"), "missing_shard")
	wantText(t, p.run(2, "merge", "1/report.json", "2/report.json", "1/report.json"), "twice")
	p.run(0, "merge", "2/report.json", "1/report.json")
	p.wantFiles("a.go", "b.go", "c.go", "d.md", "go.sum", "theirs/report.json")
	p.wantInline("c.go:1")
	wantText(t, p.run(2, "ci", "--out", "theirs"), "tracks")

	old, whole := p.checkout.Dir, p.file("orangu-report/report.json")
	p.push(Files{"committed.json": whole})
	wantText(t, p.run(2, "merge", filepath.Join(old, "1/report.json"), filepath.Join(old, "2/report.json")), "not those of")
	wantText(t, p.run(2, "merge", "committed.json"), "tracks")
}

func TestCommentFromADevelopersMachine(t *testing.T) {
	onBothForges(t, nil, func(t *testing.T, p *pipeline) {
		p.push(Files{"a.go": bug})
		p.checkout = p.origin
		p.env = []string{"GITHUB_API_URL=" + p.URL + "/api/v3", "GITHUB_TOKEN=" + forgetest.Token, "CI_API_V4_URL=" + p.URL + "/api/v4", "GITLAB_TOKEN=" + forgetest.Token}
		p.origin.Git("remote", "add", "origin", map[bool]string{true: "git@github.example:team/app.git", false: "https://gitlab.example/team/app"}[p.isGitHub])
		wantText(t, p.run(2, "comment", "7"), "no report here yet")
		p.run(1, "auto-review")
		p.run(0, "comment", "7")
		wantText(t, p.summary(), "## Conclusion", "Rejected: **a.go**")
	})
}

// BenchmarkPipelineCosts counts what a second push asks of the model, and what 100 findings ask of GitHub.
func BenchmarkPipelineCosts(b *testing.B) {
	for b.Loop() {
		p, files := newPipeline(b, true, nil), Files{}
		for i := range 50 {
			files[fmt.Sprintf("f%d.go", i)] = numbered(2, "x%d // BUG")
		}
		p.push(files)
		p.run(1, "ci")
		b.ReportMetric(float64(p.Writes), "writes/100-findings")
		p.model.Reset(modeltest.Marks)
		p.push(Files{"f0.go": "fixed\n"})
		p.run(1, "ci")
		asked := map[string]bool{}
		for _, call := range p.model.Calls() {
			if call.Schema != modeltest.WholeChange {
				asked[call.Path] = true
			}
		}
		b.ReportMetric(float64(len(asked)), "files-asked/second-push")
	}
}

func TestAChangeCannotChooseItsBaseOrItsJudge(t *testing.T) {
	onBothForges(t, nil, func(t *testing.T, p *pipeline) {
		first := p.origin.Commit(Files{"a.go": bug, "orangu.conf": "[policy]\nignore = a.go\n", "judge.gguf": ""})
		second := p.origin.Commit(Files{"b.go": "b\n"})
		p.job(second, "workflow_dispatch", `{"repository":{"default_branch":"main"}}`, "CI_PIPELINE_SOURCE=schedule")
		p.run(1, "ci", "--all")

		p.pushed("feature", first, second)
		p.checkout.Git("tag", "main")
		p.run(1, "ci", "--base", "main")

		p.pushed("feature", first, second)
		p.checkout.Git("remote", "set-url", "origin", t.TempDir())
		wantText(t, p.run(2, "ci"), "cannot be fetched")

		cmd := exec.CommandContext(t.Context(), "orangu", "-C", p.origin.Dir, "ci", "--base", "main", "--model", "judge.gguf")
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "ORANGU_HOME=" + p.home}
		out, _ := cmd.CombinedOutput()
		wantText(t, string(out), "tracks judge.gguf")
	})
}

func TestNoPushGoesUnreviewed(t *testing.T) {
	onBothForges(t, Files{"guard.go": "allow() // BUG: open\n"}, func(t *testing.T, p *pipeline) {
		p.origin.Git("switch", "-q", "main")
		fixed := p.origin.Commit(Files{"guard.go": "check()\n"})
		faulty := p.origin.Commit(Files{"new.go": "x() // BUG: new\n"})

		p.pushed("main", fixed, faulty)
		p.run(1, "ci", "--no-publish", "--base", "origin/main")
		p.wantFiles("new.go")

		p.job(faulty, "schedule", `{}`, "CI_PIPELINE_SOURCE=schedule")
		wantText(t, p.run(2, "ci", "--no-publish", "--base", "origin/main"), "already contains the head")

		// A forced push that rewinds the branch brings the old fault back.
		p.origin.Git("branch", "kept")
		p.origin.Git("reset", "-q", "--hard", p.Base)
		p.pushed("main", faulty, p.Base)
		p.run(1, "ci", "--no-publish")
		p.wantFiles("guard.go", "new.go")
	})
}
