package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pdfcpu/pdfcpu/pkg/api"

	"github.com/orangu/orangu/cmd/orangu/internal/stats"
	"github.com/orangu/orangu/forge"
	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/internal/testkit/peertest"
	"github.com/orangu/orangu/schemas"
)

func output(tb testing.TB, program string, args ...string) string {
	tb.Helper()
	out, err := exec.CommandContext(tb.Context(), peertest.Find(tb, program), args...).Output()
	if err != nil {
		tb.Fatal(program, err)
	}
	return string(out)
}

var (
	wordEdges   = regexp.MustCompile(`xMax="([0-9.]+)" yMax="([0-9.]+)"`)
	contentsRow = regexp.MustCompile(`(?m)^\s*(\S.*?)\s{2,}([0-9]+)$`)
	bands       = regexp.MustCompile(`\A\s*.*\n|.*\n*\z`)
)

// readPDF gives each page's text without its bands. It checks that the file is
// valid, that no word leaves the margins, and that the contents are right.
func readPDF(t *testing.T, path string) []string {
	t.Helper()
	settings, _ := api.LoadConfiguration(api.ConfigurationOptions{Mode: api.ConfigurationModeStateless})
	if err := api.ValidateFile(t.Context(), path, settings, nil); err != nil {
		t.Error(err)
	}
	for _, edge := range wordEdges.FindAllStringSubmatch(output(t, "pdftotext", "-bbox", path, "-"), -1) {
		right, _ := strconv.ParseFloat(edge[1], 64)
		if bottom, _ := strconv.ParseFloat(edge[2], 64); right > 546 || bottom > 842 {
			t.Fatalf("a word ends at %s", edge[0])
		}
	}
	pages := strings.Split(strings.TrimSuffix(output(t, "pdftotext", "-layout", path, "-"), "\f"), "\f")
	for i := range pages {
		pages[i] = bands.ReplaceAllString(strings.TrimSpace(pages[i]), "")
	}
	_, contents, _ := strings.Cut(strings.Join(pages[:min(2, len(pages))], "\n"), "Contents\n")
	for line := range strings.Lines(strings.TrimLeft(contents, "\n")) {
		row := contentsRow.FindStringSubmatch(strings.TrimRight(line, "\n"))
		if row == nil && strings.TrimSpace(line) != "" {
			break
		}
		if row == nil {
			continue
		}
		if number, _ := strconv.Atoi(row[2]); !strings.Contains(packed(pages[number-1]), packed(strings.TrimSuffix(row[1], "?"))) {
			t.Errorf("%q is not on page %d", row[1], number)
		}
	}
	return pages
}

func packed(texts ...string) string { return strings.Join(strings.Fields(strings.Join(texts, "")), "") }

func TestAReviewAsAPDFLosesNoText(t *testing.T) {
	p := newPipeline(t, false, nil)
	path, essay := strings.Repeat("directory_name_of_29_letters/", 10)+"deep_end.go", strings.ReplaceAll(numbered(3000, "word%d"), "\n", " ")
	p.model.Reset(inCode(modeltest.Verdict("fail", modeltest.Finding(2, "major", 90, essay), modeltest.Finding(1, "minor", 90,
		"# Heading\n\n*Привет* **Ωμέγα** 😀 ሀ __init__ List<T> [link](javascript:x)\n\n1. outer\n   - inner\n\n> quoted\n\n```\n\ttabbed\n```\n\n| a | b |\n|---|---|\n| left | right |\n\n[note]: kept"))))
	p.push(Files{path: "\tfirst()\n" + strings.Repeat("wide", 80) + "\n"})
	p.run(1, "ci")
	report := filepath.Join(p.checkout.Dir, "orangu-report", "report.json")
	readPDF(t, filepath.Join(p.checkout.Dir, "orangu-report", "report.pdf"))

	// Elsewhere, with no repository.
	p.checkout = At(t, t.TempDir())
	p.run(0, "export", "auto-review", "--from", report, "-o", "out.pdf")
	pages := readPDF(t, filepath.Join(p.checkout.Dir, "out.pdf"))
	wantText(t, pages[0], "Rejected", "not measured")
	wantText(t, packed(pages...), packed(essay), path, strings.Repeat("wide", 80), "first()",
		"HeadingПриветΩμέγα:grinning_face:[U+1200]__init__List<T>link(javascript:x)1.outer•innerquotedtabbedableftright[note]:kept")
	wantText(t, output(t, "pdfinfo", "-url", filepath.Join(p.checkout.Dir, "out.pdf")), "NOT javascript")
	wantText(t, output(t, "pdftohtml", "-xml", "-stdout", "-i", filepath.Join(p.checkout.Dir, "out.pdf")), `<item page="1">Overall</item>`)

	before := p.file("out.pdf")
	whole, _ := os.ReadFile(report)
	for name, text := range map[string]string{
		"newer.json":  strings.Replace(string(whole), `"schema_version": 1`, `"schema_version": 2`, 1),
		"forged.json": strings.Replace(string(whole), `"failed"`, `"passed"`, 1), "cut.json": string(whole[:99]),
	} {
		p.checkout.Write(Files{name: text})
		wantText(t, p.run(2, "export", "auto-review", "--from", name, "-o", "out.pdf"), name)
		if p.file("out.pdf") != before {
			t.Error("a failed export touched the file")
		}
	}
}

func TestEveryTargetWithNoData(t *testing.T) {
	p := newPipeline(t, true, nil)
	p.push(nil)
	p.run(0, "ci")
	wantText(t, p.run(2, "export", "review"), "had no change")
	p.run(0, "export", "review", "--from", "orangu-report/report.json", "-o", "named.pdf")
	wantText(t, readPDF(t, filepath.Join(p.checkout.Dir, "named.pdf"))[0], "no change to review")
	for target, want := range map[string]string{
		"duplicates": "No copies", "pr": "no open pull requests", "statistics": "Repository Activity", "console": "no text",
	} {
		written := strings.TrimSpace(strings.TrimPrefix(p.run(0, "export", target), "Wrote "))
		wantText(t, readPDF(t, written)[0], want)
		if !strings.HasSuffix(written, "-"+target+".pdf") {
			t.Errorf("wrote %s", written)
		}
		wantText(t, p.run(0, "export", target, "--format", "markdown"), "# ")
		if err := schemas.Validate(schemas.Name(target), []byte(p.run(0, "export", target, "--json"))); err != nil {
			t.Error(err)
		}
	}
	p.run(2, "export", "bogus")
}

func TestOpenRequests(t *testing.T) {
	onBothForges(t, nil, func(t *testing.T, p *pipeline) {
		p.push(nil)
		p.Open = 105
		requests := parsed[struct{ Requests []forge.Request }](t, p.run(0, "export", "pr", "--json")).Requests
		if first := requests[0]; len(requests) != 105 || len(first.Files) != 150 || first.Files[149] != (forge.ChangedFile{Path: "src/file149.go", Added: 2, Removed: 1}) ||
			first.LastComment.Text != "The last word." || first.Reviewers[0].Stance != forge.Approved || requests[1].Conflicts != forge.UnknownConflicts {
			t.Errorf("%d requests, the first %+v", len(requests), first)
		}
		p.Open = 6
		p.run(0, "export", "pr", "-o", "pr.pdf")
		wantText(t, packed(readPDF(t, filepath.Join(p.checkout.Dir, "pr.pdf"))...), "Open6Ready5Conflicts2,and2unknown", "ConflictsUnknown", "src/file149.go+2-1")
		wantText(t, output(t, "pdfinfo", "-url", filepath.Join(p.checkout.Dir, "pr.pdf")), p.URL)

		p.Fault = func(w http.ResponseWriter, _ *http.Request, _ func(http.ResponseWriter)) {
			w.WriteHeader(http.StatusForbidden)
		}
		wantText(t, p.run(2, "export", "pr"), "cannot be read")
	})
}

func TestStatistics(t *testing.T) {
	p := newPipeline(t, false, nil)
	p.origin = New(t)
	p.checkout = p.origin
	commit := func(author string, daysAgo int, files Files) {
		p.origin.Write(files)
		p.origin.Git("add", "-A")
		// Late in the day by UTC, and so on the next by the author's clock.
		at := time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -daysAgo).Add(23 * time.Hour).In(time.FixedZone("", 5*3600))
		p.origin.Git("commit", "-qm", "Change", "--author", author, "--date", at.Format(time.RFC3339))
	}
	want := func(text string) {
		t.Helper()
		s := parsed[stats.Statistics](t, p.run(0, "statistics", "--json"))
		var authors []string
		for _, author := range s.Authors {
			authors = append(authors, fmt.Sprintf("{%s %d %d %d}", author.Name, author.Commits, author.Added, author.Removed))
		}
		if got := fmt.Sprint(s.Commits, s.DaysActive, s.CurrentStreak, s.LongestStreak, s.Shallow, authors); got != text {
			t.Errorf("got  %s\nwant %s", got, text)
		}
	}
	wantText(t, p.run(0, "statistics"), "No activity")
	commit("A <a@example.com>", 400, Files{"a.go": "1\n2\n3\n"})
	commit("Old <old@example.com>", 2, Files{"a.go": "1\n4\n"})
	commit("B <b@example.com>", 1, Files{"b.go": bug})
	want("3 3 2 2 false [{A 1 3 0} {B 1 1 0} {Old 1 1 2}]")
	p.origin.Git("reset", "-q", "--hard", "HEAD~1")
	commit("B <b@example.com>", 9, Files{".mailmap": "A <a@example.com> <old@example.com>\n", "b.go": bug})
	want("3 3 0 1 false [{A 2 4 2} {B 1 2 0}]")

	p.run(1, "auto-review", "--all")
	p.run(1, "auto-review", "--all")
	wantText(t, packed(p.run(0, "statistics")), "Outcomes2failed", "Findings2code", "Thecachesaved18of36checks")
	wantText(t, packed(p.run(0, "statistics", "total")), "Commits0", "Turns2")
	wantText(t, packed(p.run(0, "statistics", "--since", "1m")), "Since20", "ActivityCommits2")
	wantText(t, p.run(2, "statistics", "--since", "yesterday"), "such as 30d")
	p.run(0, "export", "statistics", "--full", "-o", "s.pdf")
	wantText(t, strings.Join(readPDF(t, filepath.Join(p.checkout.Dir, "s.pdf")), ""), "Tokens by month", "Yearly Commits")

	p.checkout = p.origin.Clone("--depth=1")
	want("1 1 0 1 true [{B 1 4 0}]")
	p.checkout.Git("fetch", "-q", "--unshallow")
	want("3 3 0 1 false [{A 2 4 2} {B 1 2 0}]")
}

// BenchmarkStatistics uses 6,000 commits that each edit three files of 300 lines.
func BenchmarkStatistics(b *testing.B) {
	var history bytes.Buffer
	for i := range 6000 {
		fmt.Fprintf(&history, "commit refs/heads/main\ncommitter Author %d <%[1]d@example.com> %d +0000\ndata 1\nx\n", i%40, 1_600_000_000+i*20_000)
		for file := range 3 {
			text := numbered(150, "line %d") + fmt.Sprintln(i) + numbered(150, "more %d")
			fmt.Fprintf(&history, "M 100644 inline pkg%d/f%d.go\ndata %d\n%s\n", (i+file)%30, (i*7+file)%20, len(text), text)
		}
	}
	repo, home := New(b), hometest.New(b)
	load := exec.CommandContext(b.Context(), "git", "-C", repo.Dir, "fast-import", "--quiet")
	if load.Stdin = &history; load.Run() != nil {
		b.Fatal("git fast-import failed")
	}
	repo.Git("reset", "-q", "--hard")
	for b.Loop() {
		log := measure(b, home, "git", "-C", repo.Dir, "log", "--numstat").wall.Seconds()
		for _, state := range []string{"cold", "warm", "rebased"} {
			if state == "rebased" {
				repo.Git("rebase", "-q", "--force-rebase", "HEAD~20")
			}
			b.ReportMetric(measure(b, home, "orangu", "-C", repo.Dir, "statistics").wall.Seconds()/log, state+"-of-git-log")
		}
	}
}

// BenchmarkPDF exports full pages of text, and counts the calls for 200 open requests.
func BenchmarkPDF(b *testing.B) {
	const linesAPage = 64
	folder := At(b, b.TempDir())
	for b.Loop() {
		for _, pages := range []int{300, 3000} {
			folder.Write(Files{"in.txt": numbered(pages*linesAPage, "%06d the quick brown fox jumps over the lazy dog, and then it does so once more")})
			spent := measure(b, folder.Dir, "sh", "-c", `cd "$0" && exec orangu export console -o out.pdf < in.txt`, folder.Dir)
			b.ReportMetric(spent.wall.Seconds(), fmt.Sprint("s/", pages, "-pages"))
			b.ReportMetric(spent.megabytes, fmt.Sprint("MB/", pages, "-pages"))
		}
		p := newPipeline(b, true, nil)
		p.push(nil)
		p.Open = 200
		p.run(0, "export", "pr")
		b.ReportMetric(float64(p.Calls), "calls/200-requests")
	}
}
