package desk_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/desk"
)

func fixerOf(text string) *desk.Fixer {
	lines := slices.Collect(strings.Lines(strings.TrimPrefix(text, "\uFEFF")))
	return desk.NewFixer(review.File{Digest: change.DigestOf(lines)}, text)
}

func replacing(line, endLine int, text string) review.Finding {
	return review.Finding{Claim: review.Claim{Line: line, EndLine: endLine, Replacement: text}}
}

func editing(edits ...review.Edit) review.Finding { return review.Finding{Fix: edits} }

func applyFix(fixer *desk.Fixer, finding review.Finding, text string) (string, error) {
	patch, err := fixer.Fit(finding, text)
	if err != nil {
		return text, err
	}
	fixer.Record(patch)
	return patch.Text, nil
}

// The file has only two different lines, so a fix cannot find its place by its text.
func TestFixesApplyInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var reviewed, want []string
		var findings []review.Finding
		for part := range rapid.IntRange(1, 8).Draw(t, "parts") {
			old := rapid.SliceOfN(rapid.SampledFrom([]string{"x", "}"}), 1, 3).Draw(t, "old")
			added := []string{fmt.Sprint("new ", part)}
			forms := [][]string{old, nil, added, slices.Concat(added, old), slices.Concat(old, added), slices.Concat(added, old, added)}
			updated := rapid.SampledFrom(forms).Draw(t, "new")
			line := len(reviewed) + 1
			switch {
			case updated == nil:
				findings = append(findings, editing(review.Edit{Line: line, Old: strings.Join(old, "\n") + "\n"}))
			case !slices.Equal(updated, old):
				findings = append(findings, replacing(line, line+len(old)-1, strings.Join(updated, "\n")))
			}
			reviewed, want = append(reviewed, old...), append(want, updated...)
		}
		mark := rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(t, "mark")
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		last := rapid.SampledFrom([]string{"", ending}).Draw(t, "last")
		// Two lines stay, since a file with no line ending left does not show which kind it uses.
		file := func(lines []string) string { return mark + strings.Join(append(lines, "a", "b"), ending) + last }
		text := file(reviewed)
		fixer := fixerOf(text)
		for _, finding := range rapid.Permutation(findings).Draw(t, "order") {
			var err error
			if text, err = applyFix(fixer, finding, text); err != nil {
				t.Fatalf("line %d: %v", finding.Line, err)
			}
		}
		if text != file(want) {
			t.Fatalf("got %q, want %q", text, file(want))
		}
	})
}

func TestFixesAfterOtherChanges(t *testing.T) {
	const abc = "a\nb\nc\n"
	capitalB, guardB := replacing(2, 2, "B"), replacing(2, 2, "guard\nb")
	dropB := editing(review.Edit{Line: 2, Old: "b\n"})
	withImport := func(line int, old string) review.Finding {
		return editing(review.Edit{Line: line, Old: old, New: strings.ToUpper(old)}, review.Edit{Line: 1, New: "import\n"})
	}
	for name, test := range map[string]struct {
		reviewed string
		earlier  []review.Finding
		// edited, if set, is what an editor then saves.
		edited  string
		finding review.Finding
		want    string
		refusal error
	}{
		"lines added above":      {reviewed: abc, edited: "1\n2\n" + abc, finding: capitalB, want: "1\n2\na\nB\nc\n"},
		"neighbours edited":      {reviewed: abc, edited: "1\nb\n3\n", finding: capitalB, want: "1\nB\n3\n"},
		"saved with CRLF":        {reviewed: abc, edited: "a\r\nb\r\nc\r\n", finding: guardB, want: "a\r\nguard\r\nb\r\nc\r\n"},
		"own line edited":        {reviewed: abc, edited: "a\nb2\nc\n", finding: capitalB, refusal: desk.ErrLinesEdited},
		"own lines split":        {reviewed: abc, edited: "a\nb\n1\nc\n", finding: replacing(2, 3, "B"), refusal: desk.ErrLinesEdited},
		"file emptied":           {reviewed: abc, edited: "\n", finding: capitalB, refusal: desk.ErrLinesEdited},
		"edited, with a copy":    {reviewed: "a\nb\nc\nb\n", edited: "a\n2\nc\nb\n", finding: capitalB, refusal: desk.ErrLinesEdited},
		"edited, beside a copy":  {reviewed: "a\nb\nb\nc\n", edited: "1\n2\nb\n4\n", finding: capitalB, refusal: desk.ErrLinesEdited},
		"the copy beside edited": {reviewed: "a\nb\nb\nc\n", edited: "1\nb\n3\n4\n", finding: replacing(3, 3, "B"), refusal: desk.ErrLinesEdited},
		"overlap":                {reviewed: abc, earlier: []review.Finding{replacing(1, 2, "A")}, finding: capitalB, refusal: desk.ErrFixOverlaps},
		"insertion within":       {reviewed: abc, earlier: []review.Finding{guardB}, finding: replacing(1, 2, "A"), refusal: desk.ErrFixOverlaps},
		"twice":                  {reviewed: abc, earlier: []review.Finding{guardB}, finding: guardB, refusal: desk.ErrFixApplied},
		"twice, after an edit":   {reviewed: abc, earlier: []review.Finding{guardB}, edited: "1\nguard\nb\nc\n", finding: guardB, refusal: desk.ErrFixApplied},
		"undone":                 {reviewed: abc, earlier: []review.Finding{capitalB}, edited: abc, finding: capitalB, want: "a\nB\nc\n"},
		"removal undone":         {reviewed: abc, earlier: []review.Finding{dropB}, edited: abc, finding: dropB, want: "a\nc\n"},
		"a fix, then an edit":    {reviewed: abc, earlier: []review.Finding{guardB}, edited: "0\na\nguard\nb\nc\n", finding: replacing(3, 3, "C"), want: "0\na\nguard\nb\nC\n"},
		"a shared import":        {reviewed: abc, earlier: []review.Finding{withImport(3, "c\n")}, finding: withImport(1, "a\n"), want: "import\nA\nb\nC\n"},
		"insertion, line edited": {reviewed: abc, edited: "a\n2\nc\n", finding: editing(review.Edit{Line: 2, New: "+\n"}), want: "a\n+\n2\nc\n"},
		"last line replaced":     {reviewed: "\uFEFFa\r\nb", finding: replacing(1, 2, "A\nB\nC\n"), want: "\uFEFFA\r\nB\r\nC"},
		"last line removed":      {reviewed: "a\r\nb", finding: editing(review.Edit{Line: 2, Old: "b"}), want: "a"},
		"added after the last":   {reviewed: "a\nb", finding: editing(review.Edit{Line: 3, New: "c\n"}), want: "a\nb\nc"},
		"mixed endings":          {reviewed: "a\r\nb\nc\n", finding: replacing(1, 2, "a\nB"), want: "a\r\nB\nc\n"},
		"beyond the file":        {reviewed: abc, finding: replacing(3, 4, "C"), refusal: review.ErrStaleFix},
		"on no line":             {reviewed: abc, finding: replacing(0, 0, "C"), refusal: review.ErrStaleFix},
		"several edits, with a mark and CRLF": {
			reviewed: "\uFEFFa\r\nb\r\nc\r\nd\r\n", want: "\uFEFFx\r\ny\r\nb\r\nz\r\nc\r\n",
			finding: editing(review.Edit{Line: 4, Old: "d\r\n"}, review.Edit{Line: 1, Old: "\uFEFFa\r\n", New: "\uFEFFx\r\ny\n"}, review.Edit{Line: 3, New: "z\r\n"}),
		},
		"edits that overlap": {
			reviewed: abc, finding: editing(review.Edit{Line: 1, Old: abc}, review.Edit{Line: 2, Old: "b\n"}), refusal: review.ErrStaleFix,
		},
		"for other lines": {reviewed: abc, finding: editing(review.Edit{Line: 1, Old: "b\n"}), refusal: review.ErrStaleFix},
	} {
		t.Run(name, func(t *testing.T) {
			fixer, text := fixerOf(test.reviewed), test.reviewed
			var err error
			for _, finding := range test.earlier {
				if text, err = applyFix(fixer, finding, text); err != nil {
					t.Fatal(err)
				}
			}
			if test.edited != "" {
				text = test.edited
			}
			patch, err := fixer.Fit(test.finding, text)
			if patch.Text != test.want || !errors.Is(err, test.refusal) {
				t.Errorf("got %q, %v; want %q, %v", patch.Text, err, test.want, test.refusal)
			}
		})
	}
}

func TestAFixerNeedsTheReviewedText(t *testing.T) {
	if desk.NewFixer(review.File{Digest: change.DigestOf([]string{"a"})}, "b\n") != nil {
		t.Error("another text was taken for the reviewed one")
	}
}
