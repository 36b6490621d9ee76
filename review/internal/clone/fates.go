package clone

// This file tracks each finding from one review of a branch to the next, and logs its fate (fixed or dismissed) for
// statistics. Nothing here affects a verdict.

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

// openFinding is a finding that was neither dismissed nor withdrawn when its file was last reviewed.
type openFinding struct {
	Site    findingSite `json:"site"`
	Lasting string      `json:"lasting"`
	// Digest is the file's digest at that time.
	Digest string `json:"digest"`
}

// findingSite identifies the findings of one rule, or one reviewer, in one check.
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
	if data, isIntact := atomicfile.ReadSealed(path); isIntact {
		_ = json.Unmarshal(data, &before) // the checksum matched, so this is JSON that we wrote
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

// fatesOf returns the findings that are open after a report, and the fates of the others, keyed by
// [findingSite.source].
func fatesOf(before []openFinding, report *review.Report) (open []openFinding, fates map[string]activity.Fates) {
	now := surveyOf(report)
	// A line that was edited but is still wrong gets a new fingerprint.
	// So each new finding cancels out one vanished finding at the same site, which then does not count as fixed.
	newcomers := map[findingSite]int{}
	for _, finding := range now.active {
		newcomers[finding.Site]++
	}
	for _, finding := range before {
		if now.isActive[finding.Lasting] {
			newcomers[finding.Site]--
		}
	}
	open, fates = now.active, map[string]activity.Fates{}
	for _, finding := range before {
		source := finding.Site.source()
		switch {
		case now.isActive[finding.Lasting]:
		case now.dismissed[finding.Lasting]:
			fates[source] = fates[source].Plus(activity.Fates{Dismissed: 1})
		case !now.lookedAgain(finding.Site):
			// A file that is no longer in the change may have been merged rather than fixed, so its findings are
			// dropped without being counted.
			if now.digests[finding.Site.Path] != "" || report.Scope.Narrowed() || report.State() == review.Incomplete {
				open = append(open, finding)
			}
		case newcomers[finding.Site] > 0:
			newcomers[finding.Site]--
		// Count a fix only if the file changed. Otherwise the model has just given a different answer.
		case now.digests[finding.Site.Path] != finding.Digest:
			fates[source] = fates[source].Plus(activity.Fates{Mended: 1})
		}
	}
	return open, fates
}

// survey is what [fatesOf] needs to know about a report, indexed for lookup.
type survey struct {
	active []openFinding
	// isActive and dismissed are keyed by the lasting part of a fingerprint, and digests by path.
	isActive, dismissed map[string]bool
	digests             map[string]string
	// complete is true for the checks that finished. Its keys have only Path and Category set.
	complete map[findingSite]bool
	model    string
}

func surveyOf(report *review.Report) survey {
	s := survey{
		isActive: map[string]bool{}, dismissed: map[string]bool{}, digests: map[string]string{},
		complete: map[findingSite]bool{}, model: report.Reviewer.Model,
	}
	for _, file := range report.Files {
		s.digests[file.Path] = file.Digest
		// A rule's finding can create a check that disappears once the finding is fixed, so unexamined
		// categories count too.
		for _, category := range file.Unexamined {
			s.complete[findingSite{Path: file.Path, Category: category}] = len(file.Open()) == 0
		}
		for _, check := range file.Checks {
			s.complete[findingSite{Path: file.Path, Category: check.Category}] = check.Whole()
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
				s.isActive[finding.Lasting()] = true
				s.active = append(s.active, openFinding{Site: site, Lasting: finding.Lasting(), Digest: file.Digest})
			}
		}
	}
	return s
}

// lookedAgain reports whether the same reviewer has completed the site's check.
// If a different model does not report a finding, that does not show that it was fixed.
func (s survey) lookedAgain(site findingSite) bool {
	return s.complete[findingSite{Path: site.Path, Category: site.Category}] && (site.Model == "" || site.Model == s.model)
}
