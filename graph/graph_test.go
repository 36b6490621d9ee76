package graph_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

func update(tb testing.TB, root, dir string) *graph.Index {
	tb.Helper()
	index, err := graph.Update(tb.Context(), graph.Options{Source: graph.Folder{Root: root}, Dir: dir, Details: graph.Shapes | graph.Links})
	if err != nil || index.Unsaved != nil {
		tb.Fatal(err, index.Unsaved)
	}
	return index
}

func TestEachLanguage(t *testing.T) {
	want := map[string]string{
		"bash":       "main.sh>util.sh run>helper",
		"c":          "main.c>util.h run>helper",
		"cpp":        "Box.open>Box.shut main.cpp>util.hpp run>Box.open run>helper",
		"csharp":     "Box.Open>Box.Helper Main.Run>Box Main.Run>Box.Helper Main.Run>Box.Open",
		"elixir":     "Main.run>Main.twice Main.run>Util.helper",
		"go":         "main.go>util.go run>New run>lid.Open",
		"java":       "Main.java>Box.java Main.run>Box.open Main.run>Main.twice",
		"javascript": "Box.open>Box.shut main.js>util.js other>helper run>Box run>Box.open run>helper",
		"kotlin":     "run>Box.open run>helper",
		"lua":        "M.helper>M.inner main.lua>util.lua run>M.helper run>twice",
		"ocaml":      "run>helper run>twice",
		"php":        "Box.open>Box.shut run>Box.open run>helper",
		"python":     "Box.open>Lid.shut inner>helper main.py>util.py run>Box run>Box.open run>inner",
		"ruby":       "Box.open>Box.shut main.rb>util.rb run>Box run>Box.open run>helper",
		"rust":       "main.rs>util.rs run>Crate.new run>Crate.open run>helper",
		"scala":      "Main.run>Box.open Main.run>Main.twice",
		"swift":      "run>Box.open run>helper",
		"tsx":        "Page>label main.tsx>label.ts",
		"typescript": "main.ts>util.ts run>Box.open run>helper",
	}
	for _, language := range parse.Languages() {
		g := graph.Build(update(t, "../testdata/languages/"+language.Name, ""))
		var edges []string
		for _, edge := range g.Edges {
			edges = append(edges, g.Nodes[edge.From].FullName()+">"+g.Nodes[edge.To].FullName())
		}
		slices.Sort(edges)
		if strings.Join(edges, " ") != want[language.Name] || len(edges) == 0 {
			t.Errorf("%s:\ngot  %s\nwant %s", language.Name, strings.Join(edges, " "), want[language.Name])
		}
	}
}

func callsIn(t *testing.T, files gittest.Files) string {
	t.Helper()
	folder := gittest.At(t, t.TempDir())
	folder.Write(files)
	g := graph.Build(update(t, folder.Dir, ""))
	var calls []string
	for _, edge := range g.Edges {
		if edge.Kind == graph.Calls {
			calls = append(calls, g.Nodes[edge.To].ID)
		}
	}
	slices.Sort(calls)
	return strings.Join(calls, " ")
}

func TestAScriptsImportsFollowItsManifests(t *testing.T) {
	function := func(name string) string { return "export function " + name + "() {}\n" }
	got := callsIn(t, gittest.Files{
		"tsconfig.base.json": "\ufeff{ // shared\r\n\"compilerOptions\": {\"baseUrl\": \"app\", \"paths\": {" +
			`"@/*": ["missing/*", "src/*"], "@/special/*": ["other/*"],},},}`,
		"app/tsconfig.json": `{"extends": ["../tsconfig.base", "./tsconfig.json"]}`,
		"app/package.json":  `{"name": "app", "imports": {"#own": {"node": "./src/own.js"}}}`,
		"app/src/main.ts": `import {a} from "@/a"; import {b} from "@/special/b"; import {c} from "src/c"; import {own} from "#own"
			import {d, renamed} from "@shop/pay"; import {f} from "@shop/pay/extra"; import {useState} from "react"
			function main() { a(); b(); c(); own(); d(); renamed(); f(); useState() }`,
		"app/src/a.ts": function("a"), "app/other/b.ts": function("b"), "app/src/special/b.ts": function("b"),
		"app/src/c.ts": function("c"), "app/src/own.ts": function("own"),

		"pay/package.json": `{"name": "@shop/pay", "exports": {".": {"import": "./dist/index.mjs"}, "./extra": "./dist/more.js"}}`,
		"pay/src/index.ts": `export * from "./d"; export * from "./index"; export {e as renamed} from "./e.js"`,
		"pay/src/d.ts":     function("d"), "pay/src/e.ts": function("e"), "pay/src/more.ts": function("f"),

		"fixtures/react/package.json": `{"name": "react"}`, "fixtures/react/index.js": function("useState"),
		"broken/package.json": `{"name": 7`,
	})
	const want = "app/other/b.ts#b app/src/a.ts#a app/src/c.ts#c app/src/own.ts#own pay/src/d.ts#d pay/src/e.ts#e pay/src/more.ts#f"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestCompilerSettingsAsPeopleWriteThem(t *testing.T) {
	for _, settings := range []string{
		`{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}} // with no line feed`,
		`{"compilerOptions": {"baseUrl": ".\\src", "paths": {"@/*": ["*"]}}}`,
		`{"extends": "@shop/settings/base.json"}`,
	} {
		got := callsIn(t, gittest.Files{
			"app/tsconfig.json": settings, "typescript-config/package.json": `{"name": "@shop/settings"}`,
			"typescript-config/base.json": `{"compilerOptions": {"paths": {"@/*": ["${configDir}/src/*"]}}}`,
			"app/src/a.ts":                "export default function a() {}", "app/src/b.ts": "const b = () => {}\nexport default b",
			"app/src/all.ts":  `export {default as second} from "./b"`,
			"app/src/main.ts": `import first from "@/a"; import {second} from "@/all"; function main() { first(); second() }`,
		})
		if got != "app/src/a.ts#a app/src/b.ts#b" {
			t.Errorf("%s gives %q", settings, got)
		}
	}
	folder := gittest.At(t, t.TempDir())
	folder.Write(gittest.Files{"tsconfig.json": `{"a": 1 "b": 2}`})
	if _, omitted := update(t, folder.Dir, "").Coverage(); len(omitted) != 1 {
		t.Errorf("broken settings are not named: %v", omitted)
	}
}

func TestWhatAScriptDoesNotImportIsNoCall(t *testing.T) {
	files := gittest.Files{
		"tsconfig.json": `{"compilerOptions": {"baseUrl": "."}}`, "lodash.ts": "export function debounce() {}", "f.ts": "export function fetch() {}",
		"main.ts": `export {fetch} from "./f"; import {debounce} from "lodash.debounce"; import {step299} from "./all"
			function main() { fetch(); debounce(); step299() }`,
		"deep/package.json": strings.Repeat("[", 3_000_000), "deep/tsconfig.json": strings.Repeat("[", 3_000_000),
		"deep/jsconfig.json": strings.Repeat("[", 250_000),
	}
	for i := range 300 {
		files["all.ts"] += fmt.Sprintf("export * from './s%d'\n", i)
		files[fmt.Sprintf("s%d.ts", i)] = fmt.Sprintf("export function step%d() {}", i)
	}
	if got := callsIn(t, files); got != "s299.ts#step299" {
		t.Errorf("got %s", got)
	}
}

func TestAComponentInJSXIsACall(t *testing.T) {
	for _, extension := range []string{".jsx", ".tsx"} {
		got := callsIn(t, gittest.Files{
			"ui" + extension: "export function Card() {}\nexport const Icon = () => {}\nexport function Badge() {}\nexport function label() {}",
			"main" + extension: `import {Card, Icon, label} from "./ui"; import * as ui from "./ui"
				function main() { return <><Card><Icon size={2} /><label>a</label><ui.Badge /></Card></> }`,
		})
		if want := strings.ReplaceAll("ui.x#Badge ui.x#Card ui.x#Icon", ".x", extension); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAPythonImportStartsAboveItsPackage(t *testing.T) {
	got := callsIn(t, gittest.Files{
		"src/shop/__init__.py": "from .pay import *\n", "src/shop/json.py": "def loads(): pass\n",
		"src/shop/pay.py":   "import json\n@overload\ndef refund(): ...\ndef refund(): json.loads()\n",
		"tests/__init__.py": "", "tests/shop.py": "def refund(): pass\n", "tests/test_pay.py": "import shop\ndef test(): shop.refund()\n",
	})
	if got != "src/shop/pay.py#refund#2" {
		t.Errorf("got %s", got)
	}
}

func TestComponentsAreReadAndOtherSourceIsNamed(t *testing.T) {
	folder := gittest.At(t, t.TempDir())
	folder.Write(gittest.Files{
		"A.VUE": "<template>\r\n<!-- <script>function hidden() {}</script> -->\r\n</template>\r\n" +
			"<script setup lang=\"ts\" generic=\"T extends A<B>\">\r\nfunction shown(a: T) {}\r\n</script>\r\n",
		"b.dart": "void main() {}", "notes.txt": "no source",
	})
	index := update(t, folder.Dir, "")
	read, omitted := index.Coverage()
	symbols := index.File("A.VUE").Symbols
	if len(symbols) != 1 || symbols[0].Name != "shown" || symbols[0].Line != 5 {
		t.Errorf("got %+v", symbols)
	}
	if said := graph.Omissions(omitted); read != 1 || said != "Files left out: 1 no grammar (b.dart)" {
		t.Errorf("%d are read. %s", read, said)
	}
}

func TestAnAmbiguousCallIsCountedAndLeftOut(t *testing.T) {
	folder := gittest.At(t, t.TempDir())
	folder.Write(gittest.Files{
		"a.c": "int twin() { return 1; }", "b.c": "int twin() { return 2; }", "c.c": "int main() { return twin() + printf(); }",
		"d.py": "class A:\n  def go(self): pass\ndef run(x):\n  x.go()\n  x.other()\n",
	})
	if g := graph.Build(update(t, folder.Dir, "")); len(g.Edges) != 0 || g.Ambiguous != 2 {
		t.Errorf("%v, %d ambiguous", g.Edges, g.Ambiguous)
	}
}

func TestAnIncrementalIndexEqualsAFreshOne(t *testing.T) {
	texts := []string{"def a():\n  b()\n", "def b():\n  a()\n", "from x import a\ndef c():\n  a()\n", "def (:\n", ""}
	rapid.Check(t, func(r *rapid.T) {
		folder, dir := gittest.At(t, t.TempDir()), t.TempDir()
		for range rapid.IntRange(1, 6).Draw(r, "edits") {
			name := rapid.SampledFrom([]string{"x.py", "y.py", "z/x.py"}).Draw(r, "name")
			stored, _ := filepath.Glob(filepath.Join(dir, "*"))
			switch action := rapid.IntRange(0, 4).Draw(r, "action"); {
			case action == 0:
				_ = os.Remove(filepath.Join(folder.Dir, name))
			case action == 1 && len(stored) > 0:
				data, _ := os.ReadFile(stored[0])
				data[rapid.IntRange(0, len(data)-1).Draw(r, "damage")]++
				_ = os.WriteFile(stored[0], data, 0o600)
			default:
				folder.Write(gittest.Files{name: rapid.SampledFrom(texts).Draw(r, "text")})
			}
			describe := func(index *graph.Index) (text string) {
				for _, file := range index.Files {
					text += fmt.Sprintln(file.Path, file.File)
				}
				return text + fmt.Sprint(graph.Build(index).Edges)
			}
			if got, want := describe(update(t, folder.Dir, dir)), describe(update(t, folder.Dir, "")); got != want {
				r.Fatalf("got\n%s\nwant\n%s", got, want)
			}
		}
		if parsed := update(t, folder.Dir, dir).Parsed; parsed != 0 {
			r.Fatalf("parsed %d unchanged files", parsed)
		}
	})
}

func TestHardFilesAreReadOrCounted(t *testing.T) {
	folder, files := gittest.At(t, t.TempDir()), gittest.Files{
		"huge.go": strings.Repeat("\n", parse.MaxBytes+1), "min.js": strings.Repeat("f();", 9000), "data.c": strings.Repeat("\x00", 99),
		"deep.js": strings.Repeat("function f() {\n", 500) + strings.Repeat("}\n", 500), "bom.py": "\ufeffdef f():\r\n  pass\r\n",
		".gitignore": "\ufeffbuilt/\r\n", "built/a.go": "package a",
	}
	var indented strings.Builder
	for depth := range 1200 {
		indented.WriteString(strings.Repeat(" ", depth) + "if x:\n\n\n")
	}
	sources, _ := filepath.Glob("../testdata/languages/*/[Mm]ain.*")
	for _, source := range append(sources, "a.java") {
		text, _ := os.ReadFile(source)
		for i, broken := range []string{
			strings.Repeat("f(\n", 3000), strings.Repeat("[{\n", 3000), "x = " + strings.Repeat("a.b().\n", 3000) + "c", indented.String(),
			strings.Repeat("\"#{\n", 1500), strings.Repeat("cat <<A\n", 600), strings.ReplaceAll(string(text), "(", "\xff"),
		} {
			files[fmt.Sprint("broken/", i, filepath.Ext(source))] = broken
		}
	}
	folder.Write(files)
	for name, target := range map[string]string{"loop": ".", "self.go": "self.go"} {
		if err := os.Symlink(target, filepath.Join(folder.Dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	index := update(t, folder.Dir, "")
	graph.Build(index)
	_, omitted := index.Coverage()
	got := map[string]parse.Omission{}
	for _, file := range omitted {
		got[file.Path] = file.Reason
	}
	maps.DeleteFunc(got, func(path string, _ parse.Omission) bool { return strings.HasPrefix(path, "broken/") })
	want := map[string]parse.Omission{"huge.go": parse.TooLarge, "min.js": parse.Minified, "data.c": parse.NotText, "deep.js": parse.TooDeep, "self.go": parse.Link}
	if !reflect.DeepEqual(got, want) || index.File("built/a.go") != nil || len(index.File("bom.py").Symbols) != 1 {
		t.Errorf("left out %v", got)
	}
}
