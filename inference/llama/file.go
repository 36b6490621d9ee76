//go:build llama

package llama

// #include <stdlib.h>
// #include "shim.h"
import "C"

import (
	"cmp"
	"fmt"
	"os"
	"unsafe"
)

const endpointAdvice = "run it on a server that supports it, and name that with --endpoint"

// header is the metadata of a GGUF file. llama.cpp ends the process when a
// value is read as the wrong type, so each getter checks first.
type header struct{ gguf *C.struct_gguf_context }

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
	return 0
}

// Describe checks that the engine can run a file, without loading its weights.
func Describe(path string) (Description, error) {
	start()
	info, err := os.Stat(path)
	if err != nil {
		return Description{}, err
	}
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	h := header{C.gguf_init_from_file(name, C.struct_gguf_init_params{no_alloc: true})}
	if h.gguf == nil {
		return Description{}, failure(path + " is not a whole GGUF file")
	}
	defer C.gguf_free(h.gguf)

	arch := h.text("general.architecture")
	description := Description{
		Architecture: arch, ChatTemplate: h.text("tokenizer.chat_template"), FileBytes: info.Size(),
		Embedding: h.number(arch+".pooling_type") != 0, TrainedContext: int(h.number(arch + ".context_length")),
	}
	description.Form = formOf(h.number("general.file_type"))
	heads := max(h.number(arch+".attention.head_count"), 1)
	headSize := cmp.Or(h.number(arch+".attention.key_length"), h.number(arch+".embedding_length")/heads)
	const keyAndValueBytes = 2 * 2
	description.CacheBytes = keyAndValueBytes * h.number(arch+".block_count") * headSize * cmp.Or(h.number(arch+".attention.head_count_kv"), heads)

	var end int64
	for i := range C.gguf_get_n_tensors(h.gguf) {
		size, kind := int64(C.gguf_get_tensor_size(h.gguf, i)), C.gguf_get_tensor_type(h.gguf, i)
		end = max(end, int64(C.gguf_get_data_offset(h.gguf)+C.gguf_get_tensor_offset(h.gguf, i))+size)
		description.Parameters += size / int64(C.ggml_type_size(kind)) * int64(C.ggml_blck_size(kind))
	}
	archName := C.CString(arch)
	defer C.free(unsafe.Pointer(archName))
	switch {
	case end > info.Size():
		return description, fmt.Errorf("%s is truncated: it has %d of %d bytes; fetch it again", path, info.Size(), end)
	case !bool(C.orangu_knows_architecture(archName)):
		return description, fmt.Errorf("the bundled engine lacks the architecture %q of %s; %s", arch, path, endpointAdvice)
	case bool(C.orangu_keeps_state(archName)):
		return description, fmt.Errorf("the architecture %q of %s is recurrent, so its prompts cannot share a prefix; %s", arch, path, endpointAdvice)
	case end == 0 || description.TrainedContext == 0:
		return description, fmt.Errorf("%s holds no language model", path)
	}
	return description, nil
}

var fileTypes = map[Quantization]C.enum_llama_ftype{
	Q8: C.LLAMA_FTYPE_MOSTLY_Q8_0, Q4K: C.LLAMA_FTYPE_MOSTLY_Q4_K_M, Q4: C.LLAMA_FTYPE_MOSTLY_Q4_0, F16: C.LLAMA_FTYPE_MOSTLY_F16,
}

func formOf(fileType int64) Quantization {
	for form, known := range fileTypes {
		if int64(known) == fileType {
			return form
		}
	}
	return Quantization(fmt.Sprint("type-", fileType))
}

// Quantize writes a model again with smaller weights.
func Quantize(from, to string, form Quantization, threads int) error {
	start()
	source, target := C.CString(from), C.CString(to)
	defer C.free(unsafe.Pointer(source))
	defer C.free(unsafe.Pointer(target))
	params := C.llama_model_quantize_default_params()
	params.ftype, params.nthread = fileTypes[form], C.int32_t(threads)
	if C.llama_model_quantize(source, target, &params) != 0 { //nolint:gocritic // it sees cgo's rewriting of the call
		return failure("the model cannot be quantised")
	}
	return nil
}
