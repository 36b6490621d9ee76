package ci_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/sourcetest"
)

// install runs install.sh, and then the program that it names. It gives all that both say, and the exit code.
func install(t *testing.T, from sourcetest.Source, source, ref, releases, folder string) (log string, code int) {
	t.Helper()
	const script = `programs=$(sh ci/install.sh "$1" "$2" no "$3") && "$programs/orangu"`
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script, "sh", source, ref, folder)
	cmd.Dir, cmd.Env = from.Dir, append(gittest.Env(), "PATH="+os.Getenv("PATH"), "ORANGU_RELEASES="+releases)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

func TestAReleaseIsDownloadedAndAnyOtherVersionIsBuilt(t *testing.T) {
	from := sourcetest.New(t, "..", "true")
	// The releases of a repository lie below its address.
	beside := t.TempDir()
	from.Git("clone", "-q", "--bare", ".", beside)
	if err := os.CopyFS(beside+"/releases/download", os.DirFS(filepath.Dir(filepath.Dir(from.Archive)))); err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct{ source, ref, releases, want string }{
		"a release":                      {from.Dir, sourcetest.Version, from.Releases, "from-release"},
		"a moving tag":                   {from.Dir, "v1", from.Releases, "from-release"},
		"a server that lacks the source": {from.Dir + "/gone", "v1", "file://" + beside + "/releases/download/", "from-release"},
		"a release's commit":             {from.Dir, from.Git("rev-parse", "v1"), from.Releases, "from-source"},
		"a branch":                       {from.Dir, "main", from.Releases, "from-source"},
		"a release with no files":        {from.Dir, "v1", from.Releases + "/gone", "from-source"},
	} {
		folder := t.TempDir()
		log, code := install(t, from, test.source, test.ref, test.releases, folder)
		again, _ := install(t, from, test.source, test.ref, test.releases, folder)
		if code != 0 || !strings.HasSuffix(log, test.want+"\n") || again != test.want+"\n" {
			t.Errorf("%s: exit code %d\n%s\nand the next time\n%s", name, code, log, again)
		}
	}
}

func TestADownloadWithAWrongChecksumIsNeverRun(t *testing.T) {
	from := sourcetest.New(t, "..", "true")
	if err := os.WriteFile(from.Archive, []byte(contentOf(t, from.Archive)+"\x00"), 0o600); err != nil {
		t.Fatal(err)
	}
	log, code := install(t, from, from.Dir, sourcetest.Version, from.Releases, t.TempDir())
	if code != 2 || !strings.Contains(log, "Nothing was installed") || strings.Contains(log, "from-") {
		t.Errorf("exit code %d\n%s", code, log)
	}
}
