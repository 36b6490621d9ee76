package secrets

// This file finds text embedded in another file: a multi-line string, a here document or a YAML block. An unquoted word
// may be a value there, although it would be an identifier or a command in the surrounding file.

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// codeToken matches the opening of a string that may span lines, as its first group. It also matches the comments
	// and the ordinary strings, so that a quote within them opens nothing.
	codeToken = compileOnce(`("""|'''|\x60|\br#"|\bR"\(|@"|<<[<~-]?["']?[A-Z]+["']?)` +
		`|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(?://|#).*|/\*(?s:.*?)(?:\*/|\z)|\\.`)
	// closings maps a string's opening delimiter to its closing one, where the two differ.
	closings = map[string]string{`r#"`: `"#`, `R"(`: `)"`, `@"`: `"`}

	hereDocument = regexp.MustCompile(`<<-? ?["']?(\w+)`)
	fileName     = regexp.MustCompile(`[\w.-]+`)
)

// isEmbedded reports whether a name is inside embedded text.
func (d *document) isEmbedded(name Span) bool { return name.Overlaps(d.embedded()) }

// findEmbedded returns the spans of embedded text, in order.
func (d *document) findEmbedded() []Span {
	switch {
	case d.path == "":
		// A text with no path may be fragments of files, where we cannot tell whether a quote opens a string or closes one.
		return nil
	case d.syntax == code:
		return d.longStrings()
	case d.syntax == script:
		return d.settingsBlocks()
	}
	return nil
}

// longStrings returns the content of each string that may span lines.
func (d *document) longStrings() []Span {
	var contents []Span
	// Each unclosed string costs a search to the end of the text, so stop after a few.
	const mostUnclosed = 10
	for at, unclosed := 0, 0; unclosed < mostUnclosed; {
		groups := codeToken().FindStringSubmatchIndex(d.text[at:])
		if groups == nil {
			break
		}
		token := d.text[at+groups[0] : at+groups[1]]
		at += groups[1]
		if groups[2] < 0 {
			continue
		}
		closing := closingOf(token)
		length := strings.Index(d.text[at:], closing)
		if length < 0 {
			unclosed++
			continue
		}
		contents = append(contents, Span{Start: at, End: at + length})
		at += length + len(closing)
	}
	return contents
}

func closingOf(opening string) string {
	if closing, differs := closings[opening]; differs {
		return closing
	}
	if strings.HasPrefix(opening, "<<") {
		return strings.Trim(opening, `<~-"'`)
	}
	return opening
}

// settingsBlocks returns the YAML blocks and here documents whose first line names a settings file, as `redis.conf: |`
// does. Other blocks are left out, since they may contain commands.
func (d *document) settingsBlocks() []Span {
	var blocks []Span
	for i := 0; i < len(d.lines); {
		end := i + 1
		line := d.at(d.lines[i])
		if e, isEntry := d.entryAt(i); isEntry && blockIndicator.MatchString(d.at(e.value)) {
			if e.key == "content" || namesSettings(e.key) {
				end = d.blockEnd(i, e.indent)
			}
		} else if groups := hereDocument.FindStringSubmatch(line); groups != nil && namesSettings(line) {
			for end < len(d.lines) && d.at(d.trimmed(d.lines[end])) != groups[1] {
				end++
			}
		}
		if end > i+1 {
			blocks = append(blocks, Span{Start: d.lines[i+1].Start, End: d.lines[end-1].End})
		}
		i = end
	}
	return blocks
}

func namesSettings(text string) bool {
	return slices.ContainsFunc(fileName.FindAllString(text, -1), func(name string) bool { return syntaxOf(name) == settings })
}
