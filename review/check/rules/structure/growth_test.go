package structure

import (
	"errors"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/orangu/orangu/graph/parse"
)

// shape is a file that grows by repeating some parts. In each, § is the number of the repetition.
type shape struct {
	name, extension string
	// parts alternate between text that is written once and text that is repeated.
	parts []string
}

func (s shape) text(size int) string {
	var text strings.Builder
	for i, part := range s.parts {
		if i%2 == 0 {
			text.WriteString(part)
			continue
		}
		for number := range size {
			text.WriteString(strings.ReplaceAll(part, "§", strconv.Itoa(number)))
		}
	}
	return text.String()
}

var shapes = []shape{
	{"constants", ".ts", []string{"", "export const name§ = §;\nconst other§ = make(§);\n"}},
	{"constants-used-at-the-end", ".ts", []string{"", "const name§ = load§();\n", "", "show(name§.title);\n"}},
	{"one-line", ".js", []string{"", "const name§=load§();if(check§(name§))name§.run();", "\n"}},
	{"script-conditions", ".js", []string{"function f() {\n", "if (check§(a)) { a = 1; }\n", "}\n"}},
	{"script-table", ".js", []string{"const table = {\n", "key§: { id: §, tags: ['a', 'b'] },\n", "};\n"}},
	{"script-switch", ".js", []string{"switch (a) {\n", "case §: run(§);\n", "}\n"}},
	{"script-arguments", ".js", []string{"console.log(\n", "name§,\n", ");\n"}},
	{"python-calls", ".py", []string{"async def main():\n", "    step§()\n    self.next§()\n"}},
	{"python-files", ".py", []string{"", "file§ = open(path)\nfile§.read()\n"}},
	{"python-settings", ".py", []string{"class Settings:\n", "    NAME_§ = {'a': [1, 2]}\n    def get§(self): return 1\n"}},
	{"go-one-function", ".go", []string{
		"package p\nfunc f() error {\n",
		"a§, err := load()\nif err != nil { return err }\nvar m§ map[int]int\ns§ := make([]int, len(a§))\nmu.Lock()\nmu.Unlock()\n",
		"}\n",
	}},
	{"go-files", ".go", []string{"package p\nfunc f() {\n", "f§, err := os.Open(name)\nio.ReadAll(f§)\n", "}\n"}},
	{"java-comparisons", ".java", []string{"class A { void f() {\n", "if (a§ == b§) { a§.trim(); }\nlock§.lock();\n", "} }\n"}},
	{"c-pointers", ".c", []string{"void f(void) {\n", "char *p§ = malloc(4);\nfree(p§);\nif (a) return;\n", "}\n"}},
	{"cpp-moves", ".cpp", []string{"void f() {\n", "take(std::move(a§));\ndelete p§;\n", "}\n"}},
	{"rust-locks", ".rs", []string{"fn f() {\n", "let guard§ = mutex§.lock().unwrap();\n", "}\n"}},
	{"ruby-settings", ".rb", []string{"def f\n", "config.a§ = false\nsave(a§) if a§ == b || c\n", "end\n"}},
	{"php-table", ".php", []string{"<?php return [\n", "'key§' => f($a§ === $b),\n", "];\n"}},
	{"csharp-calls", ".cs", []string{"class A { void F() {\n", "a§.Trim();\nb§.On = false;\n", "} }\n"}},
	{"kotlin-calls", ".kt", []string{"fun f() {\n", "a§.update(b§)\nc§.secure = true\n", "}\n"}},
	{"shell-commands", ".sh", []string{"", "DIR§=build\ncd $DIR§\nrm -rf $DIR§\n"}},
}

// workOn searches some spans of a text, and returns the steps that it took.
func workOn(tb testing.TB, rules *set, extension, text string, spans func(*source) []span) (int, error) {
	tb.Helper()
	language := parse.LanguageOf(extension)
	programs, err := sets{rules}.programsFor(language)
	if err != nil {
		tb.Fatal(err)
	}
	code, err := open(language, text, false)
	if err != nil {
		tb.Fatal(err)
	}
	defer code.Close()
	_, err = code.search(tb.Context(), programs, spans(code))
	return code.work.spent(), err
}

func everyTenthLine(s *source) []span {
	var lines []int
	for line := 1; line < len(s.lineStarts); line += 10 {
		lines = append(lines, line)
	}
	return s.around(lines)
}

func wantLinearWork(t *testing.T, rules *set, s shape) {
	t.Helper()
	// Longer numbers make the larger text somewhat more than four times as long.
	const size, factor, mostGrowth = 200, 4, 5
	for _, spans := range []func(*source) []span{(*source).allText, everyTenthLine} {
		small, smallErr := workOn(t, rules, s.extension, s.text(size), spans)
		large, largeErr := workOn(t, rules, s.extension, s.text(size*factor), spans)
		if err := errors.Join(smallErr, largeErr); err != nil || large > mostGrowth*small {
			t.Errorf("%d steps, and %d at %d times the size: %v", small, large, factor, err)
		}
	}
}

func TestWorkGrowsInProportionToAFilesSize(t *testing.T) {
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) { wantLinearWork(t, builtInRules(t), s) })
	}
}

func TestALongSumIsSearchedInFull(t *testing.T) {
	for extension, start := range map[string]string{".go": "const text = ", ".ts": "const text = ", ".py": "text = "} {
		text := start + strings.Repeat(`"a line" + `, 1000) + "end\n"
		if _, err := workOn(t, builtInRules(t), extension, text, (*source).allText); err != nil {
			t.Errorf("%s: %v", extension, err)
		}
	}
}

// setWith returns a team's rule for Python that has one pattern. Its examples are not tried.
func setWith(t *testing.T, pattern string) *set {
	t.Helper()
	text := "language: python\ncategory: code\nseverity: major\nmessage: No.\n-- query --\n" + pattern +
		"\n-- fails --\na\n-- passes --\nb\n"
	read, err := readRule("team/own", "own.txtar", text)
	if err != nil {
		t.Fatal(err)
	}
	return newSet([]*rule{read})
}

func TestThePredicatesOfATeamsRuleTakeLinearWorkToo(t *testing.T) {
	assignments := shape{extension: ".py", parts: []string{"def f():\n", "    a§ = 1\n", "", "    a§.use()\n"}}
	for _, predicate := range []string{
		"followed-by? @fault `{{fault}}\\.close|finally`", "preceded-by? @fault `del {{fault}}|\\bglobal\\s+\\w`",
		"function-match? @fault `(?s)never.*ever`", "file-match? @fault `import\\s+{{fault}}`",
		"inside? @fault \"block\" `with {{fault}}`", "under? @fault \"module\" `^import|yield`",
		"passed-on? @fault", "from-parameter? @fault", "commented? @fault",
	} {
		t.Run(predicate, func(t *testing.T) {
			wantLinearWork(t, setWith(t, "((assignment left: (_) @fault) (#"+predicate+"))"), assignments)
		})
	}
}

func TestASearchEndsAtTheBoundOnWork(t *testing.T) {
	for name, test := range map[string]struct{ pattern, text string }{
		"in a predicate": {"((identifier) @fault (#not-followed-by? @fault `(?s)a.*never`))", strings.Repeat("a\n", 2000)},
		"in the query":   {"(list (integer) @fault (integer) @other (string))", strings.Repeat("["+strings.Repeat("1,", 40)+"]\n", 20)},
	} {
		t.Run(name, func(t *testing.T) {
			const limit = 100_000
			tight := func(s *source) []span {
				s.work.limit = limit
				return s.allText()
			}
			first, err := workOn(t, setWith(t, test.pattern), ".py", test.text, tight)
			second, _ := workOn(t, setWith(t, test.pattern), ".py", test.text, tight)
			if !errors.Is(err, errTooMuchWork) || first != second || first > 10*limit {
				t.Errorf("%d steps, then %d: %v", first, second, err)
			}
		})
	}
}

// BenchmarkGrowth reports how many times the CPU a file of ten times the size takes. Linear is 10.
func BenchmarkGrowth(b *testing.B) {
	const size, factor = 500, 10
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			cpuFor := func(text string) time.Duration {
				started := cpuTime(b)
				if _, err := workOn(b, builtInRules(b), s.extension, text, (*source).allText); err != nil {
					b.Fatal(err)
				}
				return cpuTime(b) - started
			}
			cpuFor(s.text(1)) // The first search compiles the query.
			var onSmall, onLarge time.Duration
			for b.Loop() {
				for range factor {
					onSmall += cpuFor(s.text(size)) / factor
				}
				onLarge += cpuFor(s.text(size * factor))
			}
			b.ReportMetric(float64(onLarge)/float64(onSmall), "times-the-cpu")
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
