package models

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/internal/download"
)

var weights = bytes.Repeat([]byte("weights "), 4096)

func serveWeights(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(weights))
}

func newStore(t *testing.T, size int, serve http.HandlerFunc) *Store {
	t.Helper()
	routes := http.NewServeMux()
	routes.HandleFunc("/api/models/o/m/tree/main", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `[{"type":"file","path":"../escape-Q4_K_M.gguf"},{"type":"file","path":"m-Q8_0.gguf"},`+
			`{"type":"file","path":"m-Q4_K_M.gguf","size":%d,"lfs":{"oid":"%x"}}]`, size, sha256.Sum256(weights))
	})
	routes.HandleFunc("/o/m/resolve/main/m-Q4_K_M.gguf", serve)
	hub := httptest.NewServer(routes)
	t.Cleanup(hub.Close)
	store := NewStore(t.TempDir())
	store.Hub = Hub{Endpoint: hub.URL, Token: "secret", Backoff: time.Millisecond}
	store.describe = func(string) (llama.Description, error) { return llama.Description{}, nil }
	return store
}

func wantPulled(t *testing.T, store *Store) {
	t.Helper()
	model, err := store.Ensure(t.Context(), "o/m")
	if data, _ := os.ReadFile(model.Path); err != nil || !bytes.Equal(data, weights) {
		t.Errorf("%d bytes, %v", len(data), err)
	}
}

func wantRefused(t *testing.T, store *Store, name, advice string) {
	t.Helper()
	if _, err := store.Ensure(t.Context(), name); err == nil || !strings.Contains(err.Error(), advice) {
		t.Errorf("%s: got %v, want %q", name, err, advice)
	}
	if list, _ := store.List(); len(list) > 0 {
		t.Errorf("listed after a failure: %v", list)
	}
}

func TestABrokenPullResumes(t *testing.T) {
	var ranges []string
	store := newStore(t, len(weights), func(w http.ResponseWriter, r *http.Request) {
		switch ranges = append(ranges, r.Header.Get("Range")); {
		case len(ranges) == 1:
			_, _ = w.Write(weights[:1000])
		case len(ranges) <= 1+download.MaxFruitless:
			w.WriteHeader(http.StatusBadGateway)
		default:
			serveWeights(w, r)
		}
	})
	wantRefused(t, store, "o/m", "status 502")
	wantPulled(t, store)
	if last := ranges[len(ranges)-1]; last != "bytes=1000-" {
		t.Errorf("resumed with %q", last)
	}
}

func TestAWrongChecksumIsNeverKept(t *testing.T) {
	body := slices.Concat([]byte("X"), weights[1:])
	store := newStore(t, len(weights), func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) })
	wantRefused(t, store, "o/m", "checksum")
	body = weights
	wantPulled(t, store)
}

func TestTheTokenStaysWithTheHub(t *testing.T) {
	var atHub, elsewhere string
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		elsewhere = r.Header.Get("Authorization")
		serveWeights(w, r)
	}))
	defer files.Close()
	wantPulled(t, newStore(t, len(weights), func(w http.ResponseWriter, r *http.Request) {
		atHub = r.Header.Get("Authorization")
		http.Redirect(w, r, files.URL, http.StatusFound)
	}))
	if atHub != "Bearer secret" || elsewhere != "" {
		t.Errorf("the hub got %q, the other server %q", atHub, elsewhere)
	}
}

func TestConcurrentPullsDownloadOnceAndRemoveUndoes(t *testing.T) {
	downloads := 0
	store := newStore(t, len(weights), func(w http.ResponseWriter, r *http.Request) { downloads++; serveWeights(w, r) })
	var pulls sync.WaitGroup
	for range 3 {
		pulls.Go(func() { wantPulled(t, store) })
	}
	pulls.Wait()
	store.Offline = true
	wantPulled(t, store)
	if err := store.Remove(t.Context(), "O/M"); err != nil || downloads != 1 {
		t.Errorf("%d downloads, %v", downloads, err)
	}
	wantRefused(t, store, "o/m", "--offline")
	if store.Remove(t.Context(), "..") == nil {
		t.Error("removed a model that is not there")
	}
}

func TestRefusals(t *testing.T) {
	store := newStore(t, 1<<60, serveWeights)
	wantRefused(t, store, "o/m", "free some space")
	wantRefused(t, store, "o/missing", "HF_TOKEN")
	wantRefused(t, store, "o/m:Q2_K", "after a colon")
	wantRefused(t, store, "gpt-4", "OWNER/NAME")
	wantRefused(t, store, "missing.gguf", "no such file")
}

func TestALocalPullReplacesNoOtherModel(t *testing.T) {
	store := newStore(t, 0, serveWeights)
	for i, content := range []string{"first", "first", "second"} {
		path := t.TempDir() + "/model.gguf"
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := store.Pull(t.Context(), path); (err != nil) != (i == 2) {
			t.Errorf("pull %d: %v", i, err)
		}
	}
}

func TestThePauseBeforeResumingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	store := newStore(t, len(weights), func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadGateway)
		time.AfterFunc(20*time.Millisecond, cancel)
	})
	store.Hub.Backoff = time.Hour
	if _, err := store.Ensure(ctx, "o/m"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
