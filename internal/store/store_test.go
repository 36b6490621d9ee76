package store

import (
	"bytes"
	"os"
	"sync"
	"testing"
	"time"
)

func TestADamagedEntryIsAMiss(t *testing.T) {
	cache := Home(t.TempDir()).Cache()
	cache.Put("abcd", []byte("value"))
	intact, err := os.ReadFile(cache.path("abcd"))
	if got, ok := cache.Get("abcd"); err != nil || !ok || string(got) != "value" {
		t.Fatalf("got %q, %v", got, err)
	}
	for key, data := range map[string][]byte{"abcd": intact[:len(intact)-1], "abce": intact, "abcf": nil} {
		if err := os.WriteFile(cache.path(key), data, fileMode); err != nil {
			t.Fatal(err)
		}
		if got, ok := cache.Get(key); ok {
			t.Errorf("%s gave %q", key, got)
		}
	}
}

func TestPruningKeepsWhatWasUsedLast(t *testing.T) {
	cache := Home(t.TempDir()).Cache()
	cache.limit = 2 * blockBytes
	for i, key := range []string{"aaa", "bbb", "ccc"} {
		cache.Put(key, nil)
		if err := os.Chtimes(cache.path(key), time.Time{}, time.Unix(int64(1000+i), 0)); err != nil {
			t.Fatal(err)
		}
	}
	cache.Get("aaa")
	if err := cache.Close(); err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]bool{"aaa": true, "bbb": false, "ccc": true} {
		if _, ok := cache.Get(key); ok != want {
			t.Errorf("%s kept: %v", key, ok)
		}
	}
}

func TestConcurrentRunsShareTheCache(t *testing.T) {
	home := Home(t.TempDir())
	value := bytes.Repeat([]byte("v"), 100_000)
	var runs sync.WaitGroup
	for range 20 {
		runs.Go(func() {
			cache := home.Cache()
			cache.Put("same", value)
			if got, _ := cache.Get("same"); !bytes.Equal(got, value) {
				t.Errorf("read %d bytes", len(got))
			}
		})
	}
	runs.Wait()
}
