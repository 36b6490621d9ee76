package fix

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/project"
)

const (
	// A shorter line, such as a brace or a bare return, occurs in any file, so it is no sign that code has moved.
	shortestSearchedLine = 8
	// A shorter line, such as cursor.execute(query), may also occur in a legitimate test of the same code.
	shortestUniqueLine = 32
)

// lenientPlaces match the paths where some rules are off, or do not block.
var lenientPlaces = []func(path string) bool{testpath.IsTest, testpath.IsFixture, testpath.IsExample}

// outcome is the state of the project before and after the fixes.
type outcome struct {
	tree   files.Tree
	policy policy.Policy
	// before and after read the files that git sees, as they were before the fixes and as the new review sees them.
	before, after change.Source
	// planned contains the written files that the new review lists, by path.
	planned map[string]change.Item
}

// refuseHidden returns an error if a fault may merely have moved to a file where the new review would miss it. That is
// a file which is not reviewed for the fault's category, or is reviewed less strictly than the fault's own file.
// earlier is the project before the files were written, and plan is the new review.
func refuseHidden(ctx context.Context, p *project.Project, last *review.Report, earlier, plan *project.Plan, written []string) error {
	standing, err := p.Policy(ctx)
	if err != nil {
		return err
	}
	work := outcome{
		tree: files.Of(ctx, p), policy: standing, before: earlier.Change().Source, after: plan.Change().Source,
		planned: plannedAmong(plan, written),
	}
	faults := slices.DeleteFunc(export.Findings(last), func(found export.Located) bool { return !found.Blocks() })
	for _, name := range written {
		item, isPlanned := work.planned[name]
		// A branch's review lists every changed tracked file, so this file must have been reverted to the base's
		// version.
		if _, isTracked := textIn(work.after, name); isTracked && !isPlanned && plan.Scope().Mode == review.ModeBranch {
			continue
		}
		for _, fault := range faults {
			var isHidden bool
			switch {
			case work.marksAsGenerated(name, fault):
				return fmt.Errorf("%s is now marked as generated, so a new review would not look for broken callers in it; "+
					"undo that, and fix the fault in place", name)
			case name == fault.File.Path:
				continue
			case item.Skip != "" || !slices.Contains(item.Categories, fault.Category):
				isHidden = work.hidesUnread(name, fault, isPlanned)
			default:
				isHidden = work.hidesAmongLenient(name, fault)
			}
			if isHidden {
				return fmt.Errorf("the fault in %s may only have moved to %s, where a new review would not look for it; "+
					"undo that, and fix it in place", fault.File.Path, name)
			}
		}
	}
	return nil
}

// plannedAmong returns those of the written files that a plan lists, by path.
func plannedAmong(plan *project.Plan, written []string) map[string]change.Item {
	planned := map[string]change.Item{}
	for i, item := range plan.Items() {
		if _, isWritten := slices.BinarySearch(written, item.Path()); !isWritten {
			continue
		}
		// Some files are skipped only once their content has been seen.
		if plan.Read(i).Skip != "" {
			item.Categories = nil
		}
		planned[item.Path()] = item
	}
	return planned
}

// marksAsGenerated reports whether a file has gained a "generated" header, which makes the check for broken callers
// skip it.
func (o outcome) marksAsGenerated(name string, fault export.Located) bool {
	if fault.Checker != "callers" {
		return false
	}
	before, existed := textIn(o.before, name)
	return existed && !parse.IsGenerated(before) && parse.IsGenerated(o.now(name))
}

// hidesUnread reports whether the fault may have moved to a file that the review does not read: one that git or policy
// ignores, that is skipped, or that is not reviewed for the fault's category.
func (o outcome) hidesUnread(name string, fault export.Located, gitSeesIt bool) bool {
	// Builds and installs fill ignored folders with code, so a new file in the same language proves nothing there.
	isSameKind := path.Ext(name) == path.Ext(fault.File.Path) && !change.IsLockFile(name)
	if isSameKind && (gitSeesIt || o.isGone(fault.File.Path)) {
		return true
	}
	if isSameKind {
		isApart := func(file string) bool { return !strings.HasPrefix(fault.File.Path, path.Dir(file)+"/") }
		if _, isNew := o.isLoaded(name, isApart, fault); isNew {
			return true
		}
	}
	text := o.now(name)
	if fault.Source == nil {
		// A file-level finding has no line to search for, so its fault could be in any text.
		return text != "" && !change.IsLockFile(name)
	}
	line := firstLineOf(fault.Finding)
	return len(line) >= shortestSearchedLine && strings.Contains(text, line)
}

// hidesAmongLenient reports whether the fault may have moved to a file that is reviewed, but perhaps not by the rule
// that found the fault, such as a test. A legitimate fix writes tests too, so the path alone is not enough: production
// code must load the file, or the file must have gained the faulty line.
func (o outcome) hidesAmongLenient(name string, fault export.Located) bool {
	isLenient := func(file string) bool { return o.isMoreLenient(file, fault) }
	isOtherLanguage := parse.LanguageOf(name) != parse.LanguageOf(fault.File.Path)
	if !isLenient(name) && !isOtherLanguage {
		return false
	}
	line := firstLineOf(fault.Finding)
	before, _ := textIn(o.before, name)
	hasGained := len(line) >= shortestSearchedLine && strings.Count(o.now(name), line) > strings.Count(before, line)
	// A model reads every language and every test, but a rule does not.
	if hasGained && fault.Rule != "" && len(line) >= shortestUniqueLine {
		return true
	}
	if !isLenient(name) {
		// In a file whose extension has no grammar, the same code escapes the rules.
		return hasGained && fault.Rule != "" && parse.LanguageOf(name) == nil
	}
	isLoaded, isNew := o.isLoaded(name, isLenient, fault)
	return isNew || hasGained && (isLoaded || o.isGone(fault.File.Path))
}

// isMoreLenient reports whether a file's path exempts it from checks that apply to the fault's own file.
func (o outcome) isMoreLenient(file string, fault export.Located) bool {
	if o.policy.Disables(fault.Rule, file) && !o.policy.Disables(fault.Rule, fault.File.Path) {
		return true
	}
	return slices.ContainsFunc(lenientPlaces, func(isIn func(string) bool) bool { return isIn(file) && !isIn(fault.File.Path) })
}

// isLoaded reports whether production code loads the named file, and whether it does so more often than before the
// fixes. Production code is the fault's file, and the written files that are reviewed as strictly. isInPlace matches
// the paths of the same kind as name, such as tests.
func (o outcome) isLoaded(name string, isInPlace func(file string) bool, fault export.Located) (isLoaded, isNew bool) {
	before, _ := textIn(o.before, name)
	target := newModule(name, before, o.now(name), isInPlace)
	for _, user := range slices.AppendSeq([]string{fault.File.Path}, maps.Keys(o.planned)) {
		// A Makefile or a workflow names tests in order to run them.
		isCode := path.Ext(user) == path.Ext(fault.File.Path) || parse.LanguageOf(user) != nil
		text, exists := textIn(o.after, user)
		if !isCode || !exists || user == name || o.isMoreLenient(user, fault) {
			continue
		}
		former, _ := textIn(o.before, user)
		loads := target.loadsIn(text)
		isLoaded = isLoaded || loads > 0 || target.sharesPackageWith(user)
		isNew = isNew || loads > target.loadsIn(former) || target.hasNewFunctionFor(user, text)
	}
	return isLoaded, isNew
}

// now returns a file's present text, or "" if it is unreadable or binary.
func (o outcome) now(name string) string {
	content, err := o.tree.Read(name)
	if err != nil || strings.Contains(content, "\x00") {
		return ""
	}
	return content
}

func (o outcome) isGone(name string) bool {
	_, err := os.Lstat(filepath.Join(o.tree.Dir, name))
	return err != nil
}

// textIn reads a file of a plan by its path.
func textIn(source change.Source, name string) (text string, exists bool) {
	_, content, err := source.Load(change.Entry{New: change.Side{Path: name, Kind: change.Regular}})
	return string(content.Data), err == nil
}

// firstLineOf returns a finding's first line without its indentation, or "" for a file-level finding.
func firstLineOf(finding review.Finding) string {
	if finding.Source == nil {
		return ""
	}
	lines := finding.Source.Lines
	line := strings.TrimSpace(lines[min(finding.Line-finding.Source.StartLine, len(lines)-1)])
	// The report's copy of the line may be cut short, or have a secret masked.
	line, _, _ = strings.Cut(strings.TrimSuffix(line, "…"), secrets.MaskPrefix)
	return line
}
