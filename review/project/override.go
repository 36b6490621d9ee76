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
	// Remove dismisses one finding, as [Project.Dismiss] does. An incomplete check stays incomplete.
	Remove Action = "remove"
	// Approve passes the entire file, whatever was found or left undone in it.
	Approve Action = "approve"
	// Reject fails the file.
	Reject Action = "reject"
)

// Override is a person's decision about one file of a report.
type Override struct {
	Action Action
	// Path names the file. Leave it empty to remove a finding that belongs to no file.
	Path string
	// Finding is the fingerprint or id of the finding to remove.
	Finding string
	// Category is the category of a rejection. The default is Overall.
	Category change.Category
	// By is who decides, and by default the user. Reason says why.
	By, Reason string
}

// Override records a person's decision in the report, and stores the report as the last one unless a later review has
// begun. A removal also applies to later reviews in this clone. The other actions apply to this report only.
func (p *Project) Override(ctx context.Context, report *review.Report, override Override) error {
	if err := override.validate(); err != nil {
		return err
	}
	if override.By == "" {
		override.By = p.Person(ctx)
	}
	if override.Action == Remove {
		override.Reason = cmp.Or(override.Reason, "removed the finding")
		// Store the dismissal first, so that the report is not changed if storing fails.
		if err := p.kept().Remember(override.dismissals(report)); err != nil {
			return err
		}
	}
	applied := override.applyTo(report)
	switch {
	case applied:
		return p.kept().Amend(report, report)
	case override.Action == Remove:
		return fmt.Errorf("there is no active finding %q in %q", override.Finding, override.Path)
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

// dismissals returns the dismissals that a removal creates: one for the finding and one for each echo,
// since each has its own id.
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
