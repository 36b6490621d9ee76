//go:build llama

package llama

// #cgo CXXFLAGS: -std=c++17
// #include <stdlib.h>
// #include "shim.h"
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	// The C++ sources, with the CPU back end linked in.
	_ "github.com/ollama/ollama/llama/llama.cpp/src"

	"github.com/orangu/orangu/inference/llama/kernels"
)

// Built reports whether this program includes the engine.
const Built = true

var (
	start = sync.OnceFunc(func() {
		C.orangu_start()
		kernels.Use(Kernels())
	})
	// computing lets two models take turns, since their threads spin while they wait.
	computing sync.Mutex
)

func failure(what string) error {
	var text [1024]C.char
	C.orangu_take_errors(&text[0], C.size_t(len(text)))
	if logged := strings.Join(strings.Fields(C.GoString(&text[0])), " "); logged != "" {
		return fmt.Errorf("%s: %s", what, logged)
	}
	return errors.New(what)
}

type model struct {
	weights    *C.struct_llama_model
	vocab      *C.struct_llama_vocab
	context    *C.struct_llama_context
	threads    C.ggml_threadpool_t
	batch      C.struct_llama_batch
	options    Options
	vocabulary func() *Vocabulary
}

// Load reads a GGUF file that Describe has accepted.
func Load(path string, options Options) (Model, error) {
	start()
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	devices, err := devicesOf(options.GPUs)
	defer C.free(unsafe.Pointer(devices))
	if err != nil {
		return nil, err
	}
	onGPU, withKernels := len(options.GPUs) > 0, Kernels() != kernels.None
	weights := C.llama_model_default_params()
	weights.devices = devices
	if !onGPU {
		weights.n_gpu_layers = 0
	}
	// ggml repacks weights for its own kernels, and memory-mapping the file would then keep a second copy. Our kernels
	// read the file's layout directly.
	repacks := !onGPU && (!withKernels || options.Repack)
	weights.use_extra_bufts, weights.use_mmap = C.bool(repacks), C.bool(!repacks)
	m := &model{weights: C.llama_model_load_from_file(name, weights), options: options}
	if m.weights == nil {
		return nil, failure("the model does not load" + options.advice())
	}
	m.vocab, m.vocabulary = C.llama_model_get_vocab(m.weights), sync.OnceValue(m.readVocabulary)

	params := C.llama_context_default_params()
	params.n_ctx, params.n_seq_max = C.uint32_t(options.Context), C.uint32_t(options.Sequences)
	params.n_batch, params.n_ubatch = C.uint32_t(options.Batch), C.uint32_t(options.Batch)
	params.n_threads, params.n_threads_batch = C.int32_t(options.Threads), C.int32_t(options.Threads)
	params.embeddings, params.no_perf = C.bool(options.Embedding), true
	// Sharing part of a sequence needs one cache, with room for all of it.
	params.kv_unified, params.swa_full = true, true
	switch {
	case onGPU:
		params.flash_attn_type = C.LLAMA_FLASH_ATTN_TYPE_AUTO
	case withKernels:
		params.flash_attn_type = C.LLAMA_FLASH_ATTN_TYPE_ENABLED
	default:
		// On a CPU, ggml's own flash attention is slower than its ordinary attention.
		params.flash_attn_type = C.LLAMA_FLASH_ATTN_TYPE_DISABLED
	}
	if m.context = C.llama_init_from_model(m.weights, params); m.context == nil {
		C.llama_model_free(m.weights)
		return nil, failure("the model's context cannot be made" + options.advice())
	}
	// Without a pool of its own, each step would start and end its threads.
	pool := C.ggml_threadpool_params_default(C.int(options.Threads))
	// An idle thread polls for work poll × 131,072 times before it sleeps. In a build where threads yield, each poll is a
	// system call, so the default of 50 would keep every core busy for seconds after a request.
	pool.poll = 1
	m.threads = C.ggml_threadpool_new(&pool)
	C.llama_attach_threadpool(m.context, m.threads, m.threads)
	m.batch = C.llama_batch_init(C.int32_t(options.Batch), 0, 1)
	return m, nil
}

// advice returns a hint to add to a failed load's error. On a GPU, the cause is usually a lack of memory.
func (o Options) advice() string {
	if len(o.GPUs) == 0 {
		return ""
	}
	return " on " + o.GPUs[0].Name + " (free its memory, set a smaller context_size, or pass --device cpu)"
}

func (m *model) Close() {
	C.llama_batch_free(m.batch)
	C.llama_free(m.context)
	C.ggml_threadpool_free(m.threads)
	C.llama_model_free(m.weights)
}

func (m *model) Vocabulary() *Vocabulary { return m.vocabulary() }

func (m *model) readVocabulary() *Vocabulary {
	size := int(C.llama_vocab_n_tokens(m.vocab))
	v := &Vocabulary{Pieces: make([]string, size), Ends: make([]bool, size), Control: make([]bool, size)}
	buffer := make([]C.char, 4096)
	for i := range size {
		token := C.llama_token(i)
		length := C.llama_token_to_piece(m.vocab, token, &buffer[0], C.int32_t(len(buffer)), 0, true)
		v.Pieces[i] = C.GoStringN(&buffer[0], max(length, 0))
		attributes := C.llama_vocab_get_attr(m.vocab, token)
		v.Ends[i] = bool(C.llama_vocab_is_eog(m.vocab, token))
		v.Control[i] = attributes&(C.LLAMA_TOKEN_ATTR_CONTROL|C.LLAMA_TOKEN_ATTR_UNKNOWN|C.LLAMA_TOKEN_ATTR_UNUSED) != 0
		// Some vocabularies mark both tags such as <think> and runs of spaces as user-defined. Only the tags are markup.
		if tag := attributes&C.LLAMA_TOKEN_ATTR_USER_DEFINED != 0 && strings.ContainsAny(v.Pieces[i], "<["); v.Control[i] || tag {
			v.Specials = append(v.Specials, v.Pieces[i])
		}
	}
	piece := func(token C.llama_token) string {
		if token < 0 || int(token) >= size {
			return ""
		}
		return v.Pieces[token]
	}
	v.Begin, v.End = piece(C.llama_vocab_bos(m.vocab)), piece(C.llama_vocab_eos(m.vocab))
	return v
}

func (m *model) Tokenize(text string, special bool) ([]Token, error) {
	return m.tokenize(text, false, special)
}

func (m *model) TokenizeWhole(text string) ([]Token, error) { return m.tokenize(text, true, false) }

func (m *model) tokenize(text string, whole, special bool) ([]Token, error) {
	data := append([]byte(text), 0)
	for room := len(text)/2 + 8; ; {
		tokens := make([]Token, room)
		count := C.orangu_tokenize(m.vocab, (*C.char)(unsafe.Pointer(&data[0])), C.int32_t(len(text)),
			(*C.llama_token)(unsafe.Pointer(&tokens[0])), C.int32_t(room), C.bool(whole), C.bool(special))
		if count == C.ORANGU_THROWN {
			return nil, failure("the text cannot be split into tokens")
		}
		if count >= 0 {
			return tokens[:count], nil
		}
		room = int(-count)
	}
}

func (m *model) Evaluate(steps []Step) error {
	// llama.cpp aborts the process on an empty or oversized batch.
	if len(steps) == 0 || len(steps) > m.options.Batch {
		return fmt.Errorf("a batch of %d steps is outside 1 to %d", len(steps), m.options.Batch)
	}
	size := len(steps)
	tokens, positions, outputs := unsafe.Slice(m.batch.token, size), unsafe.Slice(m.batch.pos, size), unsafe.Slice(m.batch.logits, size)
	counts, sequences := unsafe.Slice(m.batch.n_seq_id, size), unsafe.Slice(m.batch.seq_id, size)
	for i, step := range steps {
		tokens[i], positions[i], outputs[i] = C.llama_token(step.Token), C.llama_pos(step.Position), 0
		counts[i], *sequences[i] = 1, C.llama_seq_id(step.Sequence)
		if step.Output {
			outputs[i] = 1
		}
	}
	m.batch.n_tokens = C.int32_t(size)
	computing.Lock()
	defer computing.Unlock()
	if status := C.orangu_decode(m.context, m.batch); status != 0 {
		return failure(fmt.Sprintf("the model failed with status %d", status))
	}
	return nil
}

func floats(data *C.float, size C.int32_t) []float32 {
	if data == nil {
		return nil
	}
	return unsafe.Slice((*float32)(unsafe.Pointer(data)), size)
}

func (m *model) Logits(step int) []float32 {
	return floats(C.llama_get_logits_ith(m.context, C.int32_t(step)), C.llama_vocab_n_tokens(m.vocab))
}

func (m *model) Embedding(sequence int) []float32 {
	return slices.Clone(floats(C.llama_get_embeddings_seq(m.context, C.llama_seq_id(sequence)), C.llama_model_n_embd(m.weights)))
}

func (m *model) CanResume(sequence, length int) bool {
	window := int(C.llama_model_n_swa(m.weights))
	if window == 0 || length == 0 {
		return true
	}
	oldest := int(C.llama_memory_seq_pos_min(C.llama_get_memory(m.context), C.llama_seq_id(sequence)))
	return oldest >= 0 && oldest <= max(length-window, 0)
}

func (m *model) Share(from, to, length int) {
	C.llama_memory_seq_cp(C.llama_get_memory(m.context), C.llama_seq_id(from), C.llama_seq_id(to), 0, C.llama_pos(length))
}

func (m *model) Truncate(sequence, length int) {
	C.llama_memory_seq_rm(C.llama_get_memory(m.context), C.llama_seq_id(sequence), C.llama_pos(length), -1)
}
