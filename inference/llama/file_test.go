//go:build llama

package llama_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ollama/ollama/fs/ggml"

	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/internal/testkit/tinymodel"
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
	if got.Architecture != "llama" || got.ChatTemplate != "a template" || got.TrainedContext != tinymodel.Context || got.Embedding {
		t.Errorf("got %+v", got)
	}
	// Each token has a key and a value in each layer, at two bytes a number. The file is nearly all weights, of four bytes.
	headerBytes := got.FileBytes - 4*got.Parameters
	if got.CacheBytes != 2*2*tinymodel.Layers*tinymodel.KeyWidth || headerBytes < 0 || headerBytes > 10_000 {
		t.Errorf("got %+v", got)
	}
	if !describe(t, tinyModel(t, ggml.KV{"pooling_type": uint32(1)})).Embedding {
		t.Error("a model that pools is no embedder")
	}
}

func TestOnlyExpertsThatOurKernelsLackAreRepacked(t *testing.T) {
	for kind, want := range map[ggml.TensorType]bool{ggml.TensorTypeQ4_0: false, ggml.TensorTypeQ5_0: true} {
		got := describe(t, tinymodel.Model{Architecture: tinymodel.Qwen3MoE, Type: kind}.Write(t))
		if !got.Experts || got.Repack != want {
			t.Errorf("%s: got %+v", kind, got)
		}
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
		"no such file":             filepath.Join(t.TempDir(), "missing.gguf"),
		"not a complete GGUF file": cutTo(100),
		"is truncated":             cutTo(30_000),
		"does not say how":         tinyModel(t, ggml.KV{"tokenizer.ggml.model": "gpt2"}),
		// A reranker gives one number for a text. Reading a vector there would run past its end.
		"is a reranker": tinyModel(t, ggml.KV{"pooling_type": uint32(4)}),
		// Reading this as a number would end the process.
		"does not contain a language model": tinyModel(t, ggml.KV{"context_length": "long"}),
	} {
		if _, err := llama.Describe(path); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

func TestDescribeLeavesToANewerEngineWhatOursLacks(t *testing.T) {
	for needs, changes := range map[string]ggml.KV{
		`the architecture "novel"`:           {"general.architecture": "novel"},
		`the recurrent architecture "mamba"`: {"general.architecture": "mamba"},
		`the tokenizer "novel"`:              {"tokenizer.ggml.model": "novel"},
		`"new-words"`:                        {"tokenizer.ggml.model": "gpt2", "tokenizer.ggml.pre": "new-words"},
	} {
		got, err := llama.Describe(tinyModel(t, changes))
		refusal, ok := errors.AsType[*llama.UnsupportedError](err)
		if !ok || !strings.Contains(refusal.Needs, needs) || got.TrainedContext != tinymodel.Context {
			t.Errorf("got %+v and %v, want %s", got, err, needs)
		}
	}
}
