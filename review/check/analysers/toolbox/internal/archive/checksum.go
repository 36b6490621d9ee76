package archive

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"
)

// Checksum returns one checksum for the names and the contents of all files in a folder. It rejects anything that
// [Unpack] never writes, since a link to a device or a huge file could take forever to read.
func Checksum(folder string) (string, error) {
	files := os.DirFS(folder)
	var names []string
	var total int64
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || isAddedByMacOS(entry.Name()) {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file", name)
		}
		names = append(names, name)
		total += info.Size()
		return nil
	})
	if err != nil {
		return "", err
	}
	if total > maxBytes {
		return "", errors.New("the files are too large for a tool")
	}
	return dirhash.Hash1(names, func(name string) (io.ReadCloser, error) { return files.Open(name) })
}

// isAddedByMacOS reports whether a file is one that macOS leaves in a folder that is opened there, or copied from there.
func isAddedByMacOS(name string) bool {
	return name == ".DS_Store" || strings.HasPrefix(name, "._")
}
