package highlight_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/highlight"
)

func TestEachKindOfToken(t *testing.T) {
	const line = `func name() { print("text") } // note`
	// A fence names its language in place of an extension.
	for _, file := range []string{"dir/main.go", "fence.golang"} {
		tokens := highlight.Line(file, line)
		for _, want := range []highlight.Token{
			{Text: "func", Kind: highlight.Keyword},
			{Text: "name", Kind: highlight.Function},
			{Text: `"text"`, Kind: highlight.Literal},
			{Text: "// note", Kind: highlight.Comment},
		} {
			if !slices.Contains(tokens, want) {
				t.Errorf("%s: %+v is not among %+v", file, want, tokens)
			}
		}
	}
}

func TestAnUnknownLanguageOrAVeryLongLineStaysPlain(t *testing.T) {
	for file, line := range map[string]string{"a.unheard-of": "func", "a.go": strings.Repeat("func ", 300)} {
		if got := highlight.Line(file, line); !slices.Equal(got, []highlight.Token{{Text: line}}) {
			t.Errorf("%s: %d tokens", file, len(got))
		}
	}
}

// A reviewer must see the line as it is, whatever a lexer makes of it.
func FuzzTokensAddUpToTheLine(f *testing.F) {
	for _, line := range []string{"", "\tx := `open", "a\r", "a\rb", "\xff\xfe\"", "/* 你好", "\ufeff# x", "<a b='"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, file := range []string{"a.go", "a.py", "a.html", "Makefile"} {
			var joined strings.Builder
			for _, token := range highlight.Line(file, line) {
				joined.WriteString(token.Text)
			}
			if joined.String() != line {
				t.Errorf("%s: %q became %q", file, line, joined.String())
			}
		}
	})
}
