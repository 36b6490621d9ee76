package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Action is what a person does about a file of a report.
type Action string

// The actions.
const (
	// Remove sets one finding aside. A check that is incomplete stays so.
	Remove Action = "remove"
	// Approve passes the whole file, whatever was found or left undone in it.
	Approve Action = "approve"
	// Reject fails the file.
	Reject Action = "reject"
)

// Override is a person's word on one file of a report.
type Override struct {
	Action Action
	// File is the file's index in the report.
	File int
	// Fingerprint names the finding to remove.
	Fingerprint string
	// Category is the one that a rejection is made under. It is Overall by default.
	Category change.Category
	// By is who decides, and by default the user. Reason says why.
	By, Reason string
}

// Override records a person's word in the report, and keeps that as the last one.
func (p *Project) Override(ctx context.Context, report *review.Report, override Override) error {
	if override.File < 0 || override.File >= len(report.Files) {
		return fmt.Errorf("the report has no file number %d", override.File)
	}
	file := &report.Files[override.File]
	by := override.By
	if by == "" {
		by = p.Person(ctx)
	}
	switch override.Action {
	case Remove:
		waiver := review.Waiver{By: by, Reason: cmp.Or(override.Reason, "removed the finding")}
		if !file.Remove(override.Fingerprint, waiver) {
			return fmt.Errorf("no finding with that fingerprint stands in %s", file.Path)
		}
	case Approve:
		file.Approve(review.Waiver{By: by, Reason: cmp.Or(override.Reason, "approved the file")})
	case Reject:
		file.Reject(by, cmp.Or(override.Category, change.Overall), override.Reason)
	default:
		return errors.New("an override must remove, approve or reject")
	}
	return p.Keep(LastAutoReview, report)
}
