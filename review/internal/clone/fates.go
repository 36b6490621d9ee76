package clone

// This file follows each finding from one review of a branch to the next, and logs for statistics whether it was
// mended or dismissed. Nothing here bears on a verdict.

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/orangu/orangu/internal/atomicfile"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/activity"
	"github.com/orangu/orangu/review/change"
)

// openFinding is one that stood when its file was last reviewed.
type openFinding struct {
	Site    findingSite `json:"site"`
	Lasting string      `json:"lasting"`
	// Digest is that of the file at the time.
	Digest string `json:"digest"`
}

// findingSite is one rule's or one reviewer's findings in one check.
type findingSite struct {
	Path     string          `json:"path"`
	Category change.Category `json:"category"`
	Rule     string          `json:"rule,omitempty"`
	Checker  string          `json:"checker"`
	// Model is set if a model made them.
	Model string `json:"model,omitempty"`
}

// source is the name under which statistics count the findings.
func (s findingSite) source() string {
	switch {
	case s.Rule != "":
		return s.Rule
	case s.Model != "":
		return fmt.Sprintf("%s (%s)", s.Model, s.Checker)
	}
	return s.Checker
}

// followFates logs what has become of the findings that were open on the report's branch.
func (s Store) followFates(report *review.Report) {
	branch := fmt.Append(nil, report.Scope.Branch, report.Scope.Request)
	path := s.Path(fmt.Sprintf("open-findings-v1-%.8x", sha256.Sum256(branch)))
	var before []openFinding
	if data, isWhole := atomicfile.ReadSealed(path); isWhole {
		_ = json.Unmarshal(data, &before) // we wrote it, and its checksum holds
	}
	open, fates := fatesOf(before, report)
	if len(before)+len(open) == 0 {
		return
	}
	data, _ := json.Marshal(open) // plain values
	s.warn.On(atomicfile.Write(path, atomicfile.Seal(data)), "the findings were not kept for statistics")
	if len(fates) > 0 {
		record := activity.Record{Time: time.Now().UTC().Truncate(time.Second), Workspace: s.root, Fates: fates}
		s.warn.On(s.log.Append(record), "what became of the findings was not logged for statistics")
	}
}

// fatesOf gives the findings that are open after a report, and what has become of the others, by their source.
func fatesOf(before []openFinding, report *review.Report) (open []openFinding, fates map[string]activity.Fates) {
	now := surveyOf(report)
	// A line that is edited and still wrong has a new fingerprint. So each new finding stands in for one that is gone.
	newcomers := map[findingSite]int{}
	for _, finding := range now.standing {
		newcomers[finding.Site]++
	}
	for _, finding := range before {
		if now.stands[finding.Lasting] {
			newcomers[finding.Site]--
		}
	}
	open, fates = now.standing, map[string]activity.Fates{}
	for _, finding := range before {
		source := finding.Site.source()
		switch {
		case now.stands[finding.Lasting]:
		case now.dismissed[finding.Lasting]:
			fates[source] = fates[source].Plus(activity.Fates{Dismissed: 1})
		case !now.lookedAgain(finding.Site):
			// A file that has left the change may as well have been merged as mended, so it counts as neither.
			if now.digests[finding.Site.Path] != "" || report.Scope.Narrowed() || report.State() == review.Incomplete {
				open = append(open, finding)
			}
		case newcomers[finding.Site] > 0:
			newcomers[finding.Site]--
		// If the file is as it was, the model has only changed its mind.
		case now.digests[finding.Site.Path] != finding.Digest:
			fates[source] = fates[source].Plus(activity.Fates{Mended: 1})
		}
	}
	return open, fates
}

// survey is what a report says about the findings that may have been open.
type survey struct {
	standing []openFinding
	// stands and dismissed are by the lasting part of a fingerprint, and digests by path.
	stands, dismissed map[string]bool
	digests           map[string]string
	// whole holds the checks that have finished, as sites with only a path and a category.
	whole map[findingSite]bool
	model string
}

func surveyOf(report *review.Report) survey {
	s := survey{
		stands: map[string]bool{}, dismissed: map[string]bool{}, digests: map[string]string{},
		whole: map[findingSite]bool{}, model: report.Reviewer.Model,
	}
	for _, file := range report.Files {
		s.digests[file.Path] = file.Digest
		// A rule's finding can make a check of its own, which goes when the finding is fixed.
		for _, category := range file.Unexamined {
			s.whole[findingSite{Path: file.Path, Category: category}] = len(file.Open()) == 0
		}
		for _, check := range file.Checks {
			s.whole[findingSite{Path: file.Path, Category: check.Category}] = check.Whole()
		}
		for category, finding := range file.AllFindings() {
			site := findingSite{Path: file.Path, Category: category, Rule: finding.Rule, Checker: finding.Checker}
			if finding.FromModel() {
				site.Model = s.model
			}
			switch {
			case finding.Dismissed != nil:
				s.dismissed[finding.Lasting()] = true
			case finding.Stands() && finding.Echoes == "" && finding.Checker != review.Person:
				s.stands[finding.Lasting()] = true
				s.standing = append(s.standing, openFinding{Site: site, Lasting: finding.Lasting(), Digest: file.Digest})
			}
		}
	}
	return s
}

// lookedAgain reports whether the same reviewer has finished the check. Another model's silence mends nothing.
func (s survey) lookedAgain(site findingSite) bool {
	return s.whole[findingSite{Path: site.Path, Category: site.Category}] && (site.Model == "" || site.Model == s.model)
}
