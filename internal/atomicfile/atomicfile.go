// Package atomicfile writes files that can be regenerated, such as caches. [Write] replaces a file atomically. [Seal]
// adds a checksum, which [ReadSealed] uses to detect a damaged file.
package atomicfile

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
)

// Write atomically replaces a file, which only its owner can read. It does not fsync, so the file may be corrupt after
// a power cut; use [Seal] to detect that.
func Write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// Seal appends a checksum.
func Seal(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(body, crc32.ChecksumIEEE(body))
}

// Unseal strips the checksum that Seal added, and reports whether it matches the body.
func Unseal(data []byte) (body []byte, ok bool) {
	if len(data) < crc32.Size {
		return nil, false
	}
	body = data[:len(data)-crc32.Size]
	return body, crc32.ChecksumIEEE(body) == binary.LittleEndian.Uint32(data[len(body):])
}

// ReadSealed returns a sealed file's body, and reports whether the file exists and is intact.
func ReadSealed(path string) (body []byte, ok bool) {
	data, _ := os.ReadFile(path)
	return Unseal(data)
}
