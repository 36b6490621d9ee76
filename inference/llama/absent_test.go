//go:build !llama

package llama_test

import (
	"errors"
	"testing"

	"github.com/orangu/orangu/inference/llama"
)

func TestWithoutTheEngineEachEntryPointSaysSo(t *testing.T) {
	_, loading := llama.Load("model.gguf", llama.Options{})
	_, describing := llama.Describe("model.gguf")
	_, quantizing := llama.Encode(nil, 0, []float32{1}, 1)
	for _, err := range []error{loading, describing, quantizing} {
		if llama.Built || !errors.Is(err, llama.ErrNotBuilt) {
			t.Errorf("Built is %t, and the error %v", llama.Built, err)
		}
	}
}
