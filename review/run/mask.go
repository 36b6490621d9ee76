package run

import (
	"context"
	"slices"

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
	// related is the code that the reviewer is offered with it.
	related []check.Related
}

func (s subject) path() string { return s.diff.Entry.Path() }

func (r *run) newSubject(diff *change.Diff) subject {
	of := subject{diff: diff, masked: diff, masker: r.masker}
	// Looking for secrets is slow, and most files have none, so those are looked through only once.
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

// Masked gives a file as a model or a report may get it: without its secrets, and without these keys.
func Masked(diff *change.Diff, keys ...string) *change.Diff {
	masked, _ := mask(diff, secrets.Masker{}.With(keys...))
	return masked
}

// mask reads each side by itself, since in the rows a removed line may stand between a name and its new value.
// A value has one mask on both sides, and no two values share one, so the masks hide no change.
func mask(diff *change.Diff, masker secrets.Masker) (*change.Diff, secrets.Masker) {
	path := diff.Entry.Path()
	after, masker := masker.Lines(path, diff.Lines)
	former := diff.Before()
	before, masker := masker.Lines(path, former)
	// Only the former side may have the name that gives a value away.
	if !slices.Equal(before, former) {
		after, masker = masker.Lines(path, diff.Lines)
	}
	return diff.WithLines(before, after), masker
}

// forModel masks all the text that a reviewer is given.
func (s subject) forModel(input check.File) check.File {
	input.Diff, input.Instructions = s.masked, s.maskEach(input.Instructions)
	input.Rejected, input.Related = s.maskRejected(input.Rejected), s.related
	// The rest is masked already, except for where it repeats a secret that only this file gives away.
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
