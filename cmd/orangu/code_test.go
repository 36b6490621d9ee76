package main

import (
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/peertest"
)

func newTab(t *testing.T) *rod.Page {
	t.Helper()
	chromium := launcher.New().Bin(peertest.Find(t, "chromium")).Leakless(false).NoSandbox(true)
	browser := rod.New().ControlURL(chromium.MustLaunch()).Timeout(3 * time.Minute).MustConnect()
	t.Cleanup(chromium.Cleanup)
	t.Cleanup(browser.MustClose)
	return browser.MustPage()
}

func TestASmallProjectOpensUnfoldedAndNoLabelCoversAnother(t *testing.T) {
	folder, files := gittest.At(t, t.TempDir()), gittest.Files{}
	const count = 26
	for i := range count {
		calls := fmt.Sprintf("from a_rather_long_module_name_%d import step0\nfrom a_rather_long_module_name_0 import step1\n", (i+1)%count)
		files[fmt.Sprintf("pkg%d/a_rather_long_module_name_%d.py", i%2, i)] = calls + numbered(10, "def step%d(): pass")
	}
	folder.Write(files)
	page := filepath.Join(t.TempDir(), "graph.html")
	measure(t, t.TempDir(), "orangu", "-C", folder.Dir, "graph", "-o", page)
	tab := newTab(t)
	tab.MustNavigate("file://" + page).MustElement(`body[data-settled="true"]`)
	got := tab.MustEval(`() => {
		network.redraw();
		const boxes = network.body.nodeIndices.map(id => network.getBoundingBox(id));
		const cover = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom - 1 && b.top < a.bottom - 1;
		return { drawn: boxes.length, covered: boxes.filter(a => boxes.some(b => cover(a, b))).length, width: boxes[0].right - boxes[0].left };
	}`)
	if got.Get("drawn").Int() != count || got.Get("covered").Int() > 0 || got.Get("width").Num() < 100 {
		t.Error(got.JSON("", ""))
	}
}

func TestTheGraphPageInABrowser(t *testing.T) {
	const hostile = "</script><img src=x onerror=alert(1)>"
	folder, files := gittest.At(t, t.TempDir()), gittest.Files{"odd/a.js": `const o = { "` + hostile + `": () => 1 };`}
	for i := range 200 {
		files[fmt.Sprintf("pkg%d/f%d.py", i%20, i)] = numbered(100, "def step%d(): finish()") + "def finish(): pass\n"
	}
	files["pkg0/lone.py"] = "def needle(): thread()\ndef thread(): pass\n"
	folder.Write(files)
	page := filepath.Join(t.TempDir(), "graph.html")
	measure(t, t.TempDir(), "orangu", "-C", folder.Dir, "graph", "-o", page)

	tab := newTab(t)
	var trouble atomic.Value
	go tab.EachEvent(func(event *proto.NetworkRequestWillBeSent) {
		if address := event.Request.URL; address != "file://"+page && !strings.HasPrefix(address, "data:") {
			trouble.Store("requested " + address)
		}
	}, func(event *proto.RuntimeExceptionThrown) { trouble.Store(event.ExceptionDetails.Text) })()
	drawn := func() int { return tab.MustEval("() => network.body.data.nodes.length").Int() }

	tab.MustNavigate("file://" + page).MustElement(`body[data-settled="true"]`)
	atFirst := drawn()
	tab.MustElement("#legend input").MustClick()
	filtered := drawn()
	tab.MustElement("#search").MustInput("needle").MustType(input.Enter)
	details := tab.MustElement("#details").MustText()
	tab.MustElement("#details button").MustClick()
	jumped := tab.MustElement("#details").MustText()
	tab.MustElement("#search").MustSelectAllText().MustInput("script")
	matches := tab.MustElement("#matches").MustText()
	if trouble.Load() != nil || atFirst != 21 || filtered != 20 {
		t.Errorf("%v; %d nodes at first and %d filtered", trouble.Load(), atFirst, filtered)
	}
	wantText(t, details, "function in pkg0/lone.py:1", "CALLEES (1)")
	wantText(t, jumped, "CALLERS (1)", "needle")
	wantText(t, matches, hostile)
}

// BenchmarkDuplicates runs on a copy of Go's own source. JSCPD names the jscpd 5 to compare with.
func BenchmarkDuplicates(b *testing.B) {
	repo, home := gittest.New(b), b.TempDir()
	if out, err := exec.CommandContext(b.Context(), "cp", "-R", filepath.Join(build.Default.GOROOT, "src")+"/.", repo.Dir).CombinedOutput(); err != nil {
		b.Fatal(string(out))
	}
	repo.Commit(nil)
	for b.Loop() {
		cold := measure(b, home, "orangu", "-C", repo.Dir, "duplicates", "--all", "--json")
		b.ReportMetric(cold.wall.Seconds(), "s-cold")
		b.ReportMetric(cold.megabytes, "MB-cold")
		if program := os.Getenv("JSCPD"); program != "" {
			theirs := measure(b, home, program, "--similarity=0.8", "--kind", "ast", "--silent", repo.Dir)
			b.ReportMetric(cold.wall.Seconds()/theirs.wall.Seconds(), "of-jscpd-time")
			b.ReportMetric(cold.megabytes/theirs.megabytes, "of-jscpd-memory")
		}
		repo.Git("switch", "-qC", "feature")
		for i, name := range []string{"bufio/scan.go", "net/url/url.go", "sort/search.go", "strings/replace.go", "os/path.go"} {
			text, _ := os.ReadFile(filepath.Join(repo.Dir, name))
			repo.Commit(gittest.Files{name: fmt.Sprintf("%s\nfunc added%d(xs []int) (n int) {\n\tfor _, x := range xs {\n\t\tif x > 0 {\n\t\t\tn += x\n\t\t}\n\t}\n\treturn n\n}\n", text, i)})
		}
		warm := measure(b, home, "orangu", "-C", repo.Dir, "duplicates", "--json")
		b.ReportMetric(cold.wall.Seconds()/warm.wall.Seconds(), "cold-over-warm")
	}
}
