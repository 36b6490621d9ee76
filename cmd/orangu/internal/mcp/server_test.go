package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/orangu/orangu/cmd/orangu/internal/mcp"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/internal/secrets/secrettest"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review/project"
)

const sum = `package shop

func %s(prices []int, limit int) int {
	total := 0
	for _, price := range prices {
		if price > limit {
			continue
		}
		total += round(price)
	}
	return total
}
`

type arguments = map[string]any

// agent is the SDK's client, connected to a server for a small project.
type agent struct {
	t         *testing.T
	repo      *gittest.Repo
	model     *modeltest.Server
	session   *sdk.ClientSession
	progress  chan float64
	downloads mcp.Downloads
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T) *agent {
	t.Helper()
	a := &agent{t: t, repo: gittest.New(t), model: modeltest.Start(modeltest.Marks), progress: make(chan float64, 100)}
	t.Cleanup(a.model.Close)
	a.repo.Commit(gittest.Files{
		"sum.go":   fmt.Sprintf(sum, "Sum"),
		"round.go": "package shop\n\nfunc round(price int) int { return sign(price, \"" + secrettest.Token() + "\") }\n",
	})
	a.repo.Git("switch", "-qc", "feature")
	p, err := project.Open(t.Context(), a.repo.Dir, project.Options{Endpoint: &a.model.URL, Home: hometest.New(t)})
	must(t, err)
	near, far := sdk.NewInMemoryTransports()
	_, err = mcp.NewServer(p, nil, &a.downloads).Connect(t.Context(), far, nil)
	must(t, err)
	client := sdk.NewClient(&sdk.Implementation{Name: "agent"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, step *sdk.ProgressNotificationClientRequest) {
			a.progress <- step.Params.Progress
		},
	})
	a.session, err = client.Connect(t.Context(), near, nil)
	must(t, err)
	t.Cleanup(func() { _ = a.session.Close() })
	return a
}

// want calls a tool, and looks for each part in its structured result or, after "error: ", in its error.
func (a *agent) want(tool string, given arguments, parts ...string) string {
	a.t.Helper()
	call := &sdk.CallToolParams{Name: tool, Arguments: given}
	call.SetProgressToken("call")
	result, err := a.session.CallTool(a.t.Context(), call)
	must(a.t, err)
	data, err := json.Marshal(result.StructuredContent)
	must(a.t, err)
	text := string(data)
	if result.IsError {
		text = "error: " + result.Content[0].(*sdk.TextContent).Text
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			a.t.Errorf("%s %v lacks %s:\n%s", tool, given, part, text)
		}
	}
	return text
}

func TestNoToolGivesAwayAnUntrackedSecret(t *testing.T) {
	const password = "Summer" + "2024x"
	a := connect(t)
	a.repo.Write(gittest.Files{".env": "DB_PASS=" + password + "\n"})
	said := a.want("review", arguments{}, `"path":".env"`, "possible-secret")
	for _, call := range a.model.Calls() {
		said += call.Prompt
	}
	if strings.Contains(said, password) || !strings.Contains(said, "DB_PASS=") {
		t.Errorf("the agent and the model got %s", said)
	}
}

func TestEveryToolOnlyReadsAndHasAStructuredResult(t *testing.T) {
	listed, err := connect(t).session.ListTools(t.Context(), nil)
	must(t, err)
	var names []string
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
		if !tool.Annotations.ReadOnlyHint || tool.OutputSchema == nil {
			t.Errorf("%s: %+v", tool.Name, tool)
		}
		described, err := json.Marshal(tool)
		must(t, err)
		if strings.Contains(string(described), `"type":[`) {
			t.Errorf("Gemini's clients reject a list of types: %s", described)
		}
	}
	if want := []string{"callees", "callers", "duplicates", "review", "search"}; !slices.Equal(names, want) {
		t.Errorf("tools %q, want %q", names, want)
	}
}

func TestAnAgentChecksItsOwnWork(t *testing.T) {
	a := connect(t)
	a.repo.Write(gittest.Files{"new.go": "package shop // BUG: it is wrong\n"})
	a.want("review", nil, `"state":"failed"`, `"path":"new.go"`, `"blocking":true`, `"line":1`)
	if done := <-a.progress; done != 1 {
		t.Errorf("progress %v, want 1", done)
	}
	a.want("review", arguments{"tracked_only": true}, "error: there is no change")

	a.repo.Write(gittest.Files{"new.go": fmt.Sprintf(sum, "Total")})
	a.want("review", nil, `"state":"passed"`, `"findings":[]`)
	a.want("duplicates", nil, `"name":"Total"`, `"name":"Sum"`, `"new":true`)
	a.want("callers", arguments{"name": "round"}, `"name":"Total"`, `"name":"Sum"`)
	a.want("callees", arguments{"name": "Total"}, `"path":"round.go"`)
	found := a.want("search", arguments{"query": "round a price", "words_only": true}, `"name":"round"`)
	if strings.Contains(found, secrettest.Token()) {
		t.Errorf("a secret is in %s", found)
	}
	if status := a.repo.Git("status", "--porcelain"); status != "?? new.go" {
		t.Errorf("the working tree is now %q", status)
	}
}

func TestNullMeansAnAbsentArgument(t *testing.T) {
	a := connect(t)
	a.want("search", arguments{"query": "round", "limit": nil, "words_only": true}, `"name":"round"`)
	a.want("duplicates", arguments{"threshold": nil, "all": nil}, `"groups":[]`)
	a.want("review", arguments{"paths": nil, "base": nil}, "error: there is no change")
	a.want("callers", arguments{"name": nil}, "error: ", "missing properties")
}

func TestCallersThatCannotBeResolvedAreListedAsPossible(t *testing.T) {
	a := connect(t)
	a.repo.Write(gittest.Files{"new.go": "package shop\n\nvar hook = round\n"})
	a.want("callers", arguments{"name": "round"}, `"call_lines":[9]`,
		`"possible":[{"in":"new.go","kind":"reference","line":3,"name":"round","path":"new.go"}]`)
}

func TestProgressOnlyGrowsFromADownloadToTheReview(t *testing.T) {
	a := connect(t)
	a.repo.Write(gittest.Files{"new.go": "package shop\n"})
	a.downloads.Report(models.Progress{Step: "No call waits for this", Done: 7, Total: 7})
	a.model.Reset(func(w http.ResponseWriter, call modeltest.Call) {
		a.downloads.Report(models.Progress{Step: "Downloading", Done: 100, Total: 500})
		a.downloads.Report(models.Progress{Step: "Downloading", Done: 500, Total: 500})
		modeltest.Marks(w, call)
	})
	a.want("review", nil, `"state":"passed"`)
	for _, want := range []float64{100, 500, 501} {
		if got := <-a.progress; got != want {
			t.Fatalf("progress %v, want %v", got, want)
		}
	}
}

func TestAReviewThatSawNothingIsNoPass(t *testing.T) {
	a := connect(t)
	a.repo.Write(gittest.Files{"new.go": "package shop\n"})
	a.model.Reset(modeltest.Say("?"))
	a.want("review", nil, `"state":"incomplete"`, "malformed")
}

func TestBadArgumentsAreAnErrorOfTheCall(t *testing.T) {
	a := connect(t)
	a.want("review", arguments{"paths": []string{"../elsewhere"}}, "error: ", "not a path in the repository")
	a.want("review", arguments{"categories": []string{"style"}}, "error: ", "not a category")
	a.want("review", arguments{"base": "--output=x"}, "error: ", "not a commit")
	a.want("callers", arguments{"name": "nothing"}, "error: no function")
	a.want("search", arguments{"query": "a", "limit": 1000}, "error: the limit")
	a.want("duplicates", arguments{"threshold": -1}, "error: ", "not a threshold")
}
