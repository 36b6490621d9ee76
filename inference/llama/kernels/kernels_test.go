//go:build llama && amd64

package kernels_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/ollama/ollama/fs/ggml"

	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/llama/kernels"
	"github.com/orangu/orangu/internal/tinymodel"
)

// logitsBy feeds two sequences in turn, in batches that fill whole tiles, parts of tiles and a single place.
// It gives the logits of every step.
func logitsBy(t *testing.T, set kernels.Set, path string) (logits []float32) {
	t.Helper()
	model, err := llama.Load(path, llama.Options{Context: 512, Sequences: 2, Batch: 100, Threads: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	kernels.Use(set)
	defer kernels.Use(llama.Kernels())
	tokens := tinymodel.Tokens(strings.Repeat("for i := range items { total += weigh(i) }\n", 6))
	var lengths [2]int
	for turn, size := range []int{71, 100, 1, 2, 3, 4, 5, 6, 7, 13} {
		sequence := turn % len(lengths)
		steps := make([]llama.Step, size)
		for i := range steps {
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

func TestEachSetComputesWhatGGMLDoes(t *testing.T) {
	// With whole weights only attention is ours, and ggml sums that in 16 bits. With quantised ones,
	// each side rounds the tokens to bytes, and a slight difference before that becomes a whole step.
	const attention, product = 0.01, 0.1
	for _, test := range []struct {
		tinymodel.Model
		tolerance float64
	}{
		{tinymodel.Model{Architecture: tinymodel.Llama}, attention},
		{tinymodel.Model{Architecture: tinymodel.Gemma2}, attention},
		{tinymodel.Model{Architecture: tinymodel.GPTOSS}, attention},
		{tinymodel.Model{Type: ggml.TensorTypeQ4_0}, product},
		{tinymodel.Model{Type: ggml.TensorTypeQ8_0}, product},
		{tinymodel.Model{Type: ggml.TensorTypeQ4_K}, product},
		{tinymodel.Model{Type: ggml.TensorTypeQ5_K}, product},
		{tinymodel.Model{Type: ggml.TensorTypeQ6_K}, product},
	} {
		t.Run(fmt.Sprint(test.Architecture, test.Type), func(t *testing.T) {
			path := test.Write(t)
			want := logitsBy(t, kernels.None, path)
			sets := kernels.Supported()[1:]
			if len(sets) == 0 {
				t.Fatal("this processor has no AVX2")
			}
			for _, set := range sets {
				// With no difference at all, the set was not used.
				worst := worstError(logitsBy(t, set, path), want)
				if t.Logf("%s differs by %.4f", set, worst); !(worst > 0 && worst < test.tolerance) {
					t.Fail()
				}
			}
		})
	}
}
