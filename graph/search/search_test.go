package search_test

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/search"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

type item struct {
	Index     int       `json:"index"`
	Embedding []float32 `json:"embedding"`
}

// rig embeds a text as its bag of words, and can spoil each answer but a query's.
type rig struct {
	*gittest.Repo
	t        *testing.T
	dir      string
	model    search.Model
	mu       sync.Mutex
	embedded []string
	// covered is how many symbols had vectors in the last search.
	covered atomic.Int64
	spoil   func(http.ResponseWriter, []string, []item) []item
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{Repo: gittest.At(t, t.TempDir()), t: t, dir: t.TempDir()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var body struct{ Input []string }
		_ = json.NewDecoder(request.Body).Decode(&body)
		items := make([]item, len(body.Input))
		for i, text := range body.Input {
			items[i] = item{i, make([]float32, 1031)}
			for start, end := range search.Words(text) {
				items[i].Embedding[crc32.ChecksumIEEE([]byte(strings.ToLower(text[start:end])))%1031]++
			}
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if body.Input[0] != question && r.spoil != nil {
			items = r.spoil(w, body.Input, items)
		}
		if items != nil {
			r.embedded = append(r.embedded, body.Input...)
			_ = json.NewEncoder(w).Encode(map[string][]item{"data": items})
		}
	}))
	t.Cleanup(server.Close)
	client, _ := inference.NewClient(inference.Options{Endpoint: server.URL, Backoff: time.Millisecond})
	r.model = search.Model{Embedder: client, Identity: "words"}
	files := gittest.Files{
		"retry.py":   "# Doubles the pause after each failed attempt.\ndef next_delay(n):\n    return clamp(2 ** n)\n\ndef clamp(x):\n    return min(x, 60)\n",
		"long.py":    "def long_one():\n" + strings.Repeat("    total = total + weight(item)\n", 100) + "    launch(zeppelin)\n",
		".gitignore": "secret.py\n", "secret.py": "def hidden(): pass\n",
	}
	for i := range 40 {
		files[fmt.Sprintf("f%d.py", i)] = fmt.Sprintf("def filler_%d():\n    return next(delay)\n", i)
	}
	r.Write(files)
	return r
}

const question = "pause after a failed attempt"

func (r *rig) open(ctx context.Context) (*search.Corpus, error) {
	return search.Open(ctx, r.dir, func(ctx context.Context, details graph.Detail) (*graph.Index, error) {
		return graph.Update(ctx, graph.Options{Source: graph.Folder{Root: r.Dir}, Details: details})
	})
}

func (r *rig) search(ctx context.Context, text string) ([]search.Result, error) {
	corpus, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	query := search.Query{Text: text, Limit: 3}
	likeness, err := corpus.Compare(ctx, r.model, query)
	r.covered.Store(int64(likeness.Embedded))
	query.Cosines = likeness.Cosines
	return corpus.Rank(query), err
}

// results also checks how many chunks had to be embedded, unless that is negative.
func (r *rig) results(text string, chunks int) []search.Result {
	r.t.Helper()
	r.embedded = nil
	results, err := r.search(r.t.Context(), text)
	if err != nil || chunks >= 0 && len(r.embedded)-1 != chunks {
		r.t.Fatalf("embedded %d chunks, want %d: %v", len(r.embedded)-1, chunks, err)
	}
	return results
}

func TestRankingAndWhatIsEmbeddedAgain(t *testing.T) {
	r := newRig(t)
	results := r.results(question, 45)
	if results[0].Name != "next_delay" || results[1].Name != "clamp" || results[1].Via != "next_delay" {
		t.Errorf("got %+v", results)
	}
	if all := strings.Join(r.embedded, ""); !strings.Contains(all, "zeppelin") || strings.Contains(all, "hidden") {
		t.Error("a long symbol was cut, or an ignored file was sent")
	}
	for query, want := range map[string]string{"next_delay": "next_delay", "clamp()": "clamp", "launching zeppelins": "long_one"} {
		if got := r.results(query, 0)[0].Name; got != want {
			t.Errorf("%s finds %s", query, got)
		}
	}
	r.Write(gittest.Files{"retry.py": "\n\ndef clamp(x):\n    return min(x, 60)\n\ndef fresh(): pass\n"})
	if err := os.Remove(filepath.Join(r.Dir, "long.py")); err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(r.results("long_one next_delay", 1), func(found search.Result) bool { return !strings.HasPrefix(found.Name, "f") && found.Name != "clamp" }) {
		t.Error("found what was deleted")
	}
	r.model.Identity = "another"
	r.results(question, 42)
}

func TestASearchInAHurryEmbedsItsCandidatesAndLaterOnesTheRest(t *testing.T) {
	r := newRig(t)
	// These come first in the order of the files.
	r.Write(gittest.Files{"a.py": numbered("def early_%d(): pass\n", 100)})
	r.model.Enough = func(int) bool { return true }
	const symbols, chunks, least = 143, 145, 48
	if got := r.results(question, least); got[0].Name != "next_delay" || got[0].Score < 0.3 || r.covered.Load() != least {
		t.Errorf("%d symbols are covered, and it finds %+v", r.covered.Load(), got)
	}
	if got := r.results("zeppelin", least); got[0].Name != "long_one" || !strings.Contains(strings.Join(r.embedded[1:], ""), "zeppelin") {
		t.Errorf("the second query's candidate was not embedded: %+v", got)
	}
	r.model.Enough = nil
	r.results(question, chunks-2*least)
	if r.covered.Load() != symbols {
		t.Errorf("%d symbols are covered", r.covered.Load())
	}
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestASearchInAHurryDoesNotWaitForAnother(t *testing.T) {
	r := newRig(t)
	r.results(question, -1)
	locks, _ := filepath.Glob(filepath.Join(r.dir, "*.lock"))
	other := flock.New(locks[0])
	if err := other.Lock(); err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	r.model.Enough = func(int) bool { return true }
	if _, err := r.search(t.Context(), question); err == nil || !strings.Contains(err.Error(), "another search") {
		t.Errorf("got %v", err)
	}
}

func TestNoAnswerOfAServerCorruptsTheIndex(t *testing.T) {
	want := newRig(t).results(question, -1)
	refuse := func(tooLarge func([]string) bool) func(http.ResponseWriter, []string, []item) []item {
		return func(w http.ResponseWriter, texts []string, items []item) []item {
			if tooLarge(texts) {
				http.Error(w, "input is too large to process", http.StatusInternalServerError)
				return nil
			}
			return items
		}
	}
	change := func(edit func([]item) []item) func(http.ResponseWriter, []string, []item) []item {
		return func(_ http.ResponseWriter, _ []string, items []item) []item { return edit(items) }
	}
	for name, test := range map[string]struct {
		spoil func(http.ResponseWriter, []string, []item) []item
		works bool
	}{
		"out of order": {change(func(items []item) []item { slices.Reverse(items); return items }), true},
		"large batch":  {refuse(func(texts []string) bool { return len(texts) > 3 }), true},
		"long text": {refuse(func(texts []string) bool {
			return slices.ContainsFunc(texts, func(text string) bool { return len(text) > 600 })
		}), true},
		"too few":       {change(func(items []item) []item { return items[1:] }), false},
		"numbered 0":    {change(func(items []item) []item { items[1].Index = 0; return items }), false},
		"one too short": {change(func(items []item) []item { items[1].Embedding = []float32{1}; return items }), false},
		"zeros":         {change(func(items []item) []item { clear(items[1].Embedding); return items }), false},
		"another size": {change(func(items []item) []item {
			for i := range items {
				items[i].Embedding = []float32{1, 2}
			}
			return items
		}), false},
		"NaN": {func(w http.ResponseWriter, _ []string, _ []item) []item {
			fmt.Fprint(w, `{"data":[{"embedding":[NaN]}]}`)
			return nil
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.spoil = test.spoil
			if _, err := r.search(t.Context(), question); (err == nil) != test.works {
				t.Errorf("got %v", err)
			}
			r.mu.Lock()
			r.spoil = nil
			r.mu.Unlock()
			if got, err := r.search(t.Context(), question); err != nil || !reflect.DeepEqual(got[:2], want[:2]) {
				t.Errorf("afterwards: %+v, %v", got, err)
			}
		})
	}
}

func TestSearchesAtOnceAndATornLog(t *testing.T) {
	r := newRig(t)
	var searches sync.WaitGroup
	for range 3 {
		searches.Go(func() {
			if _, err := r.search(t.Context(), question); err != nil {
				t.Error(err)
			}
		})
	}
	searches.Wait()
	if len(r.embedded) != 45+3 {
		t.Errorf("embedded %d texts", len(r.embedded))
	}
	logs, _ := filepath.Glob(filepath.Join(r.dir, "vectors-*-1031"))
	data, _ := os.ReadFile(logs[0])
	data[30]++
	if err := os.WriteFile(logs[0], data[:len(data)-5], 0o600); err != nil {
		t.Fatal(err)
	}
	r.results(question, 2)
	r.results(question, 0)
}

func TestAPartOfAChineseOrJapaneseCommentIsFound(t *testing.T) {
	r := newRig(t)
	r.Write(gittest.Files{"pay.py": "# 计算订单的退款金额并记录日志\ndef a(): pass\n\n# 取消订单并退回库存\ndef b(): pass\n\n" +
		"# 接続が切れたらサーバーへ再試行するHTTP処理\ndef c(): pass\n"})
	corpus, err := r.open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]string{"退款金额": "a", "库存": "b", "再試行": "c", "サーバー": "c", "http": "c"} {
		results := corpus.Rank(search.Query{Text: query, Limit: 1})
		if len(results) == 0 || results[0].Name != want {
			t.Fatalf("%s finds %+v", query, results)
		}
		comment := results[0].Excerpt[0]
		if at := comment.Matches[0]; !strings.EqualFold(comment.Text[at[0]:at[1]], query) {
			t.Errorf("%s marks %v in %s", query, comment.Matches, comment.Text)
		}
	}
}

func TestWords(t *testing.T) {
	const text = "parseHTTPHeader_v2(éÉtat, ID)"
	var got []string
	for start, end := range search.Words(text) {
		got = append(got, text[start:end])
	}
	if strings.Join(got, " ") != "parse HTTP Header v 2 é État ID" {
		t.Errorf("got %q", got)
	}
}
