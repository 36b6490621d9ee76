//go:build llama

package llama_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/ollama/ollama/fs/ggml"
)

// The tiny model's vocabulary is three control tokens and then one token for each byte.
const (
	beginToken     = 1
	endToken       = 2
	firstByteToken = 3
	vocabularySize = firstByteToken + 256
	width          = 32
)

// tinyModel writes a model of one layer with seeded random weights, so that the tests need no download.
// The changes replace parts of its metadata.
func tinyModel(t *testing.T, changes ggml.KV) string {
	t.Helper()
	const unknownType, controlType, byteType = 2, 3, 6
	tokens, types := []string{"<unk>", "<s>", "</s>"}, []int32{unknownType, controlType, controlType}
	for b := range 256 {
		tokens = append(tokens, fmt.Sprintf("<0x%02X>", b))
		types = append(types, byteType)
	}
	metadata := ggml.KV{
		"general.architecture":             "llama",
		"context_length":                   uint32(256),
		"embedding_length":                 uint32(width),
		"feed_forward_length":              uint32(width),
		"block_count":                      uint32(1),
		"attention.head_count":             uint32(2),
		"attention.layer_norm_rms_epsilon": float32(1e-5),
		"tokenizer.chat_template":          "a template",
		"tokenizer.ggml.model":             "llama",
		"tokenizer.ggml.add_space_prefix":  false,
		"tokenizer.ggml.tokens":            tokens,
		"tokenizer.ggml.token_type":        types,
	}
	maps.Copy(metadata, changes)

	random := rand.New(rand.NewPCG(1, 2))
	tensors := []*ggml.Tensor{randomTensor(random, "token_embd", width, vocabularySize)}
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		tensors = append(tensors, randomTensor(random, name, width))
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		tensors = append(tensors, randomTensor(random, "blk.0."+name, width, width))
	}

	file, err := os.Create(filepath.Join(t.TempDir(), "tiny.gguf"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := ggml.WriteGGUF(file, metadata, tensors); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func randomTensor(random *rand.Rand, name string, shape ...uint64) *ggml.Tensor {
	tensor := &ggml.Tensor{Name: name + ".weight", Kind: uint32(ggml.TensorTypeF32), Shape: shape}
	weights := make([]float32, tensor.Elements())
	for i := range weights {
		weights[i] = random.Float32() - 0.5
	}
	data, _ := binary.Append(nil, binary.LittleEndian, weights) // numbers always encode
	tensor.WriterTo = bytes.NewReader(data)
	return tensor
}
