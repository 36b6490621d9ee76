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
	"sync"
	"testing"

	"github.com/orangu/orangu/cmd/orangu/internal/explore"
	"github.com/orangu/orangu/review/connect"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/search"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/internal/testkit/gittest"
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
	embedder := &remembering{Embedder: client, known: map[string][]float32{}}
	corpus, queries := openCorpus(b, folder.Dir, b.TempDir()), read("search-cosqa-dev.jsonl")
	cosines := func(model search.Model, text string) []float32 {
		likeness, err := corpus.Compare(b.Context(), model, search.Query{Text: text})
		if err != nil {
			b.Fatal(err)
		}
		return likeness.Cosines
	}
	// A first query embeds as many chunks as the program itself gets through here.
	first := exec.CommandContext(b.Context(), "orangu", "-C", folder.Dir, "search", "--json",
		"--embedding-model", modelFile(b, models.DefaultEmbedding), queries[0].Query)
	first.Env = append(os.Environ(), "ORANGU_HOME="+b.TempDir())
	answer, err := first.Output()
	if err != nil {
		b.Fatal(err)
	}
	atFirst := parsed[explore.Answer](b, string(answer)).Embedded
	enough := func(chunks int) bool { return chunks >= atFirst }
	for b.Loop() {
		sums := map[string]float64{}
		for _, query := range queries {
			all := cosines(search.Model{Embedder: embedder}, query.Query)
			some := cosines(search.Model{Embedder: embedder, Identity: query.ID + query.Query, Enough: enough}, query.Query)
			for name, asked := range map[string]search.Query{
				"MRR": {Text: query.Query, Cosines: all}, "MRR-first-query": {Text: query.Query, Cosines: some},
				"MRR-words": {Text: query.Query}, "MRR-embedder": {Cosines: all},
			} {
				asked.Limit = 10
				isRelevant := func(r search.Result) bool { return r.Path == pathOf[query.Relevant[0]] }
				if at := slices.IndexFunc(corpus.Rank(asked), isRelevant); at >= 0 {
					sums[name] += 1 / float64(at+1)
				}
			}
		}
		for name, sum := range sums {
			b.ReportMetric(sum/float64(len(queries)), name)
		}
		b.ReportMetric(float64(atFirst)/float64(corpus.Len()), "covered-at-first")
	}
}

// remembering embeds each text once, so that every query can have an empty index of its own.
type remembering struct {
	search.Embedder
	mu    sync.Mutex
	known map[string][]float32
}

func (r *remembering) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.ContainsFunc(texts, func(text string) bool { return r.known[text] == nil }) {
		fresh, err := r.Embedder.Embed(ctx, texts)
		if err != nil {
			return nil, err
		}
		for i, text := range texts {
			r.known[text] = fresh[i]
		}
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = slices.Clone(r.known[text])
	}
	return vectors, nil
}

// manySymbols is some folders of Go's own source.
var manySymbols = []string{"runtime", "net", "syscall", "crypto", "go", "internal", "encoding", "os", "math", "vendor"}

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
	root, home := copyOfGo(b, manySymbols...), b.TempDir()
	model, err := models.NewStore(home).Find(modelFile(b, models.DefaultEmbedding))
	if err != nil {
		b.Fatal(err)
	}
	corpus := openCorpus(b, root, store.Home(home).Workspace(root).Path("search"))
	stored := search.Model{Embedder: noise{}, Identity: connect.BundledEngine + " " + model.Digest}
	if _, err := corpus.Compare(b.Context(), stored, search.Query{Text: "x"}); err != nil {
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

// BenchmarkFirstSearch times the whole program on 51,000 symbols, with nothing stored.
func BenchmarkFirstSearch(b *testing.B) {
	root, model := copyOfGo(b, manySymbols...), modelFile(b, models.DefaultEmbedding)
	for b.Loop() {
		first := measure(b, b.TempDir(), "orangu", "-C", root, "search", "--embedding-model", model, "where is the retry backoff computed")
		b.ReportMetric(first.wall.Seconds(), "s")
	}
}

// BenchmarkEmbedding embeds the same chunks on the bundled engine and on a llama-server.
func BenchmarkEmbedding(b *testing.B) {
	native := nativeServer(b)
	root, model := copyOfGo(b, "encoding/csv", "text/tabwriter", "container", "bufio"), modelFile(b, models.DefaultEmbedding)
	seconds := func(flag, value string) float64 {
		return measure(b, b.TempDir(), "orangu", "-C", root, "search", "--complete", flag, value, "x").wall.Seconds()
	}
	for b.Loop() {
		ours := seconds("--embedding-model", model)
		b.ReportMetric(ours, "s")
		theirs := startService(b, native, "-m", model, "--port", "PORT", "--embeddings")
		b.ReportMetric(seconds("--endpoint", theirs.url)/ours, "times-native")
	}
}
