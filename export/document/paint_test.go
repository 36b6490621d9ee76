package document

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/testkit/golden"
)

func everyBlock(text string) []Block {
	paragraph := Paragraph{Plain(text)}
	return []Block{
		paragraph,
		Head(text),
		Banner{Text: text},
		List{Start: 9, Items: [][]Block{{paragraph, List{Items: [][]Block{{paragraph}}}}, {paragraph}}},
		Quote{[]Block{paragraph, paragraph}},
		Table{Columns: []Column{{Title: text}, {Title: "State"}}, Rows: [][]Text{{Plain(text), {{Icon: Tick}}}}},
		Bars{Labels: []string{text}, Values: []int{7}},
		Heatmap{First: time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC), Levels: []int{0, 1, 2, 3, 4, 0, 1}},
		Verbatim("\t" + text),
	}
}

func TestGoldenBlocks(t *testing.T) {
	blocks := everyBlock("words")
	pages := &Document{Title: "Title", Footer: "orangu", Sections: []Section{{Title: "Section", Blocks: blocks}}}
	golden.Check(t, "blocks.md", pages.Markdown)
	golden.Check(t, "blocks.txt", func(w io.Writer) error { return WriteText(w, blocks) })
}

func TestEveryBlockKeepsItsTextInert(t *testing.T) {
	for _, block := range everyBlock("::error::\x1b[2J\n::stop::<img>") {
		text := golden.Written(t, func(w io.Writer) error { return WriteText(w, []Block{block}) })
		for line := range strings.SplitSeq(text, "\n") {
			if strings.ContainsFunc(line, safe.Hidden) || strings.HasPrefix(strings.TrimSpace(line), "::") {
				t.Errorf("%T gives the live line %q", block, line)
			}
		}
		markdown := blockMarkdown(block)
		_, fenced := block.(Code)
		if strings.Contains(markdown, "\x1b") || !fenced && strings.Contains(markdown, "<img") {
			t.Errorf("%T gives the live Markdown %q", block, markdown)
		}
	}
}

func TestWebLink(t *testing.T) {
	for address, want := range map[string]string{
		"https://example.com/a?b=(c)|d": "https://example.com/a?b=%28c%29%7Cd",
		"javascript:alert(1)":           "",
		"file://host/notes.txt":         "",
		"https:relative":                "",
	} {
		if got := WebLink(address); got != want {
			t.Errorf("%q gives %q, want %q", address, got, want)
		}
	}
}
