package secrets

// This file reads markup, and the settings that give a name and its value as two fields of a record.

import (
	"regexp"
	"strings"
)

var (
	// nameField matches the text before a name that is itself the value of a field.
	nameField = regexp.MustCompile(`(?i)(?:name|key|variable)\\*["']?[ \t]*[:=> ][ \t]*\\*["']?$`)
	// valueField matches from the end of such a name to the start of the value: in YAML, JSON, XML, a plist or HCL.
	valueField = compileOnce(`^\\*["']?(?:</\w+>|[,>]|[ \t]*#.*)?\s*` +
		`(?:#.*\s*|(?i:type|scope|description|sensitive|secure)\W+\w+(?:["'],? *|[^\n"]*\n)\s*)*` +
		`(?:\\*["']?(?:\w+:)?(?i:(?:parameter)?value)\\*["']?[ \t]*[:=][ \t]*|<(?:value|string)>)`)
	// blockDefault is like valueField, for the default of a Terraform variable, whose block has other attributes too.
	blockDefault = compileOnce(`^"\s*\{[^{}]*?\bdefault[ \t]*=[ \t]*`)
	// earlierValue matches `- value:` on the line above the name, in a record that lists its value first.
	earlierValue = regexp.MustCompile(`^[ \t]*- value:[ \t]+`)
	// nextCell matches from the end of a name in a table of Markdown to the value in the last cell of its row.
	nextCell = regexp.MustCompile(`^[*\x60]* *\| *\x60?([^\s|\x60]+)\x60? *\|[ \t]*(?:\r?\n|$)`)
	// elementText matches from the end of a name in an opening tag to the start of the element's text.
	elementText = regexp.MustCompile(`^(?:"|[ \t][^<>]*)?>\s*(?:<!\[CDATA\[)?`)
)

// readPair reads the value of a record such as `name: DB_PASSWORD` with `value: …`.
func (d *document) readPair(b binding) (end int, fits bool) {
	const longestBlock = 3 * reach
	if !nameField.MatchString(b.head[max(len(b.head)-reach/4, 0):]) {
		return 0, false
	}
	between := valueField().FindString(b.tail)
	if between == "" {
		between = blockDefault().FindString(d.text[b.name.End:min(b.name.End+longestBlock, len(d.text))])
	}
	if between == "" {
		return 0, d.readEarlierValue(b)
	}
	start := b.name.End + len(between)
	quote := Span{Start: start, End: len(d.text) - len(strings.TrimLeft(d.text[start:], `\`)) + 1}
	switch {
	case quote.End > len(d.text):
	case strings.HasSuffix(between, ">"):
		d.bind(b.role, d.upTo(start, len(d.text), "<\r\n"))
	case isQuote(d.text[quote.End-1]):
		value, _ := d.literalAt(quote)
		d.bind(b.role, value)
	case d.syntax != code && strings.Contains(between, "\n"):
		d.bindScalar(b.role, d.lineOf(start), start)
	case d.syntax != code:
		value := d.upTo(start, d.lines[b.line].End, ",}")
		d.bind(b.role, d.trimmed(value))
		return value.End, true
	}
	return start, true
}

func (d *document) readEarlierValue(b binding) bool {
	if b.line == 0 || d.syntax == code || strings.TrimSpace(b.head) != "name:" {
		return false
	}
	above := d.lines[b.line-1]
	field := earlierValue.FindString(d.at(above))
	if field != "" {
		d.bindRest(b.role, Span{Start: above.Start + len(field), End: above.End})
	}
	return field != ""
}

// readCell reads a row of Markdown such as `| Password | … |`.
func (d *document) readCell(b binding) (end int, fits bool) {
	if d.syntax != unknown || !strings.Contains(b.head, "|") {
		return 0, false
	}
	value, found := d.firstGroup(nextCell, b.tailSpan())
	if found && !looksLikeCode(d.at(value)) {
		d.bind(weakened(b.role), value)
	}
	return value.End, found
}

// readElement reads <password>…</password> and <entry key="password">…</entry>.
func (d *document) readElement(b binding) (end int, fits bool) {
	role := b.role
	if !strings.HasSuffix(strings.TrimRight(b.head, "abcdefghijklmnopqrstuvwxyz:"), "<") {
		if !strings.HasPrefix(b.tail, `">`) || !nameField.MatchString(b.head) {
			return 0, false
		}
		// Translated labels use the same markup, as in <string name="password">Password</string>.
		role = weakened(role)
	}
	between := elementText.FindString(b.tail)
	if between == "" {
		return 0, false
	}
	text := d.upTo(b.name.End+len(between), len(d.text), "<\r\n")
	value := strings.TrimSuffix(strings.TrimRight(d.at(text), " \t"), "]]>")
	// Without a closing tag this is a type's parameter, as in List<Token>.
	after := d.text[text.End:min(text.End+reach, len(d.text))]
	if strings.HasPrefix(strings.TrimSpace(after), "</") {
		d.bind(role, Span{Start: text.Start, End: text.Start + len(value)})
	}
	return text.End, true
}
