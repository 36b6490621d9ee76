// Package atomicfile writes files that can be made again, such as caches.
// [Write] replaces one in a single step. [Seal] adds a checksum, by which [ReadSealed] knows a damaged file.
package atomicfile

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
)

// Write makes a private file appear in one step. It leaves out the fsync, so
// after a power cut the content must be told from rubbish by a checksum.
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

// Unseal gives the body, and reports whether it is as it was sealed.
func Unseal(data []byte) (body []byte, ok bool) {
	if len(data) < crc32.Size {
		return nil, false
	}
	body = data[:len(data)-crc32.Size]
	return body, crc32.ChecksumIEEE(body) == binary.LittleEndian.Uint32(data[len(body):])
}

// ReadSealed reports whether the file is there and whole.
func ReadSealed(path string) (body []byte, ok bool) {
	data, _ := os.ReadFile(path)
	return Unseal(data)
}
