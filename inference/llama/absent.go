//go:build !llama

package llama

import "github.com/ollama/ollama/fs/ggml"

// Built reports whether this program includes the engine.
const Built = false

// Load returns ErrNotBuilt.
func Load(string, Options) (Model, error) { return nil, ErrNotBuilt }

// Describe returns ErrNotBuilt.
func Describe(string) (Description, error) { return Description{}, ErrNotBuilt }

// Encode returns ErrNotBuilt.
func Encode([]byte, ggml.TensorType, []float32, int) ([]byte, error) { return nil, ErrNotBuilt }

// HasBackEnd returns false, since this build has no engine.
func HasBackEnd() bool { return false }

// GPUs returns ErrNotBuilt.
func GPUs() ([]GPU, error) { return nil, ErrNotBuilt }
