package callers_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/check/rules/callers"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

const (
	// repositoriesVariable lists clones of real projects, in the manner of PATH.
	repositoriesVariable = "ORANGU_REPLAY_REPOS"
	replayedCommits      = 300
	renamedDefinitions   = 60
)

func open(tb testing.TB, dir string) *project.Project {
	tb.Helper()
	p, err := project.Open(tb.Context(), dir, project.Options{Home: hometest.New(tb)})
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func plan(tb testing.TB, p *project.Project, selection git.Selection) *project.Plan {
	tb.Helper()
	planned, err := p.Plan(tb.Context(), selection)
	if err != nil {
		tb.Fatal(err)
	}
	return planned
}

func claimsOn(tb testing.TB, reviewed check.Change) []check.Claim {
	tb.Helper()
	result, err := callers.Checker.Change(tb.Context(), &reviewed)
	if err != nil {
		tb.Fatal(err)
	}
	return result.Claims
}

// BenchmarkLargeRepository has 100 of 10,000 files each lose a function that another package calls.
func BenchmarkLargeRepository(b *testing.B) {
	const packages, filesEach, changed = 500, 20, 100
	before, after := gittest.Files{"go.mod": "module shop\n"}, gittest.Files{}
	for p := range packages {
		for f := range filesEach {
			next := (p + 1) % packages
			text := fmt.Sprintf("package p%d\n\nimport \"shop/p%d\"\n", p, next)
			for i := range 20 {
				const function = "\nfunc Step%[1]dOf%[2]d(n int) int {\n\tif n > 0 {\n\t\tn--\n\t}\n" +
					"\treturn p%[3]d.Step%[1]dOf%[2]d(n)\n}\n"
				text += fmt.Sprintf(function, i, f, next)
			}
			name := fmt.Sprintf("p%d/f%d.go", p, f)
			before[name] = text
			if f == 0 && p < changed {
				after[name] = strings.Replace(text, "func Step0", "func First", 1)
			}
		}
	}
	repo := gittest.New(b)
	repo.Commit(before)
	repo.Git("switch", "-qc", "feature")
	repo.Commit(after)
	planned := plan(b, open(b, repo.Dir), git.Selection{})
	defer planned.Close()

	started := time.Now()
	claimsOn(b, planned.Change())
	cold := time.Since(started)
	for b.Loop() {
		if claims := claimsOn(b, planned.Change()); len(claims) != changed {
			b.Fatalf("%d claims, want %d", len(claims), changed)
		}
	}
	b.ReportMetric(cold.Seconds(), "s-cold")
}

func eachRepository(b *testing.B, measure func(b *testing.B, dir string)) {
	b.Helper()
	dirs := filepath.SplitList(os.Getenv(repositoriesVariable))
	if len(dirs) == 0 {
		b.Skip("set " + repositoriesVariable + " to clones of real projects")
	}
	for _, dir := range dirs {
		b.Run(filepath.Base(dir), func(b *testing.B) {
			for b.Loop() {
				measure(b, dir)
			}
		})
	}
}

// BenchmarkReplay counts the claims on merged commits, and logs each so that it can be judged.
func BenchmarkReplay(b *testing.B) {
	eachRepository(b, func(b *testing.B, dir string) {
		b.Helper()
		p := open(b, dir)
		limit := fmt.Sprint("-", replayedCommits)
		commits := strings.Fields(gittest.At(b, dir).Git("rev-list", "--first-parent", "--min-parents=1", limit, "HEAD"))
		indexed := 0
		found := map[review.Severity]int{}
		for _, commit := range commits {
			planned := plan(b, p, git.Selection{Base: commit + "^", Head: commit})
			reviewed := planned.Change()
			index := reviewed.Index
			reviewed.Index = func(ctx context.Context, details graph.Detail) (*graph.Index, error) {
				indexed++
				return index(ctx, details)
			}
			for _, claim := range claimsOn(b, reviewed) {
				found[claim.Severity]++
				b.Logf("%.10s %s %s: %s", commit, claim.Severity, claim.Path, claim.Message)
			}
			if err := planned.Close(); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(float64(len(commits)), "commits")
		b.ReportMetric(float64(indexed), "lost-a-definition")
		b.ReportMetric(float64(found[review.Major]), "blocking")
		b.ReportMetric(float64(found[review.Minor]), "advice")
	})
}

// BenchmarkRecall renames, each in its own file only, definitions that the graph sees called from another file.
func BenchmarkRecall(b *testing.B) {
	eachRepository(b, func(b *testing.B, dir string) {
		b.Helper()
		planned := plan(b, open(b, dir), git.Selection{Base: "HEAD^", Head: "HEAD"})
		defer planned.Close()
		reviewed := planned.Change()
		index, err := reviewed.Index(b.Context(), graph.Links)
		if err != nil {
			b.Fatal(err)
		}
		tried, found := map[string]int{}, map[string]int{}
		for _, node := range calledFromElsewhere(index) {
			kind := "names"
			if node.Owner != "" {
				kind = "methods"
			}
			if tried[kind] == renamedDefinitions || isDefaultExport(index, node) {
				continue
			}
			tried[kind]++
			if len(claimsOn(b, renamed(reviewed, index, node))) > 0 {
				found[kind]++
			}
		}
		for kind, count := range tried {
			b.ReportMetric(float64(count), kind)
			b.ReportMetric(float64(found[kind]), kind+"-found")
		}
	})
}

// calledFromElsewhere returns its definitions in an order that is random, and the same in each run.
func calledFromElsewhere(index *graph.Index) []graph.Node {
	linked := graph.Build(index)
	var nodes []graph.Node
	from, _ := linked.Neighbours()
	for i, node := range linked.Nodes {
		if slices.ContainsFunc(from[i], func(caller int) bool { return linked.Nodes[caller].Path != node.Path }) {
			nodes = append(nodes, node)
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	return nodes
}

// isDefaultExport picks out what can be renamed without breaking its users.
func isDefaultExport(index *graph.Index, node graph.Node) bool {
	text, _ := index.Source.Text(node.Path)
	return regexp.MustCompile(`export default [\w ]*\b` + regexp.QuoteMeta(node.Name) + `\b`).MatchString(text)
}

// renamed is the change that gives one definition another name.
func renamed(reviewed check.Change, index *graph.Index, node graph.Node) check.Change {
	before, _ := index.Source.Text(node.Path)
	after := regexp.MustCompile(`\b`+regexp.QuoteMeta(node.Name)+`\b`).ReplaceAllString(before, "Renamed")
	edit := checktest.Project{Before: map[string]string{node.Path: before}, After: map[string]string{node.Path: after}}
	head := &graph.Index{Files: slices.Clone(index.Files), Source: overlay{index.Source, node.Path, after}}
	at := slices.Index(head.Files, index.File(node.Path))
	head.Files[at] = &graph.File{Entry: graph.Entry{Path: node.Path}, File: parse.LanguageOf(node.Path).Read(after)}

	reviewed.Items, reviewed.Source = edit.Change(change.Rules{}).Items, edit
	reviewed.Index = func(context.Context, graph.Detail) (*graph.Index, error) { return head, nil }
	return reviewed
}

// overlay is a source with one file's text replaced.
type overlay struct {
	graph.Source
	path, text string
}

func (o overlay) Text(path string) (string, parse.Omission) {
	if path == o.path {
		return o.text, ""
	}
	return o.Source.Text(path)
}
