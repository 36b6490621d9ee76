//go:build llama

package main

import (
	"context"
	"go/build"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/connect"
	"github.com/orangu/orangu/internal/explore"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/search"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/internal/gittest"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/schemas"
)

func TestRealSearchFindsWhatSharesNoWord(t *testing.T) {
	folder := gittest.At(t, t.TempDir())
	folder.Write(gittest.Files{"a.py": "def erase(path):\n    os.unlink(path)\n\ndef average(xs):\n    return sum(xs) / len(xs)\n\ndef greet(name):\n    print('Hello', name)\n"})
	cmd := exec.CommandContext(t.Context(), "orangu", "-C", folder.Dir, "search", "--json", "--embedding-model", modelFile(t, models.DefaultEmbedding), "delete file")
	cmd.Env = append(os.Environ(), "ORANGU_HOME="+t.TempDir())
	out, err := cmd.Output()
	if err != nil || schemas.Validate("search", out) != nil || parsed[explore.Answer](t, string(out)).Results[0].Name != "erase" {
		t.Errorf("%v\n%s", err, out)
	}
}

func openCorpus(b *testing.B, root, dir string) *search.Corpus {
	b.Helper()
	corpus, err := search.Open(b.Context(), dir, func(ctx context.Context, details graph.Detail) (*graph.Index, error) {
		return graph.Update(ctx, graph.Options{Source: graph.Folder{Root: root}, Details: details})
	})
	if err != nil {
		b.Fatal(err)
	}
	return corpus
}

// BenchmarkCoSQA measures MRR@10 on the two files of that data set in the folder COSQA.
func BenchmarkCoSQA(b *testing.B) {
	type record struct {
		ID, Path, Text, Query string
		Relevant              []string
	}
	read := func(name string) (records []record) {
		text, err := os.ReadFile(filepath.Join(os.Getenv("COSQA"), name))
		if err != nil {
			b.Skip("set COSQA to the folder that holds ", name)
		}
		for line := range strings.Lines(string(text)) {
			records = append(records, parsed[record](b, line))
		}
		return records
	}
	folder, pathOf := gittest.At(b, b.TempDir()), map[string]string{}
	for _, function := range read("search-cosqa-corpus.jsonl") {
		pathOf[function.ID] = function.Path
		folder.Write(gittest.Files{function.Path: function.Text})
	}
	client, _ := inference.NewClient(inference.Options{Endpoint: serve(b, "--embedding-model", modelFile(b, models.DefaultEmbedding)).url})
	corpus, queries := openCorpus(b, folder.Dir, filepath.Join(os.Getenv("ORANGU_TEST_HOME"), "cosqa")), read("search-cosqa-dev.jsonl")
	for b.Loop() {
		sums := map[string]float64{}
		for _, query := range queries {
			cosines, err := corpus.Cosines(b.Context(), search.Model{Embedder: client, Identity: models.DefaultEmbedding}, query.Query)
			if err != nil {
				b.Fatal(err)
			}
			for name, asked := range map[string]search.Query{"MRR": {Text: query.Query, Cosines: cosines}, "MRR-words": {Text: query.Query}, "MRR-embedder": {Cosines: cosines}} {
				asked.Limit = 10
				if at := slices.IndexFunc(corpus.Rank(asked), func(r search.Result) bool { return r.Path == pathOf[query.Relevant[0]] }); at >= 0 {
					sums[name] += 1 / float64(at+1)
				}
			}
		}
		for name, sum := range sums {
			b.ReportMetric(sum/float64(len(queries)), name)
		}
	}
}

func copyOfGo(b *testing.B, folders ...string) string {
	b.Helper()
	root, _ := filepath.EvalSymlinks(b.TempDir())
	for _, folder := range folders {
		if err := os.CopyFS(filepath.Join(root, folder), os.DirFS(filepath.Join(build.Default.GOROOT, "src", folder))); err != nil {
			b.Fatal(err)
		}
	}
	return root
}

type noise struct{}

func (noise) Embed(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for range texts {
		vector := make([]float32, 384)
		for i := range vector {
			vector[i] = rand.Float32() - 0.5
		}
		inference.Normalise(vector)
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

// BenchmarkWarmSearch times the whole program with the real model. The stored
// vectors are noise, which costs the same to search and nothing to make.
func BenchmarkWarmSearch(b *testing.B) {
	root, home := copyOfGo(b, "runtime", "net", "syscall", "crypto", "go", "internal", "encoding", "os", "math", "vendor"), b.TempDir()
	model, err := models.NewStore(home).Find(modelFile(b, models.DefaultEmbedding))
	if err != nil {
		b.Fatal(err)
	}
	corpus := openCorpus(b, root, store.Home(home).Workspace(root).Path("search"))
	if _, err := corpus.Cosines(b.Context(), search.Model{Embedder: noise{}, Identity: connect.BundledEngine + " " + model.Digest}, "x"); err != nil {
		b.Fatal(err)
	}
	args := []string{"-C", root, "search", "--embedding-model", model.Path, "where is the retry backoff computed"}
	measure(b, home, "orangu", args...)
	for b.Loop() {
		warm := measure(b, home, "orangu", args...)
		b.ReportMetric(float64(corpus.Len()), "symbols")
		b.ReportMetric(warm.wall.Seconds(), "s")
		b.ReportMetric(warm.megabytes, "MB-largest-process")
	}
}

// BenchmarkFirstSearch embeds the same chunks on the bundled engine and on each llama-server.
func BenchmarkFirstSearch(b *testing.B) {
	root, model := copyOfGo(b, "encoding/csv", "text/tabwriter", "container", "bufio"), modelFile(b, models.DefaultEmbedding)
	for b.Loop() {
		ours := measure(b, b.TempDir(), "orangu", "-C", root, "search", "--embedding-model", model, "x")
		b.ReportMetric(ours.wall.Seconds(), "s")
		for name, program := range llamaServers(b) {
			theirs := startService(b, program, "-m", model, "--port", "PORT", "--embeddings")
			b.ReportMetric(measure(b, b.TempDir(), "orangu", "-C", root, "search", "--endpoint", theirs.url, "x").wall.Seconds()/ours.wall.Seconds(), "times-"+name)
		}
	}
}
