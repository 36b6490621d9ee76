// Package tool makes a checker of a compiler, a type checker or a linter.
//
// A [Tool] is a row of data: the files that it serves, how it is had and started, and what each of its diagnostics
// means for a review (this file). [Tool.Checker] does the rest, in the same way for every row (checker.go):
//
//  1. It finds the program, or fetches it (program.go).
//  2. It copies the files that the tool reads to a folder of the tool's own, with the base's settings (project.go).
//  3. It runs the tool there (workspace.go).
//  4. If that reports anything, it runs the tool on the base too, and keeps what is new (difference.go).
//
// A copy holds no file that the row has not asked for, so a script or a plug-in of the project is not there to be run.
// The exception is a tool that [Tool.Executes] the project. It gets all of it, in the sandbox (sandbox.go).
package tool

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// Tool is one analyser.
type Tool struct {
	// Name is that of its checker, and the group of its rules.
	Name string
	// Version goes up with each change to the row that could alter an answer.
	Version int
	// For names what it reads, such as "Python".
	For string
	// Finds names the faults that it can block under each category, such as "type errors".
	// Reports list it with other checkers' phrases, so it should be short, with no comma and no "and".
	Finds map[change.Category]string

	// Serves matches the files that it judges. It runs only if the change touches one.
	Serves Match
	// Recognises, when set, has the last word on a served file, by its first line. The tool is not needed for any other.
	Recognises func(path, firstLine string) bool
	// Reads is set for a tool that looks across files. It matches those that the tool needs besides the ones it serves.
	// With no Reads, the tool gets only the changed files.
	Reads Match
	// Settings matches the files that configure it. They are always the base's, so a change cannot pick its own judge.
	Settings Match

	// Executes is set for a tool that runs the project's code, such as its plug-ins or its build scripts. It takes part
	// only under --run, and must start every program through [Workspace.Sandbox]. Its copy is the entire project.
	Executes bool

	Program Program
	// Affected lists the files in which the change can cause a diagnostic. It is for a tool with Reads,
	// and gets the head's workspace. With no Affected, that is every file that the tool serves.
	Affected func(ctx context.Context, head *Workspace) ([]string, error)
	// Run analyses the workspace's targets. Any error leaves the review incomplete, except an [Unavailable].
	Run func(ctx context.Context, in *Workspace) (Output, error)
	// Limit, when set, bounds a run in place of [defaultLimit].
	Limit time.Duration

	// Kinds lists the diagnostics that count. Any other is dropped.
	Kinds []Kind
	// Suppression matches a line that holds one of the tool's own comments for turning a diagnostic off.
	Suppression *regexp.Regexp
}

// Kind is some diagnostics that a review treats alike.
type Kind struct {
	Effect Effect
	// Category is Code unless it is set.
	Category change.Category
	// About says in a sentence what is wrong, for the list of rules.
	About string
	// Codes are the tool's own names for them. Each is the rule NAME/CODE, or stands as it is if it has a slash.
	Codes []string
}

// Effect is what a new diagnostic does to a review, under the default policy.
type Effect int

// The effects.
const (
	// Advises never blocks.
	Advises Effect = iota
	// Blocks is for what the tool knows for certain.
	Blocks
	// BlocksUnlessHabit is for what a framework can make untrue, such as a missing attribute. It only advises where
	// the base has the same message, since the project evidently works in spite of it, and where there is no base.
	BlocksUnlessHabit
)

// Output is what one run of a tool says.
type Output struct {
	Diagnostics []Diagnostic
	// Unfounded holds those that the row has weeded out, if it weeds out none on the base. They are never shown.
	// Each accounts for its twin on the base, which could otherwise excuse a new fault on the same line.
	Unfounded []Diagnostic
	// Unread holds the targets that the tool could not analyse in full, such as one with a syntax error.
	// Each has a sentence that says why and, if the user can help it, what to do.
	Unread map[string]string
	// Foreign lists the targets that have turned out not to be of the tool's kind.
	Foreign []string
	// Versions names the parts of the tool that the project has installed, as in "eslint 9.0.0".
	Versions []string
}

// Diagnostic is one thing that a tool says.
type Diagnostic struct {
	// Path is from the top of the project, or is an absolute path in the workspace. Any other is dropped.
	Path          string
	Line, EndLine int
	Code          string
	// Message is compared between the base and the head, so it should name no line.
	Message string
	// Fix is set only if the tool holds it to be safe. [Workspace.Edits] makes one from ranges.
	Fix     []review.Edit
	Related []review.Location
	// Doubtful keeps it from blocking, as where a missing dependency could be the cause.
	Doubtful bool
}

// Unavailable is the error of a tool that cannot do its job on this machine.
// It is a sentence that says why, and what to do.
type Unavailable string

func (u Unavailable) Error() string { return string(u) }

// suppressionCode is that of the advice on a comment that turns a diagnostic off.
const suppressionCode = "suppression"

func (t Tool) ruleID(code string) string {
	if strings.Contains(code, "/") {
		return code
	}
	return t.Name + "/" + code
}

// rule is one code of a tool, as a review knows it.
type rule struct {
	check.Rule
	effect Effect
}

// rules lists the row's rules in order.
func (t Tool) rules() []rule {
	kinds := t.Kinds
	if t.Suppression != nil {
		about := "The change adds a comment that turns off a check of " + t.Name + ". Make sure that it hides no fault."
		kinds = append(slices.Clip(kinds), Kind{About: about, Codes: []string{suppressionCode}})
	}
	var rules []rule
	for _, kind := range kinds {
		stated := check.Rule{Category: kind.Category, Severity: review.Major, Message: kind.About}
		if stated.Category == "" {
			stated.Category = change.Code
		}
		if kind.Effect == Advises {
			stated.Severity = review.Minor
		}
		for _, code := range kind.Codes {
			stated.ID = t.ruleID(code)
			rules = append(rules, rule{Rule: stated, effect: kind.Effect})
		}
	}
	return rules
}
