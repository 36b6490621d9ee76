// Package forgetest provides fake GitHub and GitLab servers, which reject the requests that the real ones reject. A
// pull request's diff comes from a real repository. A [Review] makes a report to publish to them.
package forgetest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
)

// The project, its one pull request and pipeline, and the token that may write.
const (
	Project  = "team/app"
	Request  = 7
	Pipeline = 31
	Token    = "token-that-must-not-leak"
)

// Accounts, besides the token's own. Each one's ID is the length of its name.
const (
	Maintainer = "maintainer"
	Reader     = "reader"
)

// Comment is a comment on the pull request, or on a line if it has a Path.
type Comment struct {
	ID, ReplyTo        int64
	Author, Body, Path string
	Line               int
	Resolved           bool
	// IsReview marks the text of a review on GitHub.
	IsReview bool
}

// Forge is a fake forge server. Access its fields only between runs of the program, or through Meanwhile.
type Forge struct {
	*httptest.Server
	// Self is the token's account.
	Self       string
	Base, Head string
	Comments   []*Comment
	// Statuses contains the last state of each commit.
	Statuses map[string]string
	ReadOnly bool
	// CannotResolve has GitHub refuse to resolve threads, as it does for a token with `contents: read`.
	CannotResolve bool
	// State is the pull request's state: "open" by default, "closed" or "merged". MergedBy is the commit that merged it.
	State, MergedBy string
	// Verdicts contains what each submitted review said, in GitHub's words.
	Verdicts []string
	// PipelineCommit, when set, is the commit that the one GitLab pipeline runs on. A status for another commit or
	// pipeline fails the test.
	PipelineCommit string
	// Conclusion is the result of the review workflow's run on GitHub. Reruns counts how often that run was restarted.
	Conclusion string
	Reruns     int
	// Author and Draft describe the pull request.
	Author string
	Draft  bool
	// Open is how many pull requests are listed as open.
	Open          int
	Calls, Writes int
	// Fault, when set, intercepts each HTTP request. It may respond in place of the fake, or call act to let the fake
	// handle it.
	Fault func(w http.ResponseWriter, r *http.Request, act func(http.ResponseWriter))

	tb     testing.TB
	origin *gittest.Repo
	routes *http.ServeMux
	mu     sync.Mutex
}

func start(tb testing.TB, origin *gittest.Repo, self string, authorised func(*http.Request) bool) *Forge {
	tb.Helper()
	f := &Forge{Self: self, State: "open", Statuses: map[string]string{}, tb: tb, origin: origin, routes: http.NewServeMux()}
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.Calls++
		act := func(w http.ResponseWriter) { f.routes.ServeHTTP(w, r) }
		switch {
		case !authorised(r):
			refuse(w, http.StatusUnauthorized, "Bad credentials")
		case f.Fault != nil:
			f.Fault(w, r, act)
		default:
			act(w)
		}
	}))
	tb.Cleanup(f.Close)
	return f
}

// Lend calls run, which starts the program under test. It takes the lock before and after, so that the test's access to
// the fields does not race with the program's requests.
func (f *Forge) Lend(run func()) {
	settle := func() {
		f.mu.Lock()
		defer f.mu.Unlock()
	}
	settle()
	defer settle()
	run()
}

// Meanwhile calls change under the lock, to modify the fake while the program is running.
func (f *Forge) Meanwhile(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

// Answer makes the fake respond with this JSON to any path that ends in route. Other paths behave as usual.
func (f *Forge) Answer(route, document string) {
	f.Fault = func(w http.ResponseWriter, r *http.Request, act func(http.ResponseWriter)) {
		if strings.HasSuffix(r.URL.Path, route) {
			answer(w, json.RawMessage(document))
		} else {
			act(w)
		}
	}
}

// Add appends a comment and assigns its ID.
func (f *Forge) Add(comment Comment) *Comment {
	comment.ID = int64(len(f.Comments) + 1)
	f.Comments = append(f.Comments, &comment)
	return &comment
}

// Own lists the token's comments on lines if inline is set, and otherwise its general comments. Replies are left out.
func (f *Forge) Own(inline bool) []*Comment {
	return f.where(func(c *Comment) bool { return c.Author == f.Self && (c.Path != "") == inline && !f.isReply(c) })
}

func (f *Forge) where(keep func(*Comment) bool) []*Comment {
	return slices.DeleteFunc(slices.Clone(f.Comments), func(c *Comment) bool { return !keep(c) })
}

// pullRequestsWith returns a list with the pull request if commit is its head or its merge commit, and otherwise an empty list.
func (f *Forge) pullRequestsWith(commit string, request object) []object {
	if commit == f.Head || commit == f.MergedBy {
		return []object{request}
	}
	return []object{}
}

// answerRequest responds with the pull request, or with 404 for any other number.
func answerRequest(w http.ResponseWriter, number string, request object) {
	if number != strconv.Itoa(Request) {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	answer(w, request)
}

// reply adds the token's comment to the thread that starts with the comment of this ID.
func (f *Forge) reply(id, body string) *Comment {
	number, _ := strconv.Atoi(id)
	first := f.Comments[number-1]
	return f.Add(Comment{Author: f.Self, Body: body, Path: first.Path, Line: first.Line, ReplyTo: first.ID})
}

// Replies lists the token's answers to other comments.
func (f *Forge) Replies() []*Comment { return f.where(f.isReply) }

func (f *Forge) isReply(c *Comment) bool {
	return c.Author == f.Self && strings.HasPrefix(c.Body, "<!-- orangu:reply")
}

// mayWrite counts a write, or refuses it.
func (f *Forge) mayWrite(w http.ResponseWriter) bool {
	f.Writes++
	if f.ReadOnly {
		refuse(w, http.StatusForbidden, "Resource not accessible by integration")
	}
	return !f.ReadOnly
}

func (f *Forge) edit(w http.ResponseWriter, id, body string) {
	number, _ := strconv.Atoi(id)
	if f.Comments[number-1].Author != f.Self {
		f.tb.Errorf("edited a comment of %s", f.Comments[number-1].Author)
	}
	f.Comments[number-1].Body = body
	answer(w, object{"id": number})
}

type object = map[string]any

func answer(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

func refuse(w http.ResponseWriter, code int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	answer(w, object{"message": message})
}

func read[T any](r *http.Request) (value T) {
	data, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(data, &value)
	return value
}

// page responds with one page of at most 100 items, and sets both forges' headers for the next page.
func (f *Forge) page(w http.ResponseWriter, r *http.Request, items []object) {
	size, err := strconv.Atoi(r.FormValue("per_page"))
	if err != nil {
		size = 20
	}
	size = min(size, 100)
	number, _ := strconv.Atoi(r.FormValue("page"))
	number = max(number, 1)
	if number*size < len(items) {
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?per_page=%d&page=%d>; rel="next"`, f.URL, r.URL.EscapedPath(), size, number+1))
		w.Header().Set("X-Next-Page", strconv.Itoa(number+1))
	}
	answer(w, append([]object{}, items[min((number-1)*size, len(items)):min(number*size, len(items))]...))
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)\S* \+(\d+)`)

// diffLine is a line that the pull request's diff shows. Old is 0 if it was added.
type diffLine struct{ hunk, old int }

func (f *Forge) diffLines(paths ...string) map[int]diffLine {
	lines, hunk, old, now := map[int]diffLine{}, 0, 0, 0
	for line := range strings.Lines(f.origin.Git(append([]string{"--literal-pathspecs", "diff", "-M", f.Base + "..." + f.Head, "--"}, paths...)...)) {
		switch header := hunkHeader.FindStringSubmatch(line); {
		case header != nil:
			old, _ = strconv.Atoi(header[1])
			now, _ = strconv.Atoi(header[2])
			hunk++
		case hunk == 0:
		case line[0] == '+':
			lines[now], now = diffLine{hunk, 0}, now+1
		case line[0] == '-':
			old++
		case line[0] == ' ':
			lines[now], now, old = diffLine{hunk, old}, now+1, old+1
		}
	}
	return lines
}
