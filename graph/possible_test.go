package graph_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

// sitesOf returns the resolved call sites, and then the possible ones, as read back from a stored index.
func sitesOf(t *testing.T, files gittest.Files, name string, relation graph.Relation) string {
	t.Helper()
	folder, dir := gittest.At(t, t.TempDir()), t.TempDir()
	folder.Write(files)
	update(t, folder.Dir, dir)
	index, err := graph.Update(t.Context(), graph.Options{Source: graph.Folder{Root: folder.Dir}, Dir: dir, Details: graph.Links | graph.Mentions})
	if err != nil {
		t.Fatal(err)
	}
	found, err := graph.Around(index, name, relation)
	if err != nil {
		t.Fatal(err)
	}
	var sites []string
	for _, match := range found.Matches {
		for _, other := range match.Neighbours {
			sites = append(sites, fmt.Sprint(other.Name, other.CallLines))
		}
	}
	for _, use := range found.Possible {
		sites = append(sites, fmt.Sprintf("%s %s:%d", use.Kind, use.Path, use.Line))
	}
	return strings.Join(sites, ", ")
}

func TestUnresolvedCallersAreListedAsPossible(t *testing.T) {
	for kind, test := range map[string]struct {
		name, want string
		files      gittest.Files
	}{
		"Django": {"Timer.stop", "end[6 7], call views.py:3, reference views.py:4, template t.html:3", gittest.Files{
			"models.py": "class Timer:\n  def stop(self): pass\nclass Clock:\n  def stop(self): pass\ndef end():\n  Timer().stop()\n  Timer().stop()\n  Clock().stop()\n",
			"views.py":  "from x import stop\ndef view(request):\n  request.timer.stop()\n  later(request.timer.stop)\n  f(stop=1) # stop()\n  return 'stop'\ndef other(stop): return stop\n",
			"t.html":    "<p class=\"stop\">stop</p>\n{{ stopped }}\n{% if timer.stop %}",
			"other.js":  "timer.stop()",
		}},
		"Rails": {"title", "call b.rb:3, reference a.rb:2, reference a.rb:4, reference a.rb:5, reference routes.rb:1, template v.erb:2", gittest.Files{
			"a.rb":      "class Story\n  before_save :title\n  def title; end\n  def a; title; end\n  def b; { title: }; end\n  def c; { title: 1 }; end\nend\n",
			"b.rb":      "def show(story)\n  title = 1\n  story.title + title\nend\n",
			"routes.rb": "get '/', to: 'stories#title'",
			"v.erb":     "<title>\n<%= story.title %>",
		}},
		"a setter": {"title=", "call a.rb:4", gittest.Files{"a.rb": "class S\n  def title=(t); end\nend\nfind.title = 1\n"}},
		"an override": {"Leaf.run", "call a.py:3", gittest.Files{
			"a.py": "class Base:\n  def run(self): pass\n  def start(self): self.run()\nclass Mid(Base): pass\nclass Leaf(Mid):\n  def run(self): pass\n",
		}},
		"an interface": {"Job.run", "call Main.java:1", gittest.Files{
			"Task.java": "interface Task { void run(); }", "Job.java": "class Job implements Task {\n public void run() {} }",
			"Main.java": "class Main { void go(Task task) { task.run(); } }",
		}},
		"a constructor": {"A.__init__", "call a.py:4", gittest.Files{"a.py": "class A:\n  def __init__(self): pass\nclass B: pass\nA()\nB()\n"}},
		"a type":        {"A", "f[3]", gittest.Files{"a.py": "class A: pass\ndef f(a: A):\n  A()\n"}},
		"a component": {"save", "reference a.vue:4, template a.vue:1", gittest.Files{
			"a.vue": "<a @click=\"save\">save</a>\n<script>\nfunction save() {}\nwatch(save)\n</script>",
		}},
	} {
		if got := sitesOf(t, test.files, test.name, graph.Caller); got != test.want {
			t.Errorf("%s: got %s, want %s", kind, got, test.want)
		}
	}
}

func TestATemplateThatCannotBeReadIsOmittedUnlessItIsMissing(t *testing.T) {
	folder, huge := gittest.At(t, t.TempDir()), strings.Repeat("\n", parse.MaxBytes+1)
	folder.Write(gittest.Files{"a.py": "def save(): pass\n", "a.js": "function save() {}\n", "big.html": huge, "big.vue": huge})
	paths := func(context.Context) ([]string, error) {
		return []string{"a.js", "a.py", "big.html", "big.vue", "deleted.html"}, nil
	}
	index, err := graph.Update(t.Context(), graph.Options{Source: graph.Folder{Root: folder.Dir, Paths: paths}, Details: graph.Links | graph.Mentions})
	if err != nil {
		t.Fatal(err)
	}
	found, err := graph.Around(index, "save", graph.Caller)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(found.Omitted); got != "[{big.vue too_large} {big.html too_large}]" {
		t.Errorf("got %s", got)
	}
}

func TestUnresolvedCalleesAreListedIfTheProjectHasTheirName(t *testing.T) {
	files := gittest.Files{"a.py": "class A:\n  def go(self): pass\ndef sure(): pass\ndef run(x):\n  sure()\n  x.go()\n  x.other()\ny.go()\n"}
	if got, want := sitesOf(t, files, "run", graph.Callee), "sure[], call a.py:6"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestInEachLanguageAResolvedCallHasItsLineAndIsNotAlsoPossible(t *testing.T) {
	roots, _ := filepath.Glob("../testdata/languages/*")
	if len(roots) == 0 {
		t.Fatal("there are no projects")
	}
	for _, root := range roots {
		index, err := graph.Update(t.Context(), graph.Options{Source: graph.Folder{Root: root}, Details: graph.Links | graph.Mentions})
		if err != nil {
			t.Fatal(err)
		}
		g := graph.Build(index)
		for _, edge := range g.Edges {
			if edge.Kind != graph.Calls {
				continue
			}
			found, _ := graph.Around(index, g.Nodes[edge.To].ID, graph.Caller)
			caller := found.Matches[0].Neighbours[0]
			isWrong := func(use graph.Use) bool {
				return use.Kind != graph.Called || use.Path == caller.Path && slices.Contains(caller.CallLines, use.Line)
			}
			if len(caller.CallLines) == 0 || slices.ContainsFunc(found.Possible, isWrong) {
				t.Errorf("%s: %+v", root, found)
			}
		}
	}
}

func TestAnIndexOfAnOlderFormatIsReplaced(t *testing.T) {
	folder, dir := gittest.At(t, t.TempDir()), t.TempDir()
	folder.Write(gittest.Files{"a.py": "def a(): pass\n"})
	update(t, folder.Dir, dir)
	stored, _ := filepath.Glob(filepath.Join(dir, "v*"))
	_, number, _ := strings.Cut(filepath.Base(stored[0]), "-")
	older := filepath.Join(dir, "v4-"+number)
	if err := os.Rename(stored[0], older); err != nil {
		t.Fatal(err)
	}
	parsed := update(t, folder.Dir, dir).Parsed
	if _, err := os.Stat(older); parsed != 1 || err == nil {
		t.Errorf("%d files were parsed, and the old bucket gives %v", parsed, err)
	}
}
