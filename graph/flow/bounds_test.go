package flow_test

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/orangu/orangu/graph/flow"
	"github.com/orangu/orangu/graph/parse"
)

// repeated fills a line's # with each number below a count, and its @ with the next one.
func repeated(line string, count int) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(i+1)).Replace(line))
	}
	return text.String()
}

func inHandler(body string) string {
	return "function h(req) { let s = req.query.s;\n" + body + "\ndb.query('SELECT a FROM t WHERE ' + s); }"
}

// shapes are JavaScript that grows in each of the ways that could make the work grow faster. Each has one fault.
var shapes = map[string]func(size int) string{
	"constants":   func(n int) string { return repeated("const c# = 'a';\n", n) + inHandler("") },
	"assignments": func(n int) string { return inHandler("let v0 = s;" + repeated("let v@ = v#;\n", n)) },
	"branches":    func(n int) string { return inHandler(repeated("if (req.query.a#) { v# = s; s = s.trim(); }\n", n)) },
	"cases":       func(n int) string { return inHandler("switch (k) {" + repeated("case #: v# = s; break;\n", n) + "}") },
	"elements":    func(n int) string { return inHandler("const all = {" + repeated("k#: req.query.a#,\n", n) + "};") },
	"doubling":    func(n int) string { return inHandler("let a = [s];" + repeated("a = [a, a]; t = t + t + s;\n", n)) },
	"sinks": func(n int) string {
		return "function f(a) {" + repeated("g#(a); fs.readFile(ROOT + a.k#.length);\n", n) + "fs.readFile(a); }\nf(req.query.a);"
	},
	"calls": func(n int) string {
		return repeated("function f#(a) { return f@(a) + f@(a); }\n", n) + inHandler("f0(s);")
	},
}

func TestNoShapeOfSoundSizePassesTheBoundOnWork(t *testing.T) {
	for name, shape := range shapes {
		if found, err := analyse(t, "a.js", shape(3000)); err != nil || len(found) != 1 {
			t.Errorf("%s: %d findings, %v", name, len(found), err)
		}
	}
}

func TestWorkPastTheBoundIsAnError(t *testing.T) {
	for name, text := range map[string]string{
		// Each level evaluates the one inside it twice.
		"steps": strings.Repeat("a[", 40) + "b" + strings.Repeat("] += 'c'", 40),
		"depth": "a = " + strings.Repeat("b + ", 11_000) + "b",
	} {
		if _, err := analyse(t, "a.js", text); !errors.Is(err, flow.ErrTooMuchWork) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// BenchmarkGrowth returns, for each shape, the time at ten times the size over the time at the size.
func BenchmarkGrowth(b *testing.B) {
	const size, goal = 2000, 15
	language := parse.LanguageOf(".js")
	fastest := func(text string) time.Duration {
		tree, _ := language.Syntax(text)
		var times []time.Duration
		for range 5 {
			start := time.Now()
			if _, err := flow.Analyse(language, tree); err != nil {
				b.Fatal(err)
			}
			times = append(times, time.Since(start))
		}
		return slices.Min(times)
	}
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		ratio := float64(fastest(shapes[name](10*size))) / float64(fastest(shapes[name](size)))
		b.ReportMetric(ratio, name+"-growth")
		if ratio > goal {
			b.Errorf("%s: ten times the size takes %.1f times as long", name, ratio)
		}
	}
}

func examples(tb testing.TB) []txtar.File {
	tb.Helper()
	archives, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(archives) == 0 {
		tb.Fatalf("no examples: %v", err)
	}
	var files []txtar.File
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		files = append(files, archive.Files...)
	}
	return files
}

// Code under review may be broken in any way, and its tree may then lack any part.
func TestBrokenCodeGivesTheSameFindingsEachTimeAndOnItsLines(t *testing.T) {
	files := examples(t)
	rapid.Check(t, func(t *rapid.T) {
		for _, file := range files {
			text := string(file.Data)
			for range 6 {
				start := rapid.IntRange(0, len(text)).Draw(t, "start")
				end := min(len(text), start+rapid.IntRange(0, 12).Draw(t, "length"))
				text = text[:start] + rapid.SampledFrom([]string{"", "(", "}", `"`, ",", "\n", "#{"}).Draw(t, "text") + text[end:]
			}
			language, code := codeOf(file.Name, text)
			tree, _ := language.Syntax(code)
			found, err := flow.Analyse(language, tree)
			if again, _ := flow.Analyse(language, tree); err != nil || !reflect.DeepEqual(found, again) {
				t.Fatalf("%s: %v, or two results", file.Name, err)
			}
			for _, f := range found {
				if f.Fault.Line < 1 || f.Fault.EndLine > strings.Count(text, "\n")+1 {
					t.Fatalf("%s: a finding on lines %d to %d", file.Name, f.Fault.Line, f.Fault.EndLine)
				}
			}
		}
	})
}
