package sarif

// This file decides how each result counts, given only a log of the head. A result on a changed line keeps the linter's
// severity. An error elsewhere may be old or may be caused by the change, so it becomes advice (advice.go).

import (
	"fmt"
	"maps"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// changedFile describes a changed file that still exists after the change.
type changedFile struct {
	// isLeftOut is set if policy or a person has left the file out.
	isLeftOut bool
	// hasNewContent is false for a file that is only renamed, or only has a new mode.
	hasNewContent bool
	// lineCount is 0 for a file that has no lines to review.
	lineCount int
	added     []int
}

// touches reports whether a claim is on an added line, or is a file-level claim on a file whose content changed.
func (f changedFile) touches(claim check.Claim) bool {
	if claim.Line == 0 {
		return f.hasNewContent
	}
	next, _ := slices.BinarySearch(f.added, claim.Line)
	return next < len(f.added) && f.added[next] <= max(claim.Line, claim.EndLine)
}

// claimKey is what tells one result from another.
type claimKey struct {
	path, rule string
	claim      review.Claim
}

// counter sorts the results of all logs into claims, gaps and advice.
type counter struct {
	changed map[string]changedFile
	warn    func(text string)

	claims []check.Claim
	// elsewhere lists the errors that are on no changed line.
	elsewhere []check.Claim
	seen      map[claimKey]bool
	// gaps has the first reason why each file's results cannot be trusted.
	gaps map[string]string
}

func count(entireChange *check.Change, results []Placed, warn func(text string)) check.Result {
	c := counter{changed: changedFiles(entireChange), warn: warn, seen: map[claimKey]bool{}, gaps: map[string]string{}}
	for _, found := range results {
		c.add(found)
	}
	result := check.Finished(append(c.claims, advise(entireChange, c.elsewhere)...)...)
	for _, path := range slices.Sorted(maps.Keys(c.gaps)) {
		gap := review.Gap{Reason: review.CheckerError, Detail: c.gaps[path]}
		result.Coverage = append(result.Coverage, check.Coverage{Path: path, Gap: gap})
	}
	return result
}

func changedFiles(entireChange *check.Change) map[string]changedFile {
	files := map[string]changedFile{}
	for _, item := range entireChange.Items {
		if !item.New.Exists() {
			continue
		}
		if item.Skip.ByChoice() {
			files[item.Path()] = changedFile{isLeftOut: true}
			continue
		}
		diff, skip, _ := entireChange.Diffs.Of(item.Entry) // the driver reports a file that cannot be read
		file := changedFile{hasNewContent: skip != change.SkipRename && skip != change.SkipMode}
		if diff != nil {
			file.lineCount, file.added = len(diff.Lines), diff.Added()
		}
		files[item.Path()] = file
	}
	return files
}

func isError(claim check.Claim) bool { return claim.Severity == review.Major }

func (c *counter) add(found Placed) {
	isPlaced := false
	for _, path := range slices.Sorted(maps.Keys(found.Files)) {
		if fit := found.Files[path]; fit == Chosen {
			isPlaced = true
			c.addIn(path, found)
		} else {
			c.doubt(path, fit, found)
		}
	}
	if isPlaced || found.IsForeign || !isError(found.Claim) {
		return
	}
	claim := found.Claim
	claim.Line, claim.EndLine = 0, 0
	if found.Logged != "" {
		claim.Message = fmt.Sprintf("In %q: %s", plain(found.Logged), claim.Message)
	}
	if c.isFirst(claim) {
		c.elsewhere = append(c.elsewhere, claim)
	}
}

// addIn records a result in the file that was chosen for it.
func (c *counter) addIn(path string, found Placed) {
	file := c.changed[path]
	claim := found.Claim
	claim.Path = path
	// Linters put what is wrong with the end of a file on the line after its last.
	if file.lineCount > 0 && claim.Line == file.lineCount+1 {
		claim.Line = file.lineCount
	}
	switch {
	case file.isLeftOut || !c.isFirst(claim):
	case file.lineCount > 0 && claim.Line > file.lineCount:
		c.noteGap(path, fmt.Sprintf("%s: %s is past the end of %s, so the linter saw other code. Run it again.",
			found.Log, claim.Rule, path))
	case found.IsNew || file.touches(claim):
		c.claims = append(c.claims, claim)
	case isError(claim):
		c.elsewhere = append(c.elsewhere, claim)
	}
}

// doubt handles a result that may or may not be about this file. If it would count there, it causes a gap or a warning.
func (c *counter) doubt(path string, fit Fit, found Placed) {
	file := c.changed[path]
	// If the path is only a guess, the line numbers may be wrong too, so any change to the file's content is enough.
	mayCount := file.touches(found.Claim) || fit == Guessed && file.hasNewContent
	if !mayCount {
		return
	}
	doubt := fmt.Sprintf("%s has %s in %q, which may mean %s or another file. "+
		"Run the linter from the top folder, or have it write absolute paths.",
		found.Log, found.Claim.Rule, plain(found.Logged), path)
	if fit != PassedOver && isError(found.Claim) {
		c.noteGap(path, doubt)
	} else {
		c.warn(doubt)
	}
}

// isFirst is false for a repeat. Two logs may contain the same result, as when a linter runs once for each platform.
func (c *counter) isFirst(claim check.Claim) bool {
	key := claimKey{path: claim.Path, rule: claim.Rule, claim: claim.Stated()}
	isRepeat := c.seen[key]
	c.seen[key] = true
	return !isRepeat
}

func (c *counter) noteGap(path, detail string) {
	if c.gaps[path] == "" {
		c.gaps[path] = detail
	}
}
