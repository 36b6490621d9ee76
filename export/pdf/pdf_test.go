package pdf

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pdfcpu/pdfcpu/pkg/api"
	"golang.org/x/image/font/gofont/goitalic"
	"pgregory.net/rapid"

	"github.com/orangu/orangu/export/document"
)

func embeddedFaces(t *testing.T) *typefaces {
	t.Helper()
	faces, err := newTypefaces()
	if err != nil {
		t.Fatal(err)
	}
	return faces
}

func wordsOn(p *page) []string {
	var words []string
	for _, r := range p.runs {
		words = append(words, strings.Fields(r.text)...)
	}
	return words
}

func TestWrapKeepsEveryCharacterWithinTheWidth(t *testing.T) {
	faces := embeddedFaces(t)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("iiWW /\n"))).Draw(t, "text")
		width := rapid.Float64Range(0, 30).Draw(t, "width")
		breaks := rapid.SampledFrom([]breaking{anywhere, atWords}).Draw(t, "breaks")
		var joined strings.Builder
		for _, line := range wrap(faces.shape(document.Plain(text), bodySize), width, breaks) {
			joined.WriteString(textOf(line))
			seen := line[:len(strings.TrimRight(textOf(line), " "))]
			if len(seen) > 1 && widthOf(seen) > width {
				t.Fatalf("%q is %.1f mm wide", textOf(line), widthOf(seen))
			}
		}
		if want := strings.ReplaceAll(text, "\n", ""); joined.String() != want {
			t.Fatalf("got %q, want %q", joined.String(), want)
		}
	})
}

func TestACharacterThatCannotBeShownIsSpeltOut(t *testing.T) {
	got := textOf(embeddedFaces(t).shape(document.Plain("Ωя世✨👍🏽\u202e\x1b a\u200db"), bodySize))
	if want := "Ωя[U+4E16]:sparkles::thumbs_up_sign:[U+202E][U+001B] a[U+200D]b"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestABlockTallerThanAPageRunsOn(t *testing.T) {
	var words []string
	for i := range 150 {
		words = append(words, fmt.Sprint("word", i))
	}
	lines := strings.Join(words, "\n")
	paragraph := document.Paragraph{Text: document.Plain(lines)}
	for name, block := range map[string]document.Block{
		"paragraph": paragraph,
		"code":      document.Verbatim(lines),
		"quote":     document.Quote{Blocks: []document.Block{paragraph}},
		"item":      document.List{Items: [][]document.Block{{paragraph}}},
		"cell": document.Table{
			Columns: []document.Column{{Share: 1}},
			Rows:    [][]document.Text{document.Row(lines)},
		},
	} {
		pages, _ := layOut(&document.Document{Front: []document.Block{block}}, embeddedFaces(t))
		var placed []string
		for _, p := range pages {
			for _, r := range p.runs {
				if strings.HasPrefix(r.text, "word") && r.baseline > contentTop && r.baseline < contentBottom {
					placed = append(placed, r.text)
				}
			}
		}
		if !slices.Equal(placed, words) {
			t.Errorf("%s: %d of %d lines lie between the bands, in order", name, len(placed), len(words))
		}
	}
}

func TestATableRepeatsItsTitlesAndSplitsIfWide(t *testing.T) {
	long := document.Table{
		Columns: []document.Column{{Title: "Name", Share: 1}},
		Rows:    slices.Repeat([][]document.Text{document.Row("cell")}, 100),
	}
	pages, _ := layOut(&document.Document{Front: []document.Block{long}}, embeddedFaces(t))
	if len(pages) < 2 {
		t.Fatal("the table fits one page")
	}
	for i, p := range pages {
		if wordsOn(p)[0] != "Name" {
			t.Errorf("page %d starts with %q", i+1, wordsOn(p)[0])
		}
	}

	cells := strings.Fields("a b c d e f g h i j k l")
	wide := document.Table{
		Columns: slices.Repeat([]document.Column{{Share: 1}}, len(cells)),
		Rows:    [][]document.Text{document.Row(cells...)},
	}
	pages, _ = layOut(&document.Document{Front: []document.Block{wide}}, embeddedFaces(t))
	runs := pages[0].runs
	if last := runs[len(cells)-1]; last.text != "l" || last.baseline <= runs[0].baseline {
		t.Errorf("the last cell is not below the first: %+v", last)
	}
}

func TestATitleIsNeverBrokenWithinAWord(t *testing.T) {
	table := document.Table{Columns: []document.Column{{Title: "File", Share: 50}, {Title: "Performance", Share: 1}}}
	pages, _ := layOut(&document.Document{Front: []document.Block{table}}, embeddedFaces(t))
	if words := wordsOn(pages[0]); !slices.Contains(words, "Performance") {
		t.Errorf("got %q", words)
	}
}

func TestAShortGroupStaysOnOnePage(t *testing.T) {
	group := document.Group{Blocks: []document.Block{document.Notice("first"), document.Verbatim(strings.Repeat("\n", 12) + "last")}}
	pages, _ := layOut(&document.Document{Front: slices.Repeat([]document.Block{group}, 30)}, embeddedFaces(t))
	for i, p := range pages {
		if words := strings.Join(wordsOn(p), " "); strings.Count(words, "first") != strings.Count(words, "last") {
			t.Errorf("page %d has %s", i+1, words)
		}
	}
}

func TestOnlyWebAddressesBecomeLinks(t *testing.T) {
	var text document.Text
	for _, address := range []string{"https://example.com/a(b)", "javascript:x", "file:///notes.txt"} {
		text = append(text, document.Span{Text: "link", Link: address})
	}
	pages, _ := layOut(&document.Document{Front: []document.Block{document.Paragraph{Text: text}}}, embeddedFaces(t))
	if links := pages[0].links; len(links) != 1 || links[0].address != "https://example.com/a%28b%29" {
		t.Errorf("got %+v", links)
	}
}

func TestBookmarksFollowTheSections(t *testing.T) {
	body := []document.Block{document.Verbatim(strings.Repeat("text\n", 55))}
	var out bytes.Buffer
	err := Printer{}.Print(&out, &document.Document{Title: "Title", Sections: []document.Section{
		{Title: "Year"},
		{Title: "March", Nested: true, Blocks: body},
		{Title: "April", Nested: true, Blocks: body},
		{Title: "End", Blocks: body},
	}})
	if err != nil {
		t.Fatal(err)
	}
	settings, err := api.LoadConfiguration(api.ConfigurationOptions{Mode: api.ConfigurationModeStateless})
	if err != nil {
		t.Fatal(err)
	}
	marks, err := api.Bookmarks(t.Context(), bytes.NewReader(out.Bytes()), settings)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, mark := range marks {
		got = append(got, fmt.Sprint(mark.Title, " ", mark.PageFrom))
		for _, child := range mark.Kids {
			got = append(got, fmt.Sprint("> ", child.Title, " ", child.PageFrom))
		}
	}
	if want := []string{"Year 1", "> March 1", "> April 2", "End 3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFontFileMustBeAFont(t *testing.T) {
	dir := t.TempDir()
	files := map[string][]byte{"good.ttf": goitalic.TTF, "text.ttf": []byte("no font"), "empty.ttf": {}}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	printWith := func(name string) error {
		return Printer{FontFile: filepath.Join(dir, name)}.Print(io.Discard, &document.Document{Title: "Title"})
	}
	if err := printWith("good.ttf"); err != nil {
		t.Error(err)
	}
	for _, name := range []string{"text.ttf", "empty.ttf", "missing.ttf"} {
		if err := printWith(name); err == nil || !strings.Contains(err.Error(), "pdf_font") {
			t.Errorf("%s gives %v, which does not name the setting", name, err)
		}
	}
}
