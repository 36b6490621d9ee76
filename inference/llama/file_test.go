//go:build llama

package llama_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ollama/ollama/fs/ggml"

	"github.com/orangu/orangu/inference/llama"
)

func describe(t *testing.T, path string) llama.Description {
	t.Helper()
	description, err := llama.Describe(path)
	if err != nil {
		t.Fatal(err)
	}
	return description
}

func TestDescribeReadsAModelsSize(t *testing.T) {
	got := describe(t, tinyModel(t, nil))
	if got.Architecture != "llama" || got.ChatTemplate != "a template" || got.TrainedContext != 256 || got.Embedding {
		t.Errorf("got %+v", got)
	}
	// Each token has a key and a value in the one layer, at two bytes a number.
	if got.Parameters != width*vocabularySize+3*width+7*width*width || got.CacheBytes != 2*2*width {
		t.Errorf("got %+v", got)
	}
	if !describe(t, tinyModel(t, ggml.KV{"pooling_type": uint32(1)})).Embedding {
		t.Error("a model that pools is no embedder")
	}
}

func TestDescribeRefusesWhatTheEngineCannotRun(t *testing.T) {
	cutTo := func(size int64) string {
		path := tinyModel(t, nil)
		if err := os.Truncate(path, size); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for reason, path := range map[string]string{
		"no such file":           filepath.Join(t.TempDir(), "missing.gguf"),
		"not a whole GGUF file":  cutTo(100),
		"is truncated":           cutTo(30_000),
		"lacks the architecture": tinyModel(t, ggml.KV{"general.architecture": "novel"}),
		"is recurrent":           tinyModel(t, ggml.KV{"general.architecture": "mamba"}),
		// Reading this as a number would end the process.
		"holds no language model": tinyModel(t, ggml.KV{"context_length": "long"}),
	} {
		if _, err := llama.Describe(path); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

func TestQuantizeKeepsTheParametersInASmallerFile(t *testing.T) {
	from, to := tinyModel(t, nil), filepath.Join(t.TempDir(), "smaller.gguf")
	if err := llama.Quantize(from, to, llama.Q8, 1); err != nil {
		t.Fatal(err)
	}
	before, after := describe(t, from), describe(t, to)
	if after.Parameters != before.Parameters || after.FileBytes > before.FileBytes/2 {
		t.Errorf("%+v became %+v", before, after)
	}
	if llama.Quantize(from+".missing", to, llama.Q8, 1) == nil {
		t.Error("a missing file was quantised")
	}
}
