package document

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Lists and quotes below this depth are flattened, or their indents would leave no room for the text.
const deepestNesting = 6

// The parser has no paragraph transformers, so a line that looks like a link definition is kept as text.
var markdown = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...))),
	goldmark.WithExtensions(extension.Table))

// Prose reads untrusted Markdown. Its structure is kept, while HTML, images and links become text.
func Prose(source string) []Block {
	reader := prose(source)
	blocks := reader.blocks(markdown.Parser().Parse(text.NewReader(reader)), 0)
	// Parsing can drop text, such as a table's surplus cells. If any was lost, show the source verbatim instead.
	if letters(markup.ReplaceAllString(source, "")) > lettersIn(blocks) {
		return []Block{Verbatim(source)}
	}
	return blocks
}

var (
	// unshown matches what a forge does not display in a comment: HTML comments, the tags for collapsed sections and
	// small print, and the word joiner that we insert to stop an @mention from notifying anyone.
	unshown   = regexp.MustCompile(`(?s)<!--.*?(-->|$)|</?(details|summary|sub|sup)>|\x{2060}`)
	lineBreak = regexp.MustCompile(`<br ?/?>`)
)

// Posted is [Prose] for a comment from a forge. It first removes what the forge would not display.
func Posted(source string) []Block {
	return Prose(html.UnescapeString(lineBreak.ReplaceAllString(unshown.ReplaceAllString(source, ""), " ")))
}

var (
	// markup matches the letters and digits that parsing is expected to drop: a list's numbers and a code fence's language.
	markup = regexp.MustCompile("(?m)^[-*+> \\t]*(([0-9]+[.)] +)+|(```|~~~).*)")
	// escaped matches a backslash escape at the start of a word. Inside a word, as in a Windows path, the backslash is kept.
	escaped = regexp.MustCompile(`(^|\s)\\([[:punct:]])`)
)

func isLetter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func letters(text string) (count int) {
	for _, r := range text {
		if isLetter(r) {
			count++
		}
	}
	return count
}

func lettersIn(blocks []Block) (count int) {
	var texts []Text
	for _, block := range blocks {
		switch block := block.(type) {
		case Paragraph:
			texts = append(texts, block.Text)
		case Heading:
			texts = append(texts, block.Text)
		case Code:
			texts = append(texts, block.Lines...)
		case Quote:
			count += lettersIn(block.Blocks)
		case List:
			count += lettersIn(slices.Concat(block.Items...))
		case Table:
			for _, column := range block.Columns {
				count += letters(column.Title)
			}
			texts = append(texts, slices.Concat(block.Rows...)...)
		}
	}
	return count + letters(slices.Concat(texts...).String())
}

// isCode reports whether what looks like emphasis is a product such as a*b*c, or a name such as __init__.
func (p prose) isCode(node *ast.Emphasis) (marks string, is bool) {
	word, ok := node.FirstChild().(*ast.Text)
	if !ok {
		return "", false
	}
	start := word.Segment.Start - node.Level
	marks = string(p[start:word.Segment.Start])
	if start > 0 {
		before := rune(p[start-1])
		if before < utf8.RuneSelf && isLetter(before) || before == ')' || before == ']' {
			return marks, true
		}
	}
	return marks, marks == "__" && !slices.Contains(word.Value(p), ' ')
}

// prose is the source that the nodes of a syntax tree point into.
type prose []byte

func (p prose) blocks(parent ast.Node, depth int) (blocks []Block) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		_, isList := node.(*ast.List)
		_, isItem := node.(*ast.ListItem)
		_, isQuote := node.(*ast.Blockquote)
		if (isList || isItem || isQuote) && depth >= deepestNesting {
			blocks = append(blocks, p.blocks(node, depth)...)
		} else {
			blocks = append(blocks, p.block(node, depth))
		}
	}
	return blocks
}

func (p prose) block(node ast.Node, depth int) Block {
	switch node := node.(type) {
	case *ast.Heading:
		return Heading{Text: p.inline(node, Span{}), Minor: node.Level > 1}
	case *ast.Blockquote:
		return Quote{p.blocks(node, depth+1)}
	case *ast.List:
		list := List{}
		if node.IsOrdered() {
			list.Start = max(node.Start, 1)
		}
		for item := node.FirstChild(); item != nil; item = item.NextSibling() {
			list.Items = append(list.Items, p.blocks(item, depth+1))
		}
		return list
	case *ast.FencedCodeBlock:
		code := Verbatim(string(node.Lines().Value(p)))
		code.Language = string(node.Language(p))
		return code
	case *ast.CodeBlock:
		return Verbatim(string(node.Lines().Value(p)))
	case *ast.HTMLBlock:
		source := string(node.Lines().Value(p))
		if node.HasClosure() {
			source += string(node.ClosureLine.Value(p))
		}
		return Verbatim(source)
	case *tables.Table:
		return p.table(node)
	}
	return Paragraph{p.inline(node, Span{})}
}

var alignments = map[tables.Alignment]Align{tables.AlignCenter: Centre, tables.AlignRight: Right}

// table takes the titles of its columns from the first row.
func (p prose) table(node *tables.Table) (table Table) {
	for row := node.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []Text
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, p.inline(cell, Span{}))
		}
		if row != node.FirstChild() {
			table.Rows = append(table.Rows, cells)
			continue
		}
		for i, cell := range cells {
			column := Column{Title: cell.String(), Share: 1, Align: alignments[node.Alignments[i]]}
			table.Columns = append(table.Columns, column)
		}
	}
	return table
}

// inline returns the spans of a node's children, which inherit style.
func (p prose) inline(parent ast.Node, style Span) (spans Text) {
	add := func(text string) { spans = append(spans, style.with(text)) }
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		inner := style
		switch node := node.(type) {
		case *ast.Text:
			if value := node.Value(p); style.Mono {
				add(string(value))
			} else {
				add(escaped.ReplaceAllString(string(value), "$1$2"))
			}
			if node.SoftLineBreak() || node.HardLineBreak() {
				add("\n")
			}
		case *ast.RawHTML:
			add(string(node.Segments.Value(p)))
		case *ast.AutoLink:
			add("<" + string(node.Label(p)) + ">")
		case *ast.CodeSpan:
			inner.Mono = true
		case *ast.Emphasis:
			if marks, is := p.isCode(node); is {
				spans = slices.Concat(spans, Text{style.with(marks)}, p.inline(node, style), Text{style.with(marks)})
				continue
			}
			inner.Bold = style.Bold || node.Level == 2
			inner.Italic = style.Italic || node.Level == 1
		}
		spans = append(spans, p.inline(node, inner)...)
		switch node := node.(type) {
		case *ast.Link:
			add(target(node.Destination, node.Title))
		case *ast.Image:
			add(target(node.Destination, node.Title))
		}
	}
	return spans
}

func (s Span) with(text string) Span {
	s.Text = text
	return s
}

// target returns a link's destination as plain text, because links in untrusted text are never made clickable.
func target(address, title []byte) string {
	return " (" + strings.TrimSpace(string(address)+" "+string(title)) + ")"
}
