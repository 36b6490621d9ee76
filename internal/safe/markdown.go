package safe

import (
	"regexp"
	"strings"
)

// A word joiner is invisible, and stops a forge from recognising a mention, a reference or a link in the text around
// it. Escaping with a backslash does not.
const joiner = "\u2060"

var (
	markdownSyntax = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
		"<", "&lt;", ">", "&gt;", "&", "&amp;",
		"@", "@"+joiner, "#", `\#`+joiner, "://", ":"+joiner+"//",
	)
	bareLink      = regexp.MustCompile(`(?i)www\.|![0-9]`)
	underscoreRun = regexp.MustCompile(`[\pL\pN]?_+[\pL\pN]?`)
	withinWord    = regexp.MustCompile(`^[\pL\pN]_+[\pL\pN]$`)
	codeSpan      = regexp.MustCompile("`[^`]+`")
	backtickRun   = regexp.MustCompile("`+")
)

// Markdown escapes text so that it displays literally, on one line, with no formatting, links or mentions.
func Markdown(text string) string {
	text = markdownSyntax.Replace(Visible(text))
	text = bareLink.ReplaceAllStringFunc(text, func(match string) string { return match[:1] + joiner + match[1:] })
	text = underscoreRun.ReplaceAllStringFunc(text, func(match string) string {
		if withinWord.MatchString(match) {
			return match // inside a word, an underscore is not emphasis
		}
		return strings.ReplaceAll(match, "_", `\_`)
	})
	if strings.HasPrefix(text, "/") || strings.HasPrefix(text, "::") {
		return `\` + text // a GitLab quick action or a runner's command
	}
	return text
}

// MarkdownProse is like Markdown, for a model's sentences. It joins them into one line and keeps their `code spans`, inside
// which a forge interprets nothing. Do not use it in a table cell, because "|" ends the cell even inside a code span.
func MarkdownProse(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	var out strings.Builder
	end := 0
	for _, span := range codeSpan.FindAllStringIndex(text, -1) {
		// Next to another backtick, the span's backticks would pair up differently, so it is escaped as ordinary text.
		if strings.HasSuffix(text[:span[0]], "`") || strings.HasPrefix(text[span[1]:], "`") {
			continue
		}
		out.WriteString(Markdown(text[end:span[0]]))
		out.WriteString(Line(text[span[0]:span[1]]))
		end = span[1]
	}
	return out.String() + Markdown(text[end:])
}

// Fence puts code in a fenced block that nothing in the code can close.
func Fence(info, code string) string {
	longest := 2
	for _, run := range backtickRun.FindAllString(code, -1) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	lines := strings.Split(strings.TrimSuffix(code, "\n"), "\n")
	for i, line := range lines {
		lines[i] = Visible(strings.TrimSuffix(line, "\r"))
	}
	return fence + info + "\n" + strings.Join(lines, "\n") + "\n" + fence + "\n"
}
