package textfile_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/textfile"
)

func read(t *testing.T, content string, limit int64) (string, error) {
	t.Helper()
	folder := gittest.At(t, t.TempDir())
	folder.Write(gittest.Files{"file": content})
	return textfile.Read(filepath.Join(folder.Dir, "file"), limit)
}

func TestAByteOrderMarkSaysHowToRead(t *testing.T) {
	for _, content := range []string{"é\n", "\xef\xbb\xbfé\n", "\xff\xfe\xe9\x00\n\x00", "\xfe\xff\x00\xe9\x00\n"} {
		if got, err := read(t, content, 1<<20); got != "é\n" || err != nil {
			t.Errorf("%q gives %q, %v", content, got, err)
		}
	}
}

func TestAFileIsReadInFullOrRefused(t *testing.T) {
	const limit = 1 << 20
	if got, err := read(t, strings.Repeat("x", limit), limit); len(got) != limit || err != nil {
		t.Errorf("at the limit: %d bytes, %v", len(got), err)
	}
	if _, err := read(t, strings.Repeat("x", limit+1), limit); err == nil || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("past the limit: %v", err)
	}
	if _, err := textfile.Read("/dev/zero", limit); err == nil || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("a stream with no size and no end: %v", err)
	}
}

func TestOnlyAMissingFileIsReportedAsMissing(t *testing.T) {
	dir := t.TempDir()
	if _, err := textfile.Read(filepath.Join(dir, "none"), 1<<20); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
	if _, err := textfile.Read(dir, 1<<20); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a folder: %v", err)
	}
}
