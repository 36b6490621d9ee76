package ci

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
)

func TestWhichSourceAPipelineRuns(t *testing.T) {
	const commit, host = "0123456789abcdef0123456789abcdef01234567", "https://git.example"
	stamped := Build{Repository: "git.example:tools/orangu.git", Commit: commit}
	for _, test := range []struct {
		named, version string
		build          Build
		want           source
	}{
		{"", "dev", stamped, source{host, "tools/orangu", commit}},
		{"", "v1.2.3", stamped, source{host, "tools/orangu", "v1.2.3"}},
		{"", "v1.2.3-4-gabcdef", stamped, source{host, "tools/orangu", commit}},
		{"", "v1.2.3", Build{Commit: commit}, source{}},
		{"", "dev", Build{Repository: stamped.Repository}, source{}},
		{"", "dev", Build{Repository: "/srv/tools/orangu", Commit: commit}, source{}},
		{"", "dev", Build{Repository: "tools/orangu", Commit: commit}, source{}},
		{"team/copy", "dev", stamped, source{"", "team/copy", commit}},
		{"my.team/copy", "dev", Build{}, source{"", "my.team/copy", "main"}},
		{"group/team/copy@release/2", "dev", stamped, source{"", "group/team/copy", "release/2"}},
		{"git@Git.example:team/copy.git@v1", "dev", stamped, source{host, "team/copy", "v1"}},
		{"ssh://git@git.example:2222/team/copy", "dev", stamped, source{host, "team/copy", commit}},
		{" http://git.example:3000/team/copy/ ", "dev", stamped, source{"http://git.example:3000", "team/copy", commit}},
	} {
		if got, err := chooseSource(test.named, test.build, test.version); err != nil || got != test.want {
			t.Errorf("%q with %+v at %s: got %+v, %v", test.named, test.build, test.version, got, err)
		}
	}
}

func TestASourceThatIsNotPlainIsRefused(t *testing.T) {
	for _, named := range []string{
		"orangu", "/srv/orangu", "../tools/orangu", "file:///srv/tools/orangu", "tools/orangu@", "tools/orangu@-x", "tools/orangu@$(id)",
		"tools/${{ secrets.KEY }}", "https://git.example", "https://git.example/a/b?token=secret", "https://secret@git.example/a/b",
		"https://me:secret@git.example/a/b", "https://$(id)/a/b", "git.example/team/copy", "git.example:3000/team/copy", "tools/orangu@0123abc",
	} {
		if got, err := chooseSource(named, Build{}, "dev"); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %+v, %v", named, got, err)
		}
	}
}

func TestABuildIsStampedWithoutCredentials(t *testing.T) {
	script, err := filepath.Abs("../.ci/source")
	if err != nil {
		t.Fatal(err)
	}
	origin := gittest.New(t)
	origin.Commit(nil)
	clone := origin.Clone()
	stamp := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), script, args...)
		cmd.Dir, cmd.Env = clone.Dir, append(os.Environ(), gittest.Env()...)
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(out))
	}
	const plain = "https://git.example/tools/orangu"
	for remote, want := range map[string]string{
		"https://me:p@ss/word@git.example/tools/orangu": plain,
		"https://secret@git.example/tools/orangu":       plain,
		plain + "?token=secret":                         plain,
		"git@git.example:tools/orangu.git":              "git.example:tools/orangu.git",
		"file://" + origin.Dir:                          "",
		origin.Dir:                                      "",
		plain + "' -X x.y='z":                           "",
	} {
		clone.Git("config", "remote.origin.url", remote)
		if got := stamp(); got != want {
			t.Errorf("%s is stamped as %q", remote, got)
		}
	}
	clone.Git("config", "remote.origin.url", plain)
	clone.Commit(nil)
	if unpushed, named := stamp(), stamp(plain); unpushed != "" || named != plain {
		t.Errorf("a commit that origin lacks is stamped with %q, and with a named source %q", unpushed, named)
	}
}
