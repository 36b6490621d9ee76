// Package tool turns a compiler, a type checker or a linter into a checker.
//
// A [Tool] describes one analyser: the files that it checks, how it is obtained and started, and what each of its
// diagnostics means for a review (this file). [Tool.Checker] does the rest, in the same way for every tool (checker.go):
//
//  1. It finds the program, or fetches it (program.go).
//  2. It copies the files that the tool reads to a temporary folder, with the base's settings (project.go).
//  3. It runs the tool there (workspace.go).
//  4. If that reports anything, it runs the tool on the base too, and keeps what is new (difference.go).
//
// A side is the project before the change (the base) or after it (the head). The copy of a side contains only the files
// that the Tool asks for, so the project's scripts and plug-ins are not there to be run. The exception is a tool that
// [Tool.Executes] the project. It gets the entire project, in the sandbox (sandbox.go).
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
	// Name is the name of its checker, and the prefix of its rule IDs.
	Name string
	// Version goes up with each change to this Tool that could alter a result.
	Version int
	// For names what it reads, such as "Python".
	For string
	// Finds names the faults that it can block under each category, such as "type errors".
	// Reports list it with other checkers' phrases, so it should be short, with no comma and no "and".
	Finds map[change.Category]string

	// Serves matches the files that it judges. It runs only if the change touches one.
	Serves Match
	// Recognises, when set, decides by a served file's first line whether the file is really in the tool's language.
	Recognises func(path, firstLine string) bool
	// Reads is set for a tool that looks across files. It matches those that the tool needs besides the ones it serves.
	// With no Reads, the tool gets only the changed files.
	Reads Match
	// Settings matches the files that configure it. The tool always gets the base's versions, so a change cannot turn
	// off the checks on itself.
	Settings Match

	// Executes is set for a tool that runs the project's code, such as its plug-ins or its build scripts. It takes part
	// only under --run, and must start every program through [Workspace.Sandbox]. Its copy is the entire project.
	Executes bool

	Program Program
	// Affected lists the files in which the change can cause a diagnostic. It is for a tool with Reads, and gets the
	// head's workspace. If it is nil, that is every file that the tool serves.
	Affected func(ctx context.Context, head *Workspace) ([]string, error)
	// Run analyses the workspace's targets. Any error leaves the review incomplete, except an [Unavailable].
	Run func(ctx context.Context, in *Workspace) (Output, error)
	// Limit, when set, bounds a run in place of [defaultLimit].
	Limit time.Duration

	// Kinds lists the diagnostics that are reported. Any other is dropped.
	Kinds []Kind
	// Suppression matches a line that contains one of the tool's own comments for turning a diagnostic off.
	Suppression *regexp.Regexp
}

// Kind is some diagnostics that a review treats alike.
type Kind struct {
	Effect Effect
	// Category is Code unless it is set.
	Category change.Category
	// About says in a sentence what is wrong, for the list of rules.
	About string
	// Codes are the tool's own names for these diagnostics. A code's rule ID is NAME/CODE, or just the code if it
	// contains a slash.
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
	// BlocksUnlessHabit is for a diagnostic that a framework can make wrong, such as a missing attribute. It blocks,
	// but only advises if the base already has the same message (a habit), since the project evidently works in spite
	// of it. It also only advises in a file that is reviewed in full, where there is no base to compare with.
	BlocksUnlessHabit
)

// Output is what one run of a tool says.
type Output struct {
	Diagnostics []Diagnostic
	// Unfounded lists the diagnostics that the tool's Run rejected as false alarms, if it rejects none on the base.
	// They are never shown. Each is paired with its counterpart on the base, which could otherwise excuse a new fault
	// on the same line.
	Unfounded []Diagnostic
	// Unread maps each target that the tool could not fully analyse, such as one with a syntax error, to a sentence
	// that says why and, if the user can fix it, what to do.
	Unread map[string]string
	// Foreign lists the targets that turned out not to be for this tool, such as a template or a file that its settings
	// exclude.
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
	// Fix is set only if the tool considers it safe. [Workspace.Edits] makes one from ranges.
	Fix     []review.Edit
	Related []review.Location
	// Doubtful keeps it from blocking, as where a missing dependency could be the cause.
	Doubtful bool
}

// Unavailable is the error of a tool that cannot do its job on this machine.
// It is a sentence that says why, and what to do.
type Unavailable string

func (u Unavailable) Error() string { return string(u) }

// suppressionCode is the code of the advice about a new comment that turns a diagnostic off.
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

// rules lists the tool's rules in order.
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
