package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Checker is one way of looking for defects.
type Checker struct {
	// Name appears in each of the checker's findings, and identifies the checker in policy.
	Name string
	// Group, when set, is a name that policy can use for several checkers at once.
	Group string
	// Version is part of the cache key. Increase it with each change that could alter the checker's results.
	Version int

	// File examines one changed file. It is called concurrently for different files.
	File func(ctx context.Context, file *File) (Result, error)
	// Change examines the entire change, while the files are being reviewed.
	// A checker that sets it is called a cross-file checker. Exactly one of File and Change must be set.
	Change func(ctx context.Context, entireChange *Change) (Result, error)
	// Title, when set, makes reports show a cross-file checker's state under this name even when it passes.
	Title string

	// Judges says what the checker can find in a file. The lines are the file's text after the change; they are nil
	// before the file is read, and always nil for a cross-file checker. Without Judges, the checker's claims still
	// count, but finding nothing does not earn a file a tick.
	Judges func(entry change.Entry, lines []string) []Ability

	// Settings turns on caching of File's results, which is worthwhile only for a slow checker. It returns everything
	// that affects the result besides the file itself, such as the model and its prompts. A result is cached only if
	// each of its claims names one of the categories that were asked. A cross-file checker uses [Review.Once] instead.
	Settings func(file *File) string
	// Rules lists the rules that its claims name, so that people can look them up and turn them off.
	Rules []Rule
	// AlsoReads lists the skip reasons that this checker ignores. For example, a rule about lock files must read them,
	// although they are normally skipped. Such a file is checked under Security, and stays skipped unless that check
	// fails or is incomplete.
	AlsoReads []change.Skip
	// Applies, when set, reports whether the checker is relevant to a file.
	// If it is relevant to no file of the change, the checker is left out of the review, even if policy requires it.
	Applies func(item change.Item) bool
	// OptIn keeps the checker off until policy names it.
	OptIn bool
}

// Rule is one kind of claim. A rule whose severity is below major only advises, under the default policy.
type Rule struct {
	// ID is unique among all checkers. A slash groups rules, as in "go/tls-verify-off".
	ID       string          `json:"id"`
	Category change.Category `json:"category"`
	Severity review.Severity `json:"severity"`
	// Message says what is wrong and what to do.
	Message string `json:"message"`
	// CWE is the number of the weakness, or 0.
	CWE int `json:"cwe,omitempty"`
}

// At returns a claim that the given lines violate the rule.
func (r Rule) At(line, endLine int) Claim {
	message := r.Message
	if r.CWE > 0 {
		message += fmt.Sprintf(" (CWE-%d)", r.CWE)
	}
	return Claim{Rule: r.ID, Line: line, EndLine: endLine, Category: r.Category, Severity: r.Severity, Message: message}
}

// Validate returns an error if the checker is defined in a way that the driver cannot run.
func (c Checker) Validate() error {
	switch {
	case c.Name == "":
		return errors.New("a checker has no name")
	case (c.File == nil) == (c.Change == nil):
		return fmt.Errorf("the checker %s must set exactly one of File and Change", c.Name)
	case c.Settings != nil && c.File == nil:
		return fmt.Errorf("the checker %s has Settings, but a checker of the change caches through Review.Once", c.Name)
	}
	return nil
}

// Reviewer is the checker through which a model reads each file.
// It is asked only about the categories that its Judges function lists. If Judges is nil, [Everything] is used.
type Reviewer struct {
	Checker
	// Lanes is how many files the model can work on at once.
	Lanes int
	// Describe identifies the model and its settings. It is called again at the end of the review, since a server may
	// reveal more as it answers. The result's Weights are empty if the model has never been reached.
	Describe func() review.Reviewer
	// Confidence, when set, is the lowest confidence at which this reviewer's claims block, unless policy sets one.
	// It comes from a calibration, and the measurement that Describe returns is then valid only for that threshold.
	Confidence int
	// IsSmall marks a model that is too small to be trusted by default.
	// Until a measurement shows it to be good enough, its claims block only if they are reproduced.
	IsSmall bool
	// ReadsRelated asks the driver to fill in [File.Related] for each file.
	ReadsRelated bool
	// Deepens is set if the reviewer supports [File.Deep].
	Deepens bool
	// Summarise, when set, writes a closing summary from a text listing of the review's results.
	// It is not called for a review that has a walkthrough.
	Summarise func(ctx context.Context, instructions []string, results string) (Summary, error)
}

// Summary is a model's closing commentary. It never affects the verdict.
type Summary struct {
	// Points is empty if the model could not be asked.
	Points []string
	Usage  review.Usage
}
