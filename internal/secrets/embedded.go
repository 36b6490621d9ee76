package secrets

// This file finds where one file holds another: in a string of several lines, a here document or a block of YAML.
// A word without quotes may be a value there, though it would be an identifier or a command in the text around it.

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
	// closings holds the end of each string that does not end as it opens.
	closings = map[string]string{`r#"`: `"#`, `R"(`: `)"`, `@"`: `"`}

	hereDocument = regexp.MustCompile(`<<-? ?["']?(\w+)`)
	fileName     = regexp.MustCompile(`[\w.-]+`)
)

// isEmbedded reports whether a name stands in a text that its file only holds.
func (d *document) isEmbedded(name Span) bool { return name.Overlaps(d.embedded()) }

// findEmbedded gives those texts in order.
func (d *document) findEmbedded() []Span {
	switch {
	case d.path == "":
		// Among pieces of files, there is no telling whether a quote opens a string or closes one.
		return nil
	case d.syntax == code:
		return d.longStrings()
	case d.syntax == script:
		return d.settingsBlocks()
	}
	return nil
}

// longStrings gives the content of each string that may span lines.
func (d *document) longStrings() []Span {
	var contents []Span
	// unclosed bounds the searches that run to the end of the text in vain.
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

// settingsBlocks gives the blocks and here documents whose first line names a file of settings, as `redis.conf: |` does.
// The others may hold commands.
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
