// Package sarif is the checker that brings other linters' results into a review.
//
// [Parse] reads one SARIF 2.1.0 log, and refuses one that does not show a finished run (log.go).
// [New] works out which of the project's files each result is about (locate.go), and gives a checker that claims
// the results on changed lines. [Carry] stands in for it when code is reviewed again and the linters do not run.
//
// All of a log's text is untrusted, since linters quote the code. No file that a log names is opened.
package sarif

import (
	"context"
	"fmt"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// Name is the checker's name, and the group of its rules: each is sarif/TOOL/RULE.
const Name = "sarif"

// Checkout is the project in which results are placed.
type Checkout struct {
	// Root is the absolute path of the top folder, and Dir the folder below it in which the review was started.
	Root, Dir string
	// Paths lists all the project's files, changed or not, from Root.
	Paths []string
	// Warn is told of results that could not be placed, or might belong elsewhere. It must be safe for concurrent use.
	Warn func(text string)
}

// importer holds the results of all logs, by the path of each file that they may be about.
type importer struct {
	results map[string][]placed
	// gap is set if a linter looked at only part of the code.
	gap  review.Gap
	warn func(text string)
}

// placed is a result in one file that it may be about.
type placed struct {
	result
	log   string
	match match
}

// New gives the checker that claims the logs' results on changed lines.
func New(checkout Checkout, logs ...*Log) check.Checker {
	imports := &importer{results: map[string][]placed{}, warn: checkout.Warn}
	if imports.warn == nil {
		imports.warn = func(string) {}
	}
	files := newFileSet(checkout)
	for _, log := range logs {
		for _, run := range log.runs {
			imports.add(log, run, files.locator(log, run))
		}
	}
	return checker(imports.check)
}

// checker also reads lock files, since that is where a scanner of dependencies reports.
func checker(file func(context.Context, *check.File) (check.Result, error)) check.Checker {
	return check.Checker{Name: Name, Version: 1, File: file, AlsoReads: []change.Skip{change.SkipLockFile}}
}

func (i *importer) add(log *Log, run toolRun, locator *locator) {
	var strays []result
	for _, found := range run.results {
		matches := locator.locate(found.path)
		if len(matches) == 0 {
			strays = append(strays, found)
		}
		for path, match := range matches {
			i.results[path] = append(i.results[path], placed{result: found, log: log.name(), match: match})
		}
	}
	if len(strays) > 0 {
		i.warn(fmt.Sprintf("%s: %d of %d results name no file of this repository, and do not count; the first is %s in %q",
			log.name(), len(strays), len(run.results), strays[0].claim.Rule, plain(strays[0].path)))
	}
	if run.stopped != "" {
		detail := fmt.Sprintf("%s is from a linter that could not compile the code, and so checked little else: %s. "+
			"Mend that, then run the linter and the review again.", log.name(), run.stopped)
		i.gap = review.Gap{Reason: review.CheckerError, Detail: detail}
	}
}

// A saying is what tells one result from another.
type saying struct {
	rule  string
	claim review.Claim
}

func (i *importer) check(_ context.Context, file *check.File) (check.Result, error) {
	entry := file.Diff.Entry
	added, lineCount := file.Diff.Added(), len(file.Diff.Lines)
	var claims []check.Claim
	claimed := map[saying]bool{}
	gap := i.gap
	for _, found := range i.results[entry.New.Path] {
		claim := found.claim
		// Linters put what is wrong with the end of a file on the line after its last.
		if claim.Line == lineCount+1 {
			claim.Line = lineCount
		}
		if claim.Line > lineCount && found.match == chosen {
			stale := fmt.Sprintf("%s: %s is past the end of %s, so the linter saw other code. Run it again.",
				found.log, claim.Rule, entry.Path())
			gap = review.Gap{Reason: review.CheckerError, Detail: stale}
		}
		if !touches(claim, added) {
			continue
		}
		if found.match == chosen {
			// Two logs may hold the same result, as when a linter runs once for each platform.
			if !claimed[saying{claim.Rule, claim.Stated()}] {
				claims = append(claims, claim)
			}
			claimed[saying{claim.Rule, claim.Stated()}] = true
			continue
		}
		doubt := fmt.Sprintf("%s has %s in %q, which may mean %s or another file. "+
			"Run the linter from the top folder, or have it write absolute paths.",
			found.log, claim.Rule, plain(found.path), entry.Path())
		if found.match == tied && claim.Severity == review.Major {
			gap = review.Gap{Reason: review.CheckerError, Detail: doubt}
		} else {
			i.warn(doubt)
		}
	}
	return check.Result{Claims: claims, Coverage: []check.Coverage{{Whole: true, Gap: gap}}}, nil
}

// touches reports whether a claim is on one of the lines, which are in order. One on the whole file always is.
func touches(claim check.Claim, lines []int) bool {
	if claim.Line == 0 {
		return true
	}
	next, _ := slices.BinarySearch(lines, claim.Line)
	return next < len(lines) && lines[next] <= max(claim.Line, claim.EndLine)
}
