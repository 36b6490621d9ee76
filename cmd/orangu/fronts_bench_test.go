package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// job is one piece of work, as each front that offers it is asked for it.
type job struct {
	name    string
	command []string
	// isSlashCommand is set if the prompt has it too.
	isSlashCommand bool
	tool           *sdk.CallToolParams
	library        func(context.Context, *project.Project) error
}

func jobsFor(symbol string) []job {
	tool := func(name string, arguments map[string]any) *sdk.CallToolParams {
		return &sdk.CallToolParams{Name: name, Arguments: arguments}
	}
	return []job{
		{"auto-review", []string{"auto-review"}, true, tool("review", nil), reviewByLibrary},
		{"duplicates", []string{"duplicates"}, true, tool("duplicates", nil), nil},
		{"duplicates-all", []string{"duplicates", "--all"}, true, tool("duplicates", map[string]any{"all": true}), duplicatesByLibrary},
		{"graph", []string{"graph", "-o", os.DevNull}, true, nil, graphByLibrary},
		{"callers", []string{"graph", "callers", symbol}, true, tool("callers", map[string]any{"name": symbol}), nil},
		{"search", []string{"search", "--words", "retry"}, true, tool("search", map[string]any{"query": "retry", "words_only": true}), nil},
		{"statistics", []string{"statistics"}, true, nil, nil},
		{"statistics-pdf", []string{"export", "statistics", "-o", os.DevNull}, true, nil, nil},
		{"duplicates-pdf", []string{"export", "duplicates", "--all", "-o", os.DevNull}, true, nil, nil},
		{"rules", []string{"rules"}, false, nil, nil},
	}
}

func reviewByLibrary(ctx context.Context, p *project.Project) error {
	report, err := p.Review(ctx, git.Selection{}, project.ReviewOptions{})
	if err != nil {
		return err
	}
	return export.Write(io.Discard, report, export.FormatText, export.Options{})
}

func duplicatesByLibrary(ctx context.Context, p *project.Project) error {
	index, err := p.Index(ctx, graph.Shapes)
	if err != nil {
		return err
	}
	_, err = duplicates.Search{Index: index, Threshold: duplicates.DefaultThreshold}.Report(ctx)
	return err
}

func graphByLibrary(ctx context.Context, p *project.Project) error {
	index, err := p.Index(ctx, graph.Links)
	if err == nil {
		graph.Build(index)
	}
	return err
}

// BenchmarkFronts times each job on a branch of each clone in ORANGU_PROJECTS: on the command line with nothing stored,
// and then warm through every front. The first clone is also run as ten copies of itself. The model answers at once.
func BenchmarkFronts(b *testing.B) {
	clones := strings.Fields(os.Getenv("ORANGU_PROJECTS"))
	if len(clones) == 0 {
		b.Skip("set ORANGU_PROJECTS to clones")
	}
	model := modeltest.Start(modeltest.Marks)
	defer model.Close()
	timeAll := func(name string, repo *gittest.Repo, edited int) {
		for _, job := range jobsFor(editSome(b, repo, edited)) {
			b.Run(name+"/"+job.name, func(b *testing.B) { fronts{repo.Dir, hometest.New(b), model.URL}.time(b, job) })
		}
	}
	for _, clone := range clones {
		repo := gittest.At(b, clone).Clone()
		repo.Git("switch", "-qC", "main")
		timeAll(filepath.Base(clone), repo, 10)
	}
	tenfold := gittest.New(b)
	for i := range 10 {
		gittest.At(b, clones[0]).Git("checkout-index", "--all", "--prefix", fmt.Sprintf("%s/copy%d/", tenfold.Dir, i))
	}
	tenfold.Commit(nil)
	timeAll(filepath.Base(clones[0])+"-tenfold", tenfold, 100)
}

// editSome repeats a line in source files that are spread over the project, on a branch. It gives a function in them.
func editSome(b *testing.B, repo *gittest.Repo, count int) (symbol string) {
	b.Helper()
	sources := slices.DeleteFunc(strings.Split(repo.Git("ls-files"), "\n"), func(path string) bool { return parse.LanguageOf(path) == nil })
	edits := gittest.Files{}
	for i := range count {
		path := sources[i*len(sources)/count]
		text, _ := os.ReadFile(filepath.Join(repo.Dir, path)) // an empty one gets a line
		lines := strings.Split(string(text), "\n")
		edits[path] = strings.Join(slices.Insert(lines, len(lines)/2, lines[len(lines)/2]), "\n") + "\n"
		if symbols := parse.ReadFile(path, edits[path]).Symbols; len(symbols) > 0 {
			symbol = symbols[0].Name
		}
	}
	repo.Git("switch", "-qc", "edited")
	repo.Commit(edits)
	return symbol
}

// fronts share a project, a home and a model.
type fronts struct{ dir, home, endpoint string }

func (f fronts) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "orangu", append([]string{"-C", f.dir, "--endpoint", f.endpoint}, args...)...)
	cmd.Env = append(os.Environ(), "ORANGU_HOME="+f.home)
	return cmd
}

// run accepts any verdict.
func (f fronts) run(ctx context.Context, args ...string) error {
	cmd := f.command(ctx, args...)
	var complaint strings.Builder
	cmd.Stderr = &complaint
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 1 && cmd.ProcessState.ExitCode() != 3 {
		return fmt.Errorf("%w: %s", err, &complaint)
	}
	return nil
}

func (f fronts) time(b *testing.B, j job) {
	b.Helper()
	ctx := b.Context()
	report := func(unit string, runs int, work func() error) {
		fastest := time.Hour
		for range runs {
			started := time.Now()
			if err := work(); err != nil {
				b.Fatal(unit, err)
			}
			fastest = min(fastest, time.Since(started))
		}
		b.ReportMetric(fastest.Seconds(), unit)
	}
	report("s-cold", 1, func() error { return f.run(ctx, j.command...) })
	report("s-warm", 2, func() error { return f.run(ctx, j.command...) })
	if j.isSlashCommand {
		line := "/" + strings.Replace(strings.Join(j.command, " "), "auto-review", "auto_review", 1)
		report("s-prompt", 2, func() error { return f.run(ctx, "-p", line) })
	}
	if j.tool != nil {
		session, err := sdk.NewClient(&sdk.Implementation{Name: "agent"}, nil).Connect(ctx, &sdk.CommandTransport{Command: f.command(ctx, "mcp")}, nil)
		if err != nil {
			b.Fatal(err)
		}
		defer session.Close()
		report("s-mcp", 2, func() error {
			result, err := session.CallTool(ctx, j.tool)
			if err == nil && result.IsError {
				err = fmt.Errorf("%v", result.Content[0])
			}
			return err
		})
	}
	if j.library != nil {
		report("s-library", 2, func() error {
			p, err := project.Open(ctx, f.dir, project.Options{Home: f.home, Endpoint: &f.endpoint})
			if err != nil {
				return err
			}
			return j.library(ctx, p)
		})
	}
}
