// Package tinymodel writes GGUF models with seeded random weights, so that tests of the engine need no download.
package tinymodel

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ollama/ollama/fs/ggml"

	"github.com/orangu/orangu/inference/llama"
)

// The vocabulary is three control tokens and then one token for each byte.
const (
	BeginToken     = 1
	EndToken       = 2
	firstByteToken = 3
	VocabularySize = firstByteToken + 256
)

// Tokens tokenises a text, with one token for each byte.
func Tokens(text string) (tokens []llama.Token) {
	for _, b := range []byte(text) {
		tokens = append(tokens, firstByteToken+llama.Token(b))
	}
	return tokens
}

// Architecture is a model architecture whose tensors this package can write.
type Architecture string

// Gemma2 and GPTOSS have sliding-window attention in their first layer. Gemma2 soft-caps its attention scores, and
// GPTOSS has attention sinks and experts. Qwen3MoE routes each token to a few of many experts, and has eight query
// heads for each key head.
const (
	Llama    Architecture = "llama"
	Gemma2   Architecture = "gemma2"
	GPTOSS   Architecture = "gpt-oss"
	Qwen3MoE Architecture = "qwen3moe"
)

// The sizes of a model. Except in Qwen3MoE, four query heads share two key heads.
const (
	Width       = 256
	Layers      = 2
	Context     = 1024
	Window      = 32
	KeyWidth    = Width / 2
	feedForward = 3 * Width
	heads       = 4
	experts     = 2
	// Qwen3MoE uses the same fraction of its experts as the real model.
	manyExperts, expertsInUse = 64, 4
)

// Model describes a model to write. The zero value is a Llama with 32-bit weights.
type Model struct {
	Architecture Architecture
	// Type is the quantization of the matrices. Any type but F32 needs a build with the engine.
	Type ggml.TensorType
	// Quantized, when set, applies Type only to the matrices with this text in their names.
	Quantized string
	// Scale, when set, multiplies a Qwen3MoE's width and its number of heads.
	Scale uint64
	// Changes replace parts of the metadata.
	Changes ggml.KV
	// Damaged names a tensor whose weights are set to NaN.
	Damaged string
}

// Write writes the model to a temporary file, and returns its path.
func (m Model) Write(tb testing.TB) string {
	tb.Helper()
	m.Architecture = cmp.Or(m.Architecture, Llama)
	m.Scale = cmp.Or(m.Scale, 1)
	file, err := os.Create(filepath.Join(tb.TempDir(), "tiny.gguf"))
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	if err := ggml.WriteGGUF(file, m.metadata(), m.tensors(tb)); err != nil {
		tb.Fatal(err)
	}
	return file.Name()
}

func (m Model) metadata() ggml.KV {
	const unknownType, controlType, byteType = 2, 3, 6
	tokens, types := []string{"<unk>", "<s>", "</s>"}, []int32{unknownType, controlType, controlType}
	for b := range 256 {
		tokens = append(tokens, fmt.Sprintf("<0x%02X>", b))
		types = append(types, byteType)
	}
	metadata := ggml.KV{
		"general.architecture":             string(m.Architecture),
		"context_length":                   uint32(Context),
		"embedding_length":                 uint32(Width),
		"feed_forward_length":              uint32(feedForward),
		"block_count":                      uint32(Layers),
		"attention.head_count":             uint32(heads),
		"attention.head_count_kv":          uint32(heads * KeyWidth / Width),
		"attention.layer_norm_rms_epsilon": float32(1e-5),
		"tokenizer.chat_template":          "a template",
		"tokenizer.ggml.model":             "llama",
		"tokenizer.ggml.add_space_prefix":  false,
		"tokenizer.ggml.tokens":            tokens,
		"tokenizer.ggml.token_type":        types,
	}
	switch m.Architecture {
	case Gemma2:
		maps.Copy(metadata, ggml.KV{"attention.sliding_window": uint32(Window), "attn_logit_softcapping": float32(2)})
	case GPTOSS:
		maps.Copy(metadata, ggml.KV{
			"attention.sliding_window": uint32(Window), "expert_feed_forward_length": uint32(Width),
			"expert_count": uint32(experts), "expert_used_count": uint32(experts),
		})
	case Qwen3MoE:
		maps.Copy(metadata, ggml.KV{
			"embedding_length": uint32(m.Scale * Width), "expert_feed_forward_length": uint32(m.expertWidth()),
			"attention.head_count": uint32(m.Scale * 8), "attention.head_count_kv": uint32(m.Scale),
			"expert_count": uint32(manyExperts), "expert_used_count": uint32(expertsInUse),
		})
	}
	maps.Copy(metadata, m.Changes)
	return metadata
}

func (m Model) expertWidth() uint64 { return max(m.Scale/2, 1) * Width }

func (m Model) layerOfQwen3MoE() map[string][]uint64 {
	headCount, _ := m.metadata()["attention.head_count"].(uint32)
	keyHeads, _ := m.metadata()["attention.head_count_kv"].(uint32)
	width := m.Scale * Width
	headSize := width / uint64(headCount)
	keyWidth := headSize * uint64(keyHeads)
	return map[string][]uint64{
		"attn_norm.weight": {width}, "ffn_norm.weight": {width}, "attn_q_norm.weight": {headSize}, "attn_k_norm.weight": {headSize},
		"attn_q.weight": {width, width}, "attn_k.weight": {width, keyWidth}, "attn_v.weight": {width, keyWidth},
		"attn_output.weight": {width, width}, "ffn_gate_inp.weight": {width, manyExperts},
		"ffn_gate_exps.weight": {width, m.expertWidth(), manyExperts}, "ffn_up_exps.weight": {width, m.expertWidth(), manyExperts},
		"ffn_down_exps.weight": {m.expertWidth(), width, manyExperts},
	}
}

// layer returns the shapes of one layer's tensors, from the innermost dimension.
func (m Model) layer() map[string][]uint64 {
	if m.Architecture == Qwen3MoE {
		return m.layerOfQwen3MoE()
	}
	shapes := map[string][]uint64{
		"attn_norm.weight": {Width}, "attn_output.weight": {Width, Width},
		"attn_q.weight": {Width, Width}, "attn_k.weight": {Width, KeyWidth}, "attn_v.weight": {Width, KeyWidth},
	}
	if m.Architecture == GPTOSS {
		maps.Copy(shapes, map[string][]uint64{
			"post_attention_norm.weight": {Width}, "attn_sinks.weight": {heads},
			"attn_q.bias": {Width}, "attn_k.bias": {KeyWidth}, "attn_v.bias": {KeyWidth}, "attn_output.bias": {Width},
			"ffn_gate_inp.weight": {Width, experts}, "ffn_gate_inp.bias": {experts},
		})
		for _, name := range []string{"ffn_gate_exps", "ffn_up_exps", "ffn_down_exps"} {
			shapes[name+".weight"], shapes[name+".bias"] = []uint64{Width, Width, experts}, []uint64{Width, experts}
		}
		return shapes
	}
	maps.Copy(shapes, map[string][]uint64{
		"ffn_norm.weight": {Width}, "ffn_down.weight": {feedForward, Width},
		"ffn_gate.weight": {Width, feedForward}, "ffn_up.weight": {Width, feedForward},
	})
	if m.Architecture == Gemma2 {
		shapes["post_attention_norm.weight"], shapes["post_ffw_norm.weight"] = []uint64{Width}, []uint64{Width}
	}
	return shapes
}

func (m Model) tensors(tb testing.TB) (tensors []*ggml.Tensor) {
	tb.Helper()
	shapes := map[string][]uint64{"token_embd.weight": {m.Scale * Width, VocabularySize}, "output_norm.weight": {m.Scale * Width}}
	if m.Architecture == GPTOSS {
		shapes["output.weight"] = shapes["token_embd.weight"]
	}
	for layer := range Layers {
		for name, shape := range m.layer() {
			shapes[fmt.Sprintf("blk.%d.%s", layer, name)] = shape
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		tensors = append(tensors, m.tensor(tb, random, name, shapes[name]))
	}
	return tensors
}

// tensor returns random weights, scaled to keep activations at about the same size, so that every part of the model
// affects the logits.
func (m Model) tensor(tb testing.TB, random *rand.Rand, name string, shape []uint64) *ggml.Tensor {
	tb.Helper()
	tensor := &ggml.Tensor{Name: name, Kind: uint32(ggml.TensorTypeF32), Shape: shape}
	mean, spread := 0.0, 1/math.Sqrt(float64(shape[0]))
	switch {
	case name == m.Damaged:
		mean = math.NaN()
	case strings.Contains(name, "norm"):
		mean = 1
	case strings.Contains(name, "sinks"):
		mean = 3
	}
	weights := make([]float32, tensor.Elements())
	for i := range weights {
		weights[i] = float32(mean + spread*random.NormFloat64())
	}
	data, err := binary.Append(nil, binary.LittleEndian, weights)
	isMatrix := len(shape) > 1 && strings.HasSuffix(name, ".weight")
	if isMatrix && strings.Contains(name, m.Quantized) && m.Type != ggml.TensorTypeF32 {
		tensor.Kind = uint32(m.Type)
		data, err = llama.Encode(nil, m.Type, weights, int(shape[0]))
	}
	if err != nil {
		tb.Fatal(err)
	}
	tensor.WriterTo = bytes.NewReader(data)
	return tensor
}
