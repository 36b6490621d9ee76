package callers_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
)

// A shape is a kind of change in which any number of files each lose a definition. In its texts, # is a file's number.
type shape struct {
	name string
	// Each loser is head, lost and tail before the change, and head and tail after it.
	loser, head, lost, tail string
	// Each loser has one user of its own.
	user, userText string
	// One more file uses them all: it has its head, each import, its middle, each use, and its tail.
	hub, hubHead, hubImport, hubMiddle, hubUse, hubTail string
}

var shapes = []shape{
	{
		name: "one Go package", loser: "pay/f#.go", head: "package pay\n", lost: "func Lost#() {}\n", tail: "func Kept#() {}\n",
		user: "u#/u.go", userText: "package u\nimport \"shop/pay\"\nfunc f() { pay.Lost#() }\n",
		hub: "pay/hub.go", hubHead: "package pay\nfunc hub() {\n", hubUse: "Lost#()\n", hubTail: "}\n",
	},
	{
		name: "many Go packages", loser: "p#/pay/f.go", head: "package pay\n", lost: "func Lost() {}\n",
		user: "p#/u.go", userText: "package u\nimport \"shop/p#/pay\"\nfunc f() { pay.Lost() }\n",
		hub: "hub.go", hubHead: "package shop\n", hubImport: "import p# \"shop/p#/pay\"\n",
		hubMiddle: "func hub() {\n", hubUse: "p#.Lost()\n", hubTail: "}\n",
	},
	{
		name: "Go methods", loser: "pay/f#.go", head: "package pay\ntype T# struct{}\n", lost: "func (T#) Lost() {}\n",
		user: "pay/u#.go", userText: "package pay\nfunc f#(t T#) { t.Lost() }\n",
		hub: "hub.go", hubHead: "package shop\nimport \"shop/pay\"\n", hubUse: "func f#(t pay.T#) { t.Lost() }\n",
	},
	{
		name: "Python", loser: "p#/pay.py", lost: "def lost():\n    pass\n", tail: "kept = 1\n",
		user: "p#/u.py", userText: "from .pay import lost\n",
		hub: "hub.py", hubImport: "from p# import pay as m#\n", hubUse: "m#.lost()\n",
	},
	{
		name: "TypeScript", loser: "p#/index.ts", lost: "export function lost() {}\n", tail: "export const kept = 1\n",
		user: "p#/u.ts", userText: "import { lost } from './index'\n",
		hub: "hub.ts", hubImport: "import * as m# from './p#'\n", hubUse: "m#.lost()\n",
	},
	{
		name: "Java", loser: "P#.java", head: "class P# {\n", lost: "  static void lost() {}\n", tail: "}\n",
		user: "U#.java", userText: "class U# {\n  void f() { P#.lost(); }\n}\n",
		hub: "Hub.java", hubHead: "class Hub {\n  void f() {\n", hubUse: "    P#.lost();\n", hubTail: "  }\n}\n",
	},
}

func (s shape) change(losers int) check.Change {
	p := checktest.Project{Before: map[string]string{}, After: map[string]string{}}
	keep := func(file, text string) { p.Before[file], p.After[file] = text, text }
	var imports, uses strings.Builder
	for i := range losers {
		numbered := strings.NewReplacer("#", fmt.Sprint(i)).Replace
		p.Before[numbered(s.loser)] = numbered(s.head + s.lost + s.tail)
		p.After[numbered(s.loser)] = numbered(s.head + s.tail)
		keep(numbered(s.user), numbered(s.userText))
		imports.WriteString(numbered(s.hubImport))
		uses.WriteString(numbered(s.hubUse))
	}
	keep(s.hub, s.hubHead+imports.String()+s.hubMiddle+uses.String()+s.hubTail)
	keep("go.mod", "module shop\n")
	return p.Change(change.Rules{})
}

// countedReads counts how often each file of a source is read.
type countedReads struct {
	graph.Source
	mu    sync.Mutex
	reads map[string]int
}

func (c *countedReads) Text(file string) (string, parse.Omission) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reads[file]++
	return c.Source.Text(file)
}

// withIndex gives the change an index that is ready, so that only the checker's own work is seen.
func withIndex(tb testing.TB, reviewed check.Change) (check.Change, *graph.Index) {
	tb.Helper()
	index, err := reviewed.Index(tb.Context(), graph.Links)
	if err != nil {
		tb.Fatal(err)
	}
	reviewed.Index = func(context.Context, graph.Detail) (*graph.Index, error) { return index, nil }
	return reviewed, index
}

func TestAFileIsNotReadAgainForEachLoss(t *testing.T) {
	// A Go file is read for what it defines, for the names that it uses, and for the methods that it calls.
	const losers, mostReads = 30, 3
	place := regexp.MustCompile(`:\d+`)
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			reviewed, index := withIndex(t, s.change(losers))
			source := &countedReads{Source: index.Source, reads: map[string]int{}}
			index.Source = source
			claims := claimsOn(t, reviewed)
			if len(claims) != losers {
				t.Errorf("%d claims, want %d", len(claims), losers)
			}
			for _, claim := range claims {
				if len(place.FindAllString(claim.Message, -1)) != 2 || !strings.Contains(claim.Message, s.hub) {
					t.Fatalf("want its own user and %s in: %s", s.hub, claim.Message)
				}
			}
			for file, reads := range source.reads {
				if reads > mostReads {
					t.Errorf("%s was read %d times", file, reads)
				}
			}
		})
	}
}

// BenchmarkGrowth reports how many times the CPU it takes when ten times as many files lose a definition. Linear is 10.
func BenchmarkGrowth(b *testing.B) {
	const few, factor = 100, 10
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			small, _ := withIndex(b, s.change(few))
			large, _ := withIndex(b, s.change(few*factor))
			var onSmall, onLarge time.Duration
			for b.Loop() {
				// Both sides do as much work, so that garbage collection falls on them alike.
				started := cpuTime(b)
				for range factor {
					claimsOn(b, small)
				}
				between := cpuTime(b)
				claimsOn(b, large)
				onSmall += (between - started) / factor
				onLarge += cpuTime(b) - between
			}
			b.ReportMetric(float64(onLarge)/float64(onSmall), "times-the-cpu")
			b.ReportMetric(onLarge.Seconds()/float64(b.N), "cpu-s/1000-files")
		})
	}
}

// cpuTime is what this process has used. Unlike the clock, it does not depend on how busy the machine is.
func cpuTime(tb testing.TB) time.Duration {
	tb.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		tb.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
