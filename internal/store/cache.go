package store

import (
	"bytes"
	"crypto/sha256"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/orangu/orangu/internal/atomicfile"
)

const (
	// CacheLimit bounds the answer cache in bytes.
	CacheLimit = 256 << 20
	// A small file still takes a whole block of the disk.
	blockBytes    = 4096
	pruneInterval = time.Hour
)

// Cache stores model answers, one file each. An entry is written atomically and has a checksum, so concurrent runs, a
// kill or a power cut can lose an entry but never alter one.
type Cache struct {
	dir   string
	limit int64

	mu      sync.Mutex
	written int64
	failure error
}

// Cache opens the answer cache.
func (h Home) Cache() *Cache { return &Cache{dir: h.Data("cache", "v1"), limit: CacheLimit} }

func (c *Cache) path(key string) string { return filepath.Join(c.dir, key[:2], key[2:]) }

// checksum covers the key too, so that an entry under the wrong name is a miss.
func checksum(key string, value []byte) []byte {
	sum := sha256.Sum256(slices.Concat([]byte(key), value))
	return sum[:]
}

// Get returns the value for a key, which must be hexadecimal, and marks it as recently used.
func (c *Cache) Get(key string) ([]byte, bool) {
	data, err := os.ReadFile(c.path(key))
	if err != nil || len(data) < sha256.Size {
		return nil, false
	}
	sum, value := data[:sha256.Size], data[sha256.Size:]
	if !bytes.Equal(sum, checksum(key, value)) {
		return nil, false
	}
	_ = os.Chtimes(c.path(key), time.Time{}, time.Now()) // a read-only cache can still be used
	return value, true
}

// Put stores a value. A failure is reported later by Close, since a review can continue without the cache.
func (c *Cache) Put(key string, value []byte) {
	err := atomicfile.Write(c.path(key), slices.Concat(checksum(key, value), value))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.written += onDisk(int64(len(value) + sha256.Size))
	if c.failure == nil {
		c.failure = err
	}
}

// Close brings the cache within its limit, and reports the first failed write.
// It walks the cache only after a large run, or once in a while.
func (c *Cache) Close() error {
	if c.failure != nil || c.written == 0 {
		return c.failure
	}
	stamp := filepath.Join(c.dir, "pruned")
	info, err := os.Stat(stamp)
	prunedLately := err == nil && time.Since(info.ModTime()) < pruneInterval
	if prunedLately && c.written < c.limit/100 {
		return nil
	}
	c.prune()
	return atomicfile.Write(stamp, nil)
}

// prune removes the entries that were used longest ago. Another run may be
// doing the same, so a file that has gone is no error.
func (c *Cache) prune() {
	type entry struct {
		path string
		size int64
		used time.Time
	}
	var entries []entry
	_ = filepath.Walk(c.dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			entries = append(entries, entry{path: path, size: onDisk(info.Size()), used: info.ModTime()})
		}
		return nil
	})
	slices.SortFunc(entries, func(a, b entry) int { return b.used.Compare(a.used) })
	var kept int64
	for _, entry := range entries {
		kept += entry.size
		if kept > c.limit {
			_ = os.Remove(entry.path)
		}
	}
}

// onDisk rounds a size up to whole blocks.
func onDisk(size int64) int64 { return (size + blockBytes - 1) / blockBytes * blockBytes }
