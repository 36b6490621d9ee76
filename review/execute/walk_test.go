package execute_test

import (
	"slices"
	"testing"

	"github.com/orangu/orangu/review/execute"
)

func TestFoldersAboveEndAtTheTop(t *testing.T) {
	for file, want := range map[string][]string{"a/b/c.go": {"a/b", "a", "."}, "c.go": {"."}, ".": nil, "/a/c.go": {"/a", "/"}} {
		if got := execute.FoldersAbove(file); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestReachableEndsOnACycle(t *testing.T) {
	importers := map[string][]string{"a": {"b", "c"}, "b": {"a", "d"}, "e": {"a"}}
	got := execute.Reachable(func(node string) []string { return importers[node] }, "a", "a")
	if want := []string{"a", "b", "c", "d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
