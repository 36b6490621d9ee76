package run

import (
	"context"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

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
	input.Diff, input.Instructions = s.masked, s.maskEach(input.Instructions)
	input.Rejected = s.maskRejected(input.Rejected)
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
		pieces[i].Lines = s.maskEach(pieces[i].Lines)
	}
	return pieces
}

// isUntouched reports whether a claim lies in the file, and away from every line that the change adds or removes.
// A model's word alone must not let a finding through.
func (s subject) isUntouched(claim check.Claim) bool {
	if claim.Line < 1 || claim.Line > len(s.diff.Lines) {
		return false
	}
	isClaimed := func(line int) bool { return spans(claim, line) || slices.Contains(claim.OtherLines, line) }
	above := 0
	for _, row := range s.diff.Rows {
		switch {
		case row.Op == change.Add && isClaimed(row.New):
			return false
		case row.Op == change.Remove && (isClaimed(above) || isClaimed(above+1)):
			return false
		case row.Op != change.Remove:
			above = row.New
		}
	}
	return true
}

// spans reports whether a line lies between a claim's first and its last.
func spans(claim check.Claim, line int) bool {
	return claim.Line <= line && line <= max(claim.EndLine, claim.Line)
}

// alsoAt gives a sentence on the further places of a claim's fault, or "".
func (s subject) alsoAt(claim check.Claim) string {
	var lines []string
	for _, line := range slices.Compact(slices.Sorted(slices.Values(claim.OtherLines))) {
		if line >= 1 && line <= len(s.diff.Lines) && !spans(claim, line) {
			lines = append(lines, strconv.Itoa(line))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return " Also at " + english.PluralWord(len(lines), "line", "") + " " + english.WordSeries(lines, "and") + "."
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
