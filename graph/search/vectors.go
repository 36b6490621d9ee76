package search

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/orangu/orangu/internal/atomicfile"
)

// vectors is one model's log of records: a key, a scale, a byte for each dimension and a checksum. Records are only
// ever appended, so killing the process loses at most the last record, and a damaged record does not affect the others.
type vectors struct {
	path       string
	dimensions int

	mu      sync.Mutex
	file    *os.File
	records map[key][]byte
	// stored counts the file's records, live or not.
	stored int
}

const (
	scaleAt  = len(key{})
	valuesAt = scaleAt + 4
)

func (v *vectors) recordSize() int { return valuesAt + v.dimensions + crc32.Size }

// openVectors must be called with the lock from lockVectors held.
func openVectors(path string, dimensions int) (*vectors, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	v := &vectors{path: path, dimensions: dimensions, file: file}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	v.stored = int(info.Size()) / v.recordSize()
	data := make([]byte, v.stored*v.recordSize())
	if _, err = io.ReadFull(file, data); err == nil && int64(len(data)) < info.Size() {
		err = file.Truncate(int64(len(data)))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	v.records = make(map[key][]byte, v.stored)
	for record := range slices.Chunk(data, v.recordSize()) {
		if _, ok := atomicfile.Unseal(record); ok {
			v.records[key(record)] = record
		}
	}
	return v, nil
}

// add is safe for concurrent use.
func (v *vectors) add(keys []key, all [][]float32) error {
	var batch []byte
	for i, vector := range all {
		scale := max(slices.Max(vector), -slices.Min(vector)) / math.MaxInt8
		record := binary.LittleEndian.AppendUint32(keys[i][:], math.Float32bits(scale))
		for _, x := range vector {
			record = append(record, byte(int8(math.Round(float64(x/scale)))))
		}
		batch = append(batch, atomicfile.Seal(record)...)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for record := range slices.Chunk(batch, v.recordSize()) {
		v.records[key(record)] = record
	}
	v.stored += len(all)
	_, err := v.file.Write(batch)
	return err
}

// covers reports whether each chunk of a document has a vector.
func (v *vectors) covers(d document) bool {
	for k := range d.keys() {
		if v.records[k] == nil {
			return false
		}
	}
	return true
}

func (v *vectors) cosine(k key, query []float32) float32 {
	record, ok := v.records[k]
	if !ok {
		return 0
	}
	var even, odd float32
	values := record[valuesAt:][:len(query)]
	for i := 1; i < len(query); i += 2 {
		even, odd = even+query[i-1]*float32(int8(values[i-1])), odd+query[i]*float32(int8(values[i]))
	}
	if last := len(query) - 1; last%2 == 0 {
		even += query[last] * float32(int8(values[last]))
	}
	return (even + odd) * math.Float32frombits(binary.LittleEndian.Uint32(record[scaleAt:]))
}

// forget rewrites the log with only the live records, once enough are dead to be worth it.
func (v *vectors) forget(live map[key]bool) error {
	const tolerated = 10
	used := 0
	for k := range live {
		if v.records[k] != nil {
			used++
		}
	}
	if (v.stored-used)*tolerated <= v.stored {
		return nil
	}
	var kept []byte
	for k := range live {
		kept = append(kept, v.records[k]...)
	}
	return atomicfile.Write(v.path, kept)
}
