package change

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"pgregory.net/rapid"
)

func TestUnifiedHunks(t *testing.T) {
	for _, test := range []struct{ name, before, after, want string }{
		{"no change", "a\n", "a\n", ""},
		{"a new file", "", "a\nb\n", "@@ -0,0 +1,2 @@\n+a\n+b\n"},
		{"a deleted file", "a\n", "", "@@ -1 +0,0 @@\n-a\n"},
		{"a line ending", "a\r\n", "a\n", "@@ -1 +1 @@\n-a\r\n+a\n"},
		{"no last newline", "a\n", "a", "@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n"},
		{
			"contexts that touch", "a\n1\n2\n3\n4\n5\n6\nb\n", "1\n2\n3\n4\n5\n6\n",
			"@@ -1,8 +1,6 @@\n-a\n 1\n 2\n 3\n 4\n 5\n 6\n-b\n",
		},
		{
			"contexts that do not", "a\n1\n2\n3\n4\n5\n6\n7\nb\n", "1\n2\n3\n4\n5\n6\n7\n",
			"@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n@@ -6,4 +5,3 @@\n 5\n 6\n 7\n-b\n",
		},
	} {
		if got := Unified(test.before, test.after); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

// The patch is read and applied by a library that we did not write.
func TestAUnifiedDiffTurnsOneTextIntoTheOther(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "\n", "c\r\n", "d", "1\n2\n3\n4\n"}), 0, 30)
	rapid.Check(t, func(t *rapid.T) {
		before, after := strings.Join(pieces.Draw(t, "before"), ""), strings.Join(pieces.Draw(t, "after"), "")
		patch := "diff --git a/f b/f\n--- a/f\n+++ b/f\n" + Unified(before, after)
		files, _, err := gitdiff.Parse(strings.NewReader(patch))
		if err != nil {
			t.Fatalf("%v in\n%s", err, patch)
		}
		var patched bytes.Buffer
		err = gitdiff.Apply(&patched, strings.NewReader(before), files[0])
		if err != nil || patched.String() != after {
			t.Fatalf("got %q and %v from\n%s", &patched, err, patch)
		}
	})
}

func TestOnlyWhatIsTooRepetitiveForTheLimitIsAlignedCoarsely(t *testing.T) {
	const repeats = 1000
	same := strings.Repeat("x\n", repeats)
	before, after := "top\na\n"+same+"b\nend\n", "top\nc\n"+same+"d\nend\n"
	if _, coarse := alignRepetitive(before, after, time.Second); coarse {
		t.Error("a limit that is long enough gives a coarse diff")
	}
	if _, coarse := alignRepetitive(same+"a\n"+same, same+"b\n"+same, time.Millisecond); coarse {
		t.Error("the common start and end count towards the cost")
	}
	want := slices.Concat(
		[]Op{Keep}, slices.Repeat([]Op{Remove}, repeats+2), slices.Repeat([]Op{Add}, repeats+2), []Op{Keep},
	)
	if got := align(before, after, time.Millisecond); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
