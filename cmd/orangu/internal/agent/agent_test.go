package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

// person allows everything, after doing whatever meanwhile does.
type person struct {
	asked     []Request
	meanwhile func()
}

func (*person) Show(Event)                           {}
func (*person) Ask(context.Context, Question) string { return "" }
func (p *person) Approve(_ context.Context, request Request) Answer {
	p.asked = append(p.asked, request)
	if p.meanwhile != nil {
		p.meanwhile()
	}
	return ForConversation
}

type scripted func(inference.Request) (inference.Reply, error)

func (s scripted) Stream(
	_ context.Context, request inference.Request, _ func(inference.Reply),
) (inference.Reply, error) {
	return s(request)
}

type bench struct {
	*Agent
	*gittest.Repo
	t      *testing.T
	person *person
}

func newBench(t *testing.T, content gittest.Files) bench {
	t.Helper()
	outer, _ := filepath.EvalSymlinks(t.TempDir())
	b := bench{Repo: gittest.At(t, filepath.Join(outer, "work")), t: t, person: &person{}}
	b.Write(content)
	b.Agent = &Agent{
		Conversation: NewConversation(b.Dir), Tree: files.Tree{Dir: b.Dir, Private: []string{b.Dir + "/home"},
			Guarded: []string{b.Dir + "/tools/hooks"}},
		Tools: Tools(), Front: b.person, Approvals: &Approvals{}, Save: func() {},
		Files: func(ctx context.Context) ([]string, error) {
			paths, err := graph.Folder{Root: b.Dir}.Walk(ctx)
			slices.Sort(paths)
			return paths, err
		},
	}
	return b
}

func (b bench) want(line, result string) {
	b.t.Helper()
	name, arguments, _ := strings.Cut(line, " ")
	if got := b.call(b.t.Context(), inference.ToolCall{Name: name, Arguments: arguments}); !strings.Contains(got,
		result) {
		b.t.Errorf("%s gives %q, want %q", line, got, result)
	}
}

func (b bench) holds(name, want string) {
	b.t.Helper()
	if got, err := os.ReadFile(filepath.Join(b.Dir, name)); string(got) != want {
		b.t.Errorf("%s holds %q, want %q (%v)", name, got, want, err)
	}
}

func TestFileToolsStayInBounds(t *testing.T) {
	b := newBench(t, gittest.Files{
		"a": "a", "../secret": "s", ".git/config": "s", "home/orangu.conf": "s", "sub/orangu.conf": "s",
		"tools/hooks/pre-push": "s",
	})
	for link, target := range map[string]string{
		"out": "..", "dangling": "../new", "git": ".git", "policy": "sub/orangu.conf",
	} {
		if err := os.Symlink(target, filepath.Join(b.Dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	hidden := []string{
		"../secret", "out/secret", filepath.Dir(b.Dir) + "/secret", "sub/../../secret", ".git/config", "git/config",
		".GIT/config", "home/orangu.conf",
	}
	for _, path := range hidden {
		b.want(fmt.Sprintf(`show_file {"path":%q}`, path), "Error: the path")
	}
	for _, path := range append(hidden, "sub/orangu.conf", "ORANGU.CONF", ".agents/skills/x/SKILL.md",
		".gitattributes", "tools/hooks/pre-push", "tools", "sub", ".") {
		for _, call := range []string{
			`create_file {"path":%q,"content":"x"}`, `modify_file {"path":%q,"old_string":"s","new_string":"x"}`,
			`modify_files {"edits":[{"path":"a","old_string":"a","new_string":"x"},{"path":%q,"old_string":"s","new_string":"x"}]}`,
			`delete_file {"path":%q}`,
			`delete_directory {"path":%q}`, `create_directory {"path":%q}`, `move_file {"from":"a","to":%q}`,
			`move_directory {"from":%q,"to":"b"}`,
		} {
			b.want(fmt.Sprintf(call, path), "Error: ")
		}
	}
	b.want(`create_file {"path":"dangling","content":"x"}`, "outside the workspace")
	b.want(`modify_file {"path":"policy","old_string":"s","new_string":"x"}`, "only a person")
	if len(b.person.asked) > 0 {
		t.Errorf("a person was asked about %v", b.person.asked)
	}
	b.want(`delete_file {"path":"out"}`, "Done")
	b.holds("../secret", "s")
}

func TestEdits(t *testing.T) {
	b := newBench(t, gittest.Files{"a": "\uFEFFone\r\ntwo\r\ntwo\r\n", "other": "o", "latin": "caf\xe9", "dir/x": ""})
	if err := os.Chmod(b.Dir+"/a", 0o751); err != nil {
		t.Fatal(err)
	}
	b.want(`modify_file {"path":"a","old_string":"two","new_string":"2"}`, "more than once")
	b.want(`modify_file {"path":"a","edits":[{"old_string":"one","new_string":"1"},`+
		`{"old_string":"six","new_string":"6"}]}`, "nothing was changed, for edit 2")
	b.want(`modify_file {"path":"a","old_string":"one"}`, "give old_string and new_string")
	b.want(`modify_file {"path":"a","edits":[{"old_string":"one\ntwo","new_string":"1\nhalf\ntwo"},`+
		`{"old_string":"two","new_string":"2","replace_all":true}]}`, "Wrote")
	b.holds("a", "\uFEFF1\r\nhalf\r\n2\r\n2\r\n")
	b.want(`show_file {"path":"a","end_line":1}`, "1|1")
	b.want(`create_file {"path":"a","content":"new\n"}`, "read it before")
	b.want(`show_file {"path":"a"}`, "4|2")
	b.want(`create_file {"path":"a","content":"new\n"}`, "Wrote")
	b.holds("a", "\uFEFFnew\r\n")
	if info, _ := os.Stat(b.Dir + "/a"); info.Mode() != 0o751 {
		t.Errorf("the mode is %v", info.Mode())
	}
	b.Write(gittest.Files{"a": "new, by a person"})
	b.want(`modify_file {"path":"a","old_string":"new","new_string":"old"}`, "changed since it was read")
	b.want(`create_file {"path":"other","content":""}`, "read it before")
	b.want(`modify_file {"path":"latin","old_string":"caf","new_string":"th"}`, "not UTF-8")
	b.want(`move_file {"from":"a","to":"other"}`, "exists already")
	b.want(`move_directory {"from":"dir","to":"deep/dir"}`, "Done")
	b.want(`delete_directory {"path":"deep"}`, "Done")
	if last := b.person.asked[len(b.person.asked)-1]; len(b.person.asked) != 2 || last.Needs != Destructive {
		t.Errorf("a person was asked %+v", b.person.asked)
	}

	b.Approvals.Reset(AskAlways)
	b.person.meanwhile = func() { b.Write(gittest.Files{"other": "edited while asked"}) }
	b.want(`modify_file {"path":"other","old_string":"o","new_string":"p"}`, "changed since it was read")
	b.holds("other", "edited while asked")
}

func TestMalformedCallsGoBackToTheModel(t *testing.T) {
	b := newBench(t, gittest.Files{"a": "a"})
	for _, arguments := range []string{
		`{"path":"a"`, `{}`, `[]`, `null`, `{"path":1,"content":""}`, `{"path":"b"}`,
		`{"path":"b","content":"","safe":true}`,
	} {
		b.want("create_file "+arguments, "the arguments are wrong")
	}
	b.want("format_disk {}", "there is no tool")
	b.want(`search_files {"pattern":"("}`, "missing closing")
}

func TestFetchKeepsToTheApprovedHost(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the other host was fetched")
	}))
	defer other.Close()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, other.URL, http.StatusFound)
		}
		w.Header().Set("Content-Type", "text/html; charset=latin1")
		fmt.Fprint(w, "<script>x</script><p>caf\xe9</p>")
	}))
	defer site.Close()
	b := newBench(t, gittest.Files{"a": ""})
	b.want(`fetch_url {"url":"`+site.URL+`"}`, "café")
	b.want(`fetch_url {"url":"`+site.URL+`/moved"}`, "was not followed")
	b.want(`fetch_url {"url":"file:///a"}`, "must be http")
	if len(b.person.asked) != 1 || b.Approvals.cover(Request{Needs: Fetching, Subject: other.URL}) {
		t.Errorf("a person was asked %+v", b.person.asked)
	}
	// Only the rule is asked. Nothing is dialled.
	for host, allowed := range map[string]bool{
		"169.254.0.1": false, "::ffff:169.254.0.1": false, "fe80::1": false, "127.0.0.1": true,
	} {
		if (reachable(host) == nil) != allowed {
			t.Errorf("%s: want %v", host, allowed)
		}
	}
}

func TestAFullWindowIsCompactedAndNothingIsLost(t *testing.T) {
	overflow := &inference.Error{Fault: inference.FaultOverflow}
	for name, summary := range map[string]inference.Reply{
		"whole": {Content: "Brief.", Finish: inference.FinishStop}, "cut": {Content: "Bri",
			Finish: inference.FinishLength},
	} {
		b := newBench(t, gittest.Files{"a": ""})
		b.Messages = []inference.Message{
			{Role: inference.User, Content: "old"}, {Role: inference.Assistant, Content: "older"},
		}
		b.Model = scripted(func(request inference.Request) (inference.Reply, error) {
			switch {
			case request.Tools == nil:
				return summary, nil
			case len(request.Messages) > 2:
				return inference.Reply{}, overflow
			}
			return inference.Reply{Content: request.Messages[1].Content, Finish: inference.FinishStop}, nil
		})
		answer, err := b.Turn(t.Context(), "the request")
		whole := name == "whole"
		if whole != strings.HasSuffix(answer, "Brief.\n\nGo on with this request:\nthe request") ||
			whole == errors.Is(err, ErrCutShort) || b.Replay()[0] != Heard("old") {
			t.Errorf("%s: %q, %v, %v", name, answer, err, b.Replay())
		}
	}
}

// This is a conversation as version 1 stores it. Every later release must load all of it.
const firstFormat = `{"version":1,"id":"abc","workspace":"/w","branch":"b","started":"2026-12-31T10:00:00Z",` +
	`"updated":"2026-12-31T10:00:00Z","theme":"classic","inputs":["hi"],` +
	`"messages":[{"role":"assistant","content":"","calls":[{"id":"1","name":"show_file","arguments":"{}"}]},` +
	`{"role":"tool","content":"x","call_id":"1"}],"earlier":[{"role":"user","content":"hi"}],` +
	`"tasks":[{"text":"t","status":"done"}],"seen":{"a":"00"},"whole":{"a":true},` +
	`"usage":{"requests":1,"prompt_tokens":2,"cached_tokens":0,"completion_tokens":3,"seconds":4},` +
	`"dollars":0.5,"context_used":5}`

func TestTheModelsReasoningStaysWithItsMessages(t *testing.T) {
	b := newBench(t, gittest.Files{"a.txt": "a"})
	b.Model = scripted(func(request inference.Request) (inference.Reply, error) {
		if request.Messages[len(request.Messages)-1].Role == inference.User {
			calls := []inference.ToolCall{{Name: "show_file", Arguments: `{"path":"a.txt"}`}}
			return inference.Reply{Reasoning: "Look first.", Calls: calls, Finish: inference.FinishCalls}, nil
		}
		return inference.Reply{Reasoning: "Now answer.", Content: "a", Finish: inference.FinishStop}, nil
	})
	_, err := b.Turn(t.Context(), "What is in it?")
	if err != nil || b.Messages[1].Reasoning != "Look first." || b.Messages[3].Reasoning != "Now answer." {
		t.Errorf("got %+v, %v", b.Messages, err)
	}
}

func TestStoredConversations(t *testing.T) {
	b := newBench(t, gittest.Files{
		"abc.json": firstFormat, "torn.json": firstFormat[:40], "newer.json": `{"version":2,"id":"newer"}`,
	})
	archive := Archive(b.Dir)
	loaded, err := archive.Load("abc")
	again, marshalErr := json.Marshal(loaded)
	err = cmp.Or(err, marshalErr)
	if err != nil || string(again) != firstFormat {
		t.Errorf("%v: %s", err, again)
	}
	if all, unread := archive.List(); len(all) != 1 || strings.Count(fmt.Sprint(unread),
		"damaged or from a newer") != 2 {
		t.Errorf("%v, %v", all, unread)
	}
}
