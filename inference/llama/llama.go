// Package llama is a thin binding to the llama.cpp inside ollama's module.
//
// It needs the "llama" build tag and the compiler flags that the Makefile sets. Without the tag, each entry point
// returns ErrNotBuilt.
//
// [Describe] reads a GGUF file's header, and [Load] returns a [Model], on the CPU or on some of the [GPUs]. On x86-64,
// package kernels computes the heaviest operations in place of ggml's own code.
package llama

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/orangu/orangu/inference/llama/kernels"
)

// ErrNotBuilt reports a program that was built without the engine.
var ErrNotBuilt = errors.New("this orangu was built without the bundled engine; " +
	"build it with `make install` in orangu's source folder, or name a server with --endpoint")

// UnsupportedError reports a valid model that this llama.cpp cannot run, and that a newer one may.
type UnsupportedError struct {
	Path string
	// Needs is what the engine lacks, such as `the architecture "gemma4"`.
	Needs string
}

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("%s needs %s, which the bundled engine lacks", e.Path, e.Needs)
}

// Token is an index into a model's vocabulary.
type Token int32

// Step is one token to evaluate.
type Step struct {
	Token              Token
	Sequence, Position int
	// Output asks for the logits or the embedding at this token.
	Output bool
}

// Vocabulary is what is known of each token.
type Vocabulary struct {
	// Pieces holds each token's bytes.
	Pieces []string
	// Ends marks the tokens that end a reply, and Control those that are markup, not text.
	Ends, Control []bool
	// Specials are the texts that the tokenizer reads as markup.
	Specials []string
	// Begin and End are the texts of the first and last token of a sequence.
	Begin, End string
}

// Description is what a GGUF file says of itself.
type Description struct {
	Architecture string
	ChatTemplate string
	// Form is one of the Quantization constants, or else "type-N" with llama.cpp's number for the quantization.
	Form Quantization
	// Embedding marks a model that returns vectors, not replies. Experts marks a mixture-of-experts model.
	Embedding, Experts bool
	// Repack is set if it has experts in a quantization that our kernels do not take. ggml is faster on those once it has repacked them.
	Repack bool
	// TrainedContext is in tokens, and CacheBytes is the KV cache's size for each of them.
	TrainedContext int
	CacheBytes     int64
	// Parameters and FileBytes are totals over all the model's files.
	Parameters int64
	FileBytes  int64
}

// Options sizes a loaded model.
type Options struct {
	// Context is the number of tokens that all sequences share.
	Context   int
	Sequences int
	// Batch is the most steps in one call of Evaluate.
	Batch     int
	Threads   int
	Embedding bool
	// Repack is as in the model's Description.
	Repack bool
	// GPUs are the devices that the entire model is spread over. With none, it runs on the CPU.
	GPUs []GPU
}

// GPU is a device that a model can be loaded on.
type GPU struct {
	// ID is llama.cpp's name for it, such as "CUDA0", and Name the maker's.
	ID, Name string
	// Integrated marks a GPU that shares the processor's memory. Apple's GPUs do not count as integrated.
	Integrated bool
	FreeBytes  int64
}

// Quantization is the format in which weights are stored.
type Quantization string

// The quantizations that a model can be converted to.
const (
	F16 Quantization = "F16"
	Q8  Quantization = "Q8_0"
	Q4K Quantization = "Q4_K_M"
	Q4  Quantization = "Q4_0"
)

// fileTypes has the number by which a GGUF file names each quantization.
var fileTypes = map[Quantization]uint32{F16: 1, Q4: 2, Q8: 7, Q4K: 15}

// FileType is the number by which a GGUF file names the quantization.
func (q Quantization) FileType() uint32 { return fileTypes[q] }

// Kernels returns the fastest set of our own kernels for this processor, unless ORANGU_KERNELS names another supported set.
func Kernels() kernels.Set {
	supported := kernels.Supported()
	if named := kernels.Set(strings.ToUpper(os.Getenv("ORANGU_KERNELS"))); named != kernels.None && slices.Contains(supported, named) {
		return named
	}
	return supported[len(supported)-1]
}

// Model is a loaded model with its KV cache. Vocabulary and the two Tokenize
// methods are safe for concurrent use; the rest belong to one goroutine.
type Model interface {
	Vocabulary() *Vocabulary
	// Tokenize recognises special tokens in text only if special is set. It adds no start or end token.
	Tokenize(text string, special bool) ([]Token, error)
	// TokenizeWhole ignores special tokens in text, and adds the start and end tokens that the model expects.
	TokenizeWhole(text string) ([]Token, error)

	Evaluate(steps []Step) error
	// Logits returns the logits of a step of the last Evaluate. They are valid until the next Evaluate.
	Logits(step int) []float32
	// Embedding is the pooled, unnormalised vector of a sequence in the last Evaluate.
	Embedding(sequence int) []float32
	// CanResume reports whether the cache has all that is needed to go on from a sequence's first tokens.
	// A model with a sliding window forgets what lies far behind a sequence's end.
	CanResume(sequence, length int) bool
	// Share gives an empty sequence the first tokens of another, without a copy.
	Share(from, to, length int)
	// Truncate forgets a sequence from length on.
	Truncate(sequence, length int)
	Close()
}
