// Package sourcetest fakes orangu's own repository and its releases, as a pipeline fetches them.
//
// The repository has the real files that a pipeline uses. To keep tests quick, the program in the release and the one
// that its Makefile "builds" are scripts. Each prints where it came from, and then runs the program under test.
package sourcetest

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
)

// Version is the one release. The tag v1 is on the same commit, and main is one commit ahead.
const Version = "v1.2.3"

// Pins is the file whose content determines the key of the analysers' cache.
const Pins = "review/check/analysers/toolbox/pins.go"

// Source is the repository and its releases.
type Source struct {
	*gittest.Repo
	// Releases is the address of a mirror, and Archive the path of the release's file on it.
	Releases, Archive string
}

// New makes a source from the checkout at root, whose builds run program.
func New(tb testing.TB, root, program string) Source {
	tb.Helper()
	script := func(origin string) string {
		return fmt.Sprintf("#!/bin/sh\necho %s >&2\nexec %q \"$@\"\n", origin, program)
	}
	files := gittest.Files{
		"built":    script("from-source"),
		"Makefile": "install:\n\t@echo engine=$(WITH_ENGINE)\n\tmkdir -p $(PREFIX)/bin\n\tinstall built $(PREFIX)/bin/orangu\n",
	}
	for _, name := range []string{"ci/action.yml", "ci/fetch-release.sh", "ci/install.sh", Pins} {
		files[name] = string(read(tb, filepath.Join(root, name)))
	}
	source := Source{Repo: gittest.New(tb)}
	source.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	source.Commit(files)
	source.Git("tag", "-am", "A release", Version)
	source.Git("tag", "v1")
	source.Commit(nil)

	mirror := gittest.At(tb, tb.TempDir())
	name := fmt.Sprintf("orangu-%s-%s-%s", Version, runtime.GOOS, runtime.GOARCH)
	mirror.Write(gittest.Files{Version + "/" + name + "/orangu": script("from-release")})
	pack := exec.CommandContext(tb.Context(), "sh", "-ec", `chmod +x "$1/orangu"; tar -czf "$1.tar.gz" "$1"`, "sh", name)
	pack.Dir = filepath.Join(mirror.Dir, Version)
	if out, err := pack.CombinedOutput(); err != nil {
		tb.Fatalf("%v\n%s", err, out)
	}
	source.Archive = filepath.Join(pack.Dir, name+".tar.gz")
	mirror.Write(gittest.Files{Version + "/checksums.txt": fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(read(tb, source.Archive)), name)})
	server := httptest.NewServer(http.FileServer(http.Dir(mirror.Dir)))
	tb.Cleanup(server.Close)
	source.Releases = server.URL
	return source
}

func read(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}
