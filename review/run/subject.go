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
	s := subject{diff: diff, masked: diff}
	path, text := diff.Entry.Path(), diff.Text()
	var maskedText string
	maskedText, s.masker = r.masker.File(path, text)
	if maskedText != text {
		s.masked = diff.WithText(maskedText)
	}
	s.placer = review.NewPlacer(diff, s.masked, definitionsIn(path))
	return s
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
