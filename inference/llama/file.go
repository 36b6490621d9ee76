//go:build llama

package llama

// #include <stdlib.h>
// #include "shim.h"
import "C"

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/ollama/ollama/fs/ggml"
)

// header is the metadata of a GGUF file. llama.cpp ends the process when a
// value is read as the wrong type, so each getter checks first.
type header struct {
	gguf *C.struct_gguf_context
	path string
	size int64
}

// readHeader must be followed by close.
func readHeader(path string) (header, error) {
	info, err := os.Stat(path)
	if err != nil {
		return header{}, err
	}
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	h := header{gguf: C.gguf_init_from_file(name, C.struct_gguf_init_params{no_alloc: true}), path: path, size: info.Size()}
	if h.gguf == nil {
		return h, failure(path + " is not a complete GGUF file")
	}
	return h, nil
}

func (h header) close() { C.gguf_free(h.gguf) }

func (h header) find(key string, kind C.enum_gguf_type) (C.int64_t, bool) {
	name := C.CString(key)
	defer C.free(unsafe.Pointer(name))
	index := C.gguf_find_key(h.gguf, name)
	return index, index >= 0 && C.gguf_get_kv_type(h.gguf, index) == kind
}

func (h header) text(key string) string {
	if index, ok := h.find(key, C.GGUF_TYPE_STRING); ok {
		return C.GoString(C.gguf_get_val_str(h.gguf, index))
	}
	return ""
}

func (h header) number(key string) int64 {
	if index, ok := h.find(key, C.GGUF_TYPE_UINT32); ok {
		return int64(C.gguf_get_val_u32(h.gguf, index))
	}
	if index, ok := h.find(key, C.GGUF_TYPE_UINT16); ok {
		return int64(C.gguf_get_val_u16(h.gguf, index))
	}
	return 0
}

// parameters counts the file's weights, and refuses a file that ends before they do.
func (h header) parameters() (count int64, err error) {
	var end int64
	for i := range C.gguf_get_n_tensors(h.gguf) {
		size, kind := int64(C.gguf_get_tensor_size(h.gguf, i)), C.gguf_get_tensor_type(h.gguf, i)
		end = max(end, int64(C.gguf_get_data_offset(h.gguf)+C.gguf_get_tensor_offset(h.gguf, i))+size)
		count += size / int64(C.ggml_type_size(kind)) * int64(C.ggml_blck_size(kind))
	}
	if end > h.size {
		return 0, fmt.Errorf("%s is truncated: it has %d of %d bytes; fetch it again", h.path, h.size, end)
	}
	return count, nil
}

// hasExpertsForGGML reports whether the file has experts in a quantization that only ggml can multiply.
func (h header) hasExpertsForGGML() bool {
	// AVX2 leaves Q8_0 to ggml too, but ggml does not repack that on x86-64.
	ours := []C.enum_ggml_type{C.GGML_TYPE_Q4_0, C.GGML_TYPE_Q4_K, C.GGML_TYPE_Q5_K, C.GGML_TYPE_Q6_K, C.GGML_TYPE_Q8_0}
	for i := range C.gguf_get_n_tensors(h.gguf) {
		isExpert := strings.HasSuffix(C.GoString(C.gguf_get_tensor_name(h.gguf, i)), "_exps.weight")
		if isExpert && !slices.Contains(ours, C.gguf_get_tensor_type(h.gguf, i)) {
			return true
		}
	}
	return false
}

func (h header) describe() Description {
	arch := h.text("general.architecture")
	heads := max(h.number(arch+".attention.head_count"), 1)
	headSize := cmp.Or(h.number(arch+".attention.key_length"), h.number(arch+".embedding_length")/heads)
	keyHeads := cmp.Or(h.number(arch+".attention.head_count_kv"), heads)
	const keyAndValueBytes = 2 * 2
	return Description{
		Architecture:   arch,
		ChatTemplate:   h.text("tokenizer.chat_template"),
		Form:           formOf(h.number("general.file_type")),
		Embedding:      h.number(arch+".pooling_type") != 0,
		Experts:        h.number(arch+".expert_count") > 0,
		TrainedContext: int(h.number(arch + ".context_length")),
		CacheBytes:     keyAndValueBytes * h.number(arch+".block_count") * headSize * keyHeads,
	}
}

// Describe checks that the engine can run a file, without loading its weights. For a model in several files it takes
// the first. With an [UnsupportedError], the description is whole all the same.
func Describe(path string) (Description, error) {
	start()
	first, err := readHeader(path)
	if err != nil {
		return Description{}, err
	}
	defer first.close()
	description, parts := first.describe(), Parts(path)
	if parts[0] != path || int64(len(parts)) != max(first.number("split.count"), 1) {
		return description, fmt.Errorf("%s is a part of a model; name the first, and keep all of them under their own names", path)
	}
	for _, part := range parts {
		if err := description.addPart(first, part); err != nil {
			return description, err
		}
	}
	if description.Parameters == 0 || description.TrainedContext == 0 && knowsArchitecture(description.Architecture) {
		return description, fmt.Errorf("%s does not contain a language model", path)
	}
	if first.number(description.Architecture+".pooling_type") == C.LLAMA_POOLING_TYPE_RANK {
		return description, fmt.Errorf("%s is a reranker, which gives neither replies nor vectors; choose another model", path)
	}
	if err := checkArchitecture(path, description.Architecture); err != nil {
		return description, err
	}
	return description, checkTokenizer(path, first.text("tokenizer.ggml.model"), first.text("tokenizer.ggml.pre"))
}

func (d *Description) addPart(first header, path string) (err error) {
	part := first
	if path != first.path {
		if part, err = readHeader(path); err != nil {
			return fmt.Errorf("a part of the model is missing or damaged: %v", err) //nolint:errorlint // not ErrNotExist, which a pull would mend
		}
		defer part.close()
	}
	count, err := part.parameters()
	d.Parameters += count
	d.FileBytes += part.size
	d.Repack = d.Repack || part.hasExpertsForGGML()
	return err
}

func knowsArchitecture(arch string) bool {
	name := C.CString(arch)
	defer C.free(unsafe.Pointer(name))
	return bool(C.orangu_knows_architecture(name))
}

func checkArchitecture(path, arch string) error {
	name := C.CString(arch)
	defer C.free(unsafe.Pointer(name))
	switch {
	case !knowsArchitecture(arch):
		return &UnsupportedError{Path: path, Needs: fmt.Sprintf("the architecture %.60q", arch)}
	// Its prompts could share no prefix, which the scheduler counts on.
	case bool(C.orangu_keeps_state(name)):
		return &UnsupportedError{Path: path, Needs: fmt.Sprintf("the recurrent architecture %q", arch)}
	}
	return nil
}

func formOf(fileType int64) Quantization {
	for form, known := range fileTypes {
		if int64(known) == fileType {
			return form
		}
	}
	return Quantization(fmt.Sprint("type-", fileType))
}

// Encode writes whole rows of weights in one of ggml's types, after what into holds. It is safe for concurrent use.
func Encode(into []byte, kind ggml.TensorType, weights []float32, columns int) ([]byte, error) {
	start()
	rows := len(weights) / columns
	used := len(into)
	into = append(into, make([]byte, rows*int(C.ggml_row_size(uint32(kind), C.int64_t(columns))))...)
	C.ggml_quantize_chunk(uint32(kind), (*C.float)(unsafe.Pointer(&weights[0])), unsafe.Pointer(&into[used]),
		0, C.int64_t(rows), C.int64_t(columns), nil)
	return into, nil
}
