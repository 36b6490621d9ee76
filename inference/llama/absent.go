//go:build !llama

package llama

// Built reports whether this program holds the engine.
const Built = false

// Load returns ErrNotBuilt.
func Load(string, Options) (Model, error) { return nil, ErrNotBuilt }

// Describe returns ErrNotBuilt.
func Describe(string) (Description, error) { return Description{}, ErrNotBuilt }

// Quantize returns ErrNotBuilt.
func Quantize(string, string, Quantization, int) error { return ErrNotBuilt }
