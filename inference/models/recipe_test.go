package models

import (
	"testing"

	"github.com/ollama/ollama/fs/ggml"

	"github.com/orangu/orangu/inference/llama"
)

func TestTheTypeOfEachTensor(t *testing.T) {
	wide, narrow, odd := []uint64{8, 512}, []uint64{8, 576}, []uint64{8, 100}
	for _, test := range []struct {
		quantization llama.Quantization
		name         string
		shape        []uint64
		want         ggml.TensorType
	}{
		{llama.Q4, "blk.0.attn_norm.weight", []uint64{512}, ggml.TensorTypeF32},
		{llama.Q4, "blk.0.ffn_down.weight", wide, ggml.TensorTypeQ4_0},
		{llama.Q4, embeddingTensor, wide, ggml.TensorTypeQ6_K},
		{llama.Q4, embeddingTensor, narrow, ggml.TensorTypeQ8_0},
		{llama.Q4K, "blk.0.ffn_down.weight", wide, ggml.TensorTypeQ6_K},
		{llama.Q4K, "blk.5.ffn_down.weight", wide, ggml.TensorTypeQ4_K},
		{llama.Q4K, "blk.7.attn_v.weight", wide, ggml.TensorTypeQ6_K},
		{llama.Q4K, "blk.0.attn_q.weight", narrow, ggml.TensorTypeQ5_0},
		{llama.Q8, "blk.0.attn_q.weight", odd, ggml.TensorTypeF16},
		{llama.F16, embeddingTensor, wide, ggml.TensorTypeF16},
	} {
		if got := (recipe{quantization: test.quantization, layers: 40, sharesOutput: true}).typeOf(test.name, test.shape); got != test.want {
			t.Errorf("%+v gets %s", test, got)
		}
	}
}
