package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
)

const (
	purge = "func purge() {\n\tcheck()\n\tfault()\n\tdone()\n}\n"
	other = "func other() {\n\twork()\n}\n"
)

// faultLines numbers the lines of a text that call fault.
func faultLines(text string) (numbers []int) {
	for i, line := range strings.Split(text, "\n") {
		if strings.Contains(line, "fault()") {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

// idsIn gives the id of a finding on each such line.
func idsIn(t tester, before, after string) (ids []string) {
	t.Helper()
	placer := source{path: "a.go", before: before, after: after}.placer(t)
	for _, line := range faultLines(after) {
		ids = append(ids, placer.Place(review.Claim{Line: line, Severity: review.Major}, byModel, review.Block).ID())
	}
	return ids
}

func TestAnIDStaysTheSameWhereverItsDefinitionMoves(t *testing.T) {
	original := idsIn(t, "", purge)
	rapid.Check(t, func(t *rapid.T) {
		around := rapid.SliceOfN(rapid.SampledFrom([]string{other, "\n", "var x = 1\n", "// A comment.\n"}), 0, 6)
		text := strings.Join(around.Draw(t, "above"), "") + purge + strings.Join(around.Draw(t, "below"), "")
		text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n", " \t\n"}).Draw(t, "ending"))
		if got := idsIn(t, "", rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(t, "mark")+text); !slices.Equal(got, original) {
			t.Errorf("got %v, want %v", got, original)
		}
	})
}

func TestAnyEditToItsDefinitionChangesAnID(t *testing.T) {
	original := idsIn(t, "", purge)
	for old, edited := range map[string]string{
		"\tcheck()\n": "", "purge": "clear", "done()": "done(true)", "\tfault()": "\t\tfault()", "}": "\tmore()\n}",
	} {
		if slices.Equal(idsIn(t, "", strings.Replace(purge, old, edited, 1)), original) {
			t.Errorf("the id has outlasted a change of %q to %q", old, edited)
		}
	}
}

func TestOutsideADefinitionAnIDRestsOnTheFiveLinesOnEachSide(t *testing.T) {
	const count, centre = 15, 7
	textWith := func(edited int, gap string) string {
		var lines []string
		for i := range count {
			lines = append(lines, fmt.Sprint("line ", i, " ", i == edited))
		}
		lines[centre] += " fault()"
		return strings.Join(lines, "\n"+gap) + "\n"
	}
	original := idsIn(t, "", textWith(-1, ""))
	for edited := range count {
		isNear := edited >= centre-5 && edited <= centre+5
		if isSame := slices.Equal(idsIn(t, "", textWith(edited, "")), original); isSame == isNear {
			t.Errorf("after an edit %d lines away, the id is the same: %t", edited-centre, isSame)
		}
	}
	if !slices.Equal(idsIn(t, "", textWith(-1, "\n")), original) {
		t.Error("blank lines have changed the id")
	}
}

func TestACopyNeverTakesTheIDOfTheCodeThatWasThere(t *testing.T) {
	kept := other + "var a = 1\nvar b = 2\n"
	original := idsIn(t, "", purge)[0]
	if got := idsIn(t, kept+purge, purge+kept+purge); got[0] == original || got[1] != original {
		t.Errorf("with a copy above: %v, and the original was %s", got, original)
	}
	if got := idsIn(t, purge+kept, purge+kept+purge); got[0] != original || got[1] == original {
		t.Errorf("with a copy below: %v, and the original was %s", got, original)
	}
}
