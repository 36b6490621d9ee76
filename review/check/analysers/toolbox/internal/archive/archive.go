// Package archive takes a tool's files out of a wheel or an npm tarball, and returns the checksum of the result.
//
// Only regular files are written, and only inside the target folder. An archive's own install steps are never run.
package archive

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// maxBytes bounds the unpacked files. The largest tool has 40 MB.
const maxBytes = 512 << 20

// Unpack writes the files that a tool needs from the archive at source into a new folder, target. Those are its
// program, which alone is made executable, its licences, and TypeScript's declarations of the standard library.
func Unpack(source, target, program string) error {
	if err := os.Mkdir(target, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(target)
	if err != nil {
		return err
	}
	defer root.Close()
	out := &writer{root: root, program: program, room: maxBytes}
	if filepath.Ext(source) == ".whl" {
		err = unpackWheel(source, out)
	} else {
		err = unpackTarball(source, out)
	}
	if err != nil {
		return err
	}
	if _, err := root.Stat(program); err != nil {
		return fmt.Errorf("the archive has no program %s", program)
	}
	return nil
}

// unpackWheel puts the wheel's scripts and licences side by side. The rest is a launcher for Python.
func unpackWheel(source string, out *writer) error {
	wheel, err := zip.OpenReader(source)
	if err != nil {
		return err
	}
	defer wheel.Close()
	for _, file := range wheel.File {
		_, name, found := strings.Cut(file.Name, ".data/scripts/")
		if !found {
			_, name, found = strings.Cut(file.Name, ".dist-info/licenses/")
		}
		if !found || !file.Mode().IsRegular() {
			continue
		}
		content, err := file.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(out.write(name, content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func unpackTarball(source string, out *writer) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	tarball := tar.NewReader(unzipped)
	for {
		header, err := tarball.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		// npm puts everything in one folder.
		_, name, _ := strings.Cut(header.Name, "/")
		if header.Typeflag != tar.TypeReg {
			continue
		}
		if err := out.write(name, tarball); err != nil {
			return err
		}
	}
}

// writer writes the needed files into a folder, up to a total size.
type writer struct {
	root    *os.Root
	program string
	room    int64
}

func (w *writer) needs(name string) bool {
	base := path.Base(name)
	return name == w.program || strings.HasSuffix(base, ".d.ts") || strings.HasPrefix(base, "LICENSE") || strings.HasPrefix(base, "NOTICE")
}

func (w *writer) write(name string, content io.Reader) error {
	if !w.needs(name) {
		return nil
	}
	mode := fs.FileMode(0o644)
	if name == w.program {
		mode = 0o755
	}
	if err := w.root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	written, err := io.Copy(file, io.LimitReader(content, w.room+1))
	w.room -= written
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if w.room < 0 {
		return errors.New("the archive's files are too large for a tool")
	}
	return nil
}
