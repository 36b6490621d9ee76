package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// section is a [name], with the keys under it. The keys before the first one are in a section with no name.
type section struct {
	name    string
	line    int
	entries []entry
}

// entry is a key and its value, as they stand.
type entry struct {
	key, value string
	line       int
}

// lineError is what is wrong on one line. It never quotes the line, which may hold a key.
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

// readSections takes every character of a file for something, or refuses its line.
func readSections(text string) ([]section, error) {
	lines := strings.Split(lineEndings.Replace(strings.TrimPrefix(text, "\uFEFF")), "\n")
	sections := []section{{}}
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if commentLine.MatchString(line) {
			continue
		}
		if match := sectionLine.FindStringSubmatch(line); match != nil {
			sections = append(sections, section{name: strings.TrimSpace(match[1]), line: i + 1})
			continue
		}
		match := entryLine.FindStringSubmatch(line)
		if match == nil {
			return nil, lineError{i + 1, errSyntax}
		}
		value, taken, err := wholeValue(match[2], lines[i+1:])
		if err != nil {
			return nil, lineError{i + 1, err}
		}
		current := &sections[len(sections)-1]
		current.entries = append(current.entries, entry{key: strings.ToLower(match[1]), value: value, line: i + 1})
		i += taken
	}
	return sections, nil
}

// wholeValue reads on to the end of a value in long quotes, and says how many more lines that took.
func wholeValue(start string, rest []string) (value string, taken int, err error) {
	line, quoted := strings.CutPrefix(start, longQuote)
	if !quoted {
		return start, 0, nil
	}
	var text strings.Builder
	for !strings.Contains(line, longQuote) {
		if taken == len(rest) {
			return "", 0, errors.New("nothing closes its " + longQuote)
		}
		text.WriteString(line + "\n")
		line = rest[taken]
		taken++
	}
	end := strings.LastIndex(line, longQuote)
	if !commentLine.MatchString(strings.TrimSpace(line[end+len(longQuote):])) {
		return "", 0, errors.New("text follows the " + longQuote + " that closes its value")
	}
	return text.String() + line[:end], taken, nil
}
