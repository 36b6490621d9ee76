package review

import (
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/orangu/orangu/review/change"
)

// Report is the record of one review.
type Report struct {
	Scope    Scope    `json:"scope"`
	Reviewer Reviewer `json:"reviewer"`
	// Checkers lists the checkers that ran, the reviewer first.
	Checkers []Checker `json:"checkers,omitempty"`
	Overall  Overall   `json:"overall"`
	// Files are the changed files, followed by any unchanged files that have findings.
	Files []File `json:"files"`
	// ChangeChecks has one entry for each cross-file checker.
	ChangeChecks []ChangeCheck `json:"-"`
	// Unavailable says which checkers could not do all of their work on this machine.
	Unavailable []Unavailability `json:"unavailable,omitempty"`

	Version   string    `json:"orangu_version"`
	StartedAt time.Time `json:"started_at"`
	Seconds   float64   `json:"seconds"`
	Usage     Usage     `json:"usage"`
}

// State derives the verdict. A review with no files passes.
func (r *Report) State() State {
	state := Passed
	for i := range r.ChangeChecks {
		state = join(state, r.StateOf(&r.ChangeChecks[i]))
	}
	for _, file := range r.Files {
		state = join(state, file.State())
	}
	return state
}

// IsOutage reports whether the review is incomplete only because the model's service was unreachable or rate limited.
func (r *Report) IsOutage() bool {
	hasOtherGap := func(c Check) bool { return !c.Whole() && !c.Reason.IsOutage() }
	for _, file := range r.FilesIn(Incomplete) {
		if len(file.Checks) == 0 || slices.ContainsFunc(file.Checks, hasOtherGap) {
			return false
		}
	}
	for _, check := range r.ChangeChecks {
		if !check.Finished() && !check.Reason.IsOutage() {
			return false
		}
	}
	return r.State() == Incomplete
}

// SkippedByPolicy reports whether policy has kept the change from being reviewed.
func (r *Report) SkippedByPolicy() bool {
	for _, check := range r.Checks() {
		if check.Reason == SkippedByPolicy {
			return true
		}
	}
	return slices.ContainsFunc(r.ChangeChecks, func(check ChangeCheck) bool { return check.Reason == SkippedByPolicy })
}

// Dollars is what the review has cost at the reviewer's prices. Cached tokens count in full.
func (r *Report) Dollars() float64 { return r.Reviewer.Prices.Of(r.Usage) }

// Checks yields every check with its file, in report order.
func (r *Report) Checks() iter.Seq2[*File, *Check] {
	return func(yield func(*File, *Check) bool) {
		for i := range r.Files {
			for j := range r.Files[i].Checks {
				if !yield(&r.Files[i], &r.Files[i].Checks[j]) {
					return
				}
			}
		}
	}
}

// Filed is a finding with its place in a report.
type Filed struct {
	*Finding
	// File is nil for a finding that belongs to no file.
	File     *File
	Category change.Category
}

// Path returns the path of the finding's file, or "".
func (f Filed) Path() string {
	if f.File == nil {
		return ""
	}
	return f.File.Path
}

// Findings yields every finding in the report, in a file or not, in report order.
func (r *Report) Findings() iter.Seq[Filed] {
	return func(yield func(Filed) bool) {
		for file := range r.FilesWithFindings() {
			for category, finding := range file.AllFindings() {
				if !yield(Filed{finding, file, category}) {
					return
				}
			}
		}
		for _, check := range r.ChangeChecks {
			for i := range check.Findings {
				if !yield(Filed{Finding: &check.Findings[i], Category: check.Findings[i].Category}) {
					return
				}
			}
		}
	}
}

// FilesWithFindings yields every file that can contain findings: the report's own files and, in a shard, the files in
// [ChangeCheck.Elsewhere].
func (r *Report) FilesWithFindings() iter.Seq[*File] {
	return func(yield func(*File) bool) {
		lists := [][]File{r.Files}
		for _, check := range r.ChangeChecks {
			lists = append(lists, check.Elsewhere)
		}
		for _, files := range lists {
			for i := range files {
				if !yield(&files[i]) {
					return
				}
			}
		}
	}
}

// Finished reports whether every check is complete, whether it passed or failed.
func (r *Report) Finished() bool {
	hasGap := func(file File) bool { return len(file.Open()) > 0 || file.State() == Incomplete }
	isOpen := func(check ChangeCheck) bool { return !check.Finished() }
	return !slices.ContainsFunc(r.Files, hasGap) && !slices.ContainsFunc(r.ChangeChecks, isOpen)
}

// FilesIn lists the files that are in the given state.
func (r *Report) FilesIn(state State) []File {
	var files []File
	for _, file := range r.Files {
		if file.State() == state {
			files = append(files, file)
		}
	}
	return files
}

// JoinUnchanged adds what was found in a file outside the change. Call it only while building the report.
func (r *Report) JoinUnchanged(file File) {
	// Such files follow the changed ones, in the order of their paths.
	at, found := slices.BinarySearchFunc(r.Files, file.Path, func(known File, path string) int {
		if known.Status != change.Unchanged {
			return -1
		}
		return strings.Compare(known.Path, path)
	})
	if found {
		r.Files[at] = r.Files[at].Join(file)
	} else {
		r.Files = slices.Insert(r.Files, at, file)
	}
}

// NoteUnavailable adds entries to [Report.Unavailable], skipping duplicates. Call it only while building the report.
func (r *Report) NoteUnavailable(all ...Unavailability) {
	for _, next := range all {
		if !slices.Contains(r.Unavailable, next) {
			r.Unavailable = append(r.Unavailable, next)
		}
	}
}

// Clone returns a report whose files, checks and findings can be changed without changing r's.
func (r *Report) Clone() *Report {
	clone := *r
	clone.Files, clone.ChangeChecks = cloneFiles(r.Files), slices.Clone(r.ChangeChecks)
	for i := range clone.ChangeChecks {
		check := &clone.ChangeChecks[i]
		check.Findings, check.Elsewhere = slices.Clone(check.Findings), cloneFiles(check.Elsewhere)
	}
	return &clone
}

func cloneFiles(files []File) []File {
	files = slices.Clone(files)
	for i := range files {
		files[i] = files[i].Clone()
	}
	return files
}

// Checker names a checker that took part in a review.
type Checker struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
}

// WithoutModel returns a report's checkers without the two that depend on the model: the reviewer, which is listed
// first, and the model's cross-file checker.
func WithoutModel(checkers []Checker) []Checker {
	isModel := func(checker Checker) bool { return checker == checkers[0] || checker.Name == WholeChecker }
	return slices.DeleteFunc(slices.Clone(checkers), isModel)
}

// Unavailability says why a checker left something unexamined, and how to have it examined.
type Unavailability struct {
	Checker string `json:"checker"`
	Detail  string `json:"detail"`
}

// Mode says how the files to review were selected.
type Mode string

// The modes.
const (
	// ModeBranch compares the working tree with the merge base.
	ModeBranch Mode = "branch"
	// ModeStaged compares the index with HEAD.
	ModeStaged Mode = "staged"
	// ModeFiles reads named files in full.
	ModeFiles Mode = "files"
	// ModeAll reads every tracked file in full.
	ModeAll Mode = "all"
)

// Scope says what was reviewed.
type Scope struct {
	Mode       Mode   `json:"mode"`
	Repository string `json:"repository"`
	Branch     string `json:"branch,omitempty"`
	// Base is the commit that the change was compared with, if any.
	Base string `json:"base"`
	Head string `json:"head"`
	// BaseRef names the base branch, and Policy the commit whose rules applied.
	BaseRef string `json:"base_ref,omitempty"`
	Policy  string `json:"policy,omitempty"`
	Behind  int    `json:"behind,omitempty"`
	// Uncommitted is set when the reviewed content differs from Head.
	Uncommitted bool     `json:"uncommitted,omitempty"`
	Paths       []string `json:"paths,omitempty"`
	// Categories is set if only these were checked.
	Categories []change.Category `json:"categories,omitempty"`
	// Untracked names the files that git does not know and that were not reviewed.
	Untracked []string `json:"untracked"`
	// Request is the number of the pull or merge request.
	Request int    `json:"request,omitempty"`
	Shard   *Shard `json:"shard,omitempty"`
}

// Narrowed reports whether the review left out a part of the change, by its paths or by category.
func (s Scope) Narrowed() bool { return len(s.Paths) > 0 || len(s.Categories) > 0 }

// Reviewer says who reviewed, and under which settings.
type Reviewer struct {
	// Person is set in place of Model in a review by a person.
	Person string `json:"person,omitempty"`
	// Model is the model that answered. RequestedModel is set if it was requested under another name.
	Model          string `json:"model"`
	RequestedModel string `json:"requested_model,omitempty"`
	// Weights is a digest of what the server reports about the model, to tell apart models that share a name.
	Weights    string `json:"weights,omitempty"`
	Techniques string `json:"techniques,omitempty"`
	// Measured is nil for a reviewer that is not measured.
	Measured *Measurement `json:"measured,omitempty"`
	Endpoint string       `json:"endpoint,omitempty"`
	// Device is what the bundled engine, or orangu serve, ran the model on.
	Device        string    `json:"device,omitempty"`
	PromptVersion int       `json:"prompt_version"`
	MaxTokens     int       `json:"max_tokens"`
	Temperature   float64   `json:"temperature"`
	ContextSize   int       `json:"context_size,omitempty"`
	Blocks        Threshold `json:"blocks"`
	Prices        Prices    `json:"prices,omitzero"`
}

// Prices are in dollars per million tokens.
type Prices struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

// Of returns the dollars that some requests cost.
func (p Prices) Of(usage Usage) float64 {
	return (float64(usage.PromptTokens)*p.Input + float64(usage.CompletionTokens)*p.Output) / 1e6
}

// Overall is commentary on the review. It never affects the verdict.
type Overall struct {
	// Summary is written by the model. If the model's cross-file check ran, it is the walkthrough of the change.
	Summary []string `json:"summary,omitempty"`
	// Notes are written by orangu itself.
	Notes []string `json:"notes,omitempty"`
}

// Usage is the cost of some requests.
type Usage struct {
	Requests         int     `json:"requests"`
	PromptTokens     int     `json:"prompt_tokens"`
	CachedTokens     int     `json:"cached_tokens"`
	CompletionTokens int     `json:"completion_tokens"`
	Seconds          float64 `json:"seconds"`
}

// Minus returns what has been spent since an earlier count.
func (u Usage) Minus(earlier Usage) Usage {
	return u.Plus(Usage{
		-earlier.Requests, -earlier.PromptTokens, -earlier.CachedTokens, -earlier.CompletionTokens, -earlier.Seconds,
	})
}

// Plus adds two costs.
func (u Usage) Plus(other Usage) Usage {
	return Usage{
		Requests:         u.Requests + other.Requests,
		PromptTokens:     u.PromptTokens + other.PromptTokens,
		CachedTokens:     u.CachedTokens + other.CachedTokens,
		CompletionTokens: u.CompletionTokens + other.CompletionTokens,
		Seconds:          math.Round((u.Seconds+other.Seconds)*1000) / 1000,
	}
}
