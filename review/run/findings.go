package run

// This file contains every step that turns a claim into a finding.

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

// These limit how much supporting material one finding adds to a report.
const (
	maxRelated       = 50
	maxFixBytes      = 64 << 10
	maxEvidenceBytes = 16 << 10
)

// steps run in this order on the claims about one file.
// [run.finish] follows, once every checker's claims have been through them.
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

// batch is the claims about one file. For claims that belong to no file, the subject has no path or lines.
type batch struct {
	run    *run
	of     subject
	layout layout
	drafts []*draft
}

// draft is a claim on its way to becoming a finding. Each step fills in more of it.
type draft struct {
	claim check.Claim
	// index is the claim's position in its checker's result.
	index  int
	origin review.Origin
	// category is the category under which the finding is shown. origin.Category, which may differ, goes into its id.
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

// finish does the work that needs all of a file's findings at once: it drops duplicates, marks echoes,
// and applies waivers by exact id. The waivers come last, because an old-style id can depend on a
// finding's rank among the others on its lines.
func (r *run) finish(file review.File, parts ...review.File) review.File {
	file = file.Join(parts...)
	file.Waive(r.waivers)
	return file
}

// fileUnderCategories assigns each claim its category. The id uses the file's planned categories even under --category,
// so that a finding has the same id in every review, and stays dismissed if it was.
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

// dropUnselected drops the claims under categories that this review excludes.
// A claim under a category that the user chose is kept even if its file does not have that category.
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

// excusePreexisting makes a claim advisory if its fault predates the change. This needs proof: either the change does
// not touch the claim's lines, or its test fails on the base too. A model's word alone must not let a finding through.
func (b *batch) excusePreexisting() {
	for _, d := range b.drafts {
		d.claim.Preexisting = d.claim.Preexisting && isUntouched(b.of.diff, d.claim) || failsOnBase(d.claim)
		if d.claim.Preexisting {
			d.ruling = review.Advise
		}
	}
}

// isUntouched reports whether a claim's lines are in the file, were not added by the change, and are
// not next to a removed line.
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

// spans reports whether a line is within a claim's range.
func spans(claim check.Claim, line int) bool {
	return claim.Line <= line && line <= max(claim.EndLine, claim.Line)
}

// nameOtherLines appends the claim's OtherLines to its message, as in "Also at lines 7 and 9."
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

// maskSecrets masks all of a claim's text, since a linter, a test or a model may quote a secret.
func (b *batch) maskSecrets() {
	mask := b.of.masker.Text
	// Drop any fix that contains a secret.
	// Once masked, accepting it with one click would commit the mask into the code.
	containsSecret := func(path, code string) bool {
		masked, _ := b.of.masker.File(path, code)
		return secrets.IsMasked(masked)
	}
	for _, d := range b.drafts {
		d.judged.Message, d.claim.Withdrawn = mask(d.judged.Message), mask(d.claim.Withdrawn)
		if containsSecret(b.of.path(), d.judged.Replacement) {
			d.judged.Replacement = ""
		}
		if slices.ContainsFunc(d.claim.Fix, func(edit review.Edit) bool { return containsSecret(edit.Path, edit.Old+edit.New) }) {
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

// attachSupport copies each claim's related places, fix and evidence to its finding, within the size limits.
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

// usableFix returns the edits with their paths filled in.
// It returns nil if any edit is invalid or the fix is too large, since applying part of a fix would break the code.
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

// waiverOnCause finds a waiver that an earlier release stored for a model's finding in an unchanged file. That release
// reported such a finding on the changed file that caused it, with the real location in the message. This rebuilds the
// finding in that form, to get its old id.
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

// anchor marks the findings that a forge can show inline in its diff. Findings outside the changed files get no anchor.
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
