package tui

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review/change"
)

// editedFile has 100 lines, of which the 30th and the 70th are edited.
func editedFile(t *testing.T) *reviewScreen {
	t.Helper()
	var lines strings.Builder
	for line := 1; line <= 100; line++ {
		fmt.Fprintf(&lines, "total = add(total, step%d)\n", line)
	}
	edits := strings.NewReplacer("step30)", "other30)", "step70)", "step70) // "+strings.Repeat("long ", 30)+"end")
	s := openReviewOf(t, gittest.Files{"a.go": lines.String()}, gittest.Files{"a.go": edits.Replace(lines.String()), "b.go": "x\n"})
	s.readNow()
	return s
}

func TestMovingThroughADiff(t *testing.T) {
	playSteps(t, editedFile(t), "", []keyStep{
		{"", "⋯ 26 lines"},
		{"c", "These lines are folded"},
		{"]", "›    - total = add(total, step30)"},
		{"]", "›    - total = add(total, step70)"},
		{"", "↪ long"},
		{"]", "There are no more changes in that direction."},
		{"[ g z", "⋯ 16 lines"},
		{"f S T E P 5 0 enter", "This file has no STEP50."},
		{"f s t e p 5 enter", "›  5   total = add(total, step5)"},
		{"n", "› 50   total"},
		{"N N", "› 59   total"},
		{"c h i enter g }", "›      ◆ Overall: hi"},
		{"Z G", "›100   total"},
		{"Z", "⋯ 27 lines"},
		{"w", "long…│"},
	})
}

func TestTheNextFindingMayBeInAnotherFile(t *testing.T) {
	playSteps(t, editedFile(t), "", []keyStep{
		{"j c h i enter k }", "2/2  b.go"},
		{"}", "There are no more findings in that direction."},
	})
}

func TestTheListCountsLinesAndRemarks(t *testing.T) {
	s := editedFile(t)
	_, counting := s.Update(tea.WindowSizeMsg{Width: 100, Height: 24})
	s.Update(counting())
	sendKeys(s, "]", "c", "x", "enter")
	if got := strings.Join(strings.Fields(drawn(s)), " "); !strings.Contains(got, "a.go ◆1 +2 -2") || !strings.Contains(got, "b.go +1") {
		t.Error(drawn(s))
	}
}

func TestEditedLinesAreTintedAndTheirWordsMarked(t *testing.T) {
	s := editedFile(t)
	s.Update(tea.WindowSizeMsg{Width: 100, Height: 24})
	screen := s.View().Content
	for op, word := range map[change.Op]string{change.Remove: "step30", change.Add: "other30"} {
		tint := s.Theme.tintOf(op)
		if !strings.Contains(screen, tint.words+tint.text+strong(word)) || !strings.Contains(screen, " "+tint.line) {
			t.Errorf("%s is not marked in %q", word, screen)
		}
	}
	if strings.Contains(screen, strong("total")) {
		t.Error("a word that is the same is marked")
	}
}

func TestWrappingLosesNothing(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "word ", "世", "👩‍💻", "e\u0301", "\t", "\x1b"}), 1, 80)
	rapid.Check(t, func(t *rapid.T) {
		line := strings.Join(pieces.Draw(t, "line"), "")
		var v diffView
		v.layExcerpt("a.txt", 1, []string{line}, nil, rapid.IntRange(10, 60).Draw(t, "width"))
		var joined strings.Builder
		for _, row := range v.rows {
			part := row.text[row.start:row.end]
			joined.WriteString(part)
			if ansi.StringWidth(part) > v.codeWidth() {
				t.Fatalf("%q is too wide", part)
			}
		}
		if joined.String() != visible(line) {
			t.Fatalf("got %q", joined.String())
		}
	})
}
