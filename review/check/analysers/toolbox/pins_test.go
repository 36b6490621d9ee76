package toolbox_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/check/analysers/toolbox"
	"github.com/orangu/orangu/review/check/analysers/toolbox/toolboxtest"
)

func TestEachRealToolRunsByItselfAtItsPinnedVersion(t *testing.T) {
	for _, pinned := range toolbox.All() {
		t.Run(pinned.Name, func(t *testing.T) {
			t.Parallel()
			program, err := toolboxtest.Box(t).Program(t.Context(), pinned)
			if err != nil {
				t.Fatal(err)
			}
			command := exec.CommandContext(t.Context(), program, "--version")
			command.Env = []string{} // no Node or Python can be found
			if said, err := command.CombinedOutput(); err != nil || !strings.Contains(string(said), pinned.Version) {
				t.Errorf("it says %q, %v", said, err)
			}
		})
	}
}

func BenchmarkCheckingAStoredTool(b *testing.B) {
	box := toolboxtest.Box(b)
	for _, pinned := range toolbox.All() {
		if err := box.Pull(b.Context(), pinned); err != nil {
			b.Fatal(err)
		}
		b.Run(pinned.Name, func(b *testing.B) {
			for b.Loop() {
				if !box.Has(pinned) {
					b.Fatal("the tool is gone")
				}
			}
		})
	}
}
