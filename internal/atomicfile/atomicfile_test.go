package atomicfile_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/orangu/orangu/internal/atomicfile"
)

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := atomicfile.Write(path, data); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyTheOwnerCanReadAFileOrItsNewFolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	write(t, path, nil)
	for _, made := range []string{path, filepath.Dir(path)} {
		if info, err := os.Stat(made); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", made, info, err)
		}
	}
}

func TestAReaderKeepsTheCompleteFileThatItOpened(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	write(t, path, []byte("first"))
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	write(t, path, []byte("second"))
	if old, err := io.ReadAll(reader); string(old) != "first" || err != nil {
		t.Errorf("the earlier reader gets %q, %v", old, err)
	}
	if now, err := os.ReadFile(path); string(now) != "second" || err != nil {
		t.Errorf("a later reader gets %q, %v", now, err)
	}
}

func TestAFailedWriteLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "folder", "file"), nil)
	err := atomicfile.Write(filepath.Join(dir, "folder"), []byte("data"))
	if entries, _ := os.ReadDir(dir); err == nil || len(entries) != 1 {
		t.Errorf("writing over a folder gives %v, and leaves %v", err, entries)
	}
}

func TestASealShowsEveryCutAndEveryFlippedBit(t *testing.T) {
	body := []byte("some body")
	sealed := atomicfile.Seal(slices.Clone(body))
	path := filepath.Join(t.TempDir(), "file")
	if _, ok := atomicfile.ReadSealed(path); ok {
		t.Error("a missing file is whole")
	}
	write(t, path, sealed)
	if got, ok := atomicfile.ReadSealed(path); !ok || !bytes.Equal(got, body) {
		t.Errorf("read %q, %v", got, ok)
	}
	for length := range sealed {
		if _, ok := atomicfile.Unseal(sealed[:length]); ok {
			t.Errorf("the first %d bytes are whole", length)
		}
	}
	for bit := range 8 * len(sealed) {
		damaged := slices.Clone(sealed)
		damaged[bit/8] ^= 1 << (bit % 8)
		if _, ok := atomicfile.Unseal(damaged); ok {
			t.Errorf("a flip of bit %d does not show", bit)
		}
	}
}
