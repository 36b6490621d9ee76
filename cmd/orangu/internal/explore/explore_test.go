package explore_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/orangu/orangu/cmd/orangu/internal/explore"
	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/graph/search"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review/project"
)

// function is long enough for a copy of it to count.
func function(name string) string {
	return "package p\n\nfunc " + name + `(limits []int, most int) (total int) {
	for i, limit := range limits {
		if limit > most && i%2 == 0 {
			total += most * i
			continue
		}
		for limit > 0 {
			total += limit % 10
			limit /= 10
		}
	}
	return total + len(limits)
}
`
}

func open(t *testing.T, dir string, options project.Options) *project.Project {
	t.Helper()
	options.Home, options.Offline = t.TempDir(), true
	p, err := project.Open(t.Context(), dir, options)
	must(t, err)
	return p
}

func TestWhatDuplicatesAreLookedForIn(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"a.go": function("first")})
	wantBranch := func(where string, options explore.DuplicatesOptions, want bool) *duplicates.Report {
		t.Helper()
		options.Threshold = duplicates.DefaultThreshold
		found, err := explore.Duplicates(t.Context(), open(t, repo.Dir, project.Options{}), options)
		must(t, err)
		if got := found.Branch != nil; got != want {
			t.Errorf("%s, with %+v: compares a branch: %v", where, options, got)
		}
		report, err := found.Report(t.Context())
		must(t, err)
		return report
	}
	wantBranch("on the default branch", explore.DuplicatesOptions{}, false)
	repo.Git("switch", "-qc", "feature")
	wantBranch("with no change", explore.DuplicatesOptions{}, false)
	wantBranch("with no change", explore.DuplicatesOptions{Gate: true}, true)

	repo.Write(gittest.Files{"b.go": function("second")})
	if !wantBranch("with an untracked copy", explore.DuplicatesOptions{}, true).HasNew() {
		t.Error("the branch's copy is not new")
	}
	if wantBranch("with an untracked copy", explore.DuplicatesOptions{All: true}, false).HasNew() {
		t.Error("a copy is new to the whole project")
	}
}

func TestAGateOrANamedBaseNeverFallsBackOnTheWholeProject(t *testing.T) {
	folder := gittest.At(t, t.TempDir())
	folder.Write(gittest.Files{"a.go": function("first")})
	p := open(t, folder.Dir, project.Options{})
	_, err := explore.Duplicates(t.Context(), p, explore.DuplicatesOptions{})
	must(t, err)
	for _, options := range []explore.DuplicatesOptions{{Gate: true}, {Base: "main"}} {
		if _, err := explore.Duplicates(t.Context(), p, options); err == nil {
			t.Errorf("%+v works outside a repository", options)
		}
	}
}

func TestSearchByModelOrElseByWords(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"a.go": function("retryDelay"), "b.go": function("parseHeader")})
	server := modeltest.Start(modeltest.Marks) // it has no route for embeddings yet
	defer server.Close()
	var warnings []string
	warn := func(message string) { warnings = append(warnings, message) }
	p := open(t, repo.Dir, project.Options{Endpoint: &server.URL, Warn: warn})
	want := func(options explore.SearchOptions, model string, warned int) {
		t.Helper()
		warnings = nil
		answer, err := explore.Search(t.Context(), p, search.Query{Text: "retry delay", Limit: 1}, options)
		must(t, err)
		found := len(answer.Results) == 1 && answer.Results[0].Path == "a.go"
		if !found || answer.Model != model || len(warnings) != warned {
			t.Errorf("%+v gives %+v, with the warnings %q", options, answer, warnings)
		}
	}
	want(explore.SearchOptions{WordsOnly: true}, "", 0)
	want(explore.SearchOptions{}, "", 1)
	if _, err := explore.Search(t.Context(), p, search.Query{Text: "retry"}, explore.SearchOptions{Complete: true}); err == nil {
		t.Error("a search that had to embed everything has embedded nothing, and succeeds")
	}

	server.Routes.HandleFunc("POST /v1/embeddings", func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			t.Error(err)
		}
		var vectors []string
		for i := range request.Input {
			vectors = append(vectors, fmt.Sprintf(`{"index":%d,"embedding":[1,0]}`, i))
		}
		fmt.Fprintf(w, `{"data":[%s]}`, strings.Join(vectors, ","))
	})
	want(explore.SearchOptions{Model: "embedder"}, "embedder", 0)
}

func TestASearchNeedsAQueryAndCode(t *testing.T) {
	p := open(t, t.TempDir(), project.Options{})
	blanks := " \n"
	for text, want := range map[string]string{
		blanks: "the query is empty", strings.Repeat("x", 2001): "over 2000 bytes", "retry": "nothing to search",
	} {
		_, err := explore.Search(t.Context(), p, search.Query{Text: text}, explore.SearchOptions{WordsOnly: true})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
