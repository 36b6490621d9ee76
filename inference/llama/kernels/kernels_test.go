//go:build llama && amd64

package kernels_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ollama/ollama/fs/ggml"

	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/llama/kernels"
	"github.com/orangu/orangu/internal/testkit/tinymodel"
)

// logitsBy feeds two sequences in turn, in batches that fill whole tiles, parts of tiles and a single place.
// Then eight sequences grow by a token each in every batch, as replies do.
// It returns the logits of every step.
func logitsBy(t *testing.T, set kernels.Set, path string) (logits []float32) {
	t.Helper()
	model, err := llama.Load(path, llama.Options{Context: 512, Sequences: 8, Batch: 100, Threads: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	kernels.Use(set)
	defer kernels.Use(llama.Kernels())
	tokens := tinymodel.Tokens(strings.Repeat("for i := range items { total += weigh(i) }\n", 9))
	// A batch lists the sequence of each of its steps.
	var batches [][]int
	for turn, size := range []int{71, 100, 1, 2, 3, 4, 5, 6, 7, 13} {
		batches = append(batches, slices.Repeat([]int{turn % 2}, size))
	}
	batches = append(batches, slices.Repeat([][]int{{0, 1, 2, 3, 4, 5, 6, 7}}, 18)...)
	var lengths [8]int
	for _, batch := range batches {
		steps := make([]llama.Step, len(batch))
		for i, sequence := range batch {
			steps[i] = llama.Step{Token: tokens[0], Sequence: sequence, Position: lengths[sequence], Output: true}
			tokens = tokens[1:]
			lengths[sequence]++
		}
		if err := model.Evaluate(steps); err != nil {
			t.Fatal(err)
		}
		for i := range steps {
			logits = append(logits, model.Logits(i)...)
		}
	}
	return logits
}

// worstError is that of the step whose logits differ most, as a share of their size.
func worstError(got, want []float32) (worst float64) {
	for start := 0; start < len(want); start += tinymodel.VocabularySize {
		var difference, size float64
		for i := start; i < start+tinymodel.VocabularySize; i++ {
			difference += math.Pow(float64(got[i]-want[i]), 2)
			size += math.Pow(float64(want[i]), 2)
		}
		worst = max(worst, math.Sqrt(difference/size))
	}
	return worst
}

// compare fails unless each set differs from ggml by less than the tolerance. One that does not differ at all was not used.
func compare(t *testing.T, model tinymodel.Model, tolerance float64, leftToGGML ...kernels.Set) {
	t.Helper()
	path, sets := model.Write(t), kernels.Supported()[1:]
	if len(sets) == 0 {
		t.Fatal("this processor has no AVX2")
	}
	want := logitsBy(t, kernels.None, path)
	for _, set := range sets {
		worst := worstError(logitsBy(t, set, path), want)
		if !(worst < tolerance) || (worst == 0) != slices.Contains(leftToGGML, set) {
			t.Errorf("%s differs by %.5f", set, worst)
		}
	}
}

// With weights of 32 bits, only attention is ours.
func TestAttentionIsThatOfGGML(t *testing.T) {
	for _, architecture := range []tinymodel.Architecture{tinymodel.Llama, tinymodel.Gemma2, tinymodel.GPTOSS} {
		t.Run(string(architecture), func(t *testing.T) { compare(t, tinymodel.Model{Architecture: architecture}, 0.01) })
	}
	// All experts are in use, since a slight difference could otherwise send a token to another one.
	t.Run("eight heads to a key", func(t *testing.T) {
		compare(t, tinymodel.Model{Architecture: tinymodel.Qwen3MoE, Changes: ggml.KV{"expert_used_count": uint32(64)}}, 0.01)
	})
}

// The engine refuses logits that are not numbers. If attention dropped such a score, a broken model would seem to work.
func TestAScoreThatIsNoNumberReachesTheLogits(t *testing.T) {
	for _, model := range []tinymodel.Model{
		{Damaged: "blk.0.attn_k.weight"},
		{Architecture: tinymodel.Gemma2, Damaged: "blk.1.attn_q.weight"},
		{Architecture: tinymodel.GPTOSS, Type: ggml.TensorTypeQ4_0, Damaged: "blk.1.attn_k.bias"},
	} {
		path := model.Write(t)
		for _, set := range kernels.Supported()[1:] {
			isNumber := func(logit float32) bool { return !math.IsNaN(float64(logit)) }
			if slices.ContainsFunc(logitsBy(t, set, path), isNumber) {
				t.Errorf("%s gives numbers in spite of %s", set, model.Damaged)
			}
		}
	}
}

// With heads this small, only the products are ours.
func TestProductsAreThoseOfGGML(t *testing.T) {
	smallHeads := ggml.KV{"attention.head_count": uint32(tinymodel.Width / 4), "attention.head_count_kv": uint32(tinymodel.KeyWidth / 4)}
	// Both sides round the tokens to bytes, so a slight difference in one layer can be a whole step in the next.
	// For the K types ggml also rounds more coarsely than we do.
	const sameRounding, otherRounding = 0.04, 0.08
	for kind, tolerance := range map[ggml.TensorType]float64{
		ggml.TensorTypeQ4_0: sameRounding, ggml.TensorTypeQ8_0: sameRounding,
		ggml.TensorTypeQ4_K: otherRounding, ggml.TensorTypeQ5_K: otherRounding, ggml.TensorTypeQ6_K: otherRounding,
	} {
		var leftToGGML []kernels.Set
		if kind == ggml.TensorTypeQ8_0 {
			leftToGGML = []kernels.Set{kernels.AVX2}
		}
		t.Run(kind.String(), func(t *testing.T) {
			compare(t, tinymodel.Model{Type: kind, Changes: smallHeads}, tolerance, leftToGGML...)
		})
	}
}

// Only experts of the last layer are quantized here, so both sides choose the same ones, and any difference is from their products.
func TestProductsOfExpertsAreThoseOfGGML(t *testing.T) {
	smallHeads := ggml.KV{"attention.head_count": uint32(tinymodel.Width / 4), "attention.head_count_kv": uint32(tinymodel.KeyWidth / 4)}
	// The experts of a token share their input to the first, and each has its own to the second.
	for _, matrix := range []string{"blk.1.ffn_up_exps", "blk.1.ffn_down_exps"} {
		t.Run(matrix, func(t *testing.T) {
			compare(t, tinymodel.Model{Architecture: tinymodel.Qwen3MoE, Type: ggml.TensorTypeQ4_0, Quantized: matrix, Changes: smallHeads}, 0.01)
		})
	}
}
