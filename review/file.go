package review

import (
	"cmp"
	"iter"
	"slices"

	"github.com/orangu/orangu/review/change"
)

// File is the review of one file.
type File struct {
	Path    string        `json:"path"`
	OldPath string        `json:"old_path,omitempty"`
	Status  change.Status `json:"status"`
	Skip    change.Skip   `json:"reason,omitempty"`
	// Digest identifies the text that was reviewed.
	Digest string `json:"digest,omitempty"`
	// Deep is set if it had a deep review.
	Deep   bool    `json:"deep,omitempty"`
	Checks []Check `json:"checks"`
	// Unexamined lists the categories that apply to the file, but that no checker in this review can judge.
	Unexamined []change.Category `json:"unexamined,omitempty"`
	// Findings are the findings under categories that have no check.
	// None of them blocks, and each has its Category set.
	Findings []Finding `json:"findings,omitempty"`
}

// NewFile begins the review of a planned item, with every check pending.
func NewFile(item change.Item) File {
	file := File{Path: item.Path(), Status: item.Status(), Skip: item.Skip}
	if file.Status == change.Renamed {
		file.OldPath = item.Old.Path
	}
	for _, category := range item.Categories {
		file.Checks = append(file.Checks, Check{Category: category})
	}
	return file
}

// State derives the file's state. A file counts as skipped only if it has a skip reason and no checks.
func (f File) State() State {
	if slices.ContainsFunc(f.Findings, Finding.Blocks) {
		return Failed
	}
	if len(f.Checks) == 0 {
		if f.Skip != "" {
			return Skipped
		}
		return Incomplete
	}
	state := Passed
	for _, check := range f.Checks {
		state = join(state, check.State())
	}
	return state
}

// Check returns the file's check under a category, or nil.
func (f *File) Check(category change.Category) *Check {
	at := slices.IndexFunc(f.Checks, func(check Check) bool { return check.Category == category })
	if at < 0 {
		return nil
	}
	return &f.Checks[at]
}

// Open lists the categories whose checks lack a complete answer.
func (f File) Open() []change.Category {
	var open []change.Category
	for _, check := range f.Checks {
		if !check.Whole() {
			open = append(open, check.Category)
		}
	}
	return open
}

// Usage is the cost of the file's checks.
func (f File) Usage() Usage {
	var usage Usage
	for _, check := range f.Checks {
		usage = usage.Plus(check.Usage)
	}
	return usage
}

// AllFindings yields each of the file's findings, in a check or not, with the category that it is filed under.
func (f *File) AllFindings() iter.Seq2[change.Category, *Finding] {
	return func(yield func(change.Category, *Finding) bool) {
		for _, check := range f.Checks {
			for i := range check.Findings {
				if !yield(check.Category, &check.Findings[i]) {
					return
				}
			}
		}
		for i := range f.Findings {
			if !yield(f.Findings[i].Category, &f.Findings[i]) {
				return
			}
		}
	}
}

// Clone returns a file whose checks and findings can be changed without changing f's.
func (f File) Clone() File {
	f.Checks, f.Findings = slices.Clone(f.Checks), slices.Clone(f.Findings)
	for i := range f.Checks {
		f.Checks[i].Findings = slices.Clone(f.Checks[i].Findings)
	}
	return f
}

// Join returns the file with other checkers' results for it added.
// Evidence only accumulates: one part never closes another part's gap or removes its findings.
func (f File) Join(parts ...File) File {
	f = f.Clone()
	for _, part := range parts {
		f.Digest = cmp.Or(f.Digest, part.Digest)
		f.Findings = append(f.Findings, part.Findings...)
		for _, check := range part.Checks {
			if own := f.Check(check.Category); own != nil {
				*own = own.join(check)
			} else {
				check.Findings = slices.Clone(check.Findings)
				f.Checks = append(f.Checks, check)
			}
		}
	}
	f.settle()
	return f
}

// settle sorts the checks, moves each finding into the check of its category if there is one, drops duplicate findings,
// and marks echoes.
func (f *File) settle() {
	slices.SortStableFunc(f.Checks, func(a, b Check) int { return a.Category.Compare(b.Category) })
	var loose []Finding
	for _, finding := range f.Findings {
		check := f.Check(finding.Category)
		if check == nil {
			loose = append(loose, finding)
			continue
		}
		finding.Category = ""
		check.Findings = append(check.Findings, finding)
	}
	f.Findings = distinct(loose)
	for i := range f.Checks {
		f.Checks[i].Findings = distinct(f.Checks[i].Findings)
	}
	hasCheck := func(category change.Category) bool { return f.Check(category) != nil }
	f.Unexamined = slices.DeleteFunc(slices.Clone(f.Unexamined), hasCheck)
	markEchoes(f)
	f.staySkipped()
}

// staySkipped keeps a skipped file from showing as passed just because a few rules read it.
// The file keeps its checks only while they fail, are incomplete, or record a person's approval.
func (f *File) staySkipped() {
	isApproved := func(check Check) bool { return check.Approved != nil }
	if f.Skip == "" || f.State() != Passed || slices.ContainsFunc(f.Checks, isApproved) {
		return
	}
	for _, check := range f.Checks {
		for _, finding := range check.Findings {
			finding.Category = check.Category
			f.Findings = append(f.Findings, finding)
		}
	}
	f.Checks = nil
}
