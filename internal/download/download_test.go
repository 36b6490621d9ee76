package download_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/orangu/orangu/internal/download"
)

var content = bytes.Repeat([]byte("content "), 1000)

func serve(t *testing.T, handler http.HandlerFunc) (address string) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func serveContent(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

// complete downloads the content to a file that already contains its first bytes.
func complete(t *testing.T, client download.Client, address string, have int) error {
	t.Helper()
	target := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(target, content[:have], 0o600); err != nil {
		t.Fatal(err)
	}
	client.Pause = time.Millisecond
	var observed bytes.Buffer
	if err := client.File(t.Context(), address, target, int64(len(content)), &observed); err != nil {
		return err
	}
	if written, _ := os.ReadFile(target); !bytes.Equal(written, content) || !bytes.Equal(observed.Bytes(), content) {
		t.Errorf("%d bytes were written and %d observed", len(written), observed.Len())
	}
	return nil
}

func TestAFileIsCompletedWhateverTheServerMakesOfARange(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"heeds it":   serveContent,
		"ignores it": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) },
		"sends more": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bytes.Repeat(content, 3)) },
		"calls it compressed": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(content)
		},
	} {
		for _, have := range []int{0, 100} {
			if err := complete(t, download.Client{}, serve(t, handler), have); err != nil {
				t.Errorf("a server that %s, from byte %d: %v", name, have, err)
			}
		}
	}
}

func TestOnlyWhatMayPassIsRepeated(t *testing.T) {
	for status, want := range map[int]int32{404: 1, 401: 1, 429: download.MaxFruitless, 503: download.MaxFruitless} {
		var asked atomic.Int32
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			asked.Add(1)
			w.WriteHeader(status)
		})
		err := complete(t, download.Client{}, address, 0)
		if answer, ok := errors.AsType[*download.StatusError](err); !ok || answer.Code != status || asked.Load() != want {
			t.Errorf("status %d: asked %d times, %v", status, asked.Load(), err)
		}
	}
}

func TestASlowServerIsWaitedForAndASilentOneIsNot(t *testing.T) {
	client := download.Client{Silence: 500 * time.Millisecond, Impatient: true}
	slow := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(content); i += 400 {
			_, _ = w.Write(content[i : i+400])
			_ = http.NewResponseController(w).Flush()
			time.Sleep(40 * time.Millisecond)
		}
	})
	if err := complete(t, client, slow, 0); err != nil {
		t.Error(err)
	}
	silent := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(content[:10])
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	if _, ok := errors.AsType[*download.UnreachableError](complete(t, client, silent, 0)); !ok {
		t.Error("a server that went silent is not called unreachable")
	}
}

func TestCredentialsGoOnlyToTheirOrigin(t *testing.T) {
	var atOrigin, elsewhere atomic.Value
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		elsewhere.Store(r.Header.Get("Authorization") + r.Referer())
		serveContent(w, r)
	})
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		atOrigin.Store(r.Header.Get("Authorization"))
		http.Redirect(w, r, other, http.StatusFound)
	})
	for _, address := range []string{origin + "/token/file", other} {
		err := complete(t, download.Client{Origin: origin, Authorization: "Bearer key"}, address, 0)
		if err != nil || atOrigin.Load() != "Bearer key" || elsewhere.Load() != "" {
			t.Errorf("the origin got %q, and the other server %q; %v", atOrigin.Load(), elsewhere.Load(), err)
		}
	}
}

func TestAnErrorShowsNoMoreOfAnAddressThanItsHost(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	for _, server := range []string{closed.URL, serve(t, http.NotFound), "ftp://127.0.0.1", "http://127.0.0.1:hunter2"} {
		address := strings.Replace(server, "//", "//hunter2:hunter2@", 1) + "/hunter2?hunter2"
		if _, err := (download.Client{}).Page(t.Context(), address, "*/*", 100); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", server, err)
		}
	}
}

func TestAPageIsBounded(t *testing.T) {
	address, size := serve(t, serveContent), int64(len(content))
	if page, err := (download.Client{}).Page(t.Context(), address, "*/*", size); err != nil || !bytes.Equal(page.Body, content) {
		t.Errorf("at the limit: %d bytes, %v", len(page.Body), err)
	}
	if _, err := (download.Client{}).Page(t.Context(), address, "*/*", size-1); err == nil {
		t.Error("a page over the limit was read")
	}
}

func TestASecondLockSaysThatItWaits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "lock")
	first, err := download.Lock(t.Context(), path, func() { t.Error("the first waited") })
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := download.Lock(ctx, path, cancel); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
