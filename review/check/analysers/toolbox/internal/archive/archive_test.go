package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// entry is a file whose content is its name, or a link.
type entry struct {
	name   string
	isLink bool
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tarball(t *testing.T, entries ...entry) string {
	t.Helper()
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	out := tar.NewWriter(zipped)
	for _, file := range entries {
		if file.isLink {
			must(t, out.WriteHeader(&tar.Header{Name: file.name, Typeflag: tar.TypeSymlink, Linkname: ".."}))
			continue
		}
		must(t, out.WriteHeader(&tar.Header{Name: file.name, Size: int64(len(file.name)), Mode: 0o4777}))
		_, err := out.Write([]byte(file.name))
		must(t, err)
	}
	path := filepath.Join(t.TempDir(), "tool.tgz")
	must(t, errors.Join(out.Close(), zipped.Close(), os.WriteFile(path, data.Bytes(), 0o600)))
	return path
}

func wheel(t *testing.T, entries ...entry) string {
	t.Helper()
	var data bytes.Buffer
	out := zip.NewWriter(&data)
	for _, file := range entries {
		header := &zip.FileHeader{Name: file.name}
		if file.isLink {
			header.SetMode(fs.ModeSymlink)
		}
		content, err := out.CreateHeader(header)
		must(t, err)
		_, err = content.Write([]byte(file.name))
		must(t, err)
	}
	path := filepath.Join(t.TempDir(), "tool.whl")
	must(t, errors.Join(out.Close(), os.WriteFile(path, data.Bytes(), 0o600)))
	return path
}

// unpack returns all that appears in and beside the target folder, and whether each file is executable.
func unpack(t *testing.T, source, program string) (map[string]bool, error) {
	t.Helper()
	outer := t.TempDir()
	err := Unpack(source, filepath.Join(outer, "in"), program)
	files := map[string]bool{}
	must(t, fs.WalkDir(os.DirFS(outer), ".", func(name string, found fs.DirEntry, err error) error {
		if err != nil || found.IsDir() {
			return err
		}
		info, err := found.Info()
		files[name] = err == nil && info.Mode()&0o111 != 0
		return err
	}))
	return files, err
}

func TestOnlyWhatAToolNeedsIsUnpacked(t *testing.T) {
	files, err := unpack(t, tarball(t, entry{name: "package/lib/tsc"}, entry{name: "package/lib/lib.d.ts"}, entry{name: "package/LICENSE"},
		entry{name: "package/install.js"}, entry{name: "package/link.d.ts", isLink: true}), "lib/tsc")
	if want := map[string]bool{"in/lib/tsc": true, "in/lib/lib.d.ts": false, "in/LICENSE": false}; err != nil || !maps.Equal(files, want) {
		t.Errorf("from a tarball: %v, %v", files, err)
	}
	files, err = unpack(t, wheel(t, entry{name: "ty-1.data/scripts/ty"}, entry{name: "ty-1.dist-info/licenses/LICENSE"},
		entry{name: "ty/__main__.py"}, entry{name: "ty-1.data/scripts/NOTICE", isLink: true}), "ty")
	if want := map[string]bool{"in/ty": true, "in/LICENSE": false}; err != nil || !maps.Equal(files, want) {
		t.Errorf("from a wheel: %v, %v", files, err)
	}
}

func TestAFaultyArchiveIsRefusedAndWritesNothingOutside(t *testing.T) {
	for name, source := range map[string]string{
		"a tarball's path leads out": tarball(t, entry{name: "package/tool"}, entry{name: "package/../LICENSE"}),
		"a wheel's path leads out":   wheel(t, entry{name: "t.data/scripts/tool"}, entry{name: "t.data/scripts/../LICENSE"}),
		"the program is a link":      tarball(t, entry{name: "package/tool", isLink: true}),
		"the program is there twice": tarball(t, entry{name: "package/tool"}, entry{name: "other/tool"}),
		"there is no program":        wheel(t, entry{name: "tool"}),
	} {
		files, err := unpack(t, source, "tool")
		delete(files, "in/tool")
		if err == nil || len(files) > 0 {
			t.Errorf("%s: %v, %v", name, files, err)
		}
	}
}

func TestTheFilesTogetherAreBounded(t *testing.T) {
	root, err := os.OpenRoot(t.TempDir())
	must(t, err)
	defer root.Close()
	out := &writer{root: root, room: 10}
	must(t, out.write("a.d.ts", strings.NewReader("123456")))
	if out.write("b.d.ts", strings.NewReader("123456")) == nil {
		t.Error("twelve bytes were written into room for ten")
	}
}
