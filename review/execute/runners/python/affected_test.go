package python_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/runners/python"
)

func workspaceOf(tb testing.TB, texts map[string]string, changed ...string) *execute.Workspace {
	tb.Helper()
	head := &execute.Workspace{Dir: tb.TempDir(), Paths: slices.Sorted(maps.Keys(texts)), Changed: changed}
	write(tb, head.Dir, texts)
	return head
}

func wantAffected(t *testing.T, runner execute.Runner, texts, want map[string]string) {
	t.Helper()
	affected, err := runner.Affected(t.Context(), workspaceOf(t, texts, slices.Sorted(maps.Keys(want))...))
	must(t, err)
	for file, units := range want {
		if got := strings.Trim(fmt.Sprint(affected[file]), "[]"); got != units {
			t.Errorf("%s affects %q, want %q", file, got, units)
		}
	}
}

func TestEveryFormOfImportIsFollowed(t *testing.T) {
	for name, source := range map[string]string{
		"plain":                 "import shop.price",
		"in a list":             "import os as system, shop.price as cost",
		"a name of it":          "from shop.price import net",
		"everything":            "from shop.price import*",
		"from the package":      "from shop import cart, price",
		"in brackets":           "from shop import (\n    cart,  # (first); then\n    price,\n)",
		"continued":             "from shop \\\n    import cart, \\\n    price",
		"relative":              "from ..shop import price",
		"relative, unspaced":    "from.. import shop; from..shop.price import net",
		"after a statement":     "import os; import shop.price",
		"after a colon":         "try: import shop.price\nexcept ImportError: pass",
		"after an open bracket": "# We import (some of it\nimport shop.price",
		"in a doctest":          `"""` + "\n>>> import shop.price\n" + `"""`,
		"in a string":           `mock.patch("shop.price.net")`,
		"as an entry point":     `load('shop.price:net')`,
		"by its path":           `run("../shop/price.py")`,
		"by a program":          "import subprocess",
	} {
		t.Run(name, func(t *testing.T) {
			for _, text := range []string{source, "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n") + "\r\n"} {
				texts := map[string]string{
					"pytest.ini": "", "shop/__init__.py": "", "shop/price.py": "", "tests/test_it.py": text, "tests/test_not.py": "import shop",
				}
				wantAffected(t, python.Pytest, texts, map[string]string{"shop/price.py": "tests/test_it.py"})
			}
		})
	}
}

func TestAChangeAffectsTheTestsThatCanReachIt(t *testing.T) {
	texts := map[string]string{
		"core/pyproject.toml":            "[tool.pytest.ini_options]\npython_files = [\n  'check_*.py',\n]",
		"core/src/core/__init__.py":      "",
		"core/src/core/json.py":          "",
		"core/src/core/tax.py":           "",
		"core/src/core/plugins.py":       "importlib.import_module(name)",
		"core/tests/check_tax.py":        "import json, core.tax, core.gone",
		"core/tests/test_plugins.py":     "import core.plugins",
		"core/examples/test_example.py":  "import core.tax",
		"web/setup.py":                   "",
		"web/tests/conftest.py":          "",
		"web/tests/fixtures/test_not.py": "",
		"web/tests/test_web.py":          "from core import tax\nopen('rates.csv'), open('../us/tax.csv')",
		"old/setup.py":                   "",
		"old/test_old.py":                "import core.tax\nclass TestOld(unittest.TestCase): pass",
	}
	const core, web = "core/tests/check_tax.py core/tests/test_plugins.py", "web/tests/test_web.py"
	wantAffected(t, python.Pytest, texts, map[string]string{
		"core/src/core/tax.py":           core + " " + web,
		"core/src/core/gone.py":          core,
		"core/src/core/json.py":          "core/tests/test_plugins.py",
		"core/src/core/table.json":       core + " " + web,
		"core/src/core/fast.c":           "",
		"core/src/core/README.md":        "",
		"core/uv.lock":                   core,
		"core/tests/data/input.txt":      core,
		"core/docs/requirements.txt":     "",
		"web/tests/conftest.py":          web,
		"web/tests/fixtures/test_not.py": web,
		"web/app/tests/page.test.js":     "",
		"web/release.py":                 "",
		"eu/tax.csv":                     "",
		"us/tax.csv":                     web,
		"rates.csv":                      web,
	})
	wantAffected(t, python.Unittest, texts, map[string]string{"core/src/core/tax.py": "old/test_old.py", "core/uv.lock": ""})
}

// BenchmarkAffected follows imports through 10,000 modules of 7 KiB each, in 500 packages. A fifth of them are tests.
func BenchmarkAffected(b *testing.B) {
	texts := map[string]string{"pytest.ini": "", "src/shop/__init__.py": ""}
	for i := range 10_000 {
		file := fmt.Sprintf("src/shop/part%d/file%d.py", i%500, i)
		if i >= 8000 {
			file = fmt.Sprintf("tests/part%d/test_file%d.py", i%500, i)
		}
		texts[fmt.Sprintf("src/shop/part%d/__init__.py", i%500)] = ""
		texts[file] = strings.Repeat(fmt.Sprintf("from shop.part%d.file%d import add, weight\n", i/2%500, i/2), 10) +
			strings.Repeat(fmt.Sprintf("total = add(total, weight(%d), unit=\"kg\")\n", i), 160)
	}
	head := workspaceOf(b, texts, "src/shop/part1/file1.py")
	for b.Loop() {
		affected, err := python.Pytest.Affected(b.Context(), head)
		must(b, err)
		if count := len(affected[head.Changed[0]]); count != 2000 {
			b.Fatalf("%d units are affected", count)
		}
	}
}
