package imports_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/graph/imports"
	"github.com/orangu/orangu/graph/parse"
)

// layout is a project. Files and removed hold paths with blanks between them, and manifests the text of each.
type layout struct {
	files, removed string
	manifests      map[string]string
}

func (l layout) resolver(t *testing.T, importer string) *imports.Resolver {
	t.Helper()
	manifests := map[string]parse.Links{}
	for file, text := range l.manifests {
		links, omitted := imports.ReadManifest(file, text)
		if omitted != "" || !imports.IsManifest(file) {
			t.Fatalf("%s is no readable manifest", file)
		}
		manifests[file] = links
	}
	paths := slices.Concat(strings.Fields(l.files), strings.Fields(importer), slices.Collect(maps.Keys(manifests)))
	slices.Sort(paths)
	return imports.NewResolver(imports.Layout{Paths: paths, Manifests: manifests, Removed: strings.Fields(l.removed)})
}

// meaning is what a name in a file should come to, by Find and by FindCertain.
type meaning struct {
	layout
	from, name      string
	likely, certain string
}

func testMeanings(t *testing.T, tests map[string]meaning) {
	t.Helper()
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			resolver := test.resolver(t, test.from)
			if got := resolver.Find(test.from, test.name); got != test.likely {
				t.Errorf("Find gives %q, want %q", got, test.likely)
			}
			if got := resolver.FindCertain(test.from, test.name); got != test.certain {
				t.Errorf("FindCertain gives %q, want %q", got, test.certain)
			}
		})
	}
}

func TestGo(t *testing.T) {
	shop := map[string]string{"go.mod": "module example.com/shop"}
	with := func(file, text string) map[string]string {
		return map[string]string{"go.mod": shop["go.mod"], file: text}
	}
	const pay = "example.com/shop/pay"
	testMeanings(t, map[string]meaning{
		"in the same module":    {layout{files: "pay/a.go", manifests: shop}, "main.go", pay, "pay", "pay"},
		"the module's own root": {layout{files: "a.go", manifests: shop}, "cmd/main.go", "example.com/shop", ".", "."},
		"a longer module name":  {layout{files: "s/a.go", manifests: shop}, "main.go", "example.com/shops", "", ""},
		"with no go.mod":        {layout{files: "pay/a.go"}, "main.go", "pay", "", ""},
		"removed":               {layout{removed: "pay/a.go", manifests: shop}, "main.go", pay, "", "pay"},
		"vendored":              {layout{files: "vendor/x.io/y/a.go", manifests: shop}, "main.go", "x.io/y", "vendor/x.io/y", ""},
		"from another module": {
			layout{files: "pay/a.go", manifests: with("tools/go.mod", "module tools")}, "tools/t.go", pay, "pay", "",
		},
		"a folder that is a module of another name": {
			layout{files: "pay/a.go", manifests: with("pay/go.mod", "module bank")}, "main.go", pay, "pay", "",
		},
		"a fixture with the module's name": {
			layout{files: "pay/a.go testdata/pay/a.go", manifests: with("testdata/go.mod", shop["go.mod"])},
			"main.go", pay, "pay", "pay",
		},
		"within the standard library": {
			layout{files: "src/fmt/a.go", manifests: map[string]string{"src/go.mod": "module std"}},
			"src/log/a.go", "fmt", "src/fmt", "src/fmt",
		},
	})
}

func TestPython(t *testing.T) {
	testMeanings(t, map[string]meaning{
		"relative":              {layout{files: "a/pay.py"}, "a/b/c.py", "./../pay", "a/pay.py", "a/pay.py"},
		"its own package":       {layout{files: "a/__init__.py"}, "a/c.py", "./", "a/__init__.py", "a/__init__.py"},
		"a folder with a dot":   {layout{files: "v1.py"}, "v1.2/c.py", "./", "", ""},
		"under src":             {layout{files: "src/pay.py"}, "tests/c.py", "pay", "src/pay.py", "src/pay.py"},
		"beside a script":       {layout{files: "bin/pay.py"}, "bin/c.py", "pay", "bin/pay.py", "bin/pay.py"},
		"far from a script":     {layout{files: "bin/pay.py"}, "app/c.py", "pay", "bin/pay.py", ""},
		"one of two scripts":    {layout{files: "a/pay.py b/pay.py"}, "a/c.py", "pay", "a/pay.py", ""},
		"neither of two":        {layout{files: "a/pay.py b/pay.py"}, "c.py", "pay", "", ""},
		"the standard library":  {layout{files: "a/__init__.py a/json.py"}, "a/c.py", "json", "", ""},
		"within a stub package": {layout{files: "a/__init__.pyi a/json.pyi"}, "c.py", "json", "", ""},
		"with an extension":     {layout{files: "pay.py pay.pyx"}, "c.py", "pay", "pay.py", ""},
		"removed":               {layout{removed: "pay.py"}, "c.py", "pay", "", "pay.py"},
		"two removed scripts":   {layout{removed: "a/pay.py b/pay.py"}, "b/c.py", "pay", "", "b/pay.py"},
		"moved to another root": {layout{files: "lib/pay.py", removed: "pay.py"}, "c.py", "pay", "lib/pay.py", ""},
		"a package in any folder": {
			layout{files: "lib/shop/__init__.py lib/shop/pay.py"}, "c.py", "shop/pay", "lib/shop/pay.py", "lib/shop/pay.py",
		},
		"a package with no marker": {layout{files: "lib/shop/pay.py"}, "c.py", "shop/pay", "lib/shop/pay.py", ""},
		"other languages' folder files": {
			layout{files: "shop/__init__.py shop/index.py shop/init.py"}, "c.py", "shop", "shop/__init__.py", "shop/__init__.py",
		},
	})
}

func TestScripts(t *testing.T) {
	entry := map[string]string{"pay/package.json": `{"main": "main.js"}`}
	alias := map[string]string{"tsconfig.json": `{"compilerOptions": {"paths": {"@/*": ["src/*"]}}}`}
	testMeanings(t, map[string]meaning{
		"relative":                   {layout{files: "pay.ts pay.test.ts pay.css"}, "a.ts", "./pay", "pay.ts", "pay.ts"},
		"by its compiled name":       {layout{files: "pay.ts"}, "a.ts", "./pay.js", "pay.ts", "pay.ts"},
		"another language's name":    {layout{files: "pay.ts"}, "a.ts", "./pay.rs", "", ""},
		"a component":                {layout{files: "Pay.vue"}, "A.vue", "./Pay.vue", "Pay.vue", "Pay.vue"},
		"an index":                   {layout{files: "pay/index.ts"}, "pay/x/a.ts", "..", "pay/index.ts", "pay/index.ts"},
		"an index is no pay.js":      {layout{files: "pay/index.ts"}, "a.ts", "./pay.js", "", ""},
		"only an index is a folder":  {layout{files: "pay/mod.ts pay/init.js"}, "a.ts", "./pay", "", ""},
		"a file before a folder":     {layout{files: "pay.ts pay/index.ts"}, "a.ts", "./pay", "pay.ts", ""},
		"a folder, if it says so":    {layout{files: "pay.ts pay/index.ts"}, "pay/a.ts", ".", "pay/index.ts", ""},
		"one for a platform":         {layout{files: "pay.ts pay.ios.ts"}, "a.ts", "./pay", "pay.ts", ""},
		"a package":                  {layout{files: "pay.ts"}, "a.ts", "pay", "", ""},
		"an alias":                   {layout{files: "src/pay.ts", manifests: alias}, "a.ts", "@/pay", "src/pay.ts", ""},
		"a folder's package.json":    {layout{files: "pay/index.js pay/main.js", manifests: entry}, "a.js", "./pay", "pay/main.js", ""},
		"removed":                    {layout{removed: "pay.js"}, "a.js", "./pay", "", "pay.js"},
		"removed for an extension":   {layout{files: "pay.coffee", removed: "pay.js"}, "a.js", "./pay", "", ""},
		"removed for a package.json": {layout{removed: "pay.js", manifests: entry}, "a.js", "./pay", "", ""},
	})
}

func TestOtherLanguagesAreNeverCertain(t *testing.T) {
	testMeanings(t, map[string]meaning{
		"beside":         {layout{files: "a/pay.h b/pay.h"}, "a/main.c", "pay.h", "a/pay.h", ""},
		"by its end":     {layout{files: "src/shop/Pay.kt"}, "Main.java", "shop/Pay", "src/shop/Pay.kt", ""},
		"a Rust folder":  {layout{files: "src/pay/mod.rs"}, "src/main.rs", "pay", "src/pay/mod.rs", ""},
		"a Lua folder":   {layout{files: "pay/init.lua"}, "main.lua", "pay", "pay/init.lua", ""},
		"another family": {layout{files: "pay.rb"}, "main.lua", "pay", "", ""},
		"no grammar":     {layout{files: "pay.dart"}, "main.dart", "pay", "", ""},
	})
}

func TestTheLastNameOfAStatementIsAFileOrAMember(t *testing.T) {
	resolver := layout{files: "shop/__init__.py shop/pay.py bank.rs web.ts"}.resolver(t, "")
	for _, test := range []struct {
		from      string
		statement parse.Import
		want      imports.Target
	}{
		{"a.py", parse.Import{Path: "shop", Member: "pay"}, imports.Target{Path: "shop/pay.py"}},
		{"a.py", parse.Import{Path: "shop", Member: "Cart"}, imports.Target{Path: "shop/__init__.py", Member: "Cart"}},
		{"a.rs", parse.Import{Path: "bank/refund"}, imports.Target{Path: "bank.rs", Member: "refund"}},
		{"a.ts", parse.Import{Path: "./web/refund"}, imports.Target{}},
	} {
		if got := resolver.Resolve(test.from, test.statement); got != test.want {
			t.Errorf("%+v: got %+v, want %+v", test.statement, got, test.want)
		}
	}
}

func TestOnlyAPackageHasSubmodules(t *testing.T) {
	resolver := layout{files: "shop/__init__.py shop/cart.py shop/pay.so shop/tax/rate.py"}.resolver(t, "")
	for name, want := range map[string]bool{"pay": true, "tax": true, "ta": false} {
		if resolver.MayHaveSubmodule("shop/__init__.py", name) != want || resolver.MayHaveSubmodule("shop/cart.py", name) {
			t.Errorf("%s: want %v, and only of the package", name, want)
		}
	}
}

func TestOnlyWhatIsAllGoneMayBeInstalled(t *testing.T) {
	resolver := layout{files: "here.py src/shop/cart.py"}.resolver(t, "")
	for _, test := range []struct {
		file, name string
		want       bool
	}{
		{"gone.py", "gone", true}, {"src/bank/pay.py", "bank/pay", true},
		{"gone.py", "./gone", false}, {"here.py", "here", false}, {"src/shop/pay.py", "shop/pay", false},
	} {
		if resolver.MayBeInstalled(test.file, test.name) != test.want {
			t.Errorf("%s as %s: want %v", test.file, test.name, test.want)
		}
	}
}
