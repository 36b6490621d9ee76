package llama_test

import (
	"strings"
	"testing"

	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/llama/kernels"
)

func TestTheEnvironmentChoosesOnlyASetThatCanRun(t *testing.T) {
	supported := kernels.Supported()
	best := supported[len(supported)-1]
	wanted := map[string]kernels.Set{"": best, "unknown": best}
	for _, set := range supported {
		if set != kernels.None {
			wanted[strings.ToLower(string(set))] = set
		}
	}
	for name, want := range wanted {
		t.Setenv("ORANGU_KERNELS", name)
		if got := llama.Kernels(); got != want {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
}
