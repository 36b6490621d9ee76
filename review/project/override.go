package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Action is what a person does about a file of a report.
type Action string

// The actions.
const (
	// Remove dismisses one finding, as [Project.Dismiss] does. A check that is incomplete stays so.
	Remove Action = "remove"
	// Approve passes the whole file, whatever was found or left undone in it.
	Approve Action = "approve"
	// Reject fails the file.
	Reject Action = "reject"
)

// Override is a person's word on one file of a report.
type Override struct {
	Action Action
	// Path names the file. It is empty to remove a finding that lies in none.
	Path string
	// Finding is the fingerprint or the id of the one to remove.
	Finding string
	// Category is the one that a rejection is made under. It is Overall by default.
	Category change.Category
	// By is who decides, and by default the user. Reason says why.
	By, Reason string
}

// Override records a person's word in the report, and keeps that as the last one unless a later review has begun.
// A removal holds for later reviews in this clone too. The other actions hold for this report only.
func (p *Project) Override(ctx context.Context, report *review.Report, override Override) error {
	if err := override.validate(); err != nil {
		return err
	}
	if override.By == "" {
		override.By = p.Person(ctx)
	}
	if override.Action == Remove {
		override.Reason = cmp.Or(override.Reason, "removed the finding")
		// This comes first, so that a removal which cannot be kept is not made at all.
		if err := p.kept().Remember(override.dismissals(report)); err != nil {
			return err
		}
	}
	applied := override.applyTo(report)
	switch {
	case applied:
		return p.kept().Amend(report, report)
	case override.Action == Remove:
		return fmt.Errorf("no finding %q stands in %q", override.Finding, override.Path)
	default:
		return fmt.Errorf("the report has no file %q", override.Path)
	}
}

func (o Override) validate() error {
	switch {
	case !slices.Contains([]Action{Remove, Approve, Reject}, o.Action):
		return errors.New("an override must remove, approve or reject")
	case o.Finding != "" && o.Action != Remove:
		return fmt.Errorf("%s is for a whole file, and takes no finding", o.Action)
	case o.Category != "" && o.Category != change.Overall && !slices.Contains(change.Categories(), o.Category):
		return fmt.Errorf("%q is not a category", o.Category)
	}
	return nil
}

// dismissals gives what a removal comes to: the finding and its echoes, each of which has an id of its own.
func (o Override) dismissals(report *review.Report) []Dismissal {
	var dismissals []Dismissal
	for _, found := range report.WithEchoes(o.Path, o.Finding) {
		if found.Waivable() {
			entry := review.NewBaselineEntry(found.Path(), found.Category, *found.Finding)
			entry.Reason = o.Reason
			dismissals = append(dismissals, Dismissal{BaselineEntry: entry, By: o.By})
		}
	}
	return dismissals
}

func (o Override) applyTo(report *review.Report) (applied bool) {
	switch o.Action {
	case Remove:
		return report.Remove(o.Path, o.Finding, review.Waiver{By: o.By, Reason: o.Reason, Local: true})
	case Approve:
		return report.Approve(o.Path, review.Waiver{By: o.By, Reason: cmp.Or(o.Reason, "approved the file"), Local: true})
	default:
		return report.Reject(o.Path, o.By, cmp.Or(o.Category, change.Overall), o.Reason)
	}
}
