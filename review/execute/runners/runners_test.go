package runners_test

import (
	"slices"
	"testing"

	"github.com/orangu/orangu/review/execute/runners"
)

func TestEachRunnerServesItsOwnLanguageAlone(t *testing.T) {
	for _, runner := range runners.All() {
		if runner.Serves == nil {
			t.Fatalf("%s does not say which files it serves, so no finding could be reproduced with it", runner.Name)
		}
		served := slices.DeleteFunc([]string{"a.go", "a.py", "a.ts", "a.rs", "A.java", "a.md"}, func(file string) bool { return !runner.Serves(file) })
		if len(served) != 1 {
			t.Errorf("%s serves %q", runner.Name, served)
		}
	}
}
