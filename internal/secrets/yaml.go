package secrets

// This file reads the values that YAML binds by indentation. It goes by lines and not through a parser,
// since it must also read a Helm template, a hunk of a diff, and a file that the change has broken.

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// mappingKey matches a line up to its value. JSON with one member on a line has the same shape.
	mappingKey     = regexp.MustCompile(`^([ \t]*(?:- +)?)["']?([\w./-]+)["']?[ \t]*:(?:[ \t]+|$)`)
	blockIndicator = regexp.MustCompile(`^[|>][+\d-]*[ \t]*(#.*)?$`)
	kindOfResource = regexp.MustCompile(`^[ \t-]*"?kind"?:[ \t]*["']?(\w+)`)
	flowValue      = regexp.MustCompile(`:[ \t]*["']?([^\s"',{}]+)`)
	inlineData     = regexp.MustCompile(`"(?:data|stringData)": ?\{([^{}]*)\}`)
	// secretGroups are the keys whose children are secrets, whatever those are called.
	secretGroups = strings.Fields("secrets secret secretenv secretdata credentials passwords tokens apikeys api_keys")
)

// entry is a line that contains a key of a mapping.
type entry struct {
	key string
	// indent is the key's column.
	indent int
	value  Span
}

func (d *document) entryAt(index int) (entry, bool) {
	line := d.lines[index]
	groups := mappingKey.FindStringSubmatch(d.text[line.Start:min(line.End, line.Start+reach)])
	if groups == nil {
		return entry{}, false
	}
	return entry{key: groups[2], indent: len(groups[1]), value: d.trimmed(Span{Start: line.Start + len(groups[0]), End: line.End})}, true
}

// listItemAt returns what follows the dash, if the line is an item of a list.
func (d *document) listItemAt(index int) (item Span, isItem bool) {
	line := d.trimmed(d.lines[index])
	rest, isItem := strings.CutPrefix(d.at(line), "- ")
	return Span{Start: line.End - len(rest), End: line.End}, isItem
}

// blockEnd returns the index of the first line after this one that is indented no more than its key.
func (d *document) blockEnd(index, indent int) int {
	for index++; index < len(d.lines); index++ {
		content := d.trimmed(d.lines[index])
		if content.Start < content.End && content.Start-d.lines[index].Start <= indent && d.text[content.Start] != '#' {
			break
		}
	}
	return index
}

// findBlocks finds the values below a secret's name, and all those of a Kubernetes Secret.
func (d *document) findBlocks() {
	isManifest := strings.HasSuffix(fold(d.path), ".json") && strings.Contains(d.text, `"Secret"`)
	if d.syntax == code && !isManifest || d.syntax == settings {
		return
	}
	kinds := d.resourceKinds()
	for i := 0; i < len(d.lines); {
		e, isEntry := d.entryAt(i)
		value := d.at(e.value)
		isData := kinds[i] == "Secret" && (e.key == "data" || e.key == "stringData") || d.syntax == unknown && e.key == "stringData"
		switch {
		case isData:
			i = d.readSecretData(i, e)
		case d.syntax == code:
			i++
		case !isEntry:
			d.readOption(i)
			i++
		case value == "" && slices.Contains(secretGroups, fold(e.key)):
			i = d.readGroup(i, e)
		case (value == "" || blockIndicator.MatchString(value)) && roleOf(e.key) != noRole:
			d.readDefinition(i, e)
			i = d.bindScalar(roleOf(e.key), i, e.value.Start)
		case d.syntax == unknown && kinds[i] == "" && isEncodedText(value):
			// A hunk may show the data of a Secret without the lines that say so.
			d.bind(keyRole, e.value)
			i++
		default:
			i++
		}
	}
}

// resourceKinds returns, for each line, the kind of its Kubernetes resource, which may be declared before or after the
// line. A YAML document that lists several resources counts as a Secret if any of them is one.
func (d *document) resourceKinds() []string {
	kinds := make([]string, len(d.lines))
	first, kind := 0, ""
	for i, line := range d.lines {
		text := d.at(line)
		if strings.Contains(text, "kind") && kind != "Secret" {
			if groups := kindOfResource.FindStringSubmatch(text); groups != nil {
				kind = groups[1]
			}
		}
		if strings.TrimSpace(text) == "---" || strings.HasPrefix(text, "--- ") || i == len(d.lines)-1 {
			for ; first <= i; first++ {
				kinds[first] = kind
			}
			kind = ""
		}
	}
	return kinds
}

// bindScalar binds the value that starts at an offset of a line, or on the lines below it. It returns the next line to read.
func (d *document) bindScalar(role role, index, start int) int {
	e, _ := d.entryAt(index)
	rest := Span{Start: start, End: d.lines[index].End}
	isBlock := blockIndicator.MatchString(d.at(rest))
	if !isBlock && rest.Start < rest.End {
		d.bindRest(role, rest)
		return index + 1
	}
	next := index + 1
	for ; next < len(d.lines); next++ {
		line := d.trimmed(d.lines[next])
		_, isEntry := d.entryAt(next)
		isOutside := line.Start < line.End && line.Start-d.lines[next].Start <= e.indent
		// Without a "|" or ">", the lines below may be a mapping, or the body of Python's `if password:`.
		if isOutside || !isBlock && (isEntry || d.syntax == unknown && !isDistinctive(d.at(line))) {
			break
		}
		if item, isItem := d.listItemAt(next); isItem {
			line, role = item, weakened(role)
		}
		if !strings.HasPrefix(d.at(line), "-----") {
			d.bindRest(role, line)
		}
	}
	return next
}

// readDefinition binds a `value:` or `default:` field among the first fields nested under a secret's name.
func (d *document) readDefinition(index int, name entry) {
	const mostFields = 6
	for i := index + 1; i < min(index+1+mostFields, len(d.lines)); i++ {
		e, isEntry := d.entryAt(i)
		if !isEntry || e.indent <= name.indent {
			return
		}
		if key := fold(e.key); key == "value" || key == "default" {
			d.bindRest(roleOf(name.key), e.value)
		}
	}
}

// readOption binds the item that follows `- --password` in a list of arguments.
func (d *document) readOption(index int) {
	option, isOption := strings.CutPrefix(d.at(d.trimmed(d.lines[index])), "- --")
	if !isOption || index+1 == len(d.lines) || strings.ContainsAny(option, "= ") || roleOf(option) == noRole {
		return
	}
	if next, isItem := d.listItemAt(index + 1); isItem && !strings.HasPrefix(d.at(next), "-") {
		d.bindRest(roleOf(option), next)
	}
}

// findOneLineManifests reads a Secret that is JSON on one line, as kubectl keeps it in an annotation.
func (d *document) findOneLineManifests() {
	for _, line := range d.linesWith(`"kind":"secret"`, `"kind": "secret",`) {
		for _, groups := range inlineData.FindAllStringSubmatchIndex(d.at(line), -1) {
			d.readFlowData(Span{Start: line.Start + groups[2], End: line.Start + groups[3]})
		}
	}
}

func (d *document) readFlowData(data Span) {
	for _, groups := range flowValue.FindAllStringSubmatchIndex(d.at(data), -1) {
		d.recordData(Span{Start: data.Start + groups[2], End: data.Start + groups[3]})
	}
}

// readGroup binds the children of a key such as "secrets", and returns the next line to read.
func (d *document) readGroup(index int, group entry) int {
	i, end := index+1, d.blockEnd(index, group.indent)
	for i < end {
		e, isEntry := d.entryAt(i)
		role := max(tokenRole, roleOf(e.key))
		switch words := wordsOf(e.key); {
		case !isEntry:
			if item, isItem := d.listItemAt(i); isItem {
				d.bindRest(tokenRole, item)
			}
			i++
		case len(words) > 0 && slices.Contains([]string{"name", "id", "user", "username", "path"}, words[len(words)-1]):
			i++
		default:
			i = d.bindScalar(role, i, e.value.Start)
		}
	}
	return i
}

// readSecretData records every value of a Secret's data, and returns the next line to read.
func (d *document) readSecretData(index int, data entry) int {
	d.readFlowData(data.value)
	next, keyIndent := index+1, -1
	for ; next < len(d.lines); next++ {
		line := d.trimmed(d.lines[next])
		text, indent := d.at(line), line.Start-d.lines[next].Start
		if text == "" || text[0] == '#' || strings.HasPrefix(text, "{{") || strings.HasPrefix(text, "-----") {
			continue
		}
		if indent <= data.indent {
			break
		}
		// A line that is indented more than the keys is part of a value, even if it looks like an entry.
		if e, isEntry := d.entryAt(next); isEntry && (keyIndent < 0 || indent <= keyIndent) {
			line, keyIndent = e.value, indent
		}
		if !blockIndicator.MatchString(d.at(line)) {
			d.recordData(line)
		}
	}
	return next
}

// recordData records a value that is a secret by its place alone, unless a template fills it in.
func (d *document) recordData(span Span) {
	value := d.at(span)
	if quoted := strings.TrimSuffix(value, ","); len(quoted) > 1 && isQuote(quoted[0]) && quoted[0] == quoted[len(quoted)-1] {
		span = Span{Start: span.Start + 1, End: span.Start + len(quoted) - 1}
	}
	if value = d.at(span); strings.Trim(value, "{}[],") != "" && !IsMasked(value) && !reference().MatchString(value) {
		d.found = append(d.found, Secret{Kind: kubernetesKind, Spans: []Span{span}, Certainty: Possible})
	}
}

// isEncodedText reports whether a value is printable text in base64, which a word or a hash almost never is.
func isEncodedText(value string) bool {
	const shortest = 12
	decoded, err := base64.StdEncoding.Strict().DecodeString(value)
	isBinary := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsPrint(r) && r != '\n' }
	return len(value) >= shortest && err == nil && !strings.ContainsFunc(string(decoded), isBinary)
}
