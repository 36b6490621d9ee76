package run

import (
	"context"
	"slices"

	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// subject is a file under review, in its original and masked forms. Rules read the original.
// The model and the report get only the masked form.
type subject struct {
	diff, masked *change.Diff
	// masker knows the values of the file's secrets, so it can also mask them in other text.
	masker secrets.Masker
	placer *review.Placer
	// related is the code from other files that the reviewer gets with this file.
	related []check.Related
}

func (s subject) path() string { return s.diff.Entry.Path() }

func (r *run) newSubject(diff *change.Diff) subject {
	of := subject{diff: diff, masked: diff, masker: r.masker}
	// Scanning for secrets is slow, and most files have none, so remember the clean files and scan them only once.
	if _, isClean := r.withoutSecrets.Load(diff.Entry); !isClean {
		of.masked, of.masker = mask(diff, r.masker)
	}
	if !of.hasSecrets() && len(diff.Rows) > 0 {
		of.masked = diff
		r.withoutSecrets.Store(diff.Entry, true)
	}
	of.placer = review.NewPlacer(diff, of.masked, definitionsIn(diff.Entry.Path()))
	return of
}

// Masked returns a copy of the diff that is safe for a model or a report: its secrets and the given keys are masked.
func Masked(diff *change.Diff, keys ...string) *change.Diff {
	masked, _ := mask(diff, secrets.Masker{}.With(keys...))
	return masked
}

// mask masks the secrets in a diff. It scans the old and new text separately, because in the diff's rows a removed line
// may come between a secret's name and its new value. A value gets the same mask on both sides, and different values
// get different masks, so masking never hides a change.
func mask(diff *change.Diff, masker secrets.Masker) (*change.Diff, secrets.Masker) {
	path := diff.Entry.Path()
	after, masker := masker.Lines(path, diff.Lines)
	former := diff.Before()
	before, masker := masker.Lines(path, former)
	// A value may be recognisable as a secret only in the old text, by the name next to it.
	// Mask the new text again with what the old text revealed.
	if !slices.Equal(before, former) {
		after, masker = masker.Lines(path, diff.Lines)
	}
	return diff.WithLines(before, after), masker
}

// forModel masks all the text that a reviewer is given.
func (s subject) forModel(input check.File) check.File {
	input.Diff, input.Instructions = s.masked, s.maskEach(input.Instructions)
	input.Rejected, input.Related = s.maskRejected(input.Rejected), s.related
	// The other fields are already masked, but may repeat a value that only this file reveals to be a secret.
	if !s.hasSecrets() {
		return input
	}
	input.Intent, input.Related = input.Intent.Map(s.masker.Text), s.maskRelated(input.Related)
	lookUp := input.LookUp
	input.LookUp = func(ctx context.Context, query review.Query) ([]check.Related, bool, error) {
		found, more, err := lookUp(ctx, query)
		return s.maskRelated(found), more, err
	}
	return input
}

func (s subject) hasSecrets() bool { return !slices.Equal(s.diff.Rows, s.masked.Rows) }

func (s subject) maskEach(texts []string) []string {
	masked := make([]string, len(texts))
	for i, text := range texts {
		masked[i] = s.masker.Text(text)
	}
	return masked
}

func (s subject) maskRejected(rejections []check.Rejection) (masked []check.Rejection) {
	for _, rejection := range rejections {
		message, reason := s.masker.Text(rejection.Message), s.masker.Text(rejection.Reason)
		masked = append(masked, check.Rejection{Message: message, Reason: reason})
	}
	return masked
}

func (s subject) maskRelated(pieces []check.Related) []check.Related {
	pieces = slices.Clone(pieces)
	for i := range pieces {
		pieces[i].Lines, _ = s.masker.Lines(pieces[i].Path, pieces[i].Lines)
	}
	return pieces
}
