package models

import (
	"fmt"
	"strings"

	"github.com/ollama/ollama/fs/ggml"

	"github.com/orangu/orangu/inference/llama"
)

const (
	outputTensor    = "output.weight"
	embeddingTensor = "token_embd.weight"
	// The K types pack a row in blocks of wideBlock weights, and the others in blocks of narrowBlock.
	wideBlock, narrowBlock = 256, 32
)

// recipe says which type each tensor gets in a quantization. It matches llama.cpp's own tool for these architectures,
// so that a name such as Q4_K_M means the same here as in a published GGUF.
type recipe struct {
	quantization llama.Quantization
	layers       int
	// sharesOutput is set if the tokens' embeddings are the output layer too.
	sharesOutput bool
}

// typeOf returns the type to store a tensor in. The last dimension of shape is the length of a row.
func (r recipe) typeOf(name string, shape []uint64) ggml.TensorType {
	// Vectors and token types are not used in matrix products, so they are not quantized.
	if len(shape) == 1 || name == "token_types.weight" {
		return ggml.TensorTypeF32
	}
	columns := shape[len(shape)-1]
	if r.quantization == llama.F16 || name == "position_embd.weight" || columns%narrowBlock != 0 {
		return ggml.TensorTypeF16
	}
	fitsWide := columns%wideBlock == 0
	isOutput := name == outputTensor || r.sharesOutput && name == embeddingTensor
	isSensitive := isOutput || r.quantization == llama.Q4K && r.isSensitiveLayer(name)
	switch {
	case r.quantization == llama.Q8 || isSensitive && !fitsWide:
		return ggml.TensorTypeQ8_0
	case isSensitive:
		return ggml.TensorTypeQ6_K
	case r.quantization == llama.Q4:
		return ggml.TensorTypeQ4_0
	case fitsWide:
		return ggml.TensorTypeQ4_K
	}
	return ggml.TensorTypeQ5_0
}

// isSensitiveLayer picks two tensors of each layer in the first and the last eighth, and of every third layer between.
func (r recipe) isSensitiveLayer(name string) bool {
	var layer int
	if _, err := fmt.Sscanf(name, "blk.%d.", &layer); err != nil {
		return false
	}
	isPicked := layer < r.layers/8 || layer >= 7*r.layers/8 || (layer-r.layers/8)%3 == 2
	return isPicked && (strings.HasSuffix(name, ".attn_v.weight") || strings.HasSuffix(name, ".ffn_down.weight"))
}
