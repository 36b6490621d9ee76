package change_test

import (
	"testing"

	"github.com/orangu/orangu/review/change"
)

func TestARenameThatKeepsAFilesRoleStaysOne(t *testing.T) {
	for _, paths := range [][2]string{
		{"pay/a.go", "shop/b.go"},
		{"a_test.go", "pay/b_test.go"},
		{"a_linux_test.go", "b_linux_test.go"},
		{"tests/test_a.py", "tests/unit/test_b.py"},
		{"a.js", "a.tsx"},
		{"a.cc", "a.cpp"},
		{"README.md", "docs/guide.rst"},
		{"deploy/app.yml", "k8s/app.yaml"},
		{"a.png", "img/b.PNG"},
		{".github/scripts/a.sh", ".github/scripts/b.sh"},
	} {
		plan := change.Rules{}.Plan([]change.Entry{renamed(paths[0], paths[1])})
		wantList(t, paths[0], statusesOf(plan), []string{"renamed " + paths[1]})
	}
}

func TestARenameThatChangesAFilesRoleIsARemovalAndAnAddition(t *testing.T) {
	for name, paths := range map[string][2]string{
		"another language":              {"a.c", "a.cpp"},
		"a document becomes code":       {"a.md", "a.py"},
		"a test stops being one":        {"a_test.go", "a.go"},
		"a test in Python":              {"test_a.py", "check_a.py"},
		"a test in a script":            {"a.spec.ts", "a.ts"},
		"a test in Java":                {"CartTest.java", "CartCheck.java"},
		"out of a folder of tests":      {"tests/a.py", "src/a.py"},
		"into the migrations":           {"a.sql", "migrations/a.sql"},
		"another platform":              {"a_linux.go", "a_plan9.go"},
		"a test for one platform":       {"a_test.go", "a_windows_test.go"},
		"a name that Go leaves out":     {"a.go", "_a.go"},
		"a folder that Go leaves out":   {"pay/a.go", "_pay/a.go"},
		"a name that runs by itself":    {"pay/a.py", "pay/conftest.py"},
		"a tool's configuration":        {"a.js", "vite.config.js"},
		"instructions for agents":       {"notes.md", "AGENTS.md"},
		"a list of requirements":        {"notes.txt", "requirements.txt"},
		"configuration by another name": {"app/sample.json", "app/package.json"},
		"configuration to the top":      {"examples/package.json", "package.json"},
		"a workflow is turned on":       {".github/off/ci.yml", ".github/workflows/ci.yml"},
		"a lock file":                   {"deps.json", "package-lock.json"},
	} {
		for _, entry := range []change.Entry{renamed(paths[0], paths[1]), renamed(paths[1], paths[0])} {
			want := []string{"deleted " + entry.Old.Path, "added " + entry.New.Path}
			if entry.New.Path < entry.Old.Path {
				want[0], want[1] = want[1], want[0]
			}
			wantList(t, name, statusesOf(change.Rules{}.Plan([]change.Entry{entry})), want)
		}
	}
}
