package tool

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// Group is the name that refers to all the analysers at once in policy.
const Group = "analysers"

// defaultLimit bounds the analysis of one side. It allows for a large project on a slow runner with nothing cached.
const defaultLimit = 10 * time.Minute

var errTimeLimit = errors.New("it reached its time limit")

// Checker returns the checker that runs the tool on a machine.
func (t Tool) Checker(on Machine) check.Checker {
	checker := check.Checker{Name: t.Name, Group: Group, Version: t.Version, Judges: t.abilities, Applies: t.applies}
	byID := map[string]rule{}
	for _, next := range t.rules() {
		checker.Rules = append(checker.Rules, next.Rule)
		byID[next.ID] = next
	}
	// Policy cannot cause code to be executed. If it names the tool and there is no --run, the review says that the
	// tool did not run.
	lacksSandbox := t.Executes && on.Sandbox == nil
	checker.OptIn = lacksSandbox
	checker.Change = func(ctx context.Context, entireChange *check.Change) (check.Result, error) {
		if lacksSandbox {
			return check.NotAvailable(fmt.Sprintf("Pass --run to run %s in the sandbox.", t.Name)), nil
		}
		a := &analysis{tool: t, rules: byID, machine: on, entireChange: entireChange, digests: digests{}}
		result, err := a.analyse(ctx)
		if reason, isUnavailable := errors.AsType[Unavailable](err); isUnavailable {
			return check.NotAvailable(string(reason)), nil
		}
		if coverage, isFromSandbox := t.coverageOfSandboxError(err); isFromSandbox {
			return check.Result{Coverage: []check.Coverage{coverage}}, nil
		}
		if errors.Is(err, errTimeLimit) {
			detail := fmt.Sprintf("%s was stopped after %s. Run the review again, or set checker.%[1]s = off in policy.", t.Name, t.limit())
			return check.Result{Coverage: []check.Coverage{{Gap: review.Gap{Reason: review.Timeout, Detail: detail}}}}, nil
		}
		result.Tools = a.program.versions
		return result, err
	}
	return checker
}

func (t Tool) limit() time.Duration { return cmp.Or(t.Limit, defaultLimit) }

// applies reports whether a changed file is a reason to run the tool. For a tool that looks across files, so is a
// deleted file.
func (t Tool) applies(item change.Item) bool {
	if t.Reads == nil {
		return t.judges(item.New) && item.Skip == ""
	}
	return (t.judges(item.Old) || t.judges(item.New)) && !item.Skip.ByChoice()
}

// judges reports whether a file can be one of the tool's targets. It excludes test fixtures, which are often wrong on
// purpose, and the files of a project template, which are not valid code until it is filled in.
func (t Tool) judges(file change.Side) bool {
	return t.Serves.Has(file) && file.Kind != change.Symlink && !testpath.IsFixture(file.Path) && !strings.Contains(file.Path, "{{")
}

func (t Tool) abilities(entry change.Entry, lines []string) (abilities []check.Ability) {
	if !t.judges(entry.New) || len(lines) > 0 && !t.recognises(entry.New.Path, lines[0]) {
		return nil
	}
	for _, next := range t.rules() {
		if only := t.Finds[next.Category]; only != "" {
			abilities = append(abilities, next.Ability(only))
		}
	}
	return abilities
}

func (t Tool) recognises(path, firstLine string) bool {
	return t.Recognises == nil || t.Recognises(path, strings.TrimSpace(strings.TrimPrefix(firstLine, "\uFEFF")))
}

// analysis is one tool's work on one change.
type analysis struct {
	tool         Tool
	rules        map[string]rule
	machine      Machine
	entireChange *check.Change

	program    found
	base, head side
	// changed is as in [Workspace]. served are the changed files for which the tool must report coverage.
	changed, served []string
	// unrecognised are the served files that Tool.Recognises rejects.
	unrecognised []string
	digests      digests
}

// sideResult is a tool's [Output] in a review's terms.
type sideResult struct {
	claims, unfounded []check.Claim
	unread            map[string]string
	foreign           []string
}

func (a *analysis) analyse(ctx context.Context) (check.Result, error) {
	a.listChanged()
	if !slices.ContainsFunc(a.entireChange.Items, a.callsForTool) {
		return check.Result{Coverage: a.coverage(sideResult{}, nil)}, nil
	}
	var err error
	if a.program, err = a.tool.Program.find(ctx, a.machine); err != nil {
		return check.Result{}, err
	}
	if a.base, a.head, err = a.sides(ctx); err != nil {
		return check.Result{}, err
	}
	head, err := a.runOnHead(ctx)
	if err != nil {
		return check.Result{}, err
	}
	claims, err := a.caused(ctx, head)
	if err != nil {
		return check.Result{}, err
	}
	return check.Result{Claims: append(claims, a.addedSuppressions()...), Coverage: a.coverage(head, claims)}, nil
}

func (a *analysis) listChanged() {
	for _, item := range a.entireChange.Items {
		removal, addition := item.Split()
		for _, half := range []change.Entry{removal, addition} {
			if version := cmp.Or(half.Old, half.New); a.isInput(version) && a.isRecognised(half) {
				a.changed = append(a.changed, version.Path)
			}
		}
	}
	for _, item := range a.entireChange.Review.Selected() {
		if a.tool.applies(item) && a.tool.judges(item.New) {
			a.served = append(a.served, item.New.Path)
			if !a.isRecognised(item.Entry) {
				a.unrecognised = append(a.unrecognised, item.New.Path)
			}
		}
	}
	a.changed, a.served, a.unrecognised = sortedSet(a.changed), sortedSet(a.served), sortedSet(a.unrecognised)
}

// callsForTool is [Tool.applies], but also checks the file's first line with Tool.Recognises.
func (a *analysis) callsForTool(item change.Item) bool {
	if !a.tool.applies(item) {
		return false
	}
	removal, addition := item.Split()
	isLost := a.tool.Reads != nil && a.tool.judges(item.Old) && a.isRecognised(removal)
	return isLost || a.tool.judges(item.New) && a.isRecognised(addition)
}

// isRecognised applies Tool.Recognises to an entry's new version, or to its old one if it was deleted. An unreadable
// file counts as recognised, so that copying it reports the error.
func (a *analysis) isRecognised(entry change.Entry) bool {
	if a.tool.Recognises == nil {
		return true
	}
	before, after, err := a.entireChange.Source.Load(entry)
	if !entry.New.Exists() {
		after = before
	}
	return err != nil || a.tool.recognises(entry.Path(), firstLineOf(after.Data))
}

func firstLineOf(content []byte) string {
	line, _, _ := bytes.Cut(content, []byte("\n"))
	return string(line)
}

func sortedSet(paths []string) []string { return slices.Compact(slices.Sorted(slices.Values(paths))) }

func has(sorted []string, path string) bool {
	_, isThere := slices.BinarySearch(sorted, path)
	return isThere
}

func (a *analysis) runOnHead(ctx context.Context) (sideResult, error) {
	in, remove, err := a.open(ctx, false, a.served)
	if err != nil {
		return sideResult{}, err
	}
	defer remove()
	if in.OwnSettings, err = a.proposedSettings(); err != nil {
		return sideResult{}, err
	}
	affected, err := a.affected(ctx, in)
	if err != nil {
		return sideResult{}, err
	}
	return a.run(ctx, in, a.head, slices.Concat(a.served, affected))
}

// affected returns the files besides the changed ones that are to be analysed.
func (a *analysis) affected(ctx context.Context, head *Workspace) ([]string, error) {
	isEdit := func(item change.Item) bool { return !item.Whole }
	switch {
	case a.tool.Reads == nil || !slices.ContainsFunc(a.entireChange.Items, isEdit):
		return nil, nil
	case a.tool.Affected == nil:
		return head.Files, nil
	default:
		return a.tool.Affected(ctx, head)
	}
}

// run analyses those of the targets that the tool serves.
func (a *analysis) run(ctx context.Context, in *Workspace, of side, targets []string) (sideResult, error) {
	result := sideResult{unread: map[string]string{}}
	for _, path := range sortedSet(targets) {
		switch {
		case !a.tool.judges(of[path].Side) || has(a.unrecognised, path) || has(in.unrecognised, path):
		case has(in.Files, path):
			in.Targets = append(in.Targets, path)
		default:
			result.unread[path] = "It is too large."
		}
	}
	if len(in.Targets) == 0 {
		return result, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, a.tool.limit(), errTimeLimit)
	defer cancel()
	output, err := a.tool.Run(ctx, in)
	if ctx.Err() != nil {
		return sideResult{}, context.Cause(ctx)
	}
	if err != nil {
		return sideResult{}, folderlessError{err, in}
	}
	for path, reason := range output.Unread {
		result.unread[path] = asSentence(in.withoutFolders(reason))
	}
	result.claims, result.unfounded = a.claimsOf(in, output.Diagnostics), a.claimsOf(in, output.Unfounded)
	if !in.IsBase {
		a.program.versions = append(a.program.versions, sortedSet(output.Versions)...)
	}
	result.foreign = sortedSet(output.Foreign)
	return result, nil
}

// folderlessError removes the workspace's temporary folders from the paths in a tool's error.
type folderlessError struct {
	cause error
	in    *Workspace
}

func (e folderlessError) Error() string { return e.in.withoutFolders(e.cause.Error()) }
func (e folderlessError) Unwrap() error { return e.cause }

// coverage reports whether the tool examined each changed file. A file that it could not read is left unexamined,
// unless the change has a blocking finding there, such as the syntax error that made it unreadable.
func (a *analysis) coverage(head sideResult, caused []check.Claim) []check.Coverage {
	isBlocked := map[string]bool{}
	for _, claim := range caused {
		isBlocked[claim.Path] = isBlocked[claim.Path] || claim.Severity == review.Major
	}
	unreadBy := map[string][]string{}
	var coverage []check.Coverage
	for _, path := range a.served {
		reason := head.unread[path]
		switch {
		case has(head.foreign, path) || has(a.unrecognised, path):
			coverage = append(coverage, check.Coverage{Path: path, NotApplicable: true})
		case reason != "" && !isBlocked[path]:
			unreadBy[reason] = append(unreadBy[reason], path)
		default:
			coverage = append(coverage, check.Coverage{Path: path, Whole: true})
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(unreadBy)) {
		paths := unreadBy[reason]
		for _, path := range paths {
			coverage = append(coverage, check.Coverage{Path: path, Unavailable: nameSome(paths) + ". " + reason})
		}
	}
	// Of the other files, a deleted one that made the tool run counts as examined.
	for _, item := range a.entireChange.Review.Selected() {
		switch path := item.Path(); {
		case has(a.served, path):
		case a.callsForTool(item):
			coverage = append(coverage, check.Coverage{Path: path, Whole: true})
		default:
			coverage = append(coverage, check.Coverage{Path: path, NotApplicable: true})
		}
	}
	return coverage
}

func nameSome(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return fmt.Sprintf("%s and %d more", paths[0], len(paths)-1)
}
