package toolbox

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/dirhash"
)

const (
	programText = "#!/bin/sh\necho sound\n"
	password    = "hunter2"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// mirror is a Python package index on loopback, with one tool, behind a password.
type mirror struct {
	tool  Package
	wheel []byte
	box   Box
	// serve answers for the wheel, and downloads counts its calls.
	serve     atomic.Pointer[http.HandlerFunc]
	downloads atomic.Int32
}

func newMirror(t *testing.T) *mirror {
	t.Helper()
	var wheel bytes.Buffer
	zipped := zip.NewWriter(&wheel)
	file, err := zipped.Create("tool-1.0.data/scripts/tool")
	must(t, err)
	fmt.Fprint(file, programText)
	must(t, zipped.Close())
	content, err := dirhash.Hash1([]string{"tool"}, func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(programText)), nil
	})
	must(t, err)
	pin := Archive{
		Project: "tool", File: "tool-1.0.whl", Bytes: int64(wheel.Len()),
		SHA256: fmt.Sprintf("%x", sha256.Sum256(wheel.Bytes())), Content: content,
	}
	m := &mirror{wheel: wheel.Bytes(), box: Box{Dir: filepath.Join(t.TempDir(), "analysers")}}
	m.tool = Package{
		Name: "tool", Version: "1.0", Registry: PyPI, Program: "tool",
		Archives: map[Platform]Archive{ThisPlatform: pin, "plan9-mips": pin},
	}
	m.answer(m.serveWheel)
	m.listen(t)
	return m
}

// listen starts a server on a port of its own, and makes it the user's mirror.
func (m *mirror) listen(t *testing.T) {
	t.Helper()
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	t.Setenv("PIP_INDEX_URL", strings.Replace(server.URL, "//", "//me:"+password+"@", 1)+"/simple")
}

func (m *mirror) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch _, given, _ := r.BasicAuth(); {
	case given != password:
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path == "/simple/tool/":
		fmt.Fprint(w, `<a href="/files/tool-1.0.whl#sha256=0">tool-1.0.whl</a>`)
	default:
		m.downloads.Add(1)
		(*m.serve.Load())(w, r)
	}
}

func (m *mirror) answer(with http.HandlerFunc) { m.serve.Store(&with) }

func (m *mirror) serveWheel(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(m.wheel))
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func (m *mirror) wantProgram(t *testing.T) string {
	t.Helper()
	program, err := m.box.Program(t.Context(), m.tool)
	text, _ := os.ReadFile(program)
	info, statErr := os.Stat(program)
	if err != nil || statErr != nil || string(text) != programText || info.Mode()&0o100 == 0 || !filepath.IsAbs(program) {
		t.Errorf("%s holds %q: %v", program, text, err)
	}
	return program
}

func (m *mirror) wantRefused(t *testing.T, reason string) {
	t.Helper()
	program, err := m.box.Program(t.Context(), m.tool)
	if err == nil {
		t.Fatalf("got %s, and no error about %q", program, reason)
	}
	said := err.Error()
	if !strings.Contains(said, reason) || !strings.Contains(said, "`orangu analysers pull tool`") || strings.Contains(said, password) {
		t.Errorf("got %q, want %q", said, reason)
	}
	if m.box.Has(m.tool) {
		t.Error("the box has the tool")
	}
}

// hurry shortens a review's waits.
func hurry(t *testing.T) {
	t.Helper()
	usual := duringReview
	t.Cleanup(func() { duringReview = usual })
	duringReview.client.Connect = 500 * time.Millisecond
	duringReview.client.Silence = 500 * time.Millisecond
	duringReview.client.Pause = time.Millisecond
	duringReview.slowFailure = 500 * time.Millisecond
}

func TestAToolIsFetchedOnceByAllWhoWantIt(t *testing.T) {
	m := newMirror(t)
	var finished atomic.Int32
	m.box.Progress = func(step Progress) {
		if size := int64(len(m.wheel)); step == (Progress{"Downloading tool 1.0", size, size}) {
			finished.Add(1)
		}
	}
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { m.wantProgram(t) })
	}
	all.Wait()
	m.box.Offline = true
	m.wantProgram(t)
	if m.downloads.Load() != 1 || finished.Load() != 1 || !m.box.Has(m.tool) {
		t.Errorf("%d downloads, of which %d were shown", m.downloads.Load(), finished.Load())
	}
}

func TestNothingIsFetchedOrWrittenOffline(t *testing.T) {
	m := newMirror(t)
	m.box.Offline = true
	m.wantRefused(t, "--offline")
	_, statErr := os.Stat(m.box.Dir)
	if err := m.box.Pull(t.Context(), m.tool); err == nil || statErr == nil || m.downloads.Load() > 0 {
		t.Errorf("%d downloads; %v; the folder: %v", m.downloads.Load(), err, statErr)
	}
}

func TestAMirrorsFaultIsNamedAndLeavesNothingBehind(t *testing.T) {
	for reason, fault := range map[string]func(wheel []byte) (status int, body []byte){
		"does not match its pinned checksum": func(wheel []byte) (int, []byte) { return 200, slices.Concat([]byte("X"), wheel[1:]) },
		"ended early, after 6 of":            func([]byte) (int, []byte) { return 200, []byte("Log in") },
		"404; check the mirror in PIP_INDEX": func([]byte) (int, []byte) { return 404, nil },
		"403; check the credentials":         func([]byte) (int, []byte) { return 403, nil },
		"status 503":                         func([]byte) (int, []byte) { return 503, nil },
	} {
		t.Run(reason, func(t *testing.T) {
			m := newMirror(t)
			hurry(t)
			duringReview.slowFailure = time.Hour
			m.answer(func(w http.ResponseWriter, _ *http.Request) {
				status, body := fault(m.wheel)
				w.WriteHeader(status)
				_, _ = w.Write(body)
			})
			m.wantRefused(t, reason)
			m.answer(m.serveWheel)
			m.wantProgram(t)
		})
	}
}

func TestAnUnknownCertificateIsExplained(t *testing.T) {
	m := newMirror(t)
	server := httptest.NewTLSServer(m)
	defer server.Close()
	t.Setenv("PIP_INDEX_URL", server.URL)
	m.wantRefused(t, "certificate authority")
}

func TestAConnectionThatIsNeverMadeCostsOneShortWait(t *testing.T) {
	m := newMirror(t)
	hurry(t)
	duringReview.client.Silence = time.Hour
	// Nothing accepts, so the TLS handshake never ends.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	t.Setenv("PIP_INDEX_URL", "https://"+listener.Addr().String())
	m.wantRefused(t, "did not answer in time")
	m.wantRefused(t, "this was the last attempt")
}

func TestASlowFailureIsRememberedForAWhile(t *testing.T) {
	for name, change := range map[string]func(*testing.T, *mirror){
		"the user pulls":          func(t *testing.T, m *mirror) { must(t, m.box.Pull(t.Context(), m.tool)) },
		"another mirror is named": func(t *testing.T, m *mirror) { m.listen(t) },
		"time passes": func(t *testing.T, m *mirror) {
			then := time.Now().Add(-duringReview.rest)
			must(t, os.Chtimes(m.box.folder(partialArea, m.tool)+failureSuffix, then, then))
		},
	} {
		t.Run("until "+name, func(t *testing.T) {
			m := newMirror(t)
			hurry(t)
			m.answer(hang)
			m.wantRefused(t, "did not answer in time")
			m.answer(m.serveWheel)
			m.wantRefused(t, "did not answer in time")
			duringReview.client.Silence = time.Minute
			change(t, m)
			m.wantProgram(t)
			if m.downloads.Load() != 2 {
				t.Errorf("%d downloads", m.downloads.Load())
			}
		})
	}
}

func TestAnInterruptedFetchResumes(t *testing.T) {
	m := newMirror(t)
	hurry(t)
	duringReview.slowFailure = 0
	duringReview.client.Silence = time.Minute
	m.answer(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(m.wheel[:50])
		_ = http.NewResponseController(w).Flush()
		hang(w, r)
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	interrupted := m.box
	interrupted.Progress = func(step Progress) {
		if step.Done > 0 {
			cancel()
		}
	}
	if _, err := interrupted.Program(ctx, m.tool); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	m.answer(func(w http.ResponseWriter, r *http.Request) {
		if wanted := r.Header.Get("Range"); wanted != "bytes=50-" {
			t.Errorf("resumed with %q", wanted)
		}
		m.serveWheel(w, r)
	})
	m.wantProgram(t)
}

func TestAFetchHasALimitInAll(t *testing.T) {
	m := newMirror(t)
	hurry(t)
	duringReview.client.Silence = time.Hour
	duringReview.total = 100 * time.Millisecond
	m.answer(hang)
	m.wantRefused(t, "too slow")
}

func TestAnAlteredToolIsNeverGiven(t *testing.T) {
	for name, alter := range map[string]func(program string) error{
		"another program": func(program string) error { return os.WriteFile(program, []byte("#!/bin/sh\necho other\n"), 0o755) },
		"an empty one":    func(program string) error { return os.Truncate(program, 0) },
		"an added file":   func(program string) error { return os.WriteFile(program+".d.ts", nil, 0o644) },
		"a link":          func(program string) error { return errors.Join(os.Remove(program), os.Symlink(".", program)) },
	} {
		t.Run(name, func(t *testing.T) {
			m := newMirror(t)
			must(t, alter(m.wantProgram(t)))
			m.box.Offline = true
			m.wantRefused(t, "cannot be used")
			m.box.Offline = false
			m.wantProgram(t)
		})
	}
}

func TestToolsCanBeCarriedToAMachineOfAnotherKind(t *testing.T) {
	m := newMirror(t)
	m.box.Platform = "plan9-mips"
	program := m.wantProgram(t)
	if (Box{Dir: m.box.Dir}).Has(m.tool) {
		t.Error("another platform's program is taken for this one's")
	}
	// As a zip file that was made on macOS leaves it.
	must(t, errors.Join(os.Chmod(program, 0o644), os.WriteFile(filepath.Join(filepath.Dir(program), "._tool"), nil, 0o644)))
	m.box.Offline = true
	m.wantProgram(t)

	m.box.Platform = "aix-ppc64"
	if _, err := m.box.Program(t.Context(), m.tool); !errors.Is(err, ErrPlatform) || m.box.Has(m.tool) {
		t.Errorf("a platform with no pin: %v", err)
	}
}

func TestPruneRemovesOnlyWhatNoPinNames(t *testing.T) {
	m := newMirror(t)
	elsewhere := m.box
	elsewhere.Platform = "plan9-mips"
	old := m.tool
	old.Version = "0.9"
	must(t, errors.Join(m.box.Pull(t.Context(), old), m.box.Pull(t.Context(), m.tool), elsewhere.Pull(t.Context(), m.tool)))
	removed, err := m.box.Prune([]Package{m.tool})
	left, _ := filepath.Glob(filepath.Join(m.box.Dir, "*", "*0.9*"))
	if err != nil || !slices.Equal(removed, []string{old.folderName(ThisPlatform)}) || len(left) > 0 {
		t.Errorf("removed %q and left %q: %v", removed, left, err)
	}
	if !m.box.Has(m.tool) || !elsewhere.Has(m.tool) {
		t.Error("a pinned tool is gone")
	}
}

func TestTheZeroBoxUsesNoFolder(t *testing.T) {
	m := newMirror(t)
	m.wantProgram(t)
	t.Chdir(m.box.Dir)
	stored := m.box
	m.box = Box{}
	m.wantRefused(t, "ORANGU_HOME")
	if removed, err := m.box.Prune(nil); err != nil || !stored.Has(m.tool) {
		t.Errorf("removed %q, %v", removed, err)
	}
}
