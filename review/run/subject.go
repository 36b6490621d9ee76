package run

import (
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// subject is a file under review. This is where its secrets are masked: rules read
// it as it is, and the model and the report get nothing but the masked form.
type subject struct {
	diff, masked *change.Diff
	// masker knows the file's secrets by value.
	masker secrets.Masker
	placer *review.Placer
}

func (r *run) newSubject(diff *change.Diff) subject {
	masked, masker := mask(diff, r.masker)
	placer := review.NewPlacer(diff, masked, definitionsIn(diff.Entry.Path()))
	return subject{diff: diff, masked: masked, masker: masker, placer: placer}
}

// Masked gives a file as a model or a report may get it: without its secrets, and without these keys.
func Masked(diff *change.Diff, keys ...string) *change.Diff {
	masked, _ := mask(diff, secrets.Masker{}.With(keys...))
	return masked
}

// mask reads each side by itself, since in the rows a removed line may stand between a name and its new value.
func mask(diff *change.Diff, masker secrets.Masker) (*change.Diff, secrets.Masker) {
	path := diff.Entry.Path()
	before, masker := masker.Lines(path, diff.Before())
	after, masker := masker.Lines(path, diff.Lines)
	return diff.WithLines(before, after), masker
}

// forModel masks all the text that a reviewer is given.
func (s subject) forModel(input check.File) check.File {
	input.Diff = s.masked
	instructions := make([]string, len(input.Instructions))
	for i, text := range input.Instructions {
		instructions[i] = s.masker.Text(text)
	}
	input.Instructions = instructions
	return input
}

// place makes a finding that holds no secret, since a linter or a model may quote one.
func (s subject) place(claim review.Claim, origin review.Origin, ruling review.Ruling) review.Finding {
	claim.Message = s.masker.Text(claim.Message)
	// One click commits a replacement, so one that would write a mask into the code is dropped.
	if secrets.IsMasked(s.masker.Text(claim.Replacement)) {
		claim.Replacement = ""
	}
	return s.placer.Place(claim, origin, ruling)
}
