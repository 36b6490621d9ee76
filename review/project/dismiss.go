package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/connect"
	"github.com/orangu/orangu/review/internal/baseline"
)

const maxReasonBytes = 500

// Dismissal is a finding that a person has dismissed in this clone.
type Dismissal = review.Dismissal

// DismissOptions say which finding is dismissed, why, and for whom.
type DismissOptions struct {
	// ID is the start of the finding's fingerprint.
	ID, Reason string
	// Baseline also writes the dismissal to the baseline in the working tree.
	// Once merged, it applies to the entire team.
	Baseline bool
}

// Dismiss stops one finding from blocking, in the given report and in later reviews of this clone, for as long as a
// waiver lasts (see [review.Waivers]). It stores the report as [Project.Override] does, and returns the dismissal.
func (p *Project) Dismiss(ctx context.Context, report *review.Report, options DismissOptions) (Dismissal, error) {
	reason := secrets.Masker{}.With(connect.Keys(p.settings)...).Text(strings.Join(strings.Fields(options.Reason), " "))
	if reason == "" || len(reason) > maxReasonBytes {
		return Dismissal{}, fmt.Errorf("a dismissal needs a reason, of at most %d bytes", maxReasonBytes)
	}
	// Work on a copy, so that the caller's report is unchanged if any step fails.
	dismissed := report.Clone()
	path, finding, err := findingNamed(dismissed, options.ID)
	if err != nil {
		return Dismissal{}, err
	}
	if !finding.Waivable() {
		return Dismissal{}, errors.New("that is a person's remark, or is from an earlier version of orangu, " +
			"so no dismissal would last; run `orangu auto-review` again")
	}
	// Clear any earlier dismissal, so that the finding takes the new reason and can still be added to the baseline.
	finding.Dismissed, finding.Withdrawn = nil, ""
	removal := Override{Action: Remove, Path: path, Finding: finding.Fingerprint, By: p.Person(ctx), Reason: reason}
	dismissals := removal.dismissals(dismissed)
	if options.Baseline {
		if err := p.addToBaseline(dismissals); err != nil {
			return Dismissal{}, err
		}
	}
	if err := p.Override(ctx, dismissed, removal); err != nil {
		return Dismissal{}, err
	}
	*report = *dismissed
	isNamed := func(dismissal Dismissal) bool { return dismissal.ID == finding.ID() }
	return dismissals[slices.IndexFunc(dismissals, isNamed)], nil
}

// typedID normalises an id that a person has pasted from a terminal or a comment.
func typedID(text string) string { return strings.ToLower(strings.Trim(text, "` \t\r\n")) }

// findingNamed returns the finding whose fingerprint starts with id, and its file's path. Exactly one must match.
func findingNamed(report *review.Report, id string) (path string, named *review.Finding, err error) {
	start := typedID(id)
	var places []string
	seen := map[string]bool{}
	for found := range report.Findings() {
		if start == "" || !strings.HasPrefix(found.Fingerprint, start) || seen[found.ID()] {
			continue
		}
		seen[found.ID()] = true
		path, named = found.Path(), found.Finding
		places = append(places, fmt.Sprintf("%s (%s)", found.ID(), export.Location(found.Path(), *found.Finding)))
	}
	switch len(places) {
	case 0:
		return "", nil, fmt.Errorf("no finding of the last review has the id %q; "+
			"`orangu export auto-review --format text` shows each with its id", id)
	case 1:
		return path, named, nil
	default:
		return "", nil, fmt.Errorf("%q matches the ids of %d findings, such as %s and %s; give more of it",
			id, len(places), places[0], places[1])
	}
}

// Dismissals lists what was dismissed in this clone, oldest first.
func (p *Project) Dismissals() ([]Dismissal, error) { return p.kept().Dismissals() }

// Undismiss undoes the dismissal whose id starts with the given text. Exactly one must match.
// Its finding counts again from the next review.
func (p *Project) Undismiss(id string) (undone Dismissal, err error) {
	return p.kept().Forget(review.ID(typedID(id)))
}

// Baseline builds a baseline from a report's findings, keeping the team's reasons from the baseline in the working
// tree. It returns an error if that file cannot be read, since replacing it would lose the reasons.
func (p *Project) Baseline(ctx context.Context, report *review.Report) (review.Baseline, error) {
	committed := func() (string, error) {
		if p.repoErr != nil {
			return "", nil //nolint:nilerr // with no repository, nothing is committed
		}
		return baseline.Committed(ctx, p.repo)
	}
	return baseline.In(p.root).Renewed(report, committed)
}

func (p *Project) addToBaseline(dismissals []Dismissal) error {
	return store.Locked(p.DataPath("baseline"), func() error { return baseline.In(p.root).Add(dismissals) })
}

// localWaivers returns this clone's dismissals as waivers, or none in a pipeline. The map is never nil.
func (p *Project) localWaivers() (review.Waivers, error) {
	waivers := review.Waivers{}
	if p.options.Pipeline {
		return waivers, nil
	}
	dismissals, err := p.Dismissals()
	for _, dismissal := range dismissals {
		waivers[dismissal.ID] = review.Waiver{By: dismissal.By, Reason: dismissal.Reason, Local: true, Message: dismissal.Message}
	}
	return waivers, err
}
