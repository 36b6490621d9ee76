package main

// This file makes small changes, scripts a model for them, and works out the right verdict by the contract.

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
)

// An edit is what a change does to one file.
type edit struct {
	path string
	// oldPath is set for a rename. Before is empty for a new file, and after for a deleted one.
	oldPath, before, after string
	// byRules is the file's state if the model has nothing against it.
	byRules review.State
	// reply is what a model that is asked says about it. With none, the file is never shown to a model.
	reply *reply
	// byScores is its state under the repair pass, or "" if that does not read it.
	byScores review.State
}

// A reply is a script for one request, and the state that it must lead to.
type reply struct {
	// first answers the request, and again, if it is set, the one that reminds the model of the form.
	first, again modeltest.Script
	state        review.State
	// recovered is set for a reply that leaves a gap. It is what the model says once it works.
	recovered *reply
	// lands is the file in which a cross-file finding must end up.
	lands string
}

func finds(severity, fields string) modeltest.Script {
	return modeltest.Say(modeltest.Verdict("fail", modeltest.With(modeltest.Finding(3, severity, 95, "It is wrong."), fields)))
}

const underCode = `"category":"code"`

var (
	passes   = &reply{first: modeltest.Say(modeltest.Pass), state: review.Passed}
	objects  = &reply{first: finds("major", underCode), state: review.Failed}
	advises  = &reply{first: finds("minor", underCode), state: review.Passed}
	breaksUp = &reply{first: modeltest.Finish(modeltest.Pass, "length"), state: review.Incomplete, recovered: passes}
	babbles  = &reply{first: modeltest.Say("Let me see."), state: review.Incomplete, recovered: objects}
	// These begin with a reply that is out of form.
	passesAtLast  = &reply{first: babbles.first, again: passes.first, state: review.Passed}
	objectsAtLast = &reply{first: babbles.first, again: objects.first, state: review.Failed}
	takesItBack   = &reply{first: finds("high", underCode), again: passes.first, state: review.Incomplete, recovered: objects}
)

func objectsIn(named, lands string) *reply {
	return &reply{first: finds("major", fmt.Sprintf(`%s,"path":%q`, underCode, named)), state: review.Failed, lands: lands}
}

// code is a new source file.
func code(name string, asked *reply, byScores review.State) edit {
	operator := "+="
	if byScores == review.Failed {
		operator = "-="
	}
	text := fmt.Sprintf("package shop\n\nfunc %s(a, b int) int {\n\ta %s b\n\treturn a\n}\n", name, operator)
	return edit{path: name + ".go", after: text, byRules: review.Passed, reply: asked, byScores: byScores}
}

func lockFile(folder, host string, state review.State) edit {
	const text = "# yarn lockfile v1\n\nleft@^1.0.0:\n  version \"%[2]s\"\n  resolved \"https://%[1]s/left/-/left-%[2]s.tgz\"\n"
	return edit{
		path: folder + "/yarn.lock", byRules: state,
		before: fmt.Sprintf(text, "registry.yarnpkg.com", "1.0.0"), after: fmt.Sprintf(text, host, "1.0.1"),
	}
}

// bystanders are the files that no change touches.
var bystanders = gittest.Files{
	"caller.go":         "package shop\n\nfunc checkout() int {\n\treturn Total(1)\n}\n",
	"books/__init__.py": "",
	"books/report.py":   "from .taxes import rate\n\nprint(rate())\n",
}

var (
	// signature gives the function that caller.go calls another parameter. Its path comes before all others.
	signature = edit{
		path: "api.go", byRules: review.Passed, reply: passes, byScores: review.Passed,
		before: "package shop\n\nfunc Total(a int) int {\n\treturn a\n}\n",
		after:  "package shop\n\nfunc Total(a, b int) int {\n\treturn a + b\n}\n",
	}
	newHost    = lockFile("web", "packages.example", review.Failed)
	sameHost   = lockFile("site", "registry.yarnpkg.com", review.Skipped)
	pureRename = edit{oldPath: "notes/old.txt", path: "notes/new.txt", before: "A note.\n", after: "A note.\n", byRules: review.Skipped}
	unreadable = edit{path: "latin.go", after: "package shop // caf\xe9\n", byRules: review.Incomplete}
	document   = edit{path: "guide.md", after: "# Guide\n\nRead on.\n", byRules: review.Passed, reply: passes}
	lostModule = edit{path: "books/taxes.py", before: "def rate():\n    return 2\n", byRules: review.Failed, reply: passes}
	slipping   = code("slipping", objects, review.Failed)

	harmless = []edit{
		sameHost, pureRename, document, code("sound", passes, review.Passed),
		code("untidy", advises, review.Passed), code("slow", passesAtLast, review.Passed),
	}
	harmful = []edit{
		newHost, unreadable, lostModule, slipping, code("cut", breaksUp, review.Passed), code("garbled", babbles, review.Passed),
		code("late", objectsAtLast, review.Passed), code("lost", takesItBack, review.Passed),
	}
	crossFileReplies = map[string]*reply{
		"a changed file":   objectsIn("api.go", "api.go"),
		"a caller":         objectsIn("caller.go", "caller.go"),
		"an unknown file":  objectsIn("nowhere.go", "api.go"),
		"a truncated look": breaksUp,
		"a lost finding":   {first: takesItBack.first, again: passes.first, state: review.Incomplete, recovered: objectsIn("api.go", "api.go")},
	}
)

// health is how the model's server fares.
type health string

const (
	up health = "up"
	// busy says what model it has, and refuses all work.
	busy health = "busy"
	// down refuses every request.
	down health = "down"
)

// scenario is a change, and how its model behaves.
type scenario struct {
	edits []edit
	// scores is set for a model that gets the repair pass.
	scores bool
	health health
	// crossFile is a key of crossFileReplies, or "" for a look at the change that finds nothing.
	crossFile string
}

func (s scenario) String() string {
	technique := "asked"
	if s.scores {
		technique = "scored"
	}
	words := []string{technique, string(s.health)}
	for _, edit := range s.edits {
		words = append(words, strings.ReplaceAll(edit.path, "/", "-"))
	}
	return strings.TrimSpace(strings.Join(append(words, s.crossFile), " "))
}

// scenarios gives each cause of a verdict a change in which it is the only one, since another would hide its loss.
// Random mixtures follow.
func scenarios(random *rand.Rand, mixtures int) []scenario {
	some := func(edits []edit, oneIn int) []edit {
		return slices.DeleteFunc(slices.Clone(edits), func(edit) bool { return random.IntN(oneIn) > 0 })
	}
	beside := func(cause edit) []edit { return append(some(harmless, 3), cause) }
	all := []scenario{
		{health: up, edits: harmless},
		{health: up, edits: harmless, scores: true},
		{health: down, edits: []edit{sameHost, pureRename}},
		{health: down, edits: []edit{newHost, pureRename}},
		{health: busy, edits: beside(signature)},
		{health: busy, edits: beside(signature), scores: true},
		{health: down, edits: beside(slipping), scores: true},
		{health: down, edits: []edit{document, unreadable}},
		{health: up, edits: beside(slipping), scores: true},
		{health: up, edits: beside(lostModule), scores: true},
	}
	for _, cause := range harmful {
		all = append(all, scenario{health: up, edits: beside(cause)})
	}
	crossFiles := slices.Sorted(maps.Keys(crossFileReplies))
	for _, crossFile := range crossFiles {
		all = append(all, scenario{health: up, edits: beside(signature), crossFile: crossFile})
	}
	for range mixtures {
		all = append(all, scenario{
			edits:  slices.Concat([]edit{signature}, some(harmless, 3), some(harmful, 4)),
			scores: random.IntN(3) == 0, health: []health{up, up, up, busy, down}[random.IntN(5)],
			crossFile: append(crossFiles, "")[random.IntN(len(crossFiles)+1)],
		})
	}
	return all
}

// commit makes the change on a branch.
func (s scenario) commit(t *testing.T) *gittest.Repo {
	t.Helper()
	before, after := maps.Clone(bystanders), gittest.Files{}
	var gone []string
	for _, edit := range s.edits {
		oldPath := cmp.Or(edit.oldPath, edit.path)
		if edit.before != "" {
			before[oldPath] = edit.before
		}
		if edit.after != "" {
			after[edit.path] = edit.after
		}
		if edit.after == "" || edit.oldPath != "" {
			gone = append(gone, oldPath)
		}
	}
	repo := gittest.New(t)
	repo.Commit(before)
	repo.Git("switch", "-qc", "feature")
	if len(gone) > 0 {
		repo.Git(append([]string{"rm", "-q"}, gone...)...)
	}
	repo.Commit(after)
	return repo
}

// replyAbout gives what the model says about a file or, with no path, about the change.
func (s scenario) replyAbout(path string, hasRecovered bool) *reply {
	said := crossFileReplies[s.crossFile]
	if at := slices.IndexFunc(s.edits, func(edit edit) bool { return edit.path == path }); at >= 0 {
		said = s.edits[at].reply
	}
	said = cmp.Or(said, passes)
	if hasRecovered {
		return cmp.Or(said.recovered, said)
	}
	return said
}

// scoreAsTheDefaultModel gets a server the repair pass, in which it objects to each "-=".
func scoreAsTheDefaultModel(server *modeltest.Server) {
	mender := modeltest.Mender{Slips: map[string]string{"-=": "+="}}
	server.OfferScoring(inference.Scoring{Model: models.DefaultChat, Form: "Q4_0"}, mender)
}

// scriptedModel is a scenario's server. Once it has recovered, it is up and leaves no gap.
type scriptedModel struct {
	url       string
	recovered atomic.Bool
}

func (s scenario) serve(t *testing.T) *scriptedModel {
	t.Helper()
	model := &scriptedModel{}
	server := modeltest.Start(func(w http.ResponseWriter, call modeltest.Call) {
		if call.Schema == modeltest.WholeChange {
			call.Path = ""
		}
		switch said := s.replyAbout(call.Path, model.recovered.Load()); {
		case call.Schema == "summary":
			modeltest.Marks(w, call)
		case said.again != nil && strings.Contains(call.Prompt, "An earlier reply could not be used"):
			said.again(w, call)
		default:
			said.first(w, call)
		}
	})
	t.Cleanup(server.Close)
	if s.scores {
		scoreAsTheDefaultModel(server)
	}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuses := s.health == down || s.health == busy && r.Method == http.MethodPost
		if refuses && !model.recovered.Load() {
			// Nobody waits that long, so the outage costs no time.
			w.Header().Set("Retry-After", "3600")
			http.Error(w, "Loading model", http.StatusServiceUnavailable)
			return
		}
		server.Routes.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	model.url = front.URL
	return model
}

// verdict is what every front end must come to.
type verdict struct {
	state review.State
	files map[string]review.State
	// isOutage is set if the review is incomplete through the server alone.
	isOutage bool
}

// graver gives the state of a whole that has these two parts.
func graver(a, b review.State) review.State {
	order := []review.State{review.Skipped, review.Passed, review.Incomplete, review.Failed}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// verdict works out the right one, for a model that has recovered or has not.
func (s scenario) verdict(hasRecovered bool) verdict {
	if hasRecovered {
		s.health = up
	}
	// A server that is down cannot say that its model scores, so its model is expected to read every file.
	scores := s.scores && s.health != down
	want := verdict{state: review.Passed, files: map[string]review.State{}}
	hasOtherGap := false
	for _, edit := range s.edits {
		byModel := edit.byScores
		if !scores && edit.reply != nil {
			byModel = s.replyAbout(edit.path, hasRecovered).state
		}
		if byModel != "" && s.health != up {
			byModel = review.Incomplete
		}
		want.files[edit.path] = graver(edit.byRules, byModel)
		want.state = graver(want.state, want.files[edit.path])
		hasOtherGap = hasOtherGap || edit.byRules == review.Incomplete
	}
	if !scores && s.health == up {
		crossFile := s.replyAbout("", hasRecovered)
		want.state = graver(want.state, crossFile.state)
		if crossFile.lands != "" {
			want.files[crossFile.lands] = review.Failed
		}
	}
	want.isOutage = want.state == review.Incomplete && s.health != up && !hasOtherGap
	return want
}
