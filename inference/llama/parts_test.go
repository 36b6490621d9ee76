package llama_test

import (
	"slices"
	"testing"

	"github.com/orangu/orangu/inference/llama"
)

func TestAnyPartNamesAllOfItsModel(t *testing.T) {
	for path, want := range map[string][]string{
		"d/m-Q4_0.gguf":                {"d/m-Q4_0.gguf"},
		"d/m-Q4_0-00001-of-00001.gguf": {"d/m-Q4_0-00001-of-00001.gguf"},
		"d/m-Q4_0-00002-of-00002.gguf": {"d/m-Q4_0-00001-of-00002.gguf", "d/m-Q4_0-00002-of-00002.gguf"},
	} {
		if got, stem := llama.Parts(path), llama.Stem(path); !slices.Equal(got, want) || stem != "d/m-Q4_0" {
			t.Errorf("%s has the parts %q and the stem %q", path, got, stem)
		}
	}
}
