package safe_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/orangu/orangu/internal/safe"
)

var hostile = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"@team", "\n/merge", "::error::x", "##[error]", "![i](http://a.example/i)", "<img src=x>", "\x1b[2J",
	"\u009b", "\u202e", "\xff",
	"`", "```", "\\", "*", "_", "|", "www.example.com", "a@b.example", "#1", " ", "\n\n", "\r", "x", "&lt;", "[", "]",
}), 0, 8), func(parts []string) string { return strings.Join(parts, "") })

func render(t *rapid.T, markdown string) string {
	var page strings.Builder
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := parser.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestUntrustedTextStaysText(t *testing.T) {
	inert := regexp.MustCompile(`(?s)<code>[^<]*</code>|</?p>|</?pre>`)
	live := regexp.MustCompile(`<|@\w|#\d`)
	rapid.Check(t, func(t *rapid.T) {
		text := hostile.Draw(t, "text")
		line := safe.Line(text)
		if strings.ContainsFunc(line, safe.Hidden) || strings.HasPrefix(strings.TrimSpace(line), "::") ||
			strings.Contains(line, "##[") {
			t.Fatalf("Line gives %q", line)
		}
		for _, markdown := range []string{
			"x " + safe.Markdown(text), "x " + safe.MarkdownProse(text), safe.Fence("", text),
		} {
			if page := render(t, markdown); live.MatchString(inert.ReplaceAllString(page, "")) {
				t.Fatalf("%q renders as %q", markdown, page)
			}
		}
	})
}

func TestUnstyledLosesNoText(t *testing.T) {
	for line, want := range map[string]string{
		"\x1b[1;31ma\x1b(B\x1b]2;title\ab\r\n": "ab", "1%\r2%": "2%", "ok \x90 rest": "ok \x90 rest",
		"a\x1b]rest": "a\x1b]rest",
	} {
		if got := safe.Unstyled(line); got != want {
			t.Errorf("%q gives %q", line, got)
		}
	}
}
