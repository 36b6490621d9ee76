package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// section is a [name] with the keys under it. Keys before the first [name] go in a section with no name.
type section struct {
	name    string
	line    int
	entries []entry
}

// entry is a key and its unparsed value.
type entry struct {
	key, value string
	line       int
}

// lineError is an error on one line. It never quotes the line, which may contain an API key.
type lineError struct {
	line int
	err  error
}

func (e lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.err) }
func (e lineError) Unwrap() error { return e.err }

const longQuote = `"""`

var (
	sectionLine = regexp.MustCompile(`^\[(.+?)\]\s*([#;].*)?$`)
	entryLine   = regexp.MustCompile(`^([^=:\[]+?)\s*[=:]\s*(.*)$`)
	commentLine = regexp.MustCompile(`^([#;].*)?$`)
	lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

	errSyntax = errors.New(`it is not a [section], a key = value or a # comment; ` +
		`a value on several lines goes between two ` + longQuote)
)

// readSections splits a file into sections, and never skips text silently: a line that it cannot parse is an error. It
// returns the first error. Entries after a bad line are dropped up to the next section, since the bad line may have
// been a mistyped section header.
func readSections(text string) (sections []section, mistake error) {
	lines := strings.Split(lineEndings.Replace(strings.TrimPrefix(text, "\uFEFF")), "\n")
	sections = []section{{}}
	afterMistake := false
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if commentLine.MatchString(line) {
			continue
		}
		if match := sectionLine.FindStringSubmatch(line); match != nil {
			sections = append(sections, section{name: strings.TrimSpace(match[1]), line: i + 1})
			afterMistake = false
			continue
		}
		read, taken, err := readEntry(line, i+1, lines[i+1:])
		switch {
		case err != nil:
			mistake = cmp.Or[error](mistake, lineError{i + 1, err})
			afterMistake = true
		case !afterMistake:
			current := &sections[len(sections)-1]
			current.entries = append(current.entries, read)
		}
		i += taken
	}
	return sections, mistake
}

// readEntry reads a key and its value, and says how many of the following lines that took.
func readEntry(line string, number int, rest []string) (_ entry, taken int, _ error) {
	match := entryLine.FindStringSubmatch(line)
	if match == nil {
		return entry{}, 0, errSyntax
	}
	value, taken, err := readValue(match[2], rest)
	return entry{key: strings.ToLower(match[1]), value: value, line: number}, taken, err
}

// readValue reads a value, which may span lines inside triple quotes, and returns how many further lines it used.
func readValue(start string, rest []string) (value string, taken int, err error) {
	line, quoted := strings.CutPrefix(start, longQuote)
	if !quoted {
		return start, 0, nil
	}
	var text strings.Builder
	for !strings.Contains(line, longQuote) {
		if taken == len(rest) {
			return "", taken, errors.New("nothing closes its " + longQuote)
		}
		text.WriteString(line + "\n")
		line = rest[taken]
		taken++
	}
	end := strings.LastIndex(line, longQuote)
	if !commentLine.MatchString(strings.TrimSpace(line[end+len(longQuote):])) {
		return "", taken, errors.New("text follows the " + longQuote + " that closes its value")
	}
	return text.String() + line[:end], taken, nil
}
