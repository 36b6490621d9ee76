package tool

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEditsOfCompleteLinesDoWhatTheReplacementsDo(t *testing.T) {
	in := &Workspace{Dir: t.TempDir()}
	text := rapid.StringOfN(rapid.SampledFrom([]rune("ab\n")), 0, 12, -1)
	rapid.Check(t, func(r *rapid.T) {
		content := text.Draw(r, "content") + "\n"
		if err := os.WriteFile(filepath.Join(in.Dir, "a"), []byte(content), 0o600); err != nil {
			r.Fatal(err)
		}
		at := slices.Sorted(slices.Values(rapid.SliceOfN(rapid.IntRange(0, len(content)), 4, 4).Draw(r, "offsets")))
		first, second := Replacement{at[0], at[1], text.Draw(r, "first")}, Replacement{at[2], at[3], text.Draw(r, "second")}
		want := content[:at[0]] + first.Text + content[at[1]:at[2]] + second.Text + content[at[3]:]

		got := content
		for _, edit := range slices.Backward(in.Edits("a", first, second)) {
			start := len(strings.Join(strings.SplitAfter(content, "\n")[:edit.Line-1], ""))
			if !strings.HasPrefix(got[start:], edit.Old) || edit.Old != "" && !strings.HasSuffix(edit.Old, "\n") {
				r.Fatalf("%+v does not replace complete lines of %q", edit, content)
			}
			got = got[:start] + edit.New + got[start+len(edit.Old):]
		}
		if got != want {
			r.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestReplacementsThatCannotBeMadeGiveNoFix(t *testing.T) {
	in := &Workspace{Dir: t.TempDir()}
	if err := os.WriteFile(filepath.Join(in.Dir, "a"), []byte("abc\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, replacements := range [][]Replacement{{{0, 2, "x"}, {1, 3, "y"}}, {{0, 9, "x"}}, {{2, 1, "x"}}, {{-1, 1, "x"}}} {
		if edits := in.Edits("a", replacements...); edits != nil {
			t.Errorf("%v gave %v", replacements, edits)
		}
	}
}
