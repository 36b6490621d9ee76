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
	// ErrUnreadable is for a template, and for a text that does not parse. Neither causes a finding.
	ErrUnreadable = errors.New("the file is a template, or does not parse")
	// ErrTooComplex is for a text that would take more than linear work. Its check is incomplete.
	ErrTooComplex = errors.New("it is too complex")
)

// Format is one kind of file. Its functions get the file's path in lower case.
type Format struct {
	// Name says in a report what the rules have looked for.
	Name  string
	Rules []*check.Rule
	// Matches tells by the path and, where that is not enough, by the lines. They are nil before the file is read.
	Matches func(file string, lines []string) bool
	// Find lists the faults of a text whose lines end in line feeds.
	Find func(file, text string) ([]Fault, error)
}

// Fault is one place where a rule is broken.
type Fault struct {
	Rule *check.Rule
	Line int
	// Subject names what is at fault, such as "Service `db`". It opens the message, and identifies the fault
	// when lines move. It holds names, and never a value that could be a secret.
	Subject string
	// MayBeMeant turns the finding into advice, where the file shows a usual reason for it.
	MayBeMeant bool
}

// Faults collects the faults of a file.
type Faults []Fault

// Add records a fault.
func (f *Faults) Add(rule *check.Rule, line int, subject string) {
	f.AddMeant(rule, line, subject, false)
}

// AddMeant records a fault that may be meant.
func (f *Faults) AddMeant(rule *check.Rule, line int, subject string, mayBeMeant bool) {
	*f = append(*f, Fault{Rule: rule, Line: line, Subject: subject, MayBeMeant: mayBeMeant})
}

// longestName bounds a name from the file, which each fault of its owner repeats.
const longestName = 100

// Short cuts a name that is too long to be a real one.
func Short(name string) string { return safe.Clip(name, longestName) }

// Named gives a subject, or a part of one, such as "Service `db`". The name comes from the file under review, so it
// is kept from ending its quotes or its line.
func Named(kind, name string) string {
	return fmt.Sprintf("%s `%s`", kind, strings.ReplaceAll(safe.Visible(Short(name)), "`", "'"))
}

// Words splits a name or a path at whatever is no letter, and gives the parts in lower case.
func Words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// HasWord reports whether a name or a path holds one of the words, which are in lower case.
func HasWord(name string, wanted ...string) bool {
	return slices.ContainsFunc(Words(name), func(word string) bool { return slices.Contains(wanted, word) })
}
