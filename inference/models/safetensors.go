package models

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/ollama/ollama/convert"
	"github.com/ollama/ollama/fs/ggml"
	"github.com/x448/float16"

	"github.com/orangu/orangu/inference/llama"
)

const (
	maxHeaderBytes = 100 << 20
	// chunkWeights is about how many are in memory at once, for each tensor that is being written.
	chunkWeights = 1 << 18
)

// numberType is how a file stores each weight.
type numberType struct {
	bytes  int64
	decode func(into []float32, from []byte)
}

var numberTypes = map[string]numberType{
	"F32": {4, func(into []float32, from []byte) {
		for i := range into {
			into[i] = math.Float32frombits(binary.LittleEndian.Uint32(from[4*i:]))
		}
	}},
	"F16": {2, func(into []float32, from []byte) {
		for i := range into {
			into[i] = float16.Frombits(binary.LittleEndian.Uint16(from[2*i:])).Float32()
		}
	}},
	// This is the upper half of a float32.
	"BF16": {2, func(into []float32, from []byte) {
		for i := range into {
			into[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(from[2*i:])) << 16)
		}
	}},
}

// storedTensor is one in a safetensors file. It is a [convert.Tensor] that writes itself in its final type.
type storedTensor struct {
	name, path, number string
	shape              []uint64
	offset, size       int64

	repack   convert.Repacker
	written  ggml.TensorType
	progress *sharedMeter
}

func (t *storedTensor) Name() string                        { return t.name }
func (t *storedTensor) Shape() []uint64                     { return t.shape }
func (t *storedTensor) Kind() uint32                        { return uint32(t.written) }
func (t *storedTensor) SetRepacker(repack convert.Repacker) { t.repack = repack }
func (t *storedTensor) Clone() convert.Tensor               { return new(*t) }

func (t *storedTensor) count() int64 {
	count := int64(1)
	for _, length := range t.shape {
		count *= int64(length)
	}
	return count
}

// readTensors lists those of a folder's files, under the names that rename gives them.
func readTensors(dir string, rename *strings.Replacer) ([]*storedTensor, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var tensors []*storedTensor
	known := map[string]bool{}
	for _, entry := range entries {
		if !isWeights(entry.Name()) {
			continue
		}
		listed, err := readHeader(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, fmt.Errorf("%s is not a complete safetensors file: %w", entry.Name(), err)
		}
		for _, tensor := range listed {
			tensor.name = rename.Replace(tensor.name)
			if known[tensor.name] {
				return nil, fmt.Errorf("the tensor %.80q is in two of its files", tensor.name)
			}
			known[tensor.name] = true
			tensors = append(tensors, tensor)
		}
	}
	if len(tensors) == 0 {
		return nil, errors.New("there is no model.safetensors")
	}
	return tensors, nil
}

// readHeader reads the start of a file: the length of a JSON object, and that object. The offsets in it count from its end.
func readHeader(path string) ([]*storedTensor, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var length uint64
	if err := binary.Read(file, binary.LittleEndian, &length); err != nil || length > maxHeaderBytes {
		return nil, errors.New("it has no header")
	}
	var header map[string]struct {
		Type    string   `json:"dtype"`
		Shape   []uint64 `json:"shape"`
		Offsets [2]int64 `json:"data_offsets"`
	}
	if err := json.NewDecoder(io.LimitReader(file, int64(length))).Decode(&header); err != nil {
		return nil, err
	}
	var tensors []*storedTensor
	// Tensors that overlap could add up to any size.
	unclaimed := info.Size()
	for name, entry := range header {
		// Besides remarks, older files hold a table that the engine works out for itself.
		if name == "__metadata__" || strings.HasSuffix(name, "rotary_emb.inv_freq") {
			continue
		}
		tensor := &storedTensor{
			name: name, path: path, number: entry.Type, shape: entry.Shape,
			offset: 8 + int64(length) + entry.Offsets[0], size: entry.Offsets[1] - entry.Offsets[0],
		}
		if entry.Offsets[0] < 0 || tensor.size <= 0 || tensor.size > min(info.Size()-tensor.offset, unclaimed) || len(entry.Shape) == 0 {
			return nil, fmt.Errorf("the tensor %.80q does not lie in it", name)
		}
		tensors = append(tensors, tensor)
		unclaimed -= tensor.size
	}
	return tensors, nil
}

// WriteTo reads, converts and writes a few rows at a time. Only a tensor whose rows are reordered is read whole.
func (t *storedTensor) WriteTo(w io.Writer) (written int64, err error) {
	defer recoverInto(&err)
	number, isKnown := numberTypes[t.number]
	if !isKnown || t.count()*number.bytes != t.size {
		return 0, cannotConvert(fmt.Errorf("its tensor %.80q is of the type %.20q, or of a wrong size", t.name, t.number))
	}
	file, err := os.Open(t.path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	columns := int64(t.shape[len(t.shape)-1])
	chunk := min(max(chunkWeights/columns, 1)*columns, t.count())
	if t.repack != nil {
		chunk = t.count()
	}
	raw, decoded := make([]byte, chunk*number.bytes), make([]float32, chunk)
	var encoded []byte
	for done := int64(0); done < t.count(); done += chunk {
		weights := decoded[:min(chunk, t.count()-done)]
		raw = raw[:int64(len(weights))*number.bytes]
		if _, err := file.ReadAt(raw, t.offset+done*number.bytes); err != nil {
			return written, err
		}
		number.decode(weights, raw)
		if encoded, err = t.encode(encoded[:0], weights, int(columns)); err != nil {
			return written, err
		}
		count, err := w.Write(encoded)
		written += int64(count)
		if err := errors.Join(err, t.progress.add(raw)); err != nil {
			return written, err
		}
	}
	return written, nil
}

func (t *storedTensor) encode(into []byte, weights []float32, columns int) (_ []byte, err error) {
	if t.repack != nil {
		if weights, err = t.repack(t.name, weights, t.shape); err != nil {
			return nil, err
		}
	}
	return llama.Encode(into, t.written, weights, columns)
}
