package project

// This file keeps the findings that were dismissed in one clone. They lie in the user's folder, where no change can edit them.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/connect"
)

const (
	dismissalsVersion = 1
	maxReasonBytes    = 500
)

// Dismissal is a finding that a person has let through in this clone.
type Dismissal struct {
	review.BaselineEntry
	By string `json:"by"`
}

type storedDismissals struct {
	Version    int         `json:"version"`
	Dismissals []Dismissal `json:"dismissals"`
}

// DismissOptions say which finding is dismissed, why, and for whom.
type DismissOptions struct {
	// ID is the start of the finding's fingerprint.
	ID, Reason string
	// Baseline also writes it to the baseline in the working tree, which holds for the team once it is merged.
	Baseline bool
}

// Dismiss lets one finding of a report through, in that report and in later reviews of this clone, for as long
// as a waiver holds (see [review.Waivers]). It keeps the report as the last one, and gives what it has dismissed.
func (p *Project) Dismiss(ctx context.Context, report *review.Report, options DismissOptions) (Dismissal, error) {
	reason := secrets.Masker{}.With(connect.Keys(p.settings)...).Text(strings.Join(strings.Fields(options.Reason), " "))
	if reason == "" || len(reason) > maxReasonBytes {
		return Dismissal{}, fmt.Errorf("a dismissal needs a reason, of at most %d bytes", maxReasonBytes)
	}
	// The report stays as it is until all else has worked.
	dismissed := report.Clone()
	path, finding, err := findingNamed(dismissed, options.ID)
	if err != nil {
		return Dismissal{}, err
	}
	if !finding.Waivable() {
		return Dismissal{}, errors.New("that is a person's remark, or is from an earlier version of orangu, " +
			"so no dismissal would last; run `orangu auto-review` again")
	}
	// One that is dismissed already takes the new reason, and can still go to the baseline.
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

// typedID reads an id as people copy it, from a terminal or from a comment.
func typedID(text string) string { return strings.ToLower(strings.Trim(text, "` \t\r\n")) }

// findingNamed gives the one finding whose fingerprint starts so, and its file's path.
func findingNamed(report *review.Report, id string) (path string, named *review.Finding, err error) {
	start := typedID(id)
	var places []string
	seen := map[string]bool{}
	for file, check := range report.Checks() {
		for i, finding := range check.Findings {
			if start == "" || !strings.HasPrefix(finding.Fingerprint, start) || seen[finding.ID()] {
				continue
			}
			seen[finding.ID()] = true
			path, named = file.Path, &check.Findings[i]
			places = append(places, fmt.Sprintf("%s (%s:%d)", finding.ID(), file.Path, finding.Line))
		}
	}
	switch len(places) {
	case 0:
		return "", nil, fmt.Errorf("no finding of the last review has the id %q; "+
			"`orangu export auto-review --format text` shows each with its id", id)
	case 1:
		return path, named, nil
	default:
		return "", nil, fmt.Errorf("%q starts the ids of %d findings, such as %s and %s; give more of it",
			id, len(places), places[0], places[1])
	}
}

func (p *Project) dismissalsPath() string { return p.DataPath("dismissals.json") }

// Dismissals lists what was dismissed in this clone, oldest first.
func (p *Project) Dismissals() ([]Dismissal, error) {
	data, err := os.ReadFile(p.dismissalsPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var stored storedDismissals
	if err := json.Unmarshal(data, &stored); err != nil || stored.Version != dismissalsVersion {
		return nil, fmt.Errorf("the dismissals in %s are damaged or from a newer orangu; "+
			"move that file away to start afresh", p.dismissalsPath())
	}
	return stored.Dismissals, nil
}

// localWaivers never gives nil.
func (p *Project) localWaivers() (review.Waivers, error) {
	waivers := review.Waivers{}
	if p.options.Pipeline {
		return waivers, nil
	}
	dismissals, err := p.Dismissals()
	for _, dismissal := range dismissals {
		waivers[dismissal.ID] = review.Waiver{By: dismissal.By, Reason: dismissal.Reason, Local: true}
	}
	return waivers, err
}

// remember stores dismissals, each in place of any earlier one of its finding.
func (p *Project) remember(fresh []Dismissal) error {
	if len(fresh) == 0 {
		return nil
	}
	return p.editDismissals(func(all []Dismissal) ([]Dismissal, error) {
		for _, dismissal := range fresh {
			all = slices.DeleteFunc(all, func(earlier Dismissal) bool { return earlier.ID == dismissal.ID })
			all = append(all, dismissal)
		}
		return all, nil
	})
}

// Undismiss takes back the one dismissal whose id starts so. Its finding counts again from the next review.
func (p *Project) Undismiss(id string) (undone Dismissal, err error) {
	start := review.ID(typedID(id))
	isNamed := func(dismissal Dismissal) bool { return start != "" && strings.HasPrefix(dismissal.ID, start) }
	err = p.editDismissals(func(all []Dismissal) ([]Dismissal, error) {
		rest := slices.DeleteFunc(slices.Clone(all), isNamed)
		if count := len(all) - len(rest); count != 1 {
			return nil, fmt.Errorf("%q starts the ids of %d dismissals of this clone; `orangu dismiss --list` shows them",
				id, count)
		}
		undone = all[slices.IndexFunc(all, isNamed)]
		return rest, nil
	})
	if err == nil {
		// That report may have passed by this dismissal.
		p.outdate(LastAutoReview)
	}
	return undone, err
}

func (p *Project) editDismissals(edit func([]Dismissal) ([]Dismissal, error)) error {
	return store.Locked(p.dismissalsPath(), func() error {
		all, err := p.Dismissals()
		if err != nil {
			return err
		}
		if all, err = edit(all); err != nil {
			return err
		}
		data, err := json.Marshal(storedDismissals{Version: dismissalsVersion, Dismissals: all})
		if err != nil {
			return err
		}
		return store.WritePrivate(p.dismissalsPath(), data)
	})
}
