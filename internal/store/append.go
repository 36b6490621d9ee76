package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// AppendLine adds a line to a file in a single write, so concurrent runs cannot interleave their lines. If the last
// line was left incomplete, it starts a new one first.
func AppendLine(path string, line []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), dirMode); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	var lead []byte
	if endsMidLine(file) {
		lead = []byte("\n")
	}
	_, err = file.Write(slices.Concat(lead, line, []byte("\n")))
	return errors.Join(err, file.Close())
}

// endsMidLine reports whether the last line lacks its line break, as after a kill or a full disk.
func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err != nil || last[0] != '\n'
}
