package javascript_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/runners/javascript"
)

func open(tb testing.TB, texts map[string]string) *execute.Workspace {
	tb.Helper()
	tb.Setenv("TMPDIR", tb.TempDir())
	stage, err := execute.OpenStage(tb.Context(), "")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = stage.Close() })
	head, err := execute.NewMachine(nil, "").Open(tb.Context(), stage, execute.Texts(texts), nil)
	if err != nil {
		tb.Fatal(err)
	}
	return head
}

func affectedBy(tb testing.TB, runner execute.Runner, head *execute.Workspace, file string) string {
	tb.Helper()
	head.Changed = []string{file}
	units, err := runner.Affected(tb.Context(), head)
	if err != nil {
		tb.Fatal(err)
	}
	return strings.Trim(fmt.Sprint(units[file]), "[]")
}

func TestAChangeAffectsTheTestsThatCanLoadIt(t *testing.T) {
	head := open(t, map[string]string{
		"package.json":     "\uFEFF" + `{"scripts": {"test": "vitest"}, "dependencies": {"react": "*"}}`,
		"a/package.json":   `{"name": "@shop/a", "main": "dist/index.js"}`,
		"a/src/index.ts":   "export * from\r\n  './one.js'",
		"a/src/one.ts":     `import data from "./data.json"; import "react"; import "fs"; Array.from('ab')`,
		"a/src/data.json":  "{}",
		"a/src/two.ts":     "import './removed'",
		"a/src/unused.ts":  "",
		"a/1.test.ts":      "import './src/one'",
		"a/2.test.ts":      "await import(`./src/two`)",
		"b/package.json":   `{"name": "@shop/b"}`,
		"b/tsconfig.json":  `{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}`,
		"b/src/page.vue":   "<script>import '@shop/a'</script>",
		"b/3.test.ts":      "import Page from '@/page.vue'",
		"c/package.json":   "{}",
		"c/vite.config.js": "export default { test: { setupFiles: [\n'./prepare.js'] } }",
		"c/prepare.js":     "import './clock'",
		"c/clock.js":       "",
		"c/plug-in.js":     "",
		"c/4.test.js":      "import './clock'; import './plug-in'",
		"c/5.test.js":      "require('./' + name)",
		"c/6.test.js":      "import 'alias/of/vite'",
		"c/7.test.js":      "",
	})
	const inC = "c/4.test.js c/5.test.js c/6.test.js c/7.test.js"
	for file, want := range map[string]string{
		"a/src/one.ts":                   "a/1.test.ts b/3.test.ts",
		"a/src/data.json":                "a/1.test.ts b/3.test.ts",
		"a/src/two.ts":                   "a/2.test.ts",
		"a/src/removed.ts":               "a/2.test.ts",
		"a/src/unused.ts":                "a/1.test.ts a/2.test.ts b/3.test.ts",
		"a/package.json":                 "a/1.test.ts a/2.test.ts b/3.test.ts",
		"a/__snapshots__/2.test.ts.snap": "a/2.test.ts",
		"b/tsconfig.json":                "b/3.test.ts",
		"c/clock.js":                     inC,
		"c/plug-in.js":                   "c/4.test.js c/5.test.js c/6.test.js",
		"pnpm-lock.yaml":                 "a/1.test.ts a/2.test.ts b/3.test.ts " + inC,
		"a/README.md":                    "",
		"a/server.go":                    "",
		".github/workflows/ci.yml":       "",
	} {
		if got := affectedBy(t, javascript.Vitest, head, file); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestEachTestFileHasOneRunnerAtMost(t *testing.T) {
	owners := map[string]string{
		"plain.test.js": "jest", "own.test.js": "node", "new.test.js": "vitest", "e2e/page.spec.ts": "",
		"old/a.test.js": "", "lib/test/a.js": "node", "lib/test/helper.js": "", "test/fixtures/a.test.js": "",
	}
	head := open(t, map[string]string{
		"package.json":            `{"scripts": {"test": "npm run lint && npm run check", "check": "npx jest", "test:new": "vitest"}}`,
		"plain.test.js":           "",
		"own.test.js":             "require('node:test')",
		"new.test.js":             "import 'vitest'",
		"e2e/page.spec.ts":        "import '@playwright/test'",
		"old/package.json":        `{"scripts": {"test": "nyc mocha"}}`,
		"old/a.test.js":           "",
		"lib/package.json":        `{"scripts": {"test": "tsx --test $(find test)"}}`,
		"lib/test/a.js":           "assert(true)",
		"lib/test/helper.js":      "exports.help = 1",
		"test/fixtures/a.test.js": "",
	})
	for file, owner := range owners {
		for name, runner := range runners {
			if isOwn := slices.Contains(strings.Fields(affectedBy(t, runner, head, file)), file); isOwn != (name == owner) {
				t.Errorf("%s is %s's: got %t", file, name, isOwn)
			}
		}
	}
}

// BenchmarkAffected asks all three runners about 10,000 files of 4 KB, of which a fifth are tests.
func BenchmarkAffected(b *testing.B) {
	texts := map[string]string{"package.json": `{"scripts": {"test": "vitest"}}`}
	body := strings.Repeat("export const total = (items) => items.reduce((sum, item) => sum + item.price, 0)\n", 50)
	for i := range 2000 {
		folder := fmt.Sprintf("packages/p%d/", i/20)
		texts[folder+"package.json"] = fmt.Sprintf(`{"name": "p%d"}`, i/20)
		texts[fmt.Sprintf("%ssrc/f%d-0.test.ts", folder, i)] = fmt.Sprintf("import 'vitest'\nimport './f%d-0'\n%s", i, body)
		for j := range 4 {
			texts[fmt.Sprintf("%ssrc/f%d-%d.ts", folder, i, j)] = fmt.Sprintf("import './f%d-%d'\n%s", i, j+1, body)
		}
	}
	head := open(b, texts)
	for b.Loop() {
		var found string
		for runner := range maps.Values(runners) {
			found += affectedBy(b, runner, head, "packages/p0/src/f0-3.ts")
		}
		if found != "packages/p0/src/f0-0.test.ts" {
			b.Fatal(found)
		}
	}
}
