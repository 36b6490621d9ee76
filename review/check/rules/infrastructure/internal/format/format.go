// Package format is the contract between the infrastructure checker and the readers of each kind of file.
package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/check"
)

var (
	// ErrUnreadable means that the file is a template, or does not parse. Neither causes a finding.
	ErrUnreadable = errors.New("the file is a template, or does not parse")
	// ErrTooComplex means that reading the file would take more than linear time. The check is then reported as
	// incomplete.
	ErrTooComplex = errors.New("it is too complex")
)

// Format is one kind of file, with its rules. Its functions receive the file's path in lower case.
type Format struct {
	// Name says in a report what the rules have looked for.
	Name  string
	Rules []*check.Rule
	// Matches reports whether a file has this format, judging by its path and, if necessary, its lines. lines is nil if
	// the file has not been read yet.
	Matches func(file string, lines []string) bool
	// Find lists the faults of a text whose lines end in line feeds.
	Find func(file, text string) ([]Fault, error)
}

// Fault is one place where a rule is broken.
type Fault struct {
	Rule *check.Rule
	Line int
	// Subject names what is at fault, such as "Service `db`". It starts the message, and identifies the fault when
	// lines move. It must contain only names, never a value that could be a secret.
	Subject string
	// MayBeMeant makes the finding minor. It is set when the file suggests that the setting is intentional.
	MayBeMeant bool
}

// Faults collects the faults of a file.
type Faults []Fault

// Add records a fault.
func (f *Faults) Add(rule *check.Rule, line int, subject string) {
	f.AddMeant(rule, line, subject, false)
}

// AddMeant records a fault, which is minor if mayBeMeant says that it may be intentional.
func (f *Faults) AddMeant(rule *check.Rule, line int, subject string, mayBeMeant bool) {
	*f = append(*f, Fault{Rule: rule, Line: line, Subject: subject, MayBeMeant: mayBeMeant})
}

// longestName limits a name taken from the file, since every fault of the named object repeats it.
const longestName = 100

// Short truncates a name that is too long to be a real one.
func Short(name string) string { return safe.Clip(name, longestName) }

// Named gives a subject, or a part of one, such as "Service `db`". The name comes from the file under review, so
// backticks and control characters in it are replaced. Otherwise it could break out of the quotes or the line.
func Named(kind, name string) string {
	return fmt.Sprintf("%s `%s`", kind, strings.ReplaceAll(safe.Visible(Short(name)), "`", "'"))
}

// Words splits a name or a path at every character that is not a letter, and returns the parts in lower case.
func Words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// HasWord reports whether a name or a path contains one of the words, which are in lower case.
func HasWord(name string, wanted ...string) bool {
	return slices.ContainsFunc(Words(name), func(word string) bool { return slices.Contains(wanted, word) })
}
