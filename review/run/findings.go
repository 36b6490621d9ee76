package run

// This file holds all that happens to a claim on its way to becoming a finding.

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// These bound what one finding brings into a report.
const (
	maxRelated       = 50
	maxFixBytes      = 64 << 10
	maxEvidenceBytes = 16 << 10
)

// steps run in this order on the claims about one file. Once all its checkers have been through them, [run.finish] follows.
var steps = []func(*batch){
	(*batch).fileUnderCategories,
	(*batch).dropUnselected,
	(*batch).dropDisabled,
	(*batch).judge,
	(*batch).excusePreexisting,
	(*batch).nameOtherLines,
	(*batch).maskSecrets,
	(*batch).place,
	(*batch).attachSupport,
	(*batch).waive,
	(*batch).anchor,
}

// batch is the claims about one file. For those that lie in no file, the subject has no path and no lines.
type batch struct {
	run    *run
	of     subject
	layout layout
	drafts []*draft
}

// draft is a claim, with what the steps so far have made of it.
type draft struct {
	claim check.Claim
	// index is the claim's place in its answer.
	index  int
	origin review.Origin
	// category is the one that it is shown under. That in origin goes into its id.
	category change.Category
	judged   review.Claim
	ruling   review.Ruling
	finding  review.Finding
}

// findings takes the claims of the answers through the steps.
func (r *run) findings(of subject, layout layout, answers []answer) []*draft {
	b := &batch{run: r, of: of, layout: layout}
	for _, a := range answers {
		for i, claim := range a.Claims {
			origin := review.Origin{Checker: a.checker.Name, Rule: claim.Rule, Key: claim.Key}
			b.drafts = append(b.drafts, &draft{claim: claim, index: i, origin: origin})
		}
	}
	if len(b.drafts) == 0 {
		return nil
	}
	for _, step := range steps {
		step(b)
	}
	return b.drafts
}

// finish does what needs all of a file's findings at once: it drops repeats, marks echoes, and applies the waivers
// that name a finding outright, since some of those count its place among the others.
func (r *run) finish(file review.File, parts ...review.File) review.File {
	file = file.Join(parts...)
	file.Waive(r.waivers)
	return file
}

// fileUnderCategories goes by all the categories that policy gives the file, even in a review of only some.
// A claim then keeps its id, and stays dismissed if it was.
func (b *batch) fileUnderCategories() {
	for _, d := range b.drafts {
		d.origin.Category = ownOrFirst(b.layout.planned, d.claim.Category)
		d.category = d.origin.Category
		if slices.Contains(b.layout.selected, d.claim.Category) {
			d.category = d.claim.Category
		}
		d.origin.Category = cmp.Or(b.layout.idCategory, d.origin.Category)
	}
}

// dropUnselected is for a review of some categories. A claim under one of those stays even if its file lacks that one.
func (b *batch) dropUnselected() {
	chosen := b.run.job.Change.Scope.Categories
	b.drafts = slices.DeleteFunc(b.drafts, func(d *draft) bool {
		return !slices.Contains(b.layout.selected, d.category) && !slices.Contains(chosen, d.claim.Category)
	})
	for _, d := range b.drafts {
		d.category = ownOrFirst(b.layout.selected, d.category)
	}
}

func (b *batch) dropDisabled() {
	b.drafts = slices.DeleteFunc(b.drafts, func(d *draft) bool {
		return b.run.job.Policy.Disables(d.claim.Rule, b.of.path())
	})
}

func (b *batch) judge() {
	for _, d := range b.drafts {
		d.judged, d.ruling = b.run.policyFor(d.origin.Checker).JudgeTested(d.origin.Checker, d.claim.Stated(), d.claim.Evidence)
	}
}

// excusePreexisting believes that a fault is old only where the change is away from it, or a test shows that.
// A model's word alone must not let a finding through.
func (b *batch) excusePreexisting() {
	for _, d := range b.drafts {
		d.claim.Preexisting = d.claim.Preexisting && isUntouched(b.of.diff, d.claim) || failsOnBase(d.claim)
		if d.claim.Preexisting {
			d.ruling = review.Advise
		}
	}
}

// isUntouched reports whether a claim lies in the file, and away from every line that the change adds or removes.
func isUntouched(diff *change.Diff, claim check.Claim) bool {
	if claim.Line < 1 || claim.Line > len(diff.Lines) {
		return false
	}
	isClaimed := func(line int) bool { return spans(claim, line) || slices.Contains(claim.OtherLines, line) }
	above := 0
	for _, row := range diff.Rows {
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

// nameOtherLines ends a message with the further places of its fault.
func (b *batch) nameOtherLines() {
	for _, d := range b.drafts {
		var lines []string
		for _, line := range slices.Compact(slices.Sorted(slices.Values(d.claim.OtherLines))) {
			if line >= 1 && line <= len(b.of.diff.Lines) && !spans(d.claim, line) {
				lines = append(lines, strconv.Itoa(line))
			}
		}
		if len(lines) > 0 {
			d.judged.Message += " Also at " + english.PluralWord(len(lines), "line", "") + " " + english.WordSeries(lines, "and") + "."
		}
	}
}

// maskSecrets covers all of a claim's text, since a linter, a test or a model may quote a secret.
func (b *batch) maskSecrets() {
	mask := b.of.masker.Text
	// One click commits a fix, so one that would write a mask into the code is dropped.
	holdsSecret := func(path, code string) bool {
		masked, _ := b.of.masker.File(path, code)
		return secrets.IsMasked(masked)
	}
	for _, d := range b.drafts {
		d.judged.Message, d.claim.Withdrawn = mask(d.judged.Message), mask(d.claim.Withdrawn)
		if holdsSecret(b.of.path(), d.judged.Replacement) {
			d.judged.Replacement = ""
		}
		if slices.ContainsFunc(d.claim.Fix, func(edit review.Edit) bool { return holdsSecret(edit.Path, edit.Old+edit.New) }) {
			d.claim.Fix = nil
		}
		d.claim.Related = slices.Clone(d.claim.Related)
		for i, place := range d.claim.Related {
			d.claim.Related[i].Message = mask(place.Message)
		}
		if d.claim.Evidence != nil {
			evidence := *d.claim.Evidence
			evidence.Command, evidence.Output, evidence.Detail = mask(evidence.Command), mask(evidence.Output), mask(evidence.Detail)
			evidence.TestSource, _ = b.of.masker.File(evidence.TestPath, evidence.TestSource)
			d.claim.Evidence = &evidence
		}
	}
}

func (b *batch) place() {
	for _, d := range b.drafts {
		d.finding = b.of.placer.Place(d.judged, d.origin, d.ruling)
		d.finding.Withdrawn, d.finding.LookUps = d.claim.Withdrawn, d.claim.LookUps
		d.finding.Preexisting = d.claim.Preexisting
	}
}

// attachSupport gives each finding its related places, its fix and its evidence, within bounds.
func (b *batch) attachSupport() {
	for _, d := range b.drafts {
		for _, place := range d.claim.Related[:min(len(d.claim.Related), maxRelated)] {
			place.Path, place.Line = cmp.Or(place.Path, b.of.path()), max(place.Line, 0)
			place.EndLine = max(place.EndLine, place.Line)
			if place.Path != "" {
				d.finding.Related = append(d.finding.Related, place)
			}
		}
		d.finding.Fix = usableFix(d.claim.Fix, b.of.path())
		if d.claim.Evidence != nil {
			evidence := *d.claim.Evidence
			for _, text := range []*string{&evidence.Command, &evidence.Output, &evidence.Detail, &evidence.TestSource} {
				*text = safe.Clip(*text, maxEvidenceBytes)
			}
			d.finding.Evidence = &evidence
		}
	}
}

// usableFix gives all of the edits or none, since a part of a fix would break the code.
func usableFix(edits []review.Edit, ownPath string) []review.Edit {
	edits = slices.Clone(edits)
	size := 0
	for i, edit := range edits {
		edits[i].Path = cmp.Or(edit.Path, ownPath)
		size += len(edit.Old) + len(edit.New)
		if edits[i].Path == "" || edit.Line < 1 || size > maxFixBytes {
			return nil
		}
	}
	return edits
}

func (b *batch) waive() {
	formerPath := func(definition []string) string { return b.run.moves()[change.DigestOf(definition)] }
	for _, d := range b.drafts {
		d.finding.Dismissed = cmp.Or(b.of.placer.Waiver(d.finding, d.origin, b.run.waivers, formerPath), b.waiverOnCause(d))
	}
}

// waiverOnCause finds a waiver that an earlier release stored for a model's finding in an unchanged file.
// That release put such a finding on the changed file that causes it, with its place in its words.
func (b *batch) waiverOnCause(d *draft) *review.Waiver {
	if d.origin.Checker != review.WholeChecker || len(d.claim.Related) == 0 || len(b.run.waivers) == 0 {
		return nil
	}
	cause, isChanged := b.run.entries[d.claim.Related[0].Path]
	if !isChanged {
		return nil
	}
	former := review.Claim{Severity: d.judged.Severity, Message: withPlace(d.claim.Path, d.claim.Line, d.judged.Message)}
	return b.run.waivers.Naming(b.run.newSubject(b.run.diffOrNone(cause)).placer.Place(former, d.origin, d.ruling))
}

// anchor marks the findings that a forge can show in its diff. One that is outside the change has no such place.
func (b *batch) anchor() {
	if b.run.job.Anchor == nil || b.of.diff.Edits() == 0 {
		return
	}
	findings := make([]*review.Finding, len(b.drafts))
	for i, d := range b.drafts {
		findings[i] = &d.finding
	}
	b.run.job.Anchor(b.of.diff.Entry, findings)
}
