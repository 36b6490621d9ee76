package build_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/cmd/orangu/internal/build"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

func lines(steps []build.Step, err error) string {
	if err != nil {
		return "none"
	}
	var all []string
	for _, step := range steps {
		all = append(all, strings.Join(step.Args, " "))
	}
	return strings.Join(all, "; ")
}

func TestHowAProjectIsBuiltAndTested(t *testing.T) {
	manifest := func(scripts string) string {
		return fmt.Sprintf("\uFEFF{\"scripts\": {%s}, \"devDependencies\": {\"a\": \"1\"}}\r\n", scripts)
	}
	both := manifest(`"build": "tsc", "test": "ava"`)
	tests := []struct {
		name        string
		files       gittest.Files
		request     build.Request
		build, test string
	}{
		{"Go", gittest.Files{"go.mod": "", "package.json": both}, build.Request{}, "go build ./...", "go test ./..."},
		{"make", gittest.Files{"Makefile": "all:\ncheck: all\n"}, build.Request{}, "make", "make check"},
		{"make without tests", gittest.Files{"Makefile": "all:\n"}, build.Request{}, "make", "none"},
		{"make, and tests by npm", gittest.Files{"Makefile": "all:\n", "package.json": both}, build.Request{}, "make", "npm run test"},
		{"npm", gittest.Files{"package.json": both, "package-lock.json": ""}, build.Request{}, "npm ci; npm run build", "npm run test"},
		{
			"pnpm, with a target", gittest.Files{"package.json": both, "pnpm-lock.yaml": "", "node_modules/a": ""},
			build.Request{Target: "lint"}, "pnpm run lint", "pnpm run test",
		},
		{
			"a new package", gittest.Files{"package.json": manifest(`"test": "echo no test specified && exit 1"`)},
			build.Request{}, "npm install", "none",
		},
		{
			"the user's commands", gittest.Files{"go.mod": ""}, build.Request{Command: "just build", TestCommand: "just test"},
			"bash -c just build", "bash -c just test",
		},
	}
	for _, test := range tests {
		repo := gittest.New(t)
		repo.Write(test.files)
		test.request.Root, test.request.Files = repo.Dir, slices.Collect(maps.Keys(test.files))
		if got := lines(test.request.Steps()); got != test.build {
			t.Errorf("%s is built by %q, want %q", test.name, got, test.build)
		}
		if got := lines(test.request.TestSteps()); got != test.test {
			t.Errorf("%s is tested by %q, want %q", test.name, got, test.test)
		}
	}
}

func TestUnittestIsPointedAtEachFolderOfTests(t *testing.T) {
	repo := gittest.New(t)
	const cases = "class T(unittest.TestCase): ..."
	repo.Write(gittest.Files{"a/test_x.py": cases, "a/y_test.py": cases, "test_z.py": cases, "c/test_plain.py": "def test_it(): ..."})
	t.Setenv("PATH", t.TempDir())
	request := build.Request{Root: repo.Dir, Files: []string{"a/test_x.py", "a/y_test.py", "b/testing.py", "test_z.py"}}
	const discover = "python3 -m unittest discover -p *test*.py -s "
	if got, want := lines(request.TestSteps()), discover+"./.; "+discover+"./a"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	request.Files = append(request.Files, "c/test_plain.py")
	if got := lines(request.TestSteps()); got != "python3 -m pytest" {
		t.Errorf("a test that unittest would not see is run by %q", got)
	}
}
