//go:build llama

package llama

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// These tests fail when ollama's module is upgraded and a fact about it that this package states has changed.

func module(t *testing.T, field string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{."+field+"}}", "github.com/ollama/ollama").Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(out))
}

func TestABackEndMustBeOfTheModulesVersion(t *testing.T) {
	if want := module(t, "Version"); sourceVersion != want {
		t.Errorf("sourceVersion is %s, and the module %s", sourceVersion, want)
	}
}

func TestTheTokenizersAreThoseOfTheSource(t *testing.T) {
	source, err := os.ReadFile(filepath.Join(module(t, "Dir"), "llama/llama.cpp/src/llama-vocab.cpp"))
	if err != nil {
		t.Fatal(err)
	}
	for variable, listed := range map[string][]string{"tokenizer_model": tokenizers, "tokenizer_pre": splitters} {
		var known []string
		for _, match := range regexp.MustCompile(variable+`\s*== "([^"]+)"`).FindAllStringSubmatch(string(source), -1) {
			known = append(known, match[1])
		}
		slices.Sort(known)
		if known = slices.Compact(known); !slices.Equal(listed, known) {
			t.Errorf("%s can be %q", variable, known)
		}
	}
}

// The Makefile replaces ggml_thread_cpu_relax by its name, and nothing else would notice if it were renamed.
func TestThreadsWaitWhereTheBuildMakesThemYield(t *testing.T) {
	source, err := os.ReadFile(filepath.Join(module(t, "Dir"), "ml/backend/ggml/ggml/src/ggml-cpu/ggml-cpu.c"))
	if err != nil {
		t.Fatal(err)
	}
	barrier := regexp.MustCompile(`(?s)\nvoid ggml_barrier\(.*?\n}`).Find(source)
	if !strings.Contains(string(barrier), "ggml_thread_cpu_relax();") {
		t.Errorf("ggml's barrier is now %s", barrier)
	}
}

func TestABackEndThatCannotBeUsedSaysWhatToDo(t *testing.T) {
	start()
	for version, advice := range map[string]string{
		"v0.1.0\n":             "run `make install GPU=cuda` again",
		sourceVersion + "\r\n": "install the driver",
	} {
		folder := filepath.Join(t.TempDir(), "cuda")
		if err := os.Mkdir(folder, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, "version"), []byte(version), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := loadFrom(folder); err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("got %v, want %q", err, advice)
		}
	}
}
