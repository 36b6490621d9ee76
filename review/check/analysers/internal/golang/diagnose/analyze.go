package diagnose

// This file runs the analyzers of go vet and staticcheck.

import (
	"errors"
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/analysis/suite/vet"
	"golang.org/x/tools/go/packages"
	"honnef.co/go/tools/staticcheck"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// The prefixes of the analyzers' codes.
const (
	Vet         = "vet/"
	Staticcheck = "staticcheck/"
)

// hasSafeFix lists the analyzers whose fix does just what the author evidently meant.
var hasSafeFix = []string{"vet/hostport", "vet/sigchanyzer", "vet/timeformat", "staticcheck/SA1013", "staticcheck/SA4029"}

// analyzersOf returns the analyzers that the codes name.
func analyzersOf(codes []string) (ofVet, ofStaticcheck []*analysis.Analyzer, _ error) {
	for _, next := range vet.Suite {
		if slices.Contains(codes, Vet+next.Name) {
			ofVet = append(ofVet, next)
		}
	}
	for _, next := range staticcheck.Analyzers {
		if slices.Contains(codes, Staticcheck+next.Analyzer.Name) {
			ofStaticcheck = append(ofStaticcheck, next.Analyzer)
		}
	}
	if len(ofVet)+len(ofStaticcheck) != len(codes) {
		return nil, nil, errors.New("the linked libraries lack an analyzer that is listed")
	}
	return ofVet, ofStaticcheck, nil
}

func analyze(jobs []*job, codes []string) error {
	ofVet, ofStaticcheck, err := analyzersOf(codes)
	if err != nil {
		return err
	}
	run := analyzerRun{jobs: map[*packages.Package]*job{}, suppressed: map[*job]suppressions{}}
	for _, next := range jobs {
		switch {
		case !next.isChanged || len(next.Syntax) == 0:
		case next.hasErrors:
			next.leaveChangedUnread("Its package does not compile, so go vet and staticcheck have not run.")
		default:
			run.roots = append(run.roots, next.Package)
			run.jobs[next.Package], run.suppressed[next] = next, next.suppressions()
		}
	}
	for next := range packages.Postorder(run.roots) {
		if run.jobs[next] == nil {
			dropUnsound(next)
			// Analyzers derive no facts from a dependency's variable initializers, and dropBodies has emptied the
			// function literals in them.
			next.TypesInfo.InitOrder = nil
		}
	}
	hasHoles := map[*types.Package]bool{}
	for _, root := range run.roots {
		hasHoles[root.Types] = fillHoles(root)
	}
	for i, next := range ofVet {
		ofVet[i] = toleratingHoles(next, hasHoles)
	}
	if err := run.analyze(Vet, ofVet); err != nil {
		return err
	}
	for _, root := range run.roots {
		dropUnsound(root)
	}
	return run.analyze(Staticcheck, ofStaticcheck)
}

// analyzerRun is the packages that the analyzers run on.
type analyzerRun struct {
	roots      []*packages.Package
	jobs       map[*packages.Package]*job
	suppressed map[*job]suppressions
}

func (r analyzerRun) analyze(group string, analyzers []*analysis.Analyzer) error {
	graph, err := checker.Analyze(analyzers, r.roots, nil)
	if err != nil {
		return err
	}
	for _, action := range graph.Roots {
		j, code := r.jobs[action.Package], group+action.Analyzer.Name
		if errors.Is(action.Err, errStoppedAtHole) {
			j.leaveChangedUnread(code + " needs packages that are not on this machine. Run `go mod download` first.")
		} else if action.Err != nil {
			return fmt.Errorf("%s failed on %s: %w", code, j.PkgPath, action.Err)
		}
		for _, found := range action.Diagnostics {
			diagnostic := j.at(found.Pos, code, mentionedPlace.ReplaceAllString(found.Message, ""))
			if r.suppressed[j].covers(diagnostic) || group == Vet && j.dependsOnHole(code, found) {
				continue
			}
			if slices.Contains(hasSafeFix, code) && len(found.SuggestedFixes) == 1 {
				diagnostic.Fix = j.edits(diagnostic.Path, found.SuggestedFixes[0])
			}
			j.report(diagnostic)
		}
	}
	return nil
}

func (j *job) edits(file string, fix analysis.SuggestedFix) []review.Edit {
	var replacements []tool.Replacement
	for _, edit := range fix.TextEdits {
		if other, _ := j.place(edit.Pos); other != file {
			return nil
		}
		offset := j.Fset.File(edit.Pos).Offset
		replacements = append(replacements, tool.Replacement{Start: offset(edit.Pos), End: offset(max(edit.Pos, edit.End)), Text: string(edit.NewText)})
	}
	return j.workspace().Edits(file, replacements...)
}
