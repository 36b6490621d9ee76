package config

import (
	"cmp"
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

// readSections takes every character of a file for something, or refuses its line. It gives the first such mistake,
// and the sections without the entries that follow a mistake: the line may have been meant to start another section.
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
	value, taken, err := wholeValue(match[2], rest)
	return entry{key: strings.ToLower(match[1]), value: value, line: number}, taken, err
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
