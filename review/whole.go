package review

import (
	"fmt"
	"slices"
)

// WholeChange is the check of what no single file shows. Its findings lie in the
// checks of their files, under the checker [WholeChecker], so [Report.WholeState] gives its state.
type WholeChange struct {
	Gap
	// Files counts the paths that it is about, and Groups the parts in which they are shown.
	Files  int `json:"files"`
	Groups int `json:"groups"`
	// Unanswered names the files that the gap is about.
	Unanswered []string  `json:"unanswered,omitempty"`
	Cached     bool      `json:"cached,omitempty"`
	Usage      Usage     `json:"usage,omitzero"`
	Saved      Usage     `json:"saved,omitzero"`
	Approved   *Approval `json:"approved,omitempty"`

	// Each group is asked about by one shard. Its report names the files of those
	// groups, and holds what was found in the ones that belong to other shards.
	Asked     []string `json:"asked,omitempty"`
	Elsewhere []File   `json:"elsewhere,omitempty"`
}

// Finished reports whether every group of files got a whole answer, be it good or bad.
func (w *WholeChange) Finished() bool { return w.Files > 0 && w.Reason == "" }

// Missed records that some files got no answer. As in a [Tally], an outage never hides another reason.
func (w *WholeChange) Missed(gap Gap, paths ...string) {
	w.Gap = w.with(gap)
	w.Unanswered = append(w.Unanswered, paths...)
}

// Approve takes a person's word for one file. Once they have given it for all that are unanswered, the gap is closed.
func (w *WholeChange) Approve(path string, by Waiver) {
	if !slices.Contains(w.Unanswered, path) {
		return
	}
	w.Unanswered = slices.DeleteFunc(slices.Clone(w.Unanswered), func(other string) bool { return other == path })
	if len(w.Unanswered) == 0 {
		w.Approved = &Approval{Waiver: by, Was: w.Reason}
		w.Gap = Gap{}
	}
}

// absorb takes in another shard's part of the same check.
func (w *WholeChange) absorb(part *WholeChange) {
	w.Files, w.Groups = max(w.Files, part.Files), max(w.Groups, part.Groups)
	w.Usage, w.Saved = w.Usage.Plus(part.Usage), w.Saved.Plus(part.Saved)
	w.Asked, w.Elsewhere = append(w.Asked, part.Asked...), append(w.Elsewhere, part.Elsewhere...)
	if !part.Finished() {
		w.Missed(part.Gap, part.Unanswered...)
	}
}

// settleWhole ends the merging of the whole-change check. Each finding joins its file,
// and the check has a gap unless the shards have asked about every file between them.
func (r *Report) settleWhole() error {
	whole := r.WholeChange
	if whole == nil {
		return nil
	}
	for _, found := range whole.Elsewhere {
		at := slices.IndexFunc(r.Files, func(file File) bool { return file.Path == found.Path && file.Status == found.Status })
		if at < 0 || len(r.Files[at].Checks) == 0 {
			return fmt.Errorf("one shard has findings in %q, which no shard has reviewed", found.Path)
		}
		r.Files[at].takeIn(found)
	}
	if asked := slices.Compact(slices.Sorted(slices.Values(whole.Asked))); len(asked) < whole.Files {
		const detail = "The shards have not asked about the whole change between them. Run them all again, and merge every one."
		var unasked []string
		for _, file := range r.Files {
			if _, found := slices.BinarySearch(asked, file.Path); !found && len(file.Checks) > 0 {
				unasked = append(unasked, file.Path)
			}
		}
		whole.Missed(Gap{MissingShard, detail}, unasked...)
	}
	whole.Asked, whole.Elsewhere = nil, nil
	return nil
}

// takeIn adds the findings of another review of the same file, and leaves the checks that it shares as they were.
func (f *File) takeIn(other File) {
	f.Checks = slices.Clone(f.Checks)
	for _, check := range other.Checks {
		own := &f.Checks[max(f.indexOf(check.Category), 0)]
		own.Findings = distinct(slices.Concat(own.Findings, check.Findings))
	}
	f.MarkEchoes()
}

// WholeState derives the state of the whole-change check. It is Skipped if the review has none.
func (r *Report) WholeState() State {
	if r.WholeChange == nil {
		return Skipped
	}
	blocks := func(finding Finding) bool { return finding.Checker == WholeChecker && finding.Blocks() }
	for _, file := range slices.Concat(r.Files, r.WholeChange.Elsewhere) {
		for _, check := range file.Checks {
			if slices.ContainsFunc(check.Findings, blocks) {
				return Failed
			}
		}
	}
	if r.WholeChange.Finished() {
		return Passed
	}
	return Incomplete
}
